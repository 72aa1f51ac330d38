"""The order of each case's events: what all clocks agree on, and within their ties the file's."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Ints
from pfa_ext.formats.samples import doubts
from pfa_ext.formats.samples.clocks import Clock, chosen, is_named, names_of, nominated
from pfa_ext.formats.samples.direction import with_ties_settled
from pfa_ext.formats.samples.labels import Labels
from pfa_ext.formats.samples.reading import FILE_ORDER
from pfa_ext.formats.samples.rows import Rows
from pfa_ext.formats.samples.timeline import Timeline

_MOST_GAPS = 0.75  # a column with more is an attribute of some events


class Ordered(NamedTuple):
    """The rows by case and time, the columns that told, and whether they were read upward."""

    events: Ints
    columns: list[str]
    is_upward: bool


def in_order(rows: Rows, names: list[str], cases: Ints, steps: Labels) -> Ordered:
    """Order the rows in use by whichever of the named columns tell their time."""
    line, reading = Timeline(rows, names, cases, steps), rows.reading
    is_timed = reading.time is not False and len(line.used) > 0
    clocks = given = chosen(line.frame, reading) if is_timed else []
    if is_timed and not given:
        clocks = nominated(line.frame, rows.table.glance, reading)
    doubtful = [clock for clock in clocks if not clock.is_sure]
    sure = [clock for clock in clocks if clock.is_sure]
    sure = sure or [clock for clock in doubtful if _runs_back(line, clock)]
    leads = _leads(line, clocks, sure)
    is_open = doubtful and all(lead.is_coarse or not line.varies(lead) for lead in leads)
    leads += [clock for clock in doubtful if leads and _refines(line, clock, leads)]
    order, is_upward = with_ties_settled(line, leads)
    doubts.require_agreement(line, order, leads, sure)
    if is_open:
        doubts.require_no_doubt(line, order, leads, doubtful)
    if leads and not (given or is_upward):
        doubts.require_no_scrambling(line, order, leads)
    return Ordered(line.used[order], names_of(leads), is_upward)


def _leads(line: Timeline, clocks: list[Clock], sure: list[Clock]) -> list[Clock]:
    """A clock that stands still in every case, or that has gaps, can only check the others."""
    whole = [clock for clock in sure if not clock.is_missing.any()]
    leads = [clock for clock in whole if len(clocks) == 1 or line.varies(clock)]
    if all(lead.is_coarse for lead in leads):
        for clock in clocks:
            doubts.require_readable(line, clock)
    most = 1 if line.reading.time else _MOST_GAPS
    gapped = [clock for clock in sure if 0 < clock.is_missing.mean() <= most]
    if leads or not gapped:
        return sorted(leads, key=lambda lead: (len(lead.readings), lead.is_coarse)) or whole[:1]
    lead = min(gapped, key=lambda clock: (not is_named(clock), clock.is_missing.sum()))
    is_missing = np.zeros_like(line.rows.is_used)
    is_missing[line.used] = lead.is_missing
    line.rows.require("time", is_missing, f"{FILE_ORDER} to keep file order, or ")
    line.in_file = line.in_file[~lead.is_missing[line.in_file]]
    return [lead]


def _refines(line: Timeline, clock: Clock, leads: list[Clock]) -> bool:
    """Tell a counter that agrees with the leads, and so settles their ties."""
    if not (line.counts(clock) and line.varies(leads[0])):
        return False
    return not len(line.falls(line.sorted(line.in_file, [clock]), leads[0].keys))


def _runs_back(line: Timeline, clock: Clock) -> bool:
    """Tell a time of day that only steps back, by minutes: forward, each step takes a day."""
    if clock.kind != "clock" or clock.keys.dtype.kind != "M":
        return False
    steps = -np.diff(clock.keys[line.in_file])[line.ties(line.in_file)]
    return bool(((steps >= np.timedelta64(0)) & (steps < np.timedelta64(1, "h"))).all())
