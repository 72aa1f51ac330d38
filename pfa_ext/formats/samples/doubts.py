"""The questions that an order has to pass. Each names the options that settle it."""

from __future__ import annotations

import re

import numpy as np

from pfa_ext.core.arrays import Ints
from pfa_ext.formats.samples.clocks import Clock, names_of
from pfa_ext.formats.samples.reading import FILE_ORDER, listed, option
from pfa_ext.formats.samples.regularity import is_more_regular
from pfa_ext.formats.samples.timeline import Timeline
from pfa_ext.formats.samples.times import GLANCE, NUMBER, format_of

_PLACEHOLDER = re.compile(r"\b(1970|1969|1900|1899|1601|0001)\b|^-1$")
_DAY_AND_MONTH = re.compile(r"[^%]*(%[aA][^%]*)?%(d\W*%m|m\W*%d)")
_KEEP = f"keep file order with {FILE_ORDER}"


def require_readable(line: Timeline, clock: Clock) -> None:
    """Refuse a cell that holds digits, but no time that can be compared with the others."""
    missing = np.flatnonzero(clock.is_missing) if clock.kind != "counter" else np.arange(0)
    cells = line.frame[clock.names].iloc[missing].astype("string").fillna("")
    for position, row in zip(missing, cells.itertuples(index=False), strict=True):
        if all(row) and re.search("[1-9]", row[-1]) and not _PLACEHOLDER.search(row[0]):
            raise line.error(
                position,
                f"{listed(row, ' ')} in {listed(clock.names, ' and ')} is not a time that fits "
                "the others; write times like 2024-01-31 14:05:00, give their format with "
                "time_format= (--time-format), name another column with time= (--time), "
                f"or {_KEEP}",
            )


def require_agreement(line: Timeline, order: Ints, leads: list[Clock], sure: list[Clock]) -> None:
    """Ask where clocks, or the ways to read one, give different orders."""
    for clock in (each for each in sure if each not in leads[:1]):
        falls = [line.falls(order, keys) for keys in clock.readings.values()]
        if all(map(len, falls)):
            choices = " or ".join(option("time", *each.names) for each in sure)
            raise line.error(
                falls[0][0],
                f"the time may be in {listed((each.names[0] for each in sure), ' or ')}, which "
                f"order this case differently; choose with {choices}, or {_KEEP}",
            )
    if leads and len(leads[0].readings) > 1:
        _require_one_reading(line, order, leads[0])
    elif leads and (found := _DAY_AND_MONTH.match(next(iter(leads[0].readings)))):
        line.reading.found["day_first"] = found[2].startswith("d")


def _require_one_reading(line: Timeline, order: Ints, lead: Clock) -> None:
    falls = np.concatenate([line.falls(order, keys) for keys in lead.readings.values()])
    if not len(falls):
        return
    date, *hours = (str(line.frame[name].iloc[falls[0]]) for name in lead.names)
    choices = "day_first=True (--day-first) or day_first=False (--month-first)"
    if any(form == NUMBER or form.startswith("%y") for form in lead.readings):
        rest = "".join(f" {format_of(hour) or '%H%M%S'}" for hour in hours)
        choices = " or ".join(option("time_format", form + rest) for form in lead.readings)
        choices += f", with {option('time', *lead.names)}" * (not line.reading.time)
    raise line.error(
        falls[0],
        f"{date!r} can be read in several ways, and the order of events depends on it; "
        f"pass {choices}, or write dates like 2024-01-31",
    )


def require_no_doubt(
    line: Timeline, order: Ints, leads: list[Clock], doubtful: list[Clock]
) -> None:
    """Ask where a clock alone, or a number that may be a duration, contradicts the file."""
    first, is_still = leads[0].names if leads else [], not any(map(line.varies, leads))
    doubtful = [c for c in doubtful if c.kind != "counter" or (is_still and line.counts(c))]
    for clock in doubtful:
        falls = [line.falls(order, keys, leads) for keys in clock.readings.values()]
        if all(map(len, falls)):
            choices = [each.names for each in doubtful]
            choices += [[name for names in choices for name in names]] * (len(choices) > 1)
            sort = " or ".join(option("time", *first, *names) for names in choices)
            keep = f"leave it out with {option('time', *first)}" if first else _KEEP
            raise line.error(
                falls[0][0],
                f"{listed(clock.names, ' and ')} goes back here, and may not be the time of "
                f"the events; sort with {sort}, or {keep}",
            )


def require_no_scrambling(line: Timeline, order: Ints, leads: list[Clock]) -> None:
    """Ask where the file's order is likelier to be right than the times that overturn it."""
    if order is line.in_file:
        return
    if is_more_regular(line.in_file, order, line.cases, line.steps):
        doubt = "makes the cases much less alike than they are in the file"
    elif _only_wraps(line, leads[0]):
        doubt = "only moves events that seem to lack their hour, or to be on the next day"
    else:
        return
    choices = " or ".join(option("time", *each.names) for each in leads)
    raise line.error(
        order[np.argmax(order != line.in_file)],
        f"sorting by {listed(names_of(leads), ' and ')} {doubt}; sort with {choices}, or {_KEEP}",
    )


def _only_wraps(line: Timeline, lead: Clock) -> bool:
    """Tell times that only go back within a day: to a bare date, or past half of a clock."""
    if lead.keys.dtype.kind != "M":
        return False
    keys = lead.keys[line.in_file]
    falls = np.flatnonzero((keys[1:] < keys[:-1]) & line.ties(line.in_file))[:GLANCE]
    before, after = keys[falls], keys[falls + 1]
    if not len(falls) or (before.astype("M8[D]") != after.astype("M8[D]")).any():
        return False
    if len(lead.names) > 1:
        return bool((before - after > np.timedelta64(12, "h")).all())
    cells = line.frame[lead.names[0]].iloc[line.in_file[falls + 1]]
    return all(isinstance(c, str) and not re.search("%[HI]", format_of(c) or "%H") for c in cells)
