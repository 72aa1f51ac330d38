"""One performance of an activity is one event, however many rows tell of its progress."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from pfa_ext.core.arrays import Flags, Ints
from pfa_ext.core.errors import ArgumentError
from pfa_ext.formats.samples.columns import key, named, required, usual
from pfa_ext.formats.samples.labels import Labels
from pfa_ext.formats.samples.reading import listed, option
from pfa_ext.formats.samples.rows import Rows

# The transitions of the XES standard, and everyday words for them.
_GOES_ON = """schedule scheduled assign assigned reassign reassigned start started begin began
    suspend suspended resume resumed queued pending running inprogress activated enter""".split()  # noqa: SIM905
_COMPLETES = """complete completed end ended finish finished done stop success succeeded passed ok
    exit""".split()  # noqa: SIM905
_ENDS_OTHERWISE = """withdraw withdrawn ateabort piabort abort aborted autoskip manualskip skipped
    unknown fail failed failure error cancel canceled cancelled timeout""".split()  # noqa: SIM905
_KNOWN = [*_GOES_ON, *_COMPLETES, *_ENDS_OTHERWISE, "none"]
_LAST_WORD = re.compile(r"(?<=[a-z])[A-Z][a-z]+$|(?<=[_.])[A-Za-z]+$")  # TaskStarted, JOB_DONE
_SURELY, _PERHAPS = 0.8, 0.5  # the share of starts that meet an end
_MOST_WORDS, _MOST_STAGES = 20, 4  # in a lifecycle of known words, and of others
_FEWEST_PAIRS = 3  # that cannot be chance
_CASES, _ROWS = 500, 5000  # enough to tell


def performances(rows: Rows, names: list[str], cases: Labels, activities: Labels) -> Labels:
    """Leave out the rows that end no performance, and return the symbol of each row."""
    reading = rows.reading
    name = None if reading.lifecycle == "all" else _column(rows, names, cases, activities)
    if name is None:
        return activities
    stages = Labels.of(rows.table.frame[name])
    is_plain = _among(stages, [*_COMPLETES, "none"], empty=True)
    if reading.lifecycle is None:
        goes_on = _among(stages, _GOES_ON)
    elif reading.lifecycle == "complete":
        goes_on = ~is_plain & _among(stages, _COMPLETES).any()
    else:
        is_plain = stages.where(reading.lifecycle.__eq__, empty=True)
        goes_on = ~is_plain
    if reading.lifecycle not in (None, "complete") and not (is_plain & (stages.codes >= 0)).any():
        raise ArgumentError(
            f"lifecycle must be 'all', 'complete' or one of {listed(stages.values)}"
        )
    is_mark = _among(stages, ["none"]) & (activities.codes < 0)
    rows.leave_out(is_mark, "mark", " of an empty case", is_loss=False)
    if goes_on.any():
        reading.found["lifecycle_column"] = [name]
        rows.ends_come_first = _ends_come_first(goes_on[rows.is_used], cases.codes[rows.is_used])
    why = f" whose {name!r} ends no activity; {option('lifecycle', 'all')} keeps them"
    rows.leave_out(goes_on, "event", why)
    endings = np.where(is_plain | ~rows.is_used, -1, stages.codes)
    words = [value.lower() for value in stages.values]
    return activities.joined(Labels(endings, words)) if (endings >= 0).any() else activities


def _column(rows: Rows, names: list[str], cases: Labels, activities: Labels) -> str | None:
    """Return the column that is a lifecycle, by its name or its values, or ask if one may be."""
    table, reading = rows.table, rows.reading
    given = named(table.names, "lifecycle_column", reading)
    by_name = (given or usual(table.names, "lifecycle_column"))[:1]
    is_told = reading.lifecycle or (given and "lifecycle_column" not in reading.recalled)
    some = np.flatnonzero(rows.is_used & (bool(by_name) or cases.codes < _CASES))
    pairs = pd.factorize(cases.codes[some] * len(activities.values) + activities.codes[some])[0]
    doubt = None
    for name in names:
        if name not in by_name and (by_name or not _may_be_stages(table.glance[name])):
            continue
        stages = Labels.of(table.frame[name].iloc[some])
        if by_name and is_told:
            return name
        if not given and (len(stages.values) < 2 or _among(stages, _GOES_ON, empty=True).all()):
            continue
        share = _share_that_ends(pairs, stages, is_named=bool(by_name))
        is_standard = given or "lifecycletransition" in key(name)
        is_paired = share >= (_PERHAPS if by_name else _SURELY)
        if (is_standard or is_paired) and _among(stages, _KNOWN, empty=True).all():
            return name
        if by_name or share >= _PERHAPS or _is_doubled(pairs, stages):
            doubt = table.error(some[np.argmax(stages.codes >= 0)], _question(rows, name, stages))
    if doubt is not None:
        raise doubt
    return None


def _share_that_ends(pairs: Ints, stages: Labels, is_named: bool) -> float:
    """Return the share of starts that meet an end. A mere status of each event has no starts."""
    starts = _among(stages, _GOES_ON)
    if not (starts.any() and (is_named or _among(stages, _COMPLETES).any())):
        return float(is_named)
    ends = ~starts & ~_among(stages, ["none"], empty=True)
    return max(_matched(pairs, stages.codes == code, ends) for code in set(stages.codes[starts]))


def _ends_come_first(goes_on: Flags, cases: Ints) -> bool:
    """Tell whether all cases begin with an end, and most close with a start."""
    rows = pd.Series(goes_on[:_ROWS]).groupby(cases[:_ROWS])
    return bool(not rows.first().any() and rows.last().mean() > _PERHAPS)


def _may_be_stages(texts: list[str]) -> bool:
    words = [text for text in texts[:_MOST_WORDS] if not re.search(r"\d", text)]
    is_few = 1 < len(words) == len(texts) <= _MOST_STAGES or sorted(texts) == ["0", "1"]
    return is_few or any(_is_among(word, _GOES_ON) for word in words)


def _among(stages: Labels, words: list[str], empty: bool = False) -> Flags:
    return stages.where(lambda value: _is_among(value, words), empty)


def _is_among(value: str, words: list[str]) -> bool:
    if len(value) > 40 or value[-1:].isdigit():
        return False
    last, whole = _LAST_WORD.search(value), key(value)
    if last and whole not in _KNOWN and "not" not in whole:
        return last[0].lower() in words
    return whole in words


def _matched(pairs: Ints, these: Flags, those: Flags) -> float:
    """Return the share of these rows that have one of those to themselves, of the same activity."""
    own, other = (np.bincount(pairs[flags], minlength=len(pairs)) for flags in (these, those))
    return float(np.minimum(own, other).sum() / max(1, own.sum()))


def _is_doubled(pairs: Ints, stages: Labels) -> bool:
    """Tell two values, in whatever language, that each activity of a case has equally often."""
    first, second = (
        stages.codes == code for code in np.argsort(-np.bincount(stages.codes + 1)[1:])[:2]
    )
    is_even = min(_matched(pairs, first, second), _matched(pairs, second, first)) >= _SURELY
    return is_even and len(set(pairs[first])) >= max(_FEWEST_PAIRS, first.sum() / 2)


def _question(rows: Rows, name: str, stages: Labels) -> str:
    steps = required(rows.table.names, "activity", rows.reading)
    has_starts = bool(_among(stages, _GOES_ON).any())
    ends = " or ".join(option("lifecycle", value) for value in stages.values[:_MOST_STAGES])
    return (
        f"the column {name!r} holds {listed(stages.values)}, and may be a lifecycle; pass "
        f"{option('lifecycle', 'all')} to make each row an event, "
        f"{option('activity', *steps, name)} to tell them apart too, "
        + f"{option('lifecycle_column', name)} to leave out the starts, " * has_starts
        + f"or keep only the rows of {ends}, with {option('lifecycle_column', name)}"
    )
