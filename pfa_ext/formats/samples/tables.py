"""CSV, Excel, Parquet and JSON Lines as frames: one call of pandas each, below any titles."""

from __future__ import annotations

import contextlib
import csv
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pfa_ext.core.alphabet import normalized
from pfa_ext.core.arrays import Ints
from pfa_ext.core.errors import FormatError, LimitError, PfaError
from pfa_ext.formats.samples.columns import MAX_TITLE_LINES, header_row, is_header, key, usual
from pfa_ext.formats.samples.reading import Reading, listed, option
from pfa_ext.formats.text import decode, unpacked_limit

MAX_COLUMNS = 20_000
MAX_PADDING = 10
"""How many cells a table may have for each character, once short rows are filled out."""

FILE = "(file)"
"""The column that numbers the files, where there are several."""

_FEW_CELLS = 10**7
_DELIMITERS = "\t;|,"  # the rarest within a column's name first
_TOO_LONG_FOR_FLOATS = re.compile(r"\s*[\d.]{17,}\s*")


class Table(NamedTuple):
    """Rows of events. A row's place is the origin of its file, and then its label in the index."""

    frame: pd.DataFrame
    origins: list[str]
    files: Ints

    @classmethod
    def of(cls, frame: pd.DataFrame, origin: str, names: Iterable[Any] | None = None) -> Table:
        """Take a frame, with its columns' names as text. A repeated name gets a prime."""
        unique: dict[str, None] = {}
        for name in frame.columns if names is None else names:
            name = normalized(str(name)).strip() or f"column {len(unique) + 1}"
            while name in unique:
                name += "'"
            unique[name] = None
        return cls(frame.set_axis(list(unique), axis=1), [origin], np.zeros(len(frame), np.int64))

    @classmethod
    def stacked(cls, tables: Sequence[Table]) -> Table:
        """Put the rows of several files below each other."""
        if len(tables) == 1:
            return tables[0]
        tables = [table for table in tables if len(table.frame)] or tables
        files = np.repeat(np.arange(len(tables)), [len(table.frame) for table in tables])
        frame = pd.concat([table.frame for table in tables])
        frame[FILE] = files + 1
        return cls(frame, [table.origins[0] for table in tables], files)

    @property
    def names(self) -> list[str]:
        """The names of the columns."""
        return list(self.frame.columns)

    def error(self, row: Any, message: str) -> FormatError:
        """Return the error for a fault in one row."""
        return FormatError(f"{self.origins[self.files[row]]} {self.frame.index[row]}: {message}")


def require_size(rows: int, width: int, characters: int, reading: Reading) -> None:
    """Refuse a wide header over empty rows, which pandas would fill out past all memory."""
    if width > MAX_COLUMNS or rows * width > MAX_PADDING * characters + _FEW_CELLS:
        raise LimitError(
            f"{reading.source} is past the limit of {MAX_PADDING} cells for each character, or of "
            f"{MAX_COLUMNS:,} columns; remove its empty rows and unused columns"
        )


def of_frame(frame: Any) -> Table:
    """Take the user's own frame, with the named levels of its index as columns."""
    frame = frame if isinstance(frame, pd.DataFrame) else frame.to_pandas()
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    return Table.of(frame.reset_index(levels) if levels else frame, "row")


def read(data: bytes, format: str, reading: Reading) -> Table:
    """Return the table in a file."""
    if format in ("csv", "tsv"):
        return _delimited(decode(data, reading.source, reading.encoding), reading)
    with _explained(format, reading):
        if format == "xlsx":
            return _workbook(data, reading)
        if format == "parquet":
            frame = of_frame(pd.read_parquet(io.BytesIO(data))).frame
        else:
            text = decode(data, reading.source, reading.encoding)
            frame = pd.json_normalize(json.loads("[" + re.sub(r"}(?=\s*\n\s*{)", "},", text) + "]"))
    return Table.of(frame.set_axis(range(1, len(frame) + 1)), f"{reading.source}, record")


