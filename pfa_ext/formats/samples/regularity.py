"""Which of two orders of the same events looks more like a process, by its bigram code length.

Sorting a shuffled log by its true times makes its cases more alike. Sorting an orderly log by
anything else, such as a due date, a duration or a misread time, makes them less so.
"""

from __future__ import annotations

import numpy as np
import pandas as pd

from pfa_ext.core.arrays import Ints
from pfa_ext.formats.samples.labels import Labels

_EVENTS = 20_000  # enough to tell
_LEAST_NATS, _LEAST_SHARE = 10, 0.1  # of the gain: past chance, and past a few events that slipped


def is_more_regular(rival: Ints, order: Ints, cases: Ints, steps: Labels) -> bool:
    """Tell whether `rival` is clearly the more regular order. Both list the rows case by case."""
    rival, order = rival[:_EVENTS], order[:_EVENTS]
    if np.array_equal(rival, order) or _is_by_activity(rival, cases, steps):
        return False
    own, other = (_code_length(cases[each], steps.codes[each]) for each in (order, rival))
    return own - other > _LEAST_NATS + _LEAST_SHARE * own


def _code_length(cases: Ints, steps: Ints) -> float:
    """Return the nats of the steps under their own bigram, plus one for each pair that it needs."""
    flat = np.r_[0, np.insert(steps + 1, np.flatnonzero(np.diff(cases)) + 1, 0), 0]  # 0 parts cases
    pairs = np.unique(flat[:-1] * (flat.max() + 1) + flat[1:], return_counts=True)[1]
    contexts = np.unique(flat[:-1], return_counts=True)[1]
    return float(contexts @ np.log(contexts) - pairs @ np.log(pairs) + len(pairs))


def _is_by_activity(order: Ints, cases: Ints, steps: Labels) -> bool:
    """Tell an order that is regular by construction: alphabetical, or one block an activity."""
    names = np.array([str(value).casefold() for value in steps.values], object)
    ranks = pd.factorize(names, sort=True)[0][steps.codes[order]]
    signs = np.sign(np.diff(ranks)[np.diff(cases[order]) == 0])
    blocks = 1 + np.count_nonzero(np.diff(steps.codes[np.sort(order)]))
    return bool(abs(signs.sum()) == np.count_nonzero(signs) or blocks == len(np.unique(ranks)))
