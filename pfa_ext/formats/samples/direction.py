"""Which way each file runs. That decides the order of events at the same time."""

from __future__ import annotations

import numpy as np

from pfa_ext.core.arrays import Flags, Ints
from pfa_ext.formats.samples.clocks import Clock
from pfa_ext.formats.samples.regularity import is_more_regular
from pfa_ext.formats.samples.timeline import Timeline
from pfa_ext.formats.samples.times import Keys

_TIES_A_STEP = 20  # with more, a few steps back may be slips in a file that runs forward
_FALLS_A_RISE = 4  # with fewer, the rows are shuffled
_WHICH_WAY = (
    "events tie here, and the file may list such events newest first; pass newest_first=True "
    "(--newest-first) or newest_first=False (--oldest-first)"
)


def with_ties_settled(line: Timeline, leads: list[Clock]) -> tuple[Ints, bool]:
    """Return the order by the leads, and whether a file's ties were read from the bottom."""
    downward = line.sorted(line.in_file, leads)
    is_upward = _is_upward(line, downward, leads)
    if not is_upward.any():
        return downward, False
    line.reading.note("read from the bottom, as the newest events come first")
    rows = np.sort(downward)
    order = line.sorted(np.r_[rows[~is_upward[rows]], rows[is_upward[rows]][::-1]], leads)
    is_guess = line.reading.newest_first is None
    if is_guess and is_more_regular(downward, order, line.cases, line.steps):
        raise line.error(order[np.argmax(order != downward)], _WHICH_WAY)
    return order, True


def _is_upward(line: Timeline, order: Ints, leads: list[Clock]) -> Flags:
    """Flag the rows of the files that run newest first. It matters only where events tie."""
    told, files = line.reading.newest_first, line.rows.table.files[line.used]
    is_hint = "newest_first" in line.reading.recalled  # which only serves where the times do not
    if told is None and line.rows.ends_come_first:
        told, is_hint = True, True
    ties = line.ties(order, leads)
    if (told is not None and not is_hint) or not (leads and ties.any()):
        return np.full(len(files), bool(told and not (is_hint and leads)))
    ranks = np.zeros(len(files), np.int64)
    ranks[order[1:]] = np.cumsum(~ties)
    down, up, tied = _moves(line, line.in_file, ranks, line.ties(line.in_file))
    falls, rises, _ = _moves(line, np.arange(len(files)), leads[0].keys, np.True_)
    is_upward, all_fall = down > _FALLS_A_RISE * up, (falls > 1) & (rises == 0)
    is_open = np.where(all_fall, down + up == 0, is_upward & (_TIES_A_STEP * down < tied))
    is_open &= tied > 0
    if is_hint:
        is_upward[is_open | (down + up == 0)] = told
    elif is_open.any():
        raise line.error(order[ties.argmax()], _WHICH_WAY)
    return is_upward[files]


def _moves(line: Timeline, order: Ints, keys: Keys, counts: Flags | np.bool_) -> list[Ints]:
    """Count in each file the neighbours whose keys fall, rise and tie."""
    files, keys = line.rows.table.files[line.used[order]], keys[order]
    counts = counts & (files[1:] == files[:-1])
    return [
        np.bincount(
            files[1:][counts & test(keys[1:], keys[:-1])], None, len(line.rows.table.origins)
        )
        for test in (np.less, np.greater, np.equal)
    ]
