"""The order of each case's events: what all clocks agree on, and within their ties the file's."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pfa_ext.core.arrays import Flags, Ints
from pfa_ext.core.errors import FormatError
from pfa_ext.formats.samples import sorting
from pfa_ext.formats.samples.clocks import Clock, chosen, is_named, nominated
from pfa_ext.formats.samples.labels import Labels
from pfa_ext.formats.samples.reading import FILE_ORDER, listed, option
from pfa_ext.formats.samples.regularity import is_more_regular
from pfa_ext.formats.samples.rows import Rows
from pfa_ext.formats.samples.times import GLANCE, NUMBER, Keys, format_of

_PLACEHOLDER = re.compile(r"\b(1970|1969|1900|1899|1601|0001)\b|^-1$")
_DAY_AND_MONTH = re.compile(r"[^%]*(%[aA][^%]*)?%(d\W*%m|m\W*%d)")
_TIES_A_STEP = 20  # with more, a few steps back may be slips in a file that runs forward
_MOST_GAPS = 0.75  # a column with more is an attribute of some events
_KEEP = f"keep file order with {FILE_ORDER}"
_WHICH_WAY = (
    "events tie here, and the file may list such events newest first; pass newest_first=True "
    "(--newest-first) or newest_first=False (--oldest-first)"
)


class Ordered(NamedTuple):
    """The rows by case and time, the columns that told, and whether they were read upward."""

    events: Ints
    columns: list[str]
    is_upward: bool


def in_order(rows: Rows, names: list[str], cases: Ints, steps: Labels) -> Ordered:
    """Order the rows in use by whichever of the named columns tell their time."""
    used = np.flatnonzero(rows.is_used)
    frame = rows.table.frame[names]
    frame = frame if len(used) == len(frame) else frame.iloc[used]
    return _Order(rows, frame, used, cases[used], Labels(steps.codes[used], steps.values)).settled()


class _Order:
    """Works on positions among the rows in use. The leads are the clocks that sort them."""

    def __init__(
        self, rows: Rows, frame: pd.DataFrame, used: Ints, cases: Ints, steps: Labels
    ) -> None:
        self.rows, self.reading, self.frame = rows, rows.reading, frame
        self.used, self.cases, self.steps = used, cases, steps
        self.in_file = self.sorted(np.arange(len(used)))

    def settled(self) -> Ordered:
        is_timed = self.reading.time is not False and len(self.used) > 0
        clocks = given = chosen(self.frame, self.reading) if is_timed else []
        if is_timed and not given:
            clocks = nominated(self.frame, self.rows.table.glance, self.reading)
        doubtful = [clock for clock in clocks if not clock.is_sure]
        sure = [clock for clock in clocks if clock.is_sure]
        sure = sure or [clock for clock in doubtful if self.runs_back(clock)]
        leads = self.leads(clocks, sure)
        is_open = doubtful and all(lead.is_coarse or not self.varies(lead) for lead in leads)
        leads += [clock for clock in doubtful if leads and self.refines(clock, leads)]
        order, is_upward = self.with_ties_settled(leads)
        self.require_agreement(order, leads, sure)
        if is_open:
            self.require_no_doubt(order, leads, doubtful)
        if leads and not (given or is_upward):
            self.require_no_scrambling(order, leads)
        return Ordered(self.used[order], _names(leads), is_upward)

    def with_ties_settled(self, leads: list[Clock]) -> tuple[Ints, bool]:
        """Return the order by the leads, and whether a file's ties were read from the bottom."""
        downward = self.sorted(self.in_file, leads)
        is_upward = self.is_upward(downward, leads)
        if not is_upward.any():
            return downward, False
        self.reading.note("read from the bottom, as the newest events come first")
        rows = np.sort(downward)
        order = self.sorted(np.r_[rows[~is_upward[rows]], rows[is_upward[rows]][::-1]], leads)
        is_guess = self.reading.newest_first is None
        if is_guess and is_more_regular(downward, order, self.cases, self.steps):
            raise self.error(order[np.argmax(order != downward)], _WHICH_WAY)
        return order, True

    def error(self, position: int | np.integer, message: str) -> FormatError:
        return self.rows.table.error(self.used[position], message)

    def sorted(self, order: Ints, leads: Sequence[Clock] = ()) -> Ints:
        return sorting.by_case(order, self.cases, [lead.keys for lead in leads])

    def ties(self, order: Ints, leads: Sequence[Clock] = ()) -> Flags:
        return sorting.ties(order, [self.cases, *(lead.keys for lead in leads)])

    def falls(self, order: Ints, keys: Keys, leads: Sequence[Clock] = ()) -> Ints:
        return sorting.falls(order, keys, [self.cases, *(lead.keys for lead in leads)])

    def leads(self, clocks: list[Clock], sure: list[Clock]) -> list[Clock]:
        """A clock that stands still in every case, or that has gaps, can only check the others."""
        whole = [clock for clock in sure if not clock.is_missing.any()]
        leads = [clock for clock in whole if len(clocks) == 1 or self.varies(clock)]
        if all(lead.is_coarse for lead in leads):
            for clock in clocks:
                self.require_readable(clock)
        most = 1 if self.reading.time else _MOST_GAPS
        gapped = [clock for clock in sure if 0 < clock.is_missing.mean() <= most]
        if leads or not gapped:
            return sorted(leads, key=lambda lead: (len(lead.readings), lead.is_coarse)) or whole[:1]
        lead = min(gapped, key=lambda clock: (not is_named(clock), clock.is_missing.sum()))
        is_missing = np.zeros_like(self.rows.is_used)
        is_missing[self.used] = lead.is_missing
        self.rows.require("time", is_missing, f"{FILE_ORDER} to keep file order, or ")
        self.in_file = self.in_file[~lead.is_missing[self.in_file]]
        return [lead]

    def varies(self, clock: Clock) -> bool:
        return bool((self.ties(self.in_file) != self.ties(self.in_file, [clock])).any())

    def is_counter(self, clock: Clock) -> bool:
        """Tell a column that is named as a sequence, and numbers each event of a case."""
        if clock.kind != "counter" or clock.is_missing.any():
            return False
        return not self.ties(self.sorted(self.in_file, [clock]), [clock]).any()

    def refines(self, clock: Clock, leads: list[Clock]) -> bool:
        """Tell a counter that agrees with the leads, and so settles their ties."""
        if not (self.is_counter(clock) and self.varies(leads[0])):
            return False
        return not len(self.falls(self.sorted(self.in_file, [clock]), leads[0].keys))

    def runs_back(self, clock: Clock) -> bool:
        """Tell a time of day that only steps back, by minutes: forward, each step takes a day."""
        if clock.kind != "clock" or clock.keys.dtype.kind != "M":
            return False
        steps = -np.diff(clock.keys[self.in_file])[self.ties(self.in_file)]
        return bool(((steps >= np.timedelta64(0)) & (steps < np.timedelta64(1, "h"))).all())

    def is_upward(self, order: Ints, leads: list[Clock]) -> Flags:
        """Flag the rows of the files that run newest first. It matters only where events tie."""
        told, files = self.reading.newest_first, self.rows.table.files[self.used]
        is_hint = "newest_first" in self.reading.recalled
        ties = self.ties(order, leads)
        if (told is not None and not is_hint) or not (leads and ties.any()):
            return np.full(len(files), bool(told and not (is_hint and leads)))
        ranks = np.zeros(len(files), np.int64)
        ranks[order[1:]] = np.cumsum(~ties)
        down, up, tied = self.moves(self.in_file, ranks, self.ties(self.in_file))
        falls, rises, _ = self.moves(np.arange(len(files)), leads[0].keys, np.True_)
        is_upward, all_fall = down > 4 * up, (falls > 1) & (rises == 0)
        is_open = np.where(all_fall, down + up == 0, is_upward & (_TIES_A_STEP * down < tied))
        is_open &= tied > 0
        if is_hint:
            is_upward[is_open | (down + up == 0)] = told
        elif is_open.any():
            raise self.error(order[ties.argmax()], _WHICH_WAY)
        return is_upward[files]

    def moves(self, order: Ints, keys: Keys, counts: Flags | np.bool_) -> list[Ints]:
        """Count in each file the neighbours whose keys fall, rise and tie."""
        files, keys = self.rows.table.files[self.used[order]], keys[order]
        counts = counts & (files[1:] == files[:-1])
        return [
            np.bincount(
                files[1:][counts & test(keys[1:], keys[:-1])], None, len(self.rows.table.origins)
            )
            for test in (np.less, np.greater, np.equal)
        ]

    def require_readable(self, clock: Clock) -> None:
        """Refuse a cell that holds digits, but no time that can be compared with the others."""
        missing = np.flatnonzero(clock.is_missing) if clock.kind != "counter" else np.arange(0)
        cells = self.frame[clock.names].iloc[missing].astype("string").fillna("")
        for position, row in zip(missing, cells.itertuples(index=False), strict=True):
            if all(row) and re.search("[1-9]", row[-1]) and not _PLACEHOLDER.search(row[0]):
                raise self.error(
                    position,
                    f"{listed(row, ' ')} in {listed(clock.names, ' and ')} is not a time that fits "
                    "the others; write times like 2024-01-31 14:05:00, give their format with "
                    "time_format= (--time-format), name another column with time= (--time), "
                    f"or {_KEEP}",
                )

    def require_no_scrambling(self, order: Ints, leads: list[Clock]) -> None:
        """Ask where the file's order is likelier to be right than the times that overturn it."""
        if order is self.in_file:
            return
        if is_more_regular(self.in_file, order, self.cases, self.steps):
            doubt = "makes the cases much less alike than they are in the file"
        elif self.only_wraps(leads[0]):
            doubt = "only moves events that seem to lack their hour, or to be on the next day"
        else:
            return
        choices = " or ".join(option("time", *each.names) for each in leads)
        raise self.error(
            order[np.argmax(order != self.in_file)],
            f"sorting by {listed(_names(leads), ' and ')} {doubt}; sort with {choices}, or {_KEEP}",
        )

    def only_wraps(self, lead: Clock) -> bool:
        """Tell times that only go back within a day: to a bare date, or past half of a clock."""
        if lead.keys.dtype.kind != "M":
            return False
        keys = lead.keys[self.in_file]
        falls = np.flatnonzero((keys[1:] < keys[:-1]) & self.ties(self.in_file))[:GLANCE]
        before, after = keys[falls], keys[falls + 1]
        if not len(falls) or (before.astype("M8[D]") != after.astype("M8[D]")).any():
            return False
        if len(lead.names) > 1:
            return bool((before - after > np.timedelta64(12, "h")).all())
        cells = self.frame[lead.names[0]].iloc[self.in_file[falls + 1]]
        return all(
            isinstance(c, str) and not re.search("%[HI]", format_of(c) or "%H") for c in cells
        )

    def require_agreement(self, order: Ints, leads: list[Clock], sure: list[Clock]) -> None:
        for clock in (each for each in sure if each not in leads[:1]):
            falls = [self.falls(order, keys) for keys in clock.readings.values()]
            if all(map(len, falls)):
                choices = " or ".join(option("time", *each.names) for each in sure)
                raise self.error(
                    falls[0][0],
                    f"the time may be in {listed((each.names[0] for each in sure), ' or ')}, which "
                    f"order this case differently; choose with {choices}, or {_KEEP}",
                )
        if leads and len(leads[0].readings) > 1:
            self.require_one_reading(order, leads[0])
        elif leads and (found := _DAY_AND_MONTH.match(next(iter(leads[0].readings)))):
            self.reading.found["day_first"] = found[2].startswith("d")

    def require_one_reading(self, order: Ints, lead: Clock) -> None:
        falls = np.concatenate([self.falls(order, keys) for keys in lead.readings.values()])
        if not len(falls):
            return
        date, *hours = (str(self.frame[name].iloc[falls[0]]) for name in lead.names)
        choices = "day_first=True (--day-first) or day_first=False (--month-first)"
        if any(form == NUMBER or form.startswith("%y") for form in lead.readings):
            rest = "".join(f" {format_of(hour) or '%H%M%S'}" for hour in hours)
            choices = " or ".join(option("time_format", form + rest) for form in lead.readings)
            choices += f", with {option('time', *lead.names)}" * (not self.reading.time)
        raise self.error(
            falls[0],
            f"{date!r} can be read in several ways, and the order of events depends on it; "
            f"pass {choices}, or write dates like 2024-01-31",
        )

    def require_no_doubt(self, order: Ints, leads: list[Clock], doubtful: list[Clock]) -> None:
        """Ask where a clock alone, or a number that may be a duration, contradicts the file."""
        first, is_still = leads[0].names if leads else [], not any(map(self.varies, leads))
        doubtful = [c for c in doubtful if c.kind != "counter" or (is_still and self.is_counter(c))]
        for clock in doubtful:
            falls = [self.falls(order, keys, leads) for keys in clock.readings.values()]
            if all(map(len, falls)):
                choices = [each.names for each in doubtful]
                choices += [[name for names in choices for name in names]] * (len(choices) > 1)
                sort = " or ".join(option("time", *first, *names) for names in choices)
                keep = f"leave it out with {option('time', *first)}" if first else _KEEP
                raise self.error(
                    falls[0][0],
                    f"{listed(clock.names, ' and ')} goes back here, and may not be the time of "
                    f"the events; sort with {sort}, or {keep}",
                )


def _names(clocks: list[Clock]) -> list[str]:
    return list(dict.fromkeys(name for clock in clocks for name in clock.names))
