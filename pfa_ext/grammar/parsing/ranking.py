"""Derivations in order of cost, read lazily off a Viterbi chart.

The chart gives the exact cost of completing any partial derivation. So each choice has a regret
against the best one for its span, the derivation of least total regret is completed by best
choices, and every choice leaves its next-best alternative in a queue (Lawler 1972). Unary cycles
and empty rules need no special care.
"""

from __future__ import annotations

import functools
import heapq
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from pfa_ext.core.arrays import Codes, Floats, Ints
from pfa_ext.grammar.binarisation import NONE
from pfa_ext.grammar.parsing.best_costs import Chart, Costs


def ranked_steps(costs: Costs, chart: Chart, word: Codes) -> Iterator[list[int]]:
    """Yield the steps of each leftmost derivation, cheapest first."""
    if chart.pool[chart.rows[len(word), costs.start]] == np.inf:
        return
    choices = functools.cache(functools.partial(_choices, costs, chart, word))
    arrival = count(1)
    # The spans to expand and the steps so far are linked lists, which alternatives share.
    queue: list[Any] = [(0.0, 0, 0.0, 0, ((costs.start, 0, len(word)), None), None)]
    while queue:
        *_, regret, rank, pending, trail = heapq.heappop(queue)
        while pending:
            regrets, steps, splits = choices(*pending[0])
            if rank + 1 < len(steps):
                bound = regret + float(regrets[rank + 1])
                heapq.heappush(queue, (bound, next(arrival), regret, rank + 1, pending, trail))
            (_, start, length), pending = pending
            step, split = int(steps[rank]), int(splits[rank])
            regret, rank, trail = regret + float(regrets[rank]), 0, (step, trail)
            if costs.right[step] != NONE:
                pending = ((costs.right[step], start + split, length - split), pending)
            if costs.left[step] != NONE:
                pending = ((costs.left[step], start, split), pending)
        yield _unlinked(trail)


def _choices(
    costs: Costs, chart: Chart, word: Codes, symbol: int, start: int, length: int
) -> tuple[Floats, Ints, Ints]:
    """Return the regret, step and split of each way to derive a span, best first."""
    steps = costs.by_parent[costs.parent_offsets[symbol] : costs.parent_offsets[symbol + 1]]
    splits, (rows, pool) = np.arange(length + 1), chart
    before = pool[rows[splits, costs.left[steps, None]] + start]
    below = before + pool[rows[length - splits, costs.right[steps, None]] + (start + splits)]
    below[costs.terminal[steps] != NONE] = np.inf
    if length == 1:
        below[costs.terminal[steps] == word[start], 0] = 0
    offers = (costs.cost[steps, None] + below).ravel()
    possible = np.flatnonzero(offers < np.inf)
    order = possible[np.argsort(offers[possible], kind="stable")]
    return offers[order] - offers[order[0]], steps[order // (length + 1)], order % (length + 1)


def _unlinked(trail: Any) -> list[int]:
    steps = []
    while trail:
        step, trail = trail
        steps.append(step)
    return steps[::-1]
