"""The order of each case's events: what all clocks agree on, and within their ties the file's."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from pfa_ext.core.arrays import Flags, Ints
from pfa_ext.formats.samples.clocks import Clock, chosen, is_named, nominated
from pfa_ext.formats.samples.reading import FILE_ORDER, listed, option
from pfa_ext.formats.samples.rows import Rows
from pfa_ext.formats.samples.times import NUMBER, Keys, format_of

_UNITS = "year month day date hour minute second".split()  # noqa: SIM905
_PLACEHOLDER = re.compile(r"\b(1970|1969|1900|1899|1601|0001)\b")
_DAY_AND_MONTH = re.compile(r"[^%]*(%[aA][^%]*)?%(d\W*%m|m\W*%d)")
_TIES_A_STEP = 20  # with more, a few steps back may be slips in a file that runs forward
_KEEP = f"keep file order with {FILE_ORDER}"


def in_order(rows: Rows, names: list[str], cases: Ints) -> tuple[Ints, list[str], bool]:
    """Return the rows by case and time, the columns that told, and if they were read upward."""
    reading, used = rows.reading, np.flatnonzero(rows.is_used)
    frame = rows.table.frame[names]
    frame = frame if len(used) == len(frame) else frame.iloc[used]
    clocks: list[Clock] = []
    if reading.time is not False and len(used):
        clocks = chosen(frame, reading) or nominated(frame, rows.table.glance, reading)
    return _Order(rows, frame, used, cases[used]).settled(clocks)


class _Order:
    """Works on positions among the rows in use."""

    def __init__(self, rows: Rows, frame: pd.DataFrame, used: Ints, cases: Ints) -> None:
        self.rows, self.frame, self.used, self.cases = rows, frame, used, cases
        self.in_file = self.sorted(np.arange(len(used)), [])

    def settled(self, clocks: list[Clock]) -> tuple[Ints, list[str], bool]:
        doubtful = [clock for clock in clocks if not clock.is_sure]
        sure = [clock for clock in clocks if clock.is_sure]
        sure = sure or [clock for clock in doubtful if self.runs_back(clock)]
        # A clock that stands still in every case, or that has gaps, can only check the others.
        leads = [each for each in sure if not each.is_missing.any() and self.varies(each)]
        if all(lead.is_coarse for lead in leads):
            for clock in clocks:
                self.require_readable(clock)
        if not leads:
            leads = self.without_gaps([each for each in sure if each.is_missing.mean() < 0.75])
        leads.sort(key=lambda lead: (len(lead.readings), lead.is_coarse))
        order = self.sorted(self.in_file, leads)
        is_upward = self.is_upward(order, leads)
        if is_upward.any():
            self.rows.reading.note("read from the bottom, as the newest events come first")
            rows = np.sort(order)
            order = self.sorted(np.r_[rows[~is_upward[rows]], rows[is_upward[rows]][::-1]], leads)
        self.require_agreement(order, leads, sure)
        if all(lead.is_coarse for lead in leads):
            self.require_no_doubt(order, leads, doubtful)
        told = leads[0].names if leads else []
        return self.used[order], told, bool(is_upward.any())

    def sorted(self, order: Ints, leads: list[Clock]) -> Ints:
        """Sort stably by case, and then by each clock."""
        keys = [lead.keys for lead in leads]
        is_grouped = (np.diff(self.cases[order]) >= 0).all()
        if is_grouped and not any(len(self.falls(order, each)) for each in keys):
            return order
        for each in reversed(keys):
            order = order[np.argsort(each[order], kind="stable")]
        packed = self.cases[order] << 32 | np.arange(len(order))  # sorts faster than argsort does
        packed.sort()
        return order.take(packed & (2**32 - 1))

    def ties(self, order: Ints, leads: list[Clock]) -> Flags:
        """Flag the neighbours that are in one case, at one time."""
        columns = [self.cases[order], *(lead.keys[order] for lead in leads)]
        return np.logical_and.reduce([each[1:] == each[:-1] for each in columns])  # type: ignore[no-any-return]

    def falls(self, order: Ints, keys: Keys, leads: list[Clock] | None = None) -> Ints:
        """Return the rows whose key is below the one before, within a case and the leads' ties."""
        order = order[~np.isnan(keys[order])]
        keys = keys[order]
        return order[1:][(keys[1:] < keys[:-1]) & self.ties(order, leads or [])]

    def varies(self, clock: Clock) -> bool:
        return bool((self.ties(self.in_file, []) != self.ties(self.in_file, [clock])).any())

    def runs_back(self, clock: Clock) -> bool:
        """Tell a time of day that only steps back, by minutes: forward, each step takes a day."""
        if clock.kind != "clock" or clock.keys.dtype.kind != "M":
            return False
        steps = -np.diff(clock.keys[self.in_file])[self.ties(self.in_file, [])]
        return bool(((steps >= np.timedelta64(0)) & (steps < np.timedelta64(1, "h"))).all())

    def require_readable(self, clock: Clock) -> None:
        """Refuse a cell that holds digits, but no time that can be compared with the others."""
        missing = np.flatnonzero(clock.is_missing)
        cells = self.frame[clock.names].iloc[missing].astype("string").fillna("")
        for position, row in zip(missing, cells.itertuples(index=False), strict=True):
            if all(re.search("[1-9]", cell) for cell in row) and not _PLACEHOLDER.search(row[0]):
                raise self.rows.table.error(
                    self.used[position],
                    f"{listed(row, ' ')} in {listed(clock.names, ' and ')} is not a time that fits "
                    "the others; write times like 2024-01-31 14:05:00, give their format with "
                    "time_format= (--time-format), name another column with time= (--time), "
                    f"or {_KEEP}",
                )

    def without_gaps(self, clocks: list[Clock]) -> list[Clock]:
        """Return the clock that has to lead, once the events that lack it are dealt with."""
        gapped = [clock for clock in clocks if clock.is_missing.any()]
        if not gapped:
            return clocks[:1]
        lead = min(gapped, key=lambda clock: (not is_named(clock), clock.is_missing.sum()))
        is_missing = np.zeros_like(self.rows.is_used)
        is_missing[self.used] = lead.is_missing
        self.rows.require("time", is_missing, f"{FILE_ORDER} to keep file order, or ")
        self.in_file = self.in_file[~lead.is_missing[self.in_file]]
        return [lead]

    def is_upward(self, order: Ints, leads: list[Clock]) -> Flags:
        """Flag the rows of the files that run newest first. It matters only where events tie."""
        reading, files = self.rows.reading, self.rows.table.files[self.used]
        ties = self.ties(order, leads)
        if reading.newest_first is not None or not (leads and ties.any()):
            return np.full(len(files), bool(reading.newest_first))
        ranks = np.zeros(len(files), np.int64)
        ranks[order[1:]] = np.cumsum(~ties)
        owners, moves = files[self.in_file[1:]], np.diff(ranks[self.in_file])
        steps = self.ties(self.in_file, []) & (owners == files[self.in_file[:-1]])
        down, up, tied = (
            np.bincount(owners[steps & flags], minlength=files[-1] + 1)
            for flags in (moves < 0, moves > 0, moves == 0)
        )
        is_upward, keys = down > 4 * up, leads[0].keys
        all_fall = not (keys[1:] > keys[:-1]).any() and (keys[1:] < keys[:-1]).sum() > 1
        if (is_upward & (_TIES_A_STEP * down < tied) & (not all_fall)).any() or (
            all_fall and not (down + up).any()
        ):
            raise self.rows.table.error(
                self.used[order[ties.argmax()]],
                "events tie here, and the file may run newest first; pass newest_first=True "
                "(--newest-first) or newest_first=False (--oldest-first)",
            )
        return is_upward[files]

    def require_agreement(self, order: Ints, leads: list[Clock], sure: list[Clock]) -> None:
        for clock in sure:
            falls = [self.falls(order, keys) for keys in clock.readings.values()]
            if all(map(len, falls)):
                choices = " or ".join(option("time", *each.names) for each in sure)
                raise self.rows.table.error(
                    self.used[falls[0][0]],
                    f"the time may be in {listed((each.names[0] for each in sure), ' or ')}, which "
                    f"order this case differently; choose with {choices}, or {_KEEP}",
                )
        if leads and len(leads[0].readings) > 1:
            self.require_one_reading(order, leads[0])
        elif leads and (found := _DAY_AND_MONTH.match(next(iter(leads[0].readings)))):
            self.rows.reading.found["day_first"] = found[2].startswith("d")

    def require_one_reading(self, order: Ints, lead: Clock) -> None:
        falls = np.concatenate([self.falls(order, keys) for keys in lead.readings.values()])
        if not len(falls):
            return
        date, *hours = (str(self.frame[name].iloc[falls[0]]) for name in lead.names)
        choices = "day_first=True (--day-first) or day_first=False (--month-first)"
        if any(form == NUMBER or form.startswith("%y") for form in lead.readings):
            rest = "".join(f" {format_of(hour) or '%H%M%S'}" for hour in hours)
            choices = " or ".join(option("time_format", form + rest) for form in lead.readings)
            choices += f", with {option('time', *lead.names)}" * (not self.rows.reading.time)
        raise self.rows.table.error(
            self.used[falls[0]],
            f"{date!r} can be read in several ways, and the order of events depends on it; "
            f"pass {choices}, or write dates like 2024-01-31",
        )

    def require_no_doubt(self, order: Ints, leads: list[Clock], doubtful: list[Clock]) -> None:
        """Ask where a clock alone, or a number that may be a duration, contradicts the file."""
        for clock in doubtful:
            falls = [self.falls(order, keys, leads) for keys in clock.readings.values()]
            if all(map(len, falls)):
                first = leads[0].names if leads else []
                units = sorted((each.names[0] for each in doubtful), key=_size)
                choices = [units] if all(map(_size, units)) else [each.names for each in doubtful]
                sort = " or ".join(option("time", *first, *names) for names in choices)
                keep = f"leave it out with {option('time', *first)}" if first else _KEEP
                raise self.rows.table.error(
                    self.used[falls[0][0]],
                    f"{listed(clock.names, ' and ')} goes back here, and may not be the time of "
                    f"the events; sort with {sort}, or {keep}",
                )


def _size(name: str) -> int:
    """Rank a column that holds one unit of a time, the largest first. Any other is 0."""
    return next((rank for rank, unit in enumerate(_UNITS, 1) if unit in name.lower()), 0)
