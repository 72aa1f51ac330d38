"""A column of written times as integers that sort in time order.

Times that differ only in their digits share a layout. Each layout is matched once, and its fields
are then read from all its rows at once. That is exact about mixed spellings, which pandas either
refuses or guesses row by row, and it makes no Python object for a row.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pfa_ext.core.arrays import Flags, Ints, offsets_of
from pfa_ext.core.errors import FormatError

Stamps: TypeAlias = NDArray[np.bytes_]
Place: TypeAlias = Callable[[int], str]
"""Names a row for a message."""

STAMP_WIDTH = 64
"""The longest text of a time, in bytes."""

_BLOCK = 1 << 14
_FLOAT_DIGITS = 17  # a float tells apart Unix times in microseconds, but not in nanoseconds
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>00?)(?:st|nd|rd|th|\.)?"
_DATES = (
    r"(?P<year>0000)[-/.] ?(?P<month>00?)[-/.] ?(?P<day>00?)\.?",
    r"(?P<first>00?)(?P<mark>[-/.]) ?(?P<second>00?)(?P=mark) ?(?P<year>0000|00)",
    rf"{_DAY}[-/ ]?{_NAME},?[-/ ]?(?P<year>0000|00)",
    rf"{_NAME} {_DAY},? (?P<year>0000)",
    rf"(?P<year>0000)[-/ ]{_NAME}[-/ ](?P<day>00?)",
)
_FRACTION = r"(?:[.,:](?P<fraction>0{1,9})0*)?"
_MINUTES = rf"[:.h](?P<minute>00)(?:[:.](?P<seconds>00){_FRACTION})?"
_CLOCK = rf"(?P<hour>00?)(?:{_MINUTES}|(?= ?[ap]\.?m))"
_HALF = r"(?: ?(?P<half>[ap])\.?m\.?)?"
_OFFSET = r"(?P<sign>[-+])(?P<hours>00?):?(?P<minutes>00)?(?: [a-z]{3,5}| ?[\[(].*)?"
_ZONE = rf"(?: ?(?P<zone>[a-z]{{1,5}}))?(?: ?{_OFFSET})?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_LAYOUTS = (
    *(rf"{_WEEKDAY}{date}(?:(?:[t_:]|,? +| at ){_CLOCK}{_HALF}{_ZONE})?" for date in _DATES),
    r"(?P<year>0000)(?P<month>00)(?P<day>00)[t_ ]"
    rf"(?P<hour>00):?(?P<minute>00):?(?P<seconds>00)?{_FRACTION}{_ZONE}",
    rf"{_WEEKDAY}{_NAME} +{_DAY} {_CLOCK}{_ZONE} (?P<year>0000)",
    rf"(?=00?:){_CLOCK}{_HALF}{_ZONE}",
)
_PLAIN_MARKS = {"\xa0": b" ", "\u202f": b" ", "年": b"-", "月": b"-", "日": b" "}
_NUMBER = re.compile(rb"\s*[-+]?\d+([.,]\d*)?([eE][-+]?\d+)?\s*")
_THOUSANDS = re.compile(rb"\s*[1-9]\d{0,2},\d{3}\s*")
_MEND = "write times like 2024-01-31 14:05:00, or keep file order with time=False (--time none)"


class _Group(NamedTuple):
    """The rows of one layout."""

    layout: re.Match[str]
    rows: Ints
    characters: NDArray[np.uint8]

    def text(self, name: str) -> str:
        return self.layout.groupdict().get(name) or ""

    def number(self, name: str, default: int = 0) -> Any:
        if not self.text(name):
            return default
        start, end = self.layout.span(name)
        value = np.zeros(len(self.rows), np.int32)
        for position in range(start, end):
            value *= 10
            value += self.characters[:, position] & 15
        return value


def is_date(text: str) -> bool:
    """Tell whether a text is laid out as a date, with or without a time of day."""
    layout = _layout(re.sub("[0-9]", "0", text[:STAMP_WIDTH]).encode(errors="replace"))
    return layout is not None and "year" in layout.groupdict()


def time_keys(stamps: Stamps, place: Place, day_first: bool | None = None) -> list[NDArray[Any]]:
    """Return sort keys for each way to read the whole column: several if its fields can swap.

    >>> [keys.argsort().tolist() for keys in time_keys(np.array([b"2/1/2024", b"1/2/2024"]), str)]
    [[0, 1], [1, 0]]
    """
    if _NUMBER.fullmatch(stamps[0]):
        return [_numbers(stamps, place)]
    groups = list(_groups(stamps, place))
    _require_one_clock(groups, stamps, place)
    readings = [_keys(groups, order, len(stamps)) for order in _orders(groups, day_first)]
    if not any(valid.all() for _, valid in readings):
        raise _unreadable(stamps, max(int(valid.argmin()) for _, valid in readings), place)
    usual = [keys for keys, valid in readings[:2] if valid.all()]
    # Most dates such as 31/01/24 could start with the year too, but would then span decades.
    span = min((keys.max() for keys in usual), default=np.inf)
    return usual + [keys for keys, valid in readings[2:] if valid.all() and keys.max() < span]


def shown(stamps: Stamps, row: int) -> str:
    """Quote one time for a message."""
    return repr(stamps[row].decode(errors="replace"))


def _unreadable(stamps: Stamps, row: int, place: Place) -> FormatError:
    return FormatError(
        f"{place(row)}: {shown(stamps, row)} is not a time that fits the others; {_MEND}"
    )


def _end_in_years(numbers: Ints) -> bool:
    """Tell whether all are dates such as 31012024. One such as 20240131 ends in no year."""
    rest, year = np.divmod(numbers, 10_000)
    low, high = np.sort(np.divmod(rest, 100), axis=0)
    return bool(np.all((year >= 1900) & (year < 2100) & (low >= 1) & (low <= 12) & (high <= 31)))


def _numbers(stamps: Stamps, place: Place) -> NDArray[Any]:
    """Read counters, Unix times and spreadsheet serial numbers."""
    try:
        whole = stamps.astype(np.int64)
    except (ValueError, OverflowError):
        pass
    else:
        if _end_in_years(whole):
            raise FormatError(
                f"{place(0)}: {shown(stamps, 0)} looks like a date that ends in its year, and "
                f"would not sort as a number; {_MEND}"
            )
        return whole
    commas = np.flatnonzero(np.strings.find(stamps, b",") >= 0)
    if len(commas) and all(_THOUSANDS.fullmatch(stamps[row]) for row in commas):
        raise FormatError(
            f"{place(int(commas[0]))}: {shown(stamps, int(commas[0]))} may have a decimal comma "
            "or count thousands; write numbers like 1200 or 1.2"
        )
    characters = np.frombuffer(stamps.tobytes().replace(b",", b"."), stamps.dtype)
    try:
        is_long = np.strings.str_len(stamps).max() > _FLOAT_DIGITS
        values = characters.astype(np.longdouble if is_long else float)
        if np.isfinite(values).all():
            return values
    except ValueError:
        pass
    rows = (row for row, stamp in enumerate(stamps) if not _NUMBER.fullmatch(stamp))
    raise _unreadable(stamps, next(rows, 0), place)


@functools.lru_cache(1024)
def _layout(shape: bytes) -> re.Match[str] | None:
    text = shape.lower()
    for mark, plain in _PLAIN_MARKS.items():  # padded, since the fields are read by byte position
        text = text.replace(mark.encode(), plain.ljust(len(mark.encode())))
    patterns = (rf"\s*{layout.replace(' ?', ' *')}\s*" for layout in _LAYOUTS)
    return next(filter(None, (re.fullmatch(p, text.decode("latin-1")) for p in patterns)), None)


def _groups(stamps: Stamps, place: Place) -> Iterator[_Group]:
    """Yield the rows of each layout, a block at a time, so that all work stays in the cache."""
    for start in range(0, len(stamps), _BLOCK):
        block = stamps[start : start + _BLOCK].astype(f"S{STAMP_WIDTH}", copy=False)
        octets = block.view(np.uint64).reshape(len(block), -1)
        width = next((at for at in range(1, octets.shape[1]) if not octets[:, at].any()), None)
        characters = np.ascontiguousarray(octets[:, :width]).view(np.uint8)
        digits = characters - np.uint8(ord("0"))
        shapes = characters - digits * (digits < 10)
        for rows in _equal_rows(shapes.view(np.uint64)):
            layout = _layout(shapes[rows[0]].tobytes().rstrip(b"\0"))
            if layout is None:
                raise _unreadable(stamps, start + int(rows[0]), place)
            own = characters if len(rows) == len(block) else characters[rows]
            yield _Group(layout, start + rows, own)


def _equal_rows(matrix: NDArray[np.uint64]) -> Iterator[Ints]:
    """Yield the positions of each different row, in order of first appearance."""
    from pandas import factorize

    kinds = np.zeros(len(matrix), np.int64)
    for column in matrix.T:
        if (column != column[0]).any():
            codes, values = factorize(column)
            kinds = factorize(kinds * len(values) + codes)[0]
    order = np.argsort(kinds.astype(np.min_scalar_type(kinds.max())), kind="stable")
    bounds = offsets_of(np.bincount(kinds))
    return (order[bounds[kind] : bounds[kind + 1]] for kind in range(len(bounds) - 1))


def _require_one_clock(groups: list[_Group], stamps: Stamps, place: Place) -> None:
    """Refuse times that cannot be compared: with and without a zone, or a date."""

    def clock(group: _Group) -> tuple[str, bool]:
        zone = group.text("zone")
        is_fixed = group.text("sign") or zone in ("z", "utc", "gmt")
        return "utc" if is_fixed else zone, bool(group.text("year"))

    for group in groups:
        if clock(group) != clock(groups[0]):
            row = int(group.rows[0])
            raise FormatError(
                f"{place(row)}: {shown(stamps, row)} cannot be compared with {shown(stamps, 0)}, "
                f"as one lacks a date or an offset from UTC; {_MEND}"
            )


def _orders(groups: list[_Group], day_first: bool | None) -> list[tuple[str, str, str]]:
    """List the fields that may hold the year, month and day of a date such as 01/02/2024."""
    by_day, by_month = ("year", "second", "first"), ("year", "first", "second")
    if day_first is not None or not any(group.text("first") for group in groups):
        return [by_day if day_first else by_month]
    if all(group.text("first") and group.text("year") == "00" for group in groups):
        return [by_day, by_month, ("first", "second", "year")]
    return [by_day, by_month]


def _keys(groups: list[_Group], order: tuple[str, str, str], size: int) -> tuple[Ints, Flags]:
    """Return each row's instant under one reading, and whether that instant exists."""
    seconds, nanoseconds = np.empty(size, np.int64), np.empty(size, np.int64)
    valid = np.empty(size, bool)
    for group in groups:
        days, is_day = _days(group, order if group.text("first") else ("year", "month", "day"))
        clock, is_clock = _clock(group)
        seconds[group.rows], valid[group.rows] = days * 86_400 + clock, is_day & is_clock
        scale = 10 ** (9 - len(group.text("fraction")))
        nanoseconds[group.rows] = group.number("fraction") * scale
    seconds -= seconds.min()
    unit = 1 if seconds.max() < 9 * 10**9 else 1000  # 64 bits of nanoseconds span 292 years
    return seconds * (10**9 // unit) + nanoseconds // unit, valid


def _days(group: _Group, order: tuple[str, str, str]) -> tuple[Any, Any]:
    year, month, day = (group.number(name, 1) for name in order)
    if group.text("name"):
        month = _MONTHS.index(group.text("name")) + 1
    if len(group.text(order[0])) <= 2:
        year = year + np.where(year < 69, 2000, 1900)  # as POSIX reads a year of two digits
    months = (year - 1970) * 12 + month - 1
    first = np.min(months)
    starts = np.arange(first, np.max(months) + 2).astype("M8[M]").astype("M8[D]").view(np.int64)
    days = starts.take(months - first) + (day - 1)
    return days, (month >= 1) & (month <= 12) & (day >= 1) & (
        days < starts[1:].take(months - first)
    )


def _clock(group: _Group) -> tuple[Any, Any]:
    hour, minute, seconds = map(group.number, ("hour", "minute", "seconds"))
    valid = (hour <= (12 if group.text("half") else 24)) & (minute < 60) & (seconds <= 60)
    if group.text("half"):
        hour = hour % 12 + (12 if group.text("half") == "p" else 0)
    offset = group.number("hours") * 60 + group.number("minutes")
    minute = minute + (offset if group.text("sign") == "-" else -offset)
    return (hour * 60 + minute) * 60 + seconds, valid
