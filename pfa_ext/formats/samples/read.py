"""`read_sample`: gather the files, recall a model's options, and hand each file to its reader."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pfa_ext.core.alphabet import is_frame, normalized
from pfa_ext.core.errors import ArgumentError, FormatError
from pfa_ext.core.files import PathLike
from pfa_ext.core.sample import Sample
from pfa_ext.formats.notes import Tell, report
from pfa_ext.formats.samples import abbadingo, detect, fasta, lines, recall
from pfa_ext.formats.samples.reading import Reading, checked
from pfa_ext.formats.text import decode, read_bytes

Names: TypeAlias = str | Sequence[str] | None

_TABLES = ("csv", "tsv", "xlsx", "parquet", "jsonl")
_TEXT_READERS: dict[str, Callable[[str, Reading], Sample]] = {
    "lines": lines.read,
    "fasta": fasta.read,
    "dbn": partial(fasta.read, structures=True),
    "fastq": fasta.read_fastq,
    "stockholm": fasta.read_stockholm,
    "abbadingo": abbadingo.read_abbadingo,
    "pautomac": abbadingo.read_pautomac,
}


def read_sample(
    path: PathLike | Iterable[PathLike] | Any,
    format: str | None = None,
    symbols: str | None = None,
    case: Names | Literal[False] = None,
    activity: Names = None,
    time: Names | Literal[False] = None,
    lifecycle: str | None = None,
    *,
    like: Any = None,
    on_note: Tell | None = None,
    **options: Any,
) -> Sample:
    """Read the sequences in a file, several files, a folder or a frame of events.

    Where the data can be read in two ways that give different words, the error names the option
    that settles it. The manual's page on files describes them all.

    Parameters
    ----------
    format
        By default the file's ending tells, else its first lines.
    symbols
        "tokens" or "characters": what a line is made of.
    case, activity, time
        An event log's columns, one or several each. `case=False` reads one long stream, and
        `time=False` keeps file order.
    lifecycle
        "all" makes each row an event, and "complete" only those that complete an activity.
    like
        A model: the data is read as its own data was, but for the options given here.
    on_note
        Called with each remark on what was used and what was left out.
        Without it, whatever was left out is a `FormatWarning`.
    **options
        `lifecycle_column`, `time_format`, `day_first`, `newest_first`, `encoding`, `delimiter`,
        `columns`, `footer`, `sheet`, `comment`, `label`, `blank_lines`, `lenient`, `as_text`.
    """
    options |= {"format": format and format.lower(), "symbols": symbols, "lifecycle": lifecycle}
    given = checked(options | {"case": case, "activity": activity, "time": time})
    if given.get("format", "lines") not in detect.ENDINGS:
        raise ArgumentError(
            f"there is no format {format!r}; choose from {', '.join(detect.ENDINGS)}"
        )
    files = {} if is_frame(path) else {file: read_bytes(file) for file in _files(path)}
    if not files and not is_frame(path):
        raise FormatError(f"there are no files in {path}")
    source = "the frame" if is_frame(path) else next(iter(files)) + " and others" * (len(files) > 1)
    *tries, last = recall.readings(source, given, like)
    for reading in (*tries, last):
        try:
            sample = _read(files, reading) if files else _events([path], reading)
            break
        except FormatError:
            if reading is last:
                raise
    if not len(sample):
        raise FormatError(f"{source} holds no sequences; check that it is the right one")
    for remark, is_loss in reading.notes:
        if is_loss:
            report([remark], source, on_note)
        elif on_note is not None:
            on_note(remark)
    return recall.spelled_like(like, sample, reading).read_with(recall.to_remember(reading))


def _files(source: Any) -> list[str]:
    """List the files, those of a folder in the order of their names and of the numbers in them."""
    paths = [source] if isinstance(source, str | os.PathLike) else source
    paths = list(paths) if isinstance(paths, Iterable) else [None]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise ArgumentError("read_sample takes a path, several paths, a folder or a frame")
    return [name for path in paths for name in _files_at(Path(path))]


def _files_at(path: Path) -> list[str]:
    if not path.is_dir():
        return [str(path)]
    visible = (each for each in path.iterdir() if not each.name.startswith((".", "_", "~$")))
    entries = sorted(visible, key=lambda each: re.sub(r"\d+", lambda n: n[0].zfill(30), each.name))
    return [name for each in entries for name in _files_at(each)]


def _read(files: dict[str, bytes], reading: Reading) -> Sample:
    """Read files of one kind. The rows of tables are pooled, so that a case may span several."""
    parts, formats = [], {}
    for name, data in files.items():
        own = dataclasses.replace(reading, source=name)
        format = reading.format or detect.format_by_name(name) or detect.format_by_signature(data)
        text = ""
        if format is None or format in (*_TEXT_READERS, "trees"):
            text = normalized(decode(data, name, reading.encoding))
        is_open, format = format is None, format or detect.format_by_content(text, own)
        if is_open and format != "lines":
            reading.note(f"format: {format}, by the first lines")
        formats["table" if format in _TABLES else format] = name
        if len(formats) > 1:
            kinds = " and ".join(f"{name} is read as {kind}" for kind, name in formats.items())
            raise FormatError(f"{kinds}; name only files of one kind")
        parts.append(_part(data, text, format, own))
    reading.found["kind"] = format
    if format in _TABLES:
        return _events(parts, reading)
    if len(parts) == 1:
        return parts[0]  # type: ignore[no-any-return]
    ids = [f"{name}:{each}" for name, part in zip(files, parts, strict=True) for each in part.ids]
    return Sample(chain(*parts), ids=ids)


def _part(data: bytes, text: str, format: str, reading: Reading) -> Any:
    """Return one file's table or sample. Only the formats that need them import pandas or trees."""
    if format in _TEXT_READERS:
        return _TEXT_READERS[format](text, reading)
    if format == "trees":
        from pfa_ext.grammar.tree import parse_trees

        return Sample(tree.leaves() for tree in parse_trees(text, reading.source))
    from pfa_ext.formats.samples import containers, delimited, xes

    if format in ("csv", "tsv"):
        return delimited.read(data, reading)
    return xes.read(data, reading) if format == "xes" else containers.read(data, format, reading)


def _events(parts: list[Any], reading: Reading) -> Sample:
    from pfa_ext.formats.samples.events import sample_of
    from pfa_ext.formats.samples.table import Table

    tables = [part if isinstance(part, Table) else Table.of_frame(part) for part in parts]
    return sample_of(Table.stacked(tables), reading)
