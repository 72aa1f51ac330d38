"""One performance of an activity is one event, however many rows tell of its progress."""

from __future__ import annotations

import numpy as np

from pfa_ext.core.arrays import Flags, Ints
from pfa_ext.formats.samples.columns import key, named, required, usual
from pfa_ext.formats.samples.labels import Labels
from pfa_ext.formats.samples.reading import listed, option
from pfa_ext.formats.samples.rows import Rows

# The transitions of the XES standard, and everyday words for them.
_GOES_ON = """schedule scheduled assign assigned reassign reassigned start started begin began
    suspend suspended resume resumed queued running inprogress enter""".split()  # noqa: SIM905
_COMPLETES = """complete completed end ended finish finished done stop success succeeded ok
    exit""".split()  # noqa: SIM905
_ENDS_OTHERWISE = """withdraw withdrawn ateabort piabort abort aborted autoskip manualskip skipped
    unknown fail failed failure error cancel canceled cancelled timeout""".split()  # noqa: SIM905
_KNOWN = {*_GOES_ON, *_COMPLETES, *_ENDS_OTHERWISE, "none"}


def performances(rows: Rows, names: list[str], cases: Labels, activities: Labels) -> Labels:
    """Leave out the rows that end no performance, and return the symbol of each row."""
    reading, pairs = rows.reading, cases.codes * len(activities.values) + activities.codes
    name = None if reading.lifecycle == "all" else _column(rows, names, pairs)
    if name is None:
        return activities
    stages = Labels.of(rows.table.frame[name])
    goes_on, is_plain = _among(stages, _GOES_ON), _among(stages, [*_COMPLETES, "none"], empty=True)
    seen = {stages.values[code] for code in np.unique(stages.codes[rows.is_used]) if code >= 0}
    is_told = bool(reading.lifecycle_column) and "lifecycle_column" not in reading.recalled
    if reading.lifecycle == "complete":
        goes_on = ~is_plain & _among(stages, _COMPLETES).any()
    elif len(seen) == 1 and not reading.lifecycle_column:
        return activities
    elif not is_told and not _KNOWN.issuperset(map(key, seen)):
        rows.refuse(stages.codes >= 0, _question(rows, name, seen, goes_on.any()))
    elif not (reading.lifecycle_column or _is_paired(rows, stages, pairs)):
        rows.refuse(goes_on, _question(rows, name, seen, True))
    goes_on |= _among(stages, ["none"]) & (activities.codes < 0)  # marks an empty case
    if goes_on.any():
        reading.found["lifecycle_column"] = [name]
    why = f" whose {name!r} ends no activity; {option('lifecycle', 'all')} keeps them"
    rows.leave_out(goes_on, "event", why)
    endings = np.where(is_plain | ~rows.is_used, -1, stages.codes)
    words = [value.lower() for value in stages.values]
    return activities.joined(Labels(endings, words)) if (endings >= 0).any() else activities


def _column(rows: Rows, names: list[str], pairs: Ints) -> str | None:
    """Return the column that is named as a lifecycle, else one in which starts meet their ends."""
    frame, columns = rows.table.frame, rows.table.names
    given = named(columns, "lifecycle_column", rows.reading)
    if by_name := given or usual(columns, "lifecycle_column"):
        return by_name[0] if by_name[0] in names else None
    for name in names:
        if any(_is_among(text, _GOES_ON) for text in rows.table.glance[name]):
            stages = Labels.of(frame[name])
            if _among(stages, _COMPLETES).any() and _is_paired(rows, stages, pairs):
                return name
    return None


def _among(stages: Labels, words: list[str], empty: bool = False) -> Flags:
    return stages.where(lambda value: _is_among(value, words), empty)


def _is_among(value: str, words: list[str]) -> bool:
    return len(value) < 20 and not value[:1].isdigit() and key(value) in words


def _is_paired(rows: Rows, stages: Labels, pairs: Ints) -> bool:
    """Tell whether at least half of the activities that start in a case also end in it."""
    starts = _among(stages, _GOES_ON) & rows.is_used
    ends = rows.is_used & ~starts & ~_among(stages, ["none"], empty=True)
    return bool(2 * np.isin(pairs[starts], pairs[ends]).sum() >= starts.sum())


def _question(rows: Rows, name: str, seen: set[str], may_be_one: object) -> str:
    steps = required(rows.table.names, "activity", rows.reading)
    return (
        f"the column {name!r} holds {listed(sorted(seen))}, which is no lifecycle of starts and "
        f"ends; pass {option('lifecycle', 'all')} to make each row an event, or "
        f"{option('activity', *steps, name)} to tell them apart too"
        + f", or {option('lifecycle_column', name)} to leave out the starts"
        * bool(may_be_one)
    )
