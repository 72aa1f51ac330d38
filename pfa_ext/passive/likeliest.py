"""The likeliest outcomes in states of a mixture, found without spelling out their rows.

This is the threshold algorithm: score the heaviest arcs of each state and of its fallbacks, and
look deeper only where an outcome that is not among them could still do better.
"""

from __future__ import annotations

import math
from itertools import repeat

import numpy as np

from pfa_ext.core.arrays import Codes, Floats, Ints, owners_of
from pfa_ext.passive.backoff import Backoff
from pfa_ext.passive.mixture import Mixture

_BATCH = 1 << 16  # states times depth, at one time


def likeliest_outcomes(mixture: Mixture, states: Codes, number: int) -> tuple[Ints, Floats]:
    """Return so many outcomes for each state, likeliest first, and their chances."""
    width = mixture.parts[0].width
    depth = number = min(number, width)
    outcomes, logs = np.empty((len(states), number), np.int64), np.empty((len(states), number))
    rankings = [np.lexsort((-part.logs, owners_of(part.starts))) for part in mixture.parts]
    pending, ceilings = np.arange(len(states)), np.empty(len(states))
    while len(pending):
        for batch in np.array_split(pending, math.ceil(len(pending) * min(1, depth / _BATCH))):
            found = map(_candidates, mixture.parts, rankings, states[batch].T, repeat(depth))
            cells, bounds = zip(*found, strict=True)
            outcomes[batch], logs[batch] = _best(mixture, states[batch], np.hstack(cells), number)
            ceilings[batch] = mixture.mixed(bounds)
        pending = pending[(logs[pending, -1] < ceilings[pending]) & (depth < width)]
        depth = min(4 * depth, width)
    return outcomes, np.exp(logs)


def _candidates(part: Backoff, ranking: Ints, states: Codes, depth: int) -> tuple[Ints, Floats]:
    """Return cells (row × width + outcome) to score, and a bound on each row's other log chances.

    They are the first outcomes, and the heaviest arcs of each state on the way to the uniform law.
    """
    rows = np.arange(len(states))
    cells = [(rows[:, None] * part.width + np.arange(depth)).ravel()]
    log_scales, bounds = np.zeros(len(states)), np.full(len(states), -np.inf)
    while len(rows):
        arcs = part.starts[states, None] + np.arange(depth + 1)
        exists = arcs < part.starts[states + 1, None]
        at, rank = np.nonzero(exists[:, :-1])
        cells.append(rows[at] * part.width + part.symbols[ranking[arcs[at, rank]]])
        cut, next_best = rows[exists[:, -1]], ranking[arcs[exists[:, -1], -1]]
        bounds[cut] = np.maximum(bounds[cut], log_scales[cut] + part.logs[next_best])
        log_scales[rows] += part.log_rests[states]
        states = part.fallbacks[states]
        rows, states = rows[states >= 0], states[states >= 0]
    return np.concatenate(cells), np.maximum(bounds, log_scales - math.log(part.width))


def _best(mixture: Mixture, states: Codes, cells: Ints, number: int) -> tuple[Ints, Floats]:
    """Return each row's likeliest outcomes among the cells, and their log chances."""
    rows, outcomes = np.divmod(np.unique(cells), mixture.parts[0].width)
    logs, _ = mixture.steps(states[rows], outcomes.astype(np.int32))
    firsts = np.searchsorted(rows, np.arange(len(states)))
    best = np.lexsort((-logs, rows))[firsts[:, None] + np.arange(number)]
    return outcomes[best], logs[best]
