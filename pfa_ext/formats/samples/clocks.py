"""The columns that may tell an event's time, by their names and by their values."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import zip_longest
from typing import Any, Literal

import numpy as np
import pandas as pd

from pfa_ext.core.arrays import Flags
from pfa_ext.core.errors import FormatError
from pfa_ext.formats.samples import times
from pfa_ext.formats.samples.columns import named, usual
from pfa_ext.formats.samples.reading import Reading
from pfa_ext.formats.samples.times import NUMBER, UNIX, Keys, Readings

# Each is searched in a name's words, in lower case.
_DATE = r"stamp|datum|\b(start|end|event|log)?(date|day)(time)?\b"
_TIME = _DATE + r"|zeit|time\b|\b(ts|year|month|hour|minute|clock|created|when|epoch|at$|^t$)\b"
_COUNTER = r"\b(seq|sequence|sort\w*|step|position|index|event (id|no|nr|number))\b|^(id|row|line)$"
_NO_TIME = (
    r"\b(id|no|nr|number|zone|by|version|amount|price|cost|size|bytes|phone)$|duration|elapsed"
)
_DURATION = (
    r"duration|elapsed|dauer|\b(wait|process|respon|lead|cycle|servic|run|total|spent|taken|idle"
    r"|exec|cpu|life|talk|handl|effort|length|work|hours)"
)
_OTHER_DATE = r"\b(due|deadline|birth|expir|valid|target|plan|promis|expect|estimat|eta\b|last log)"

_UNITS = ("year", "month", "day", "hour", "minute", "second")
_NUMERAL = re.compile(r"\d+(\.0)?")
_BARE_HOUR = re.compile(r"(^|\dT|\d )\d\d?:[\d:.]+$")
_MARK = re.compile(r"(?i)[ap]m|[-+]\d\d:\d\d")
_TIME_LIKE = re.compile(r"(?=.*\b(19|20)\d\d\b)(?=.*\d:\d\d).{,50}")
_SERIAL_DAYS = 36_526, 55_000  # of spreadsheets, 2000 to 2050
_HALF_HOUR = np.timedelta64(30, "m")
_DAY, _DECADE = np.timedelta64(1, "D"), np.timedelta64(3653, "D")


@dataclass(eq=False)
class Clock:
    """One column, or several that make one time, with the ways to read it."""

    names: list[str]
    readings: Readings
    kind: Literal["date", "clock", "number", "counter"]
    is_sure: bool
    """Whether its values are surely times of events, and so may overturn the file's order."""

    @property
    def keys(self) -> Keys:
        """The first reading. All have their gaps in the same rows."""
        return next(iter(self.readings.values()))

    @cached_property
    def is_missing(self) -> Flags:
        """Flag the rows with no time."""
        return np.isnan(self.keys)

    @cached_property
    def is_days(self) -> bool:
        """Whether these are dates with no time of day."""
        if self.kind != "date" or not self.is_coarse:
            return False
        return self.keys.dtype.kind != "M" or not (self.keys > self.keys.astype("M8[D]")).any()

    @cached_property
    def is_coarse(self) -> bool:
        """Whether these may be days alone: midnights in any zone, in summer or winter."""
        keys = self.keys[~self.is_missing]
        if keys.dtype.kind not in "Mm":
            return not (keys % 1).any()
        hours = (some - some.astype(f"{keys.dtype.kind}8[D]") for some in (keys[:100], keys))
        return all(len(pd.unique(h)) <= 2 and not (h % _HALF_HOUR).any() for h in hours)


def chosen(frame: pd.DataFrame, reading: Reading) -> list[Clock]:
    """Return the clock that the user named or gave the format of, else the one that XES names."""
    given = named(list(frame.columns), "time", reading)
    names = given or usual(list(frame.columns), "time")[:1]
    format = reading.time_format if given or not reading.time else None  # a model's, of no column
    if format is None or (names and frame[names[0]].dtype.kind == "M"):
        return [replace(_of_columns(frame, names, reading), is_sure=True)] if names else []
    clocks = [
        Clock(each, {format: times.in_format([frame[n] for n in each], format)}, "date", True)
        for each in ([names] if names else [[name] for name in frame.columns])
    ]
    if fitting := [clock for clock in clocks if names or clock.is_missing.mean() < 0.5]:
        return fitting
    raise FormatError(f"{reading.source}: no column fits time_format; name one with time= (--time)")


