"""Certified bounds on the sum of |A(x) - B(x)|^k for odd k, which has no formula.

The words below a prefix add at least |Σ(A - B)^k| and at most Σ|A^k - B^k|. The search expands
the prefix whose gap is widest. Where one side is never below the other, the lower bound is the
value, and that is how a search over infinitely many words can finish.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

from pfa_ext.automaton.distance.budget import Budget, step_cost
from pfa_ext.automaton.distance.powers import Node, PowerSums
from pfa_ext.automaton.mass import require_finite, suffix_masses
from pfa_ext.automaton.pairs import Pair, Product, product
from pfa_ext.core.errors import LimitError
from pfa_ext.core.linear import strong_components
from pfa_ext.core.weights import Kind, Weight

_ANALYSED_PAIRS = 20_000  # past these sizes, the search goes on with the plain bounds
_EXACT_COMPONENT = 400
_RELAXATIONS = 20
_GRID = 1 << 64


class _Subtrees:
    """Bounds on what the words below a prefix add."""

    def __init__(self, sums: PowerSums) -> None:
        self._sums = sums
        self._overlap: dict[Pair, Weight] = {}
        self._ratios: tuple[dict[Pair, Weight], ...] = ({}, {})
        try:
            both = product(sums.first, sums.second, _ANALYSED_PAIRS)
        except LimitError:
            return
        components = list(strong_components([row.values() for row in both.targets]))
        mirror = Product(both.second, both.first, [(r, q) for q, r in both.pairs], both.targets)
        self._ratios = tuple(
            {both.pairs[at]: ratio for at, ratio in _largest_ratios(side, components).items()}
            for side in (both, mirror)
        )
        if both.first.kind is Kind.FLOAT or max(map(len, components)) <= _EXACT_COMPONENT:
            overlaps = suffix_masses(both.weighted(lambda v, w: min(v, w) ** sums.order))
            shortened = map(_rounded_down, require_finite(overlaps))
            self._overlap = dict(zip(both.pairs, shortened, strict=True))

    def bounds(self, node: Node) -> tuple[Weight, Weight]:
        """Use |x - y|^k ≤ x^k + y^k - 2 min(x, y)^k, where the arcs' minima bound the last term."""
        (pair, a, b), sums = node, self._sums
        upper = sum(sums.apart(node))
        if sums.order > 1 and not self._overlap:
            return 0 * upper, upper
        lower: Weight = abs(sums.signed(node))
        b_over_a, a_over_b = (ratios.get(pair) for ratios in self._ratios)
        if (b_over_a and b * b_over_a <= a) or (a_over_b and a * a_over_b <= b):
            return lower, lower
        return lower, max(lower, upper - 2 * min(a, b) ** sums.order * self._overlap.get(pair, 0))


def _rounded_down(weight: Weight) -> Weight:
    """Shorten a fraction that only serves as a lower bound."""
    return weight if isinstance(weight, float) else Fraction(math.floor(weight * _GRID), _GRID)


def _largest_ratios(both: Product, components: list[list[int]]) -> dict[int, Weight]:
    """Return the largest B(x)/A(x) over the suffixes x of each pair, where that is found finite."""
    ratios = both.weighted(lambda v, w: w / v)
    largest: dict[int, Weight] = {}

    def is_covered(pair: int) -> bool:
        right = both.pairs[pair][1]
        has_stop = ratios.finals[pair] or not both.second.finals[right]
        return bool(has_stop) and len(ratios.rows[pair]) == len(both.second.rows[right])

    def relax(pair: int) -> bool:
        old = largest[pair]
        largest[pair] = max([old, *(w * largest[to] for to, w in ratios.rows[pair].values())])
        return bool(largest[pair] > old)

    for component in components:
        largest.update((pair, ratios.finals[pair]) for pair in component)
        is_bounded = (
            all(map(is_covered, component))
            and all(to in largest for pair in component for to in both.targets[pair].values())
            and any(not sum(map(relax, reversed(component))) for _ in range(_RELAXATIONS))
        )
        if not is_bounded:
            for pair in component:
                del largest[pair]
    return largest


@dataclass(slots=True)
class _Bundle:
    """The prefixes with one pair of states and one ratio, whose subtrees differ only in scale."""

    node: Node
    lower: Weight
    gap: Weight
    scale: Weight


class _Search:
    """The exact sum over what is settled, and the frontier of prefixes that are not."""

    def __init__(self, sums: PowerSums) -> None:
        self._sums, self._subtrees = sums, _Subtrees(sums)
        self._settled = sums.first.kind.zero
        self.frontier: dict[Hashable, _Bundle] = {}
        self._queue: list[tuple[float, int, Hashable]] = []
        self._tickets = count()
        self._add(sums.root, sums.first.kind.one)

    def _add(self, node: Node, scale: Weight) -> None:
        pair, a, b = node
        if not (larger := max(a, b)):
            return
        a, b, scale = a / larger, b / larger, scale * larger**self._sums.order
        key = pair, a.as_integer_ratio(), b.as_integer_ratio()
        if (bundle := self.frontier.get(key)) is not None:
            bundle.scale += scale
        else:
            lower, upper = self._subtrees.bounds((pair, a, b))
            if lower == upper:
                self._settled += scale * lower
                return
            bundle = self.frontier[key] = _Bundle((pair, a, b), lower, upper - lower, scale)
        width = float(bundle.scale) * float(bundle.gap)
        heapq.heappush(self._queue, (-width, next(self._tickets), key))

    def expand(self) -> int:
        """Replace the widest bundle by its extensions, and return the steps taken."""
        bundle = self.frontier.pop(heapq.heappop(self._queue)[-1], None)
        if bundle is None:  # it grew after this entry was made, and went first
            return 0
        self._settled += bundle.scale * self._sums.settled(bundle.node)
        children = list(self._sums.children(bundle.node))
        for child in children:
            self._add(child, bundle.scale)
        return step_cost(bundle.scale, bundle.lower, bundle.gap) * max(len(children), 1)

    def bounds(self, kind: Kind) -> tuple[Weight, Weight]:
        """Return the bounds on the whole sum, in the given arithmetic."""
        convert, bundles = kind.convert, self.frontier.values()
        lower = convert(self._settled) + sum(convert(x.scale) * convert(x.lower) for x in bundles)
        return lower, lower + sum(convert(x.scale) * convert(x.gap) for x in bundles)


def odd_power_bounds(sums: PowerSums, budget: Budget) -> tuple[Weight, Weight]:
    """Return bounds on the sum of powers, which are equal where the search finishes."""
    search, steps, root = _Search(sums), 0, 1 / sums.order
    next_look = 64  # adding up the frontier takes a pass, so the looks grow apart
    while search.frontier and steps < budget.steps:
        steps += search.expand()
        if steps >= next_look:
            next_look = steps + steps // 2
            lower, upper = search.bounds(Kind.FLOAT)
            if upper**root - lower**root < budget.tolerance:
                break
    return search.bounds(sums.first.kind)
