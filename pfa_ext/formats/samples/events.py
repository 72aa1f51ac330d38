"""From a table of events to one word a case: the one route that files and frames take."""

from __future__ import annotations

import re
from functools import reduce

import numpy as np
import pandas as pd

from pfa_ext.core.arrays import offsets_of
from pfa_ext.core.errors import FormatError
from pfa_ext.core.printable import counted
from pfa_ext.core.sample import Sample
from pfa_ext.formats.samples.columns import required
from pfa_ext.formats.samples.labels import Labels
from pfa_ext.formats.samples.lifecycle import performances
from pfa_ext.formats.samples.order import in_order
from pfa_ext.formats.samples.pooling import (
    require_names_in_order,
    require_one_numbering,
    without_overlap,
)
from pfa_ext.formats.samples.reading import LENIENT, Reading, listed
from pfa_ext.formats.samples.rows import Rows
from pfa_ext.formats.samples.table import FILE, Table

_NULLS = {"NULL", "null", "(null)", "\\N", "#N/A", "-"}
_ROUNDED = re.compile(r"^\d[.,]?\d*[Ee]\+\d\d\b", re.MULTILINE)


def sample_of(table: Table, reading: Reading, traces: Labels | None = None) -> Sample:
    """Return one word a case, or a trace of XES. A case with no event left is the empty word."""
    frame, rows, heading = table.frame, Rows(table, reading), len(reading.notes)
    has_ids = traces is None and reading.case is not False
    ids = required(table.names, "case", reading) if has_ids else []
    steps = required(table.names, "activity", reading)
    if set(ids) & set(steps):
        raise FormatError(f"{reading.source}: case and activity must be different columns")
    if len(frame) and isinstance(frame[steps[0]].iloc[0], list | np.ndarray):
        raise table.error(0, f"{steps[0]!r} holds whole words; pass that column alone to Sample")
    activities = reduce(Labels.joined, (Labels.of(frame[name], reading.as_text) for name in steps))
    cases = Labels(np.zeros(len(frame), np.int64), ["1"])
    if has_ids:
        cases = reduce(Labels.joined, (Labels.of(frame[name]) for name in ids))
        cases = _without_nulls(cases)
        _require_whole_ids(rows, cases)
    elif traces is not None and reading.case is not False:
        cases = traces
    if traces is None:
        rows.keep_events(cases, activities, "+".join(ids), "+".join(steps))
    listing = cases.codes[rows.is_used & (cases.codes >= 0)]

    others = [name for name in table.names if name not in (*ids, *steps, FILE)]
    symbols = performances(rows, others, cases, activities)
    rows.require("case id", cases.codes < 0)
    rows.require("activity", activities.codes < 0)
    events, times, is_upward = in_order(rows, others, cases.codes, symbols)
    if len(table.origins) > 1:
        if times:
            events = without_overlap(rows, events)
        elif reading.time is not False:
            require_names_in_order(table, cases.codes, events)
        if has_ids and not reading.case:
            require_one_numbering(table, cases.codes, activities.codes, events, ids[0])

    roles = {"case": ids, "activity": steps, "time": times}
    used = [f"{role} {listed(names, ' and ')}" for role, names in roles.items() if names]
    used += ["no time (events stay in file order)"] * (not times)
    reading.notes.insert(heading, (f"columns: {', '.join(used)}", False))
    if lost := len(frame) - len(events):
        reading.note(f"read {counted(len(frame), 'row')}: {len(events):,} used, {lost:,} left out")
    offsets = offsets_of(np.bincount(cases.codes[events], minlength=len(cases.values)))
    words = Sample.from_codes(symbols.values, symbols.codes[events], offsets, ids=cases.values)
    if has_ids and (is_upward or lost):
        words = words.part(pd.unique(listing[::-1] if is_upward else listing))
    if empty := int(np.count_nonzero(words.lengths == 0)):
        reading.note(f"read {counted(empty, 'case')} without events as the empty word")
    return words


def _require_whole_ids(rows: Rows, cases: Labels) -> None:
    ids = "\n".join(cases.values)
    if not rows.reading.lenient and "+" in ids and (found := _ROUNDED.search(ids)):
        rows.refuse(
            cases.where(_ROUNDED.match),
            f"the case id {found[0]} was rounded as a number, so different cases may share it; "
            f"export the ids as text, name another column with case= (--case), or pass {LENIENT}",
        )


def _without_nulls(cases: Labels) -> Labels:
    """Take a database's word for nothing as no id, where it stands among numbered ids."""
    ids = set(cases.values) - _NULLS if not _NULLS.isdisjoint(cases.values) else set()
    if not ids or not all(re.search(r"\d", name) for name in ids):
        return cases
    return Labels(cases.codes, [name if name in ids else None for name in cases.values]).merged()
