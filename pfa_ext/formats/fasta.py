"""FASTA: a line `>name`, then the sequence over any number of lines, in either letter case."""

from __future__ import annotations

import re

from pfa_ext.core.printable import counted
from pfa_ext.core.sample import Sample
from pfa_ext.formats.reading import Reading, option
from pfa_ext.formats.text import split_lines

_START = re.compile(r"\s*(;.*\n\s*)*>.*\n\s*[A-Za-z*.-]+[ \t]*(\n|$)")
_RESIDUES = re.compile(r"[A-Za-z*.\s-]*")
_STRUCTURE = re.compile(r"[.()\[\]{}<>]+(\s+\(.*\))?")  # RNAfold appends the energy


def detect(text: str) -> bool:
    """Tell whether a text starts with a FASTA record."""
    return _START.match(text[:100_000]) is not None


def read(text: str, reading: Reading, *, structures: bool = False) -> Sample:
    """Return each record's sequence in upper case. With `structures`, pass over dot-brackets."""
    names: list[str] = []
    records: list[list[str]] = []
    skipped = 0
    for number, line in enumerate(map(str.strip, split_lines(text)), 1):
        if not line or line.startswith(";"):
            continue
        if line.startswith(">"):
            names.append((line[1:].split() or [str(number)])[0])
            records.append([])
        elif structures and _STRUCTURE.fullmatch(line):
            skipped += 1
        elif records and _RESIDUES.fullmatch(line):
            records[-1] += line.split()
        else:
            raise reading.error(
                number,
                f"{line[:30]!r} is not {'a sequence of letters' if records else 'a line >name'}; "
                f"correct it, or pass {option('format', 'lines')} if this is not FASTA",
            )
    if skipped:
        reading.note(f"left out {counted(skipped, 'line')} of dot-bracket structure")
    words = ["".join(parts).upper() for parts in records]
    return Sample(map(tuple, words) if reading.symbols == "tokens" else words, ids=names)


def read_dot_bracket(text: str, reading: Reading) -> Sample:
    """Return the sequences of a FASTA file in which each has its structure below it."""
    return read(text, reading, structures=True)