def _of_columns(frame: pd.DataFrame, names: list[str], reading: Reading) -> Clock:
    """Sort by each column in turn. Where one is no time alone, as `Jan` or `PM`, join them."""
    parts = [_clock(frame[name], reading) for name in names]
    if len(parts) == 1 or not any(part.is_missing.all() for part in parts):
        return reduce(_refined, parts)
    joined = times.joined([frame[name] for name in names]).rename(names[0])
    return replace(_clock(joined, reading), names=names)


def nominated(frame: pd.DataFrame, glance: dict[str, list[str]], reading: Reading) -> list[Clock]:
    """Return every clock that a table may have, with each time of day joined to its date."""
    names = list(frame.columns)
    numerals = {name for name in names if glance[name] and _NUMERAL.fullmatch(glance[name][0])}
    clocks = _of_units(frame, numerals)
    for name, after in zip_longest(names, names[1:]):
        if clocks and name in clocks[0].names:
            continue
        if _may_be_time(name, glance[name], reading) and not _is_marks(glance[name]):
            is_open = _BARE_HOUR.search(glance[name][0]) and _is_marks(glance.get(after, []))
            clocks.append(_of_columns(frame, [name, after] if is_open else [name], reading))
        elif re.search(_COUNTER, _words(name)) and name in numerals:
            clocks.append(Clock([name], {NUMBER: _numbers(frame[name])}, "counter", False))
    days = [clock for clock in clocks if clock.is_days]

    def kinship(hour: str, day: Clock) -> tuple[int, bool, float]:
        shared = set(_words(day.names[0]).split()) & set(_words(hour).split())
        return len(shared), day.is_sure, -abs(names.index(day.names[0]) + 0.5 - names.index(hour))

    for at, clock in enumerate(clocks):
        if clock.kind == "clock" and days and not re.search(_DURATION, _words(clock.names[0])):
            clocks[at] = _refined(max(days, key=partial(kinship, clock.names[0])), clock)
    return [a for a in clocks if not any(set(a.names) < set(b.names) for b in clocks)]


def _of_units(frame: pd.DataFrame, numerals: set[str]) -> list[Clock]:
    """Return the date or the time of day that columns of years, months, hours and so on make."""
    last_words = {_words(name).rpartition(" ")[2]: name for name in frame.columns}
    units = {unit: last_words[unit] for unit in _UNITS if last_words.get(unit) in numerals}
    is_date = units.keys() >= set(_UNITS[:3])
    if not is_date and units.keys() - {"second"} != {"hour", "minute"}:
        return []
    parts = pd.DataFrame({unit: _numbers(frame[name]) for unit, name in units.items()})
    parts = parts if is_date else parts.assign(year=1900, month=1, day=1)
    keys = pd.to_datetime(parts, errors="coerce").to_numpy()
    is_sure = is_date and _is_of_events(units["year"])
    clock = Clock(
        list(units.values()), {times.NATIVE: keys}, "date" if is_date else "clock", is_sure
    )
    return [clock] if clock.is_missing.mean() < 0.5 else []


def _numbers(column: pd.Series[Any]) -> Keys:
    """Return a column's numbers, which are text where a footer stood below them."""
    return pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)


def _is_marks(texts: list[str]) -> bool:
    """Tell a column of AM and PM, or of offsets from UTC, which ends the time before it."""
    return bool(texts) and all(map(_MARK.fullmatch, texts))


def names_of(clocks: list[Clock]) -> list[str]:
    """Return the columns of some clocks."""
    return list(dict.fromkeys(name for clock in clocks for name in clock.names))


def is_named(clock: Clock) -> bool:
    """Tell whether a clock's name says that it is one."""
    return re.search(_TIME, _words(clock.names[0])) is not None


def _is_of_events(name: str) -> bool:
    """Tell a date's name from that of a due date, a birthday and the like."""
    return re.search(_OTHER_DATE, _words(name)) is None


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).strip().lower()


