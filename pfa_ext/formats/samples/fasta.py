"""Biological sequences: FASTA, with or without structures, FASTQ and Stockholm alignments."""

from __future__ import annotations

import re

from pfa_ext.core.printable import counted
from pfa_ext.core.sample import Sample
from pfa_ext.formats.samples.reading import Reading, option
from pfa_ext.formats.text import split_lines

_RESIDUES = re.compile(r"[A-Za-z*.\s-]*")
# Letters mark pseudoknots, and RNAfold appends the energy.
_STRUCTURE = re.compile(r"(\.+|(?=\S*[]()[{}<>])[][(){}<>.,:_~A-Za-z-]+)(\s+\(.*\))?")


def read(text: str, reading: Reading, *, structures: bool = False) -> Sample:
    """Return each record's sequence. With `structures`, pass over dot-brackets."""
    records: list[tuple[str, list[str]]] = []
    skipped = 0
    for number, line in enumerate(map(str.strip, split_lines(text)), 1):
        if line.startswith((">", "#Name:")):
            records.append(
                ((line.removeprefix("#Name:").lstrip(">").split() or [str(number)])[0], [])
            )
        elif not line or line.startswith((";", "#")):
            continue
        elif (
            structures
            and records
            and (_STRUCTURE.fullmatch(line) or _is_knot(line, records[-1][1]))
        ):
            skipped += 1
        elif records and _RESIDUES.fullmatch(line):
            records[-1][1].extend(line.split())
        else:
            other = option("format", "dbn" if _STRUCTURE.fullmatch(line) else "lines")
            raise reading.error(
                number,
                f"{line[:30]!r} is not {'a sequence of letters' if records else 'a line >name'}; "
                f"correct it, or pass {other} if this is not FASTA",
            )
    if skipped:
        reading.note(f"left out {counted(skipped, 'line')} of dot-bracket structure")
    return _sample(records, reading)


def _is_knot(line: str, parts: list[str]) -> bool:
    """Tell a structure of dots and letters alone, such as `AA..aa`, below its sequence."""
    return "." in line and len(line) == sum(map(len, parts)) and "." not in "".join(parts)


def read_fastq(text: str, reading: Reading) -> Sample:
    """Return the sequence of each record of four lines."""
    lines, records = split_lines(text.rstrip("\n")), []
    for at in range(0, len(lines), 4):
        name, residues, plus, _ = [*lines[at : at + 4], "", "", ""][:4]
        if name[:1] + plus[:1] != "@+" or not _RESIDUES.fullmatch(residues):
            raise reading.error(at + 1, "a record is four lines: @name, sequence, + and quality")
        records.append(((name[1:].split() or [str(at + 1)])[0], residues.split()))
    return _sample(records, reading)


def read_stockholm(text: str, reading: Reading) -> Sample:
    """Return the sequences of each alignment, with their blocks joined and without gaps."""
    records: dict[tuple[int, str], list[str]] = {}
    alignment = 0
    for number, fields in enumerate(map(str.split, split_lines(text)), 1):
        alignment += fields == ["//"]
        if fields and not fields[0].startswith(("#", "//")):
            if len(fields) != 2:
                raise reading.error(number, "a line of an alignment is a name and a sequence")
            records.setdefault((alignment, fields[0]), []).append(re.sub("[-._~]", "", fields[1]))
    return _sample([(name, parts) for (_, name), parts in records.items()], reading)


def _sample(records: list[tuple[str, list[str]]], reading: Reading) -> Sample:
    words = ["".join(parts).upper() for _, parts in records]
    ids = [name for name, _ in records]
    return Sample(map(tuple, words) if reading.symbols == "tokens" else words, ids=ids)
