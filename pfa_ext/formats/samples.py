"""`read_sample`: tell a file's format, and hand it to that format's reader."""

from __future__ import annotations

import re
from typing import Literal

from pfa_ext.core.errors import ArgumentError, FormatError
from pfa_ext.core.files import PathLike
from pfa_ext.core.sample import Sample
from pfa_ext.formats import abbadingo, fasta, lines, table_header
from pfa_ext.formats.notes import Tell, report
from pfa_ext.formats.reading import Reading, option
from pfa_ext.formats.text import decode, file_name, normalized, read_bytes

_ENDINGS = {
    "lines": (),
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "xes": (".xes",),
    "fasta": (".fa", ".fasta", ".fna", ".faa", ".fas"),
    "dbn": (".dbn",),
    "abbadingo": (".abbadingo",),
    "pautomac": (".pautomac", ".pautomac.train", ".pautomac.test"),
    "trees": (".trees", ".mrg"),
}
_NOT_SAMPLES = (".json", ".jsonl", ".att", ".sdfa", ".pcfg", ".lt", ".xlsx", ".xls", ".parquet")
_XML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|log[\s>])")
_TEXT_READERS = {
    "lines": lines.read,
    "fasta": fasta.read,
    "dbn": fasta.read_dot_bracket,
    "abbadingo": abbadingo.read_abbadingo,
    "pautomac": abbadingo.read_pautomac,
}


def read_sample(
    path: PathLike,
    format: str | None = None,
    symbols: str | None = None,
    case: str | None = None,
    activity: str | None = None,
    time: str | Literal[False] | None = None,
    lifecycle: str = "complete",
    *,
    day_first: bool | None = None,
    label: str | int | None = None,
    blank_lines: str | None = None,
    lenient: bool = False,
    on_note: Tell | None = None,
) -> Sample:
    """Read the sequences in a file, which may be gzipped. Symbols and ids are always text.

    Parameters
    ----------
    format
        "lines", "csv", "tsv", "xes", "fasta", "dbn", "abbadingo", "pautomac" or "trees".
        By default the file's ending tells, else its first lines.
    symbols
        "tokens" or "characters": what a line is made of.
    case, activity, time
        An event log's columns, where their names are not the usual ones.
        `time=False` keeps file order.
    lifecycle
        "complete" counts only the events that complete an activity; "all" counts every event.
    day_first
        How to read 01/02/2024, where the file does not show it and the order depends on it.
    label
        Which words of an Abbadingo file to read, or "all". By default the positive ones.
    blank_lines
        "words" reads each as the empty word, and "skip" leaves them out. By default they are
        words, unless all of them come at the end of the file.
    lenient
        Leave out events with an empty field, and ignore the counts in a header.
    on_note
        Called with each remark on what was used and what was left out.
        Without it, words left out by default are a `FormatWarning`.
    """
    left_out: list[str] = []
    reading = Reading(
        str(path),
        symbols,
        case,
        activity,
        time,
        lifecycle,
        day_first,
        None if label is None else str(label),
        blank_lines,
        lenient,
        note=on_note or (lambda _: None),
        warn=left_out.append,
    )
    sample = _read(path, format_by_name(path) if format is None else format.lower(), reading)
    if not len(sample):
        raise FormatError(f"{path} holds no sequences; check that it is the right file")
    report(left_out, path, on_note)
    return sample


def format_by_name(path: PathLike) -> str | None:
    """Return the format that a file's ending names, if it names one."""
    name = file_name(path)
    if name.endswith(_NOT_SAMPLES):
        raise FormatError(
            f"by its ending {path} is not a file of sequences; give lines of text, CSV, XES or "
            f"FASTA, or name the format, as in {option('format', 'lines')}"
        )
    return next((format for format, endings in _ENDINGS.items() if name.endswith(endings)), None)


def _format_by_content(text: str, reading: Reading) -> str:
    if reading.case or reading.activity or reading.time or table_header.has_header(text, reading):
        return "csv"
    return "fasta" if fasta.detect(text) else abbadingo.detect(text, reading) or "lines"


def _read(path: PathLike, format: str | None, reading: Reading) -> Sample:
    if format is not None and format not in _ENDINGS:
        raise ArgumentError(f"there is no format {format!r}; choose from {', '.join(_ENDINGS)}")
    if format == "trees":
        from pfa_ext.formats.trees import read_trees

        return Sample(tree.leaves() for tree in read_trees(path))
    data = read_bytes(path)
    if format == "xes" or (format is None and _XML_START.match(data)):
        from pfa_ext.formats import xes

        return xes.read(data, reading)
    text = normalized(decode(data, path))
    if format is None:
        format = _format_by_content(text, reading)
        if format != "lines":
            reading.note(f"format: {format}, by the first lines")
    if format in _TEXT_READERS:
        return _TEXT_READERS[format](text, reading)
    from pfa_ext.formats import table

    return table.read(text, reading)
