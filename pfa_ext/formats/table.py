"""CSV and TSV event tables: a row an event, with its case, its activity and perhaps its time."""

from __future__ import annotations

import contextlib
import csv
import io
import re
from functools import reduce
from itertools import compress, islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pfa_ext.core.arrays import Flags
from pfa_ext.core.errors import FormatError, LimitError
from pfa_ext.core.events import Labels
from pfa_ext.core.sample import Sample
from pfa_ext.core.timestamps import STAMP_WIDTH, Stamps
from pfa_ext.formats.event_log import EventLog, sample_of, text_labels
from pfa_ext.formats.reading import Reading
from pfa_ext.formats.table_header import Columns, Header, find_columns, find_header

MAX_PADDING = 10
"""How many cells a table may have for each character, once short rows are filled out."""

_FEW_COLUMNS = 8
_FEW_CELLS = 10**7


def read(text: str, reading: Reading) -> Sample:
    """Return one word a case."""
    header = find_header(text, reading)
    columns = find_columns(header, reading)
    reading.note(_description(header, columns))
    text = text[header.start :]
    _require_filled(text, len(header.names), reading)
    cells = _cells(text, header, columns, reading)
    cases, activities = text_labels(cells[columns.case]), text_labels(cells[columns.activity])
    rows = np.flatnonzero(_is_event(cells, cases, activities))

    def place(event: int) -> str:
        return reading.place(_line_of(int(rows[event]), text, header))

    if len(overlong := np.flatnonzero(cells[-1][rows] != b"")):
        raise _overlong(place(int(overlong[0])), header)
    # A slice copies nothing, and most tables have nothing but the header to leave out.
    kept = rows if len(rows) < len(cases.codes) - 1 else slice(1, None)
    log = EventLog(
        _renumbered(cases, kept),
        Labels(activities.codes[kept], activities.values),
        reduce(_joined, [cells[at][kept] for at in columns.time]) if columns.time else None,
        text_labels(cells[columns.lifecycle[0]][kept]) if columns.lifecycle else None,
        place,
    )
    return sample_of(log, reading)


def _description(header: Header, columns: Columns) -> str:
    names = header.names
    times = " and ".join(repr(names[at]) for at in columns.time)
    return f"columns: case {names[columns.case]!r}, activity {names[columns.activity]!r}, " + (
        f"time {times}" if times else "no time (events stay in file order)"
    )


def _require_filled(text: str, width: int, reading: Reading) -> None:
    """Refuse a wide header over empty rows, which pandas would fill out past all memory."""
    if width > MAX_PADDING and text.count("\n") * width > MAX_PADDING * len(text) + _FEW_CELLS:
        raise LimitError(
            f"{reading.source} has more than the limit of {MAX_PADDING} cells for each character; "
            "remove its empty rows"
        )


def _cells(text: str, header: Header, columns: Columns, reading: Reading) -> list[NDArray[Any]]:
    """Return each column, header included, and one more for whatever lies past the last.

    Only labels become Python strings. The unused columns are read as one byte and not skipped,
    since pandas would then let pass a row whose fields a stray delimiter has shifted.
    """
    types: dict[Any, Any] = dict.fromkeys(range(len(header.names) + 1), "S1")
    types |= dict.fromkeys([columns.case, columns.activity, *columns.lifecycle], object)
    types |= dict.fromkeys(columns.time, f"S{STAMP_WIDTH}")
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=header.delimiter,
            names=list(types),
            dtype=types,
            na_filter=False,
            low_memory=len(types) > _FEW_COLUMNS,  # in one piece, equal labels share one string
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except ValueError as error:
        raise _malformed(str(error), text, header, reading) from None
    return [np.asarray(frame[at], kind) for at, kind in types.items()]


def _malformed(cause: str, text: str, header: Header, reading: Reading) -> FormatError:
    if found := re.search(r"fields in line (\d+)", cause):
        return _overlong(reading.place(_line_of(int(found[1]) - 1, text, header)), header)
    if found := re.search(r"string starting at row (\d+)", cause):
        line = _line_of(int(found[1]), text, header)
        return reading.error(line, "a quotation mark is never closed; close it or double it")
    return FormatError(f"{reading.source} is not a table ({cause.strip()}); save it again as CSV")


def _overlong(place: str, header: Header) -> FormatError:
    return FormatError(
        f"{place}: the row has more fields than the header's {len(header.names)}; "
        f"put quotation marks around a value that holds {header.delimiter!r}"
    )


def _is_event(cells: list[NDArray[Any]], cases: Labels, activities: Labels) -> Flags:
    """Flag all but the empty rows and the header, which joined files repeat."""
    is_event: Flags = ~_is_like_first(activities)
    rows = np.flatnonzero(~is_event)
    is_event[rows] = ~_is_like_first(_renumbered(cases, rows))
    unnamed = np.flatnonzero((cases.codes < 0) & (activities.codes < 0))
    filled = [column[unnamed].astype(bool) for column in cells if column.dtype.kind == "S"]
    is_event[unnamed] = np.any(filled, axis=0)
    return is_event


def _is_like_first(labels: Labels) -> Flags:
    names = [*map(str.casefold, labels.values), None]
    first = names[labels.codes[0]]
    return np.array([name == first for name in names]).take(labels.codes)


def _renumbered(labels: Labels, rows: Any) -> Labels:
    """Keep some rows, and only the values that they use."""
    codes = labels.codes[rows]
    is_used = np.bincount(codes + 1, minlength=len(labels.values) + 1)[1:] > 0
    numbers = np.append(np.cumsum(is_used) - 1, -1)
    return Labels(numbers[codes], list(compress(labels.values, is_used.tolist())))


def _joined(dates: Stamps, clocks: Stamps) -> Stamps:
    return np.strings.strip(np.strings.add(np.strings.add(dates, b" "), clocks))


def _line_of(row: int, text: str, header: Header) -> int:
    """Return the line on which a row starts; a quoted value may span several."""
    reader = csv.reader(io.StringIO(text), delimiter=header.delimiter, skipinitialspace=True)
    with contextlib.suppress(csv.Error):
        for _ in islice(reader, row):
            pass
        return header.line + reader.line_num
    return header.line + row
