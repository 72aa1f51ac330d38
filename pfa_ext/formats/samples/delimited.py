"""CSV and its kin as a table. pandas parses; what it would let pass unseen is checked here."""

from __future__ import annotations

import contextlib
import csv
import io
import re
from functools import partial

import numpy as np
import pandas as pd

from pfa_ext.core.arrays import Ints
from pfa_ext.formats.samples.columns import (
    DELIMITERS,
    MAX_TITLE_LINES,
    header_row,
    is_spaced,
    key,
    usual,
)
from pfa_ext.formats.samples.reading import Reading
from pfa_ext.formats.samples.table import Table, require_size
from pfa_ext.formats.text import decode

_HEAD = 2**17  # characters: the longest field of the csv module
_TOO_LONG_FOR_FLOATS = re.compile(r"\s*(?=[\d.]{17})\d+\.\d+\s*")


def read(data: bytes, reading: Reading) -> Table:
    """Return the rows below the header, each labelled with its line."""
    text = decode(data, reading.source, reading.encoding)
    data = data if text.isascii() and len(text) == len(data) else text.encode()
    names, first, above, mark = _header(text[:_HEAD], reading)
    start = sum(len(line) + 1 for line in text[:_HEAD].split("\n", above)[:above])
    size = text.count("\n", start) + (not text.endswith("\n") and start < len(text))
    require_size(size, len(names), len(text), reading)
    roles = [*usual(names, "case"), *usual(names, "activity")]
    keys = set(map(key, [*roles, *(reading.case or ()), *(reading.activity or ())]))
    labels = [at for at, name in enumerate(names) if key(name) in keys]
    texts = [at for at, cell in enumerate(first) if _TOO_LONG_FOR_FLOATS.fullmatch(cell)]
    width = max(len(names) + 1, len(first))  # a spare, to see what lies past the last
    parse = partial(_parsed, data, len(text[:start].encode()), mark, width)
    overlong = (
        f"the row has more fields than the header's {len(names)}; "
        f"put quotation marks around a value that holds {mark!r}"
    )
    lines = text if above else "\n" + text  # so that a line end precedes each row
    try:
        frame = parse(texts)
        if not all(_is_as_written(frame[at], mark if at else "\n", lines) for at in labels):
            frame = parse(texts + labels)
    except ValueError as error:
        found, is_open = re.search(r"(?:line|row) (\d+)", str(error)), "inside string" in str(error)
        row = int(found[1]) - (not is_open) if found else 0
        unclosed = "a quotation mark is never closed; close it or double it"
        line = above + _first_lines(text[start:], mark, row + 1)[row]
        raise reading.error(line, unclosed if is_open else overlong) from None
    is_plain = size == len(frame)
    starts = range(1, size + 1) if is_plain else _first_lines(text[start:], mark, size)
    frame.index = pd.Index(starts[: len(frame)]) + above
    table = Table.of(frame.iloc[:, : len(names)], f"{reading.source}, line", names)
    for at in range(len(names), width):
        cells = frame[at].dropna()
        if past := [
            line for line, cell in zip(cells.index, cells, strict=True) if str(cell).strip()
        ]:
            raise reading.error(past[0], overlong)
    if not is_plain:
        _require_no_swallowed_rows(table, text[start:].split("\n"), np.asarray(starts), mark)
    return table


def _header(head: str, reading: Reading) -> tuple[list[str], list[str], int, str]:
    """Return the columns' names, the first row, the lines above that, and the delimiter."""
    lines = head.split("\n", MAX_TITLE_LINES + 1)[: MAX_TITLE_LINES + 1]
    marks = reading.delimiter if reading.delimiter and reading.delimiter in head else DELIMITERS
    marks = " " if is_spaced(lines[0], reading) else marks
    rows = [re.split(f"[{re.escape(marks)}]", line) for line in lines[:MAX_TITLE_LINES]]
    top = 0 if reading.columns else header_row(rows, reading)
    if any(map(str.strip, lines[:top])):
        reading.note(f"left out the title above the header on line {top + 1}")
    sniffer, mark = csv.Sniffer(), marks[-1]
    sniffer.preferred = list(DELIMITERS)
    with contextlib.suppress(csv.Error):  # one column has no delimiter
        mark = sniffer.sniff(lines[top][:4096], marks).delimiter
    cells = csv.reader(io.StringIO("\n".join(lines[top:])), delimiter=mark, skipinitialspace=True)
    names = reading.columns or next(cells, [])
    above, first = top + cells.line_num, next(cells, [])
    return names + [""] * (len(first) - len(names)) * bool(reading.columns), first, above, mark


def _parsed(data: bytes, start: int, mark: str, width: int, texts: list[int]) -> pd.DataFrame:
    rows = io.BytesIO(data)
    rows.seek(start)
    return pd.read_csv(
        rows,
        sep=mark,
        names=range(width),
        dtype=dict.fromkeys(texts, object),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,  # in pieces, pandas 2 lets a piece's first row be too long
        skip_blank_lines=False,
        skipinitialspace=mark == " " or b'"' in data,
    )


def _is_as_written(column: pd.Series[str], before: str, text: str) -> bool:
    """Tell text, or whole numbers of which none lost a sign or a leading zero. These parse fast."""
    if column.dtype.kind == "i":
        return not re.search(rf'{re.escape(before)}[ "]*+(?:0\d|\+|-0)', text)
    return pd.api.types.infer_dtype(column) == "string"


def _first_lines(body: str, mark: str, count: int) -> Ints:
    """Return the line on which each row starts, and then where they end: a cell may span lines."""
    quoted = rf'(?<![^{re.escape(mark)}\n]) *"(?:[^"]|"")*+"'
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