@contextlib.contextmanager
def _explained(format: str, reading: Reading) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise FormatError(
            f"reading {reading.source} needs pfa-ext's extra 'tables'; in the clone, run: "
            'pip install -e ".[tables]"'
        ) from None
    except (PfaError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise FormatError(f"{reading.source} is not {format} ({error}); export it again") from None


def _workbook(data: bytes, reading: Reading) -> Table:
    packed = zipfile.ZipFile(io.BytesIO(data)).infolist()
    if sum(member.file_size for member in packed) > unpacked_limit(len(data)):
        raise LimitError(f"{reading.source} unpacks past the limit for its size; save it as CSV")
    sheets = pd.read_excel(io.BytesIO(data), None, header=None, dtype=object, na_filter=False)
    tops = {
        name: [list(map(str, row)) for row in sheet.to_numpy()[:MAX_TITLE_LINES]]
        for name, sheet in sheets.items()
        if sheet.size and reading.sheet in (None, name)
    }
    logs = [name for name, top in tops.items() if any(is_header(row, reading) for row in top)]
    if len(logs or tops) != 1:
        choice = option("sheet", (logs or list(sheets))[0])
        raise FormatError(
            f"{reading.source} has the sheets {listed(sheets)}; choose, as in {choice}"
        )
    [name] = logs or tops
    reading.note(f"sheet: {name!r}")
    top = -1 if reading.columns else header_row(tops[name], reading)
    frame = sheets[name].set_axis(sheets[name].index + 1).iloc[top + 1 :]
    names = [*(reading.columns or tops[name][top]), *[""] * frame.shape[1]][: frame.shape[1]]
    return Table.of(frame.where(frame != "").infer_objects(), f"{reading.source}, row", names)


def _delimited(text: str, reading: Reading) -> Table:
    lines = text[: 2**20].split("\n")[:MAX_TITLE_LINES]
    marks = reading.delimiter if reading.delimiter and reading.delimiter in text[: 2**20] else None
    splitter = re.compile(f"[{re.escape(marks or _DELIMITERS)}]")
    top = 0 if reading.columns else header_row(list(map(splitter.split, lines)), reading)
    if any(map(str.strip, lines[:top])):
        reading.note(f"left out the title above the header on line {top + 1}")
    sniffer, delimiter = csv.Sniffer(), (marks or ",")[0]
    sniffer.preferred = list(_DELIMITERS)
    with contextlib.suppress(csv.Error):  # one column has no delimiter
        delimiter = sniffer.sniff(lines[top][:4096], marks or _DELIMITERS).delimiter
    rest = io.StringIO("\n".join(lines[top:]))
    rows = csv.reader(rest, delimiter=delimiter, skipinitialspace=True)
    with _explained("a table", reading):
        names = reading.columns or next(rows, [])
        above = top + rows.line_num
        first = next(rows, [])
    names = [*names, *[""] * (len(first) - len(names))] if reading.columns else names
    body = text[sum(len(line) + 1 for line in lines[:above]) :]
    size = body.count("\n") + (not body.endswith("\n") and bool(body))
    require_size(size, len(names), len(text), reading)
    texts = {*usual(names, "case"), *usual(names, "activity")}
    texts |= {*(reading.case or ()), *(reading.activity or ())}
    keys = set(map(key, texts))
    kept_as_text = [at for at, name in enumerate(names) if key(name) in keys]
    kept_as_text += [at for at, cell in enumerate(first) if _TOO_LONG_FOR_FLOATS.fullmatch(cell)]
    overlong = (
        f"the row has more fields than the header's {len(names)}; "
        f"put quotation marks around a value that holds {delimiter!r}"
    )
    try:
        frame = pd.read_csv(
            io.BytesIO(body.encode()),
            sep=delimiter,
            names=range(max(len(names) + 1, len(first))),  # a spare, to see what lies past the last
            dtype=dict.fromkeys(kept_as_text, object),
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except ValueError as error:
        found = re.search(r"(?:line|row) (\d+)", str(error))
        is_open = "inside string" in str(error)
        row = int(found[1]) - (not is_open) if found else 0
        line = above + _first_lines(body, delimiter, row + 1)[row]
        unclosed = "a quotation mark is never closed; close it or double it"
        raise reading.error(line, unclosed if is_open else overlong) from None
    starts = np.arange(1, size + 1) if size == len(frame) else _first_lines(body, delimiter, size)
    frame.index = pd.Index(above + starts[: len(frame)])
    table = Table.of(frame.iloc[:, : len(names)], f"{reading.source}, line", names)
    if len(past := np.flatnonzero(frame.iloc[:, len(names) :].notna().any(axis=1))):
        raise table.error(past[0], overlong)
    if size != len(frame):
        _require_no_swallowed_rows(table, body.split("\n"), starts, delimiter)
    return table


def _first_lines(body: str, delimiter: str, count: int) -> Ints:
    """Return the line on which each row starts, and then where they end: a cell may span lines."""
    quoted = rf'(?<![^{re.escape(delimiter)}\n]) *"(?:[^"]|"")*+"'
    spans, row, end = np.ones(count + 1, np.int64), 0, 0
    for cell in re.finditer(quoted, body):
        row, end = row + body.count("\n", end, cell.start()), cell.end()
        spans[row + 1 : row + 2] += cell[0].count("\n")
    return np.cumsum(spans)


def _require_no_swallowed_rows(table: Table, lines: list[str], starts: Ints, mark: str) -> None:
    """Refuse a cell of several lines that are rows: as wide, with a value that its column has."""
    width = table.frame.shape[1]
    split = [line.split(mark) for line in lines]
    known = {cell for start in starts[: len(table.frame)] for cell in enumerate(split[start - 1])}
    for row in np.flatnonzero(np.diff(starts) > 1):
        for cells in split[starts[row] : starts[row + 1] - 1]:
            if len(cells) >= width and any(cell[1] and cell in known for cell in enumerate(cells)):
                raise table.error(
                    row,
                    "a quotation mark swallows the rows below; close it, double it or remove it",
                )