def _may_be_time(name: str, glance: list[str], reading: Reading) -> bool:
    words, texts = _words(name), [text for text in glance[:20] if re.search(r"\d", text)]
    if not texts or re.search(_NO_TIME, words):
        return False
    if re.search(_TIME, words) and not re.search(_DURATION, words):
        return True
    if not any(
        re.match(r"\s*(\d{5}|\d+[-/.:]\d+\D|\d\d?h\d\d$)|.*(\d:\d|\d{4})", text)
        for text in texts[:3]
    ):
        return False
    clock = _clock(pd.Series(texts, name=name), reading)
    if clock.is_missing.mean() > 0.5:
        return all(map(_TIME_LIKE.fullmatch, texts))  # in a spelling that needs a format
    return clock.kind != "number" or list(clock.readings) != [NUMBER]


def _clock(column: pd.Series[Any], reading: Reading) -> Clock:
    """Read a column, and judge by its name and values what it is."""
    name = str(column.name)
    words, found = _words(name), times.readings(column, reading.day_first)
    is_named, is_dated = bool(re.search(_TIME, words)), bool(re.search(_DATE, words))
    dates = {
        form: _without_placeholders(keys)
        for form, keys in found.items()
        if form in (UNIX, times.NATIVE) or "%y" in form.lower()
    }
    first = next(iter(dates.values()), None)
    if first is not None and first[0] < np.datetime64("1900-01-02") and times.span(first) < _DAY:
        hours = first - first.astype("M8[D]")  # a time of day, as Access and pandas hold one
        return Clock([name], {"%H": np.datetime64("1900") + hours}, "clock", False)
    if dates and (NUMBER not in found or is_dated or np.nanmax(found[NUMBER]) >= 10**6):
        is_wide = UNIX in dates and times.span(dates[UNIX]) > _DECADE
        clock = Clock([name], dates, "date", _is_of_events(name))
        clock.is_sure &= is_named or not (is_wide or clock.is_days)
        return clock
    if NUMBER not in found:
        return Clock([name], found, "number" if "%d" in next(iter(found)) else "clock", False)
    values = found[NUMBER][~np.isnan(found[NUMBER])]
    if values.dtype.kind == "m" or not len(values):
        return Clock([name], found, "clock", False)
    low, high, is_whole = values.min(), values.max(), not (values % 1).any()
    if _SERIAL_DAYS[0] <= low and high < _SERIAL_DAYS[1] and (is_dated or is_named > is_whole):
        return Clock([name], {NUMBER: found[NUMBER]}, "date", _is_of_events(name))
    is_clock = (
        10**4 <= high < 240_000 and (values % 100 < 60).all() and (values % 10**4 < 6000).all()
    )
    is_hour = high < 24 and "hour" in words.split()
    if is_whole and (is_clock or is_hour):
        return Clock([name], found, "clock", False)
    return Clock([name], found, "number", "stamp" in words and len(found) == 1)


def _without_placeholders(keys: Keys) -> Keys:
    """Take for missing the first day of some calendar, such as 1970-01-01, among modern times."""
    is_old = keys < np.datetime64("1980")
    if is_old.any() and (keys >= np.datetime64("1980")).any():
        days = keys[is_old].astype("M8[D]") + 2 * _DAY
        if (days - days.astype("M8[Y]") <= 2 * _DAY).all():
            return np.where(is_old, np.datetime64("NaT"), keys)
    return keys


def _refined(coarse: Clock, fine: Clock) -> Clock:
    """Return the time that sorts by one clock, and within its ties by another."""
    detail = fine.readings.get(NUMBER, fine.keys)

    def joined(keys: Keys) -> Keys:
        if coarse.is_days and keys.dtype.kind == detail.dtype.kind == "M" and fine.kind == "clock":
            return keys + (detail - np.datetime64("1900"))
        first, second = (np.unique(each, return_inverse=True)[1] for each in (keys, detail))
        ranks = first * len(keys) + second + 0.5  # a fraction, as these are no whole days
        return np.where(np.isnan(keys) | np.isnan(detail), np.nan, ranks)

    readings = {form: joined(keys) for form, keys in coarse.readings.items()}
    is_sure = coarse.kind == "date" and _is_of_events(coarse.names[0])
    return Clock(coarse.names + fine.names, readings, coarse.kind, is_sure)
