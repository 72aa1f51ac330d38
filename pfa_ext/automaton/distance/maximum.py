"""The largest difference between two probabilities of one word, by branch and bound.

The problem is NP-hard. A prefix can lead to no larger a difference than the likeliest word that
either side has below it, so prefixes are expanded in the order of that bound.
"""

from __future__ import annotations

import heapq
import math
from itertools import count
from typing import Any, TypeAlias

from pfa_ext.automaton.distance.budget import Budget, step_cost
from pfa_ext.automaton.distance.result import Distance
from pfa_ext.automaton.likeliest import best_suffixes, descending
from pfa_ext.automaton.reachability import witness
from pfa_ext.automaton.table import Table
from pfa_ext.core.weights import Kind, Weight

_Prefix: TypeAlias = "tuple[_Prefix, int] | None"
"""A word as its last symbol and what came before, which siblings share."""


class _Search:
    """The best word so far, and the prefixes below which a better one may lie."""

    def __init__(self, first: Table, second: Table, start: list[int]) -> None:
        self.sides = first, second
        self.suffixes = best_suffixes(first), best_suffixes(second)
        self.best: Weight = abs(first.weight(start) - second.weight(start))
        self._word: tuple[_Prefix, Any] = None, lambda: start
        self._queue: list[Any] = []
        self._tickets = count()
        self._expanded: set[tuple[Any, ...]] = set()
        self._push(None, first.initial, second.initial, first.kind.one, first.kind.one)

    @property
    def bound(self) -> Weight:
        """No word has a larger difference."""
        return max(self.best, -self._queue[0][1]) if self._queue else self.best

    def word(self) -> list[int]:
        """Return a word whose difference is `best`."""
        prefix, suffix = self._word
        codes = []
        while prefix is not None:
            prefix, symbol = prefix
            codes.append(symbol)
        return [*reversed(codes), *suffix()]

    def expand(self) -> int:
        """Replace the most promising prefix by its extensions, and return the steps taken."""
        *_, prefix, left, right, a, b = heapq.heappop(self._queue)
        # An earlier prefix with these states and this ratio was heavier, so it dominates.
        key = left, right, a < b, (min(a, b) / max(a, b)).as_integer_ratio()
        if key in self._expanded:
            return 0
        self._expanded.add(key)
        first, second = self.sides
        difference = abs(a * first.finals[left] - b * second.finals[right])
        if difference > self.best:
            self.best, self._word = difference, (prefix, list)
        left_row, right_row = first.rows[left], second.rows[right]
        for symbol in sorted(left_row.keys() | right_row.keys()):
            if symbol not in right_row:
                self._settle((prefix, symbol), 0, a, *left_row[symbol])
            elif symbol not in left_row:
                self._settle((prefix, symbol), 1, b, *right_row[symbol])
            else:
                (q, v), (r, w) = left_row[symbol], right_row[symbol]
                self._push((prefix, symbol), q, r, a * v, b * w)
        return step_cost(a, b) * max(len(left_row), len(right_row), 1)

    def _push(self, prefix: _Prefix, left: int, right: int, a: Weight, b: Weight) -> None:
        bound = max(a * self.suffixes[0].weights[left], b * self.suffixes[1].weights[right])
        if bound > self.best:
            entry = (*descending(bound), next(self._tickets), prefix, left, right, a, b)
            heapq.heappush(self._queue, entry)

    def _settle(self, prefix: _Prefix, side: int, weight: Weight, state: int, arc: Weight) -> None:
        """Where one side alone goes on, its likeliest word is the best below the prefix."""
        suffixes = self.suffixes[side]
        difference = weight * arc * suffixes.weights[state]
        if difference > self.best:
            self.best, self._word = difference, (prefix, lambda: witness(suffixes.steps, state))


def maximum_distance(first: Table, second: Table, start: list[int], budget: Budget) -> Distance:
    """Return d∞, given one word on which the tables differ: without one, no search would end."""
    search, steps = _Search(first, second, start), 0
    while steps < budget.steps and search.bound - search.best > budget.tolerance:
        steps += search.expand()
    lower, upper = search.best, search.bound
    power: Any = lower if lower == upper and first.kind is Kind.EXACT else None
    return Distance(math.inf, lower, upper, power, first.alphabet.decode(search.word()))
