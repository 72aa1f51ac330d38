"""Sums of powers of two automata's probabilities, which are masses of automata again."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypeAlias

from pfa_ext.automaton.mass import require_finite, suffix_masses
from pfa_ext.automaton.pairs import Pair, Product, product
from pfa_ext.automaton.table import Table
from pfa_ext.core.weights import Weight

Node: TypeAlias = tuple[Pair, Weight, Weight]
"""A prefix: the two states that it reaches, and its two probabilities a and b."""


class PowerSums:
    """The parts of the sum of |A(x) - B(x)|^order over the words x below a prefix."""

    def __init__(self, first: Table, second: Table, order: int) -> None:
        self.first, self.second, self.order = first, second, order
        self.root: Node = (first.initial, second.initial), first.kind.one, first.kind.one
        self._left, self._right = _own_sums(first, order), _own_sums(second, order)

    def apart(self, node: Node) -> tuple[Weight, Weight]:
        """Return the sums of A^order and of B^order."""
        (left, right), a, b = node
        return a**self.order * self._left[left], b**self.order * self._right[right]

    def signed(self, node: Node) -> Weight:
        """Return the sum of (A - B)^order, by the binomial theorem."""
        (pair, a, b), order = node, self.order
        ours, theirs = self.apart(node)
        total = ours - theirs if order % 2 else ours + theirs
        for j, sums in enumerate(self._mixed, start=1):
            total += math.comb(order, j) * a ** (order - j) * (-b) ** j * sums[pair]
        return total

    @cached_property
    def _mixed(self) -> Sequence[dict[Pair, Weight]]:
        """For 0 < j < order, the sum of A^(order - j) B^j from each pair."""
        if self.order == 1:
            return ()
        both = product(self.first, self.second)
        return [_mixed_sums(both, self.order - j, j) for j in range(1, self.order)]

    def settled(self, node: Node) -> Weight:
        """Return the share of the prefix itself, and of the extensions that one side alone has."""
        (left, right), a, b = node
        difference: Weight = abs(a * self.first.finals[left] - b * self.second.finals[right])
        total = difference**self.order
        left_row, right_row = self.first.rows[left], self.second.rows[right]
        for scale, row, other, sums in (
            (a, left_row, right_row, self._left),
            (b, right_row, left_row, self._right),
        ):
            alone = [w**self.order * sums[to] for s, (to, w) in row.items() if s not in other]
            if alone:
                total += scale**self.order * sum(alone)
        return total

    def children(self, node: Node) -> Iterator[Node]:
        """Yield the extensions by one symbol that both sides have."""
        (left, right), a, b = node
        right_row = self.second.rows[right]
        for symbol, (target, weight) in self.first.rows[left].items():
            if symbol in right_row:
                other_target, other_weight = right_row[symbol]
                yield (target, other_target), a * weight, b * other_weight

    def exhaustive(self) -> Weight:
        """Return the whole sum, where the two sides share finitely many prefixes."""
        total, pending = self.first.kind.zero, [self.root]
        while pending:
            node = pending.pop()
            total += self.settled(node)
            pending.extend(self.children(node))
        return total


def _own_sums(table: Table, order: int) -> list[Weight]:
    if order == 1:
        return [table.kind.one] * len(table)
    return require_finite(suffix_masses(table.mapped(lambda weight: weight**order)))


def _mixed_sums(both: Product, i: int, j: int) -> dict[Pair, Weight]:
    return dict(
        zip(both.pairs, suffix_masses(both.weighted(lambda v, w: v**i * w**j)), strict=True)
    )
