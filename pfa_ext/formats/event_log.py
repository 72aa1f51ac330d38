"""What event tables and XES share: which events count, and the sample that they make."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from pfa_ext.core.arrays import Flags
from pfa_ext.core.errors import FormatError
from pfa_ext.core.events import Labels, grouped
from pfa_ext.core.printable import counted
from pfa_ext.core.sample import Sample
from pfa_ext.core.timestamps import Place, Stamps
from pfa_ext.formats.reading import LENIENT, Reading, option


@dataclass(frozen=True)
class EventLog:
    """One entry an event in each column. A label's code is -1 where its field is empty."""

    cases: Labels
    activities: Labels
    stamps: Stamps | None
    transitions: Labels | None
    place: Place


def text_labels(column: Any) -> Labels:
    """Number a column of text, without the spaces around each value."""
    codes, values = Labels.of(np.asarray(column, object))
    stripped = [value.strip() or None for value in values]
    if stripped == values:
        return Labels(codes, values)
    merged = Labels.of(np.array(stripped, object))
    return Labels(merged.codes[codes], merged.values)


def sample_of(log: EventLog, reading: Reading) -> Sample:
    """Return one word a case. A case that has no event left is the empty word."""
    rows = np.flatnonzero(_whole(log, _completed(log, reading), reading))
    kept = rows if len(rows) < len(log.cases.codes) else slice(None)
    symbols, codes, offsets, ids = grouped(
        Labels(log.cases.codes[kept], log.cases.values),
        Labels(log.activities.codes[kept], log.activities.values),
        None if log.stamps is None else log.stamps[kept],
        lambda row: log.place(int(rows[row])),
        reading.day_first,
    )
    if empty := int((np.diff(offsets) == 0).sum()):
        reading.note(f"read {counted(empty, 'case')} without events as the empty word")
    return Sample.from_codes(symbols, codes, offsets, ids=ids)


def _completed(log: EventLog, reading: Reading) -> Flags:
    """Flag the events that complete an activity or do not say; all, if none completes one."""
    if log.transitions is not None and reading.lifecycle != "all":
        completes = [name.lower() in ("complete", "completed") for name in log.transitions.values]
        if any(completes):
            counts: Flags = np.array([*completes, True])[log.transitions.codes]
            if not counts.all():
                reading.note(
                    f"left out {counted(int((~counts).sum()), 'event')} whose lifecycle is not "
                    f"complete; {option('lifecycle', 'all')} keeps them"
                )
            return counts
    return np.ones(len(log.cases.codes), bool)


def _whole(log: EventLog, counts: Flags, reading: Reading) -> Flags:
    """Refuse, or leave out, the events that lack a field."""
    gaps = {"case id": log.cases.codes < 0, "activity": log.activities.codes < 0}
    if log.stamps is not None:
        gaps["time"] = log.stamps.view(np.uint8)[:: log.stamps.itemsize] == 0
    for name, is_empty in gaps.items():
        rows = np.flatnonzero(is_empty & counts)
        if len(rows) and not reading.lenient:
            keep = "time=False (--time none) to keep file order, or " if name == "time" else ""
            raise FormatError(
                f"{log.place(int(rows[0]))}: the event has no {name}; fill it in, or pass "
                f"{keep}{LENIENT} to leave out such events"
            )
        if len(rows):
            reading.note(f"left out {counted(len(rows), 'event')} with no {name}")
            counts = counts & ~is_empty
    return counts
