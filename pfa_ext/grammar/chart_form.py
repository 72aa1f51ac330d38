"""From binary steps to chart rules, which have no empty rule and no unary cycle, and back.

A child that may vanish leaves a unary rule, weighted by its chance of the empty word. The
symbols of a unary cycle each get an inner copy, which takes over their other rules, and reach
those copies through the closure (I - U)⁻¹ of the cycle (Stolcke 1995). The structure depends on
no weight, so it is built once, and serves fractions and floats alike.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Ints
from pfa_ext.core.errors import ModelError
from pfa_ext.core.linear import is_infinite, solve, strong_components
from pfa_ext.core.weights import Kind, Weight
from pfa_ext.grammar.binarisation import NONE, Steps
from pfa_ext.grammar.chart_rules import ChartRules
from pfa_ext.grammar.equations.fixed_point import Term, least_solution, require_rational
from pfa_ext.grammar.table import Vector


class _Cycle(NamedTuple):
    size: int
    links: Ints
    sources: Ints  # of those links, numbered within the cycle
    targets: Ints
    place: slice  # of the closure's entries among the unary chart rules


@dataclass(frozen=True, eq=False)
class Weighting:
    """The weights of the chart rules, and what it takes to map their counts back."""

    chart: Vector
    empty: Vector
    """Each symbol's weight of the empty word, and a last entry of one."""
    steps: Vector
    links: Vector
    rule_count: int
    kind: Kind


class ChartForm:
    """The chart rules of a grammar. One in Chomsky form keeps its rules and its numbering."""

    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        self._lexical = np.flatnonzero(steps.terminal != NONE)
        self._binary = np.flatnonzero(steps.is_solid[steps.left] & steps.is_solid[steps.right])
        self._cycles: list[_Cycle] = []
        self._inner = np.arange(steps.size)
        unary = np.array(self._order_unary_rules(), dtype=np.int64).reshape(-1, 3)
        self._unary_links = unary[:, 2]
        parent = self._inner[steps.parent]
        self.rules = ChartRules(
            size=steps.size + sum(cycle.size for cycle in self._cycles),
            start=steps.start,
            lexical=np.column_stack([parent, steps.terminal])[self._lexical].astype(np.int32),
            binary=np.column_stack([parent, steps.left, steps.right])[self._binary].astype("i4"),
            unary=unary[:, :2].astype(np.int32),
        )

    def _order_unary_rules(self) -> list[tuple[int, int, int]]:
        """Return (parent, child, link or `NONE` for an entry of a closure), children first."""
        links, inner = self.steps.links, self._inner
        leaving: list[dict[int, int]] = [{} for _ in inner]
        for link, parent in enumerate(links.parent.tolist()):
            leaving[parent][link] = int(links.child[link])
        unary: list[tuple[int, int, int]] = []
        fresh = len(inner)
        for members in strong_components([row.values() for row in leaving]):
            local = {symbol: position for position, symbol in enumerate(members)}
            arcs = [(a, b, link) for a in members for link, b in leaving[a].items()]
            within = [(link, local[a], local[b]) for a, b, link in arcs if b in local]
            if within:
                inner[members] = range(fresh, fresh := fresh + len(members))
            unary += [(inner[a], b, link) for a, b, link in arcs if b not in local]
            if within:
                place = slice(len(unary), len(unary) + len(members) ** 2)
                numbers, sources, targets = np.array(within).T
                self._cycles.append(_Cycle(len(members), numbers, sources, targets, place))
                unary += [(a, inner[b], NONE) for a in members for b in members]
        return unary

    def weigh(self, weights: Vector) -> Weighting:
        """Turn any non-negative weights of the grammar's rules into those of the chart rules."""
        kind = Kind.EXACT if weights.dtype == object else Kind.FLOAT
        steps = np.append(weights, np.array([kind.one]))[self.steps.rule]
        empty = self._empty_weights(steps, kind)
        links = steps[self.steps.links.step] * empty[self.steps.links.vanished]
        unary = links[self._unary_links]
        for cycle in self._cycles:
            unary[cycle.place] = _closure(cycle, links[cycle.links], kind).ravel()
        chart = np.concatenate([steps[self._lexical], steps[self._binary], unary])
        return Weighting(chart, empty, steps, links, len(weights), kind)

    def rule_counts(self, weighting: Weighting, counts: Vector, empty_words: Weight) -> Vector:
        """Turn expected counts of chart rules, and of empty words, into counts of the rules."""
        steps, links = self.steps, self.steps.links
        direct = np.append(self._lexical, self._binary)
        closures, unary = weighting.chart[len(direct) :], counts[len(direct) :]
        by_link = _totals(self._unary_links, unary, len(links.step))
        for cycle in self._cycles:
            closure = closures[cycle.place].reshape(cycle.size, cycle.size)
            slopes = _ratios(unary[cycle.place].reshape(closure.shape), closure)
            through = (closure.T @ slopes @ closure.T)[cycle.sources, cycle.targets]
            by_link[cycle.links] = weighting.links[cycle.links] * through
        by_step = _totals(links.step, by_link, len(steps.parent))
        by_step[direct] += counts[: len(direct)]
        if len(steps.null_steps):
            vanishings = _totals(links.vanished, by_link, steps.size)
            vanishings[steps.start] += empty_words
            by_step[steps.null_steps] += self._null_counts(weighting, vanishings)
        return _totals(steps.rule, by_step, weighting.rule_count)

    def _empty_weights(self, weights: Vector, kind: Kind) -> Vector:
        empty = np.full(self.steps.size + 1, kind.zero)
        empty[NONE] = kind.one
        if len(self.steps.null_steps):
            symbols, shapes = self._null_shapes()
            equations: list[list[Term]] = [[] for _ in symbols]
            chosen = weights[self.steps.null_steps].tolist()
            for (parent, children), weight in zip(shapes, chosen, strict=True):
                equations[parent].append((weight, children))
            solution = least_solution(equations, kind)
            _require_finite(solution, "empty")
            require_rational(solution, kind, "the probability of the empty word")
            empty[symbols] = solution
        return empty

    def _null_counts(self, weighting: Weighting, vanishings: Vector) -> Vector:
        """Count the steps inside the derivations of the empty word, given how many there are."""
        steps, null, empty = self.steps, self.steps.null_steps, weighting.empty
        masses = weighting.steps[null] * empty[steps.left[null]] * empty[steps.right[null]]
        shares = _ratios(masses, empty[steps.parent[null]])
        symbols, shapes = self._null_shapes()
        above: list[list[tuple[int, Weight]]] = [[] for _ in symbols]
        for (parent, children), share in zip(shapes, shares.tolist(), strict=True):
            for child in children if share else ():
                above[child].append((parent, share))
        inflow = list(map(weighting.kind.convert, vanishings[symbols]))
        visits = np.array(solve(above, inflow, weighting.kind), dtype=shares.dtype)
        return np.asarray(np.where(shares, visits[[parent for parent, _ in shapes]], 0) * shares)

    def _null_shapes(self) -> tuple[list[int], list[tuple[int, list[int]]]]:
        """Return the nullable symbols, and each null step's parent and children among them."""
        steps = self.steps
        symbols = np.flatnonzero(steps.is_nullable[:NONE]).tolist()
        local = {symbol: position for position, symbol in enumerate(symbols)}
        return symbols, [
            (local[steps.parent[step]], [local[child] for child in steps.children[step]])
            for step in steps.null_steps.tolist()
        ]


def _closure(cycle: _Cycle, weights: Vector, kind: Kind) -> Vector:
    rows: list[list[tuple[int, Weight]]] = [[] for _ in range(cycle.size)]
    for source, target, weight in zip(cycle.sources, cycle.targets, weights.tolist(), strict=True):
        if weight:
            rows[source].append((int(target), weight))
    units = np.eye(cycle.size, dtype=int).tolist()
    columns = [solve(rows, list(map(kind.convert, unit)), kind) for unit in units]
    _require_finite([value for column in columns for value in column], "unary")
    return np.array(columns, dtype=weights.dtype).T


def _require_finite(values: list[Weight], rules: str) -> None:
    if any(map(is_infinite, values)):
        raise ModelError(f"a cycle of {rules} rules has a weight of 1 or more; lower its weights")


def _totals(places: Ints, values: Vector, size: int) -> Vector:
    """Add up the values by place, leaving out those at `NONE`."""
    totals = np.zeros(size + 1, values.dtype)
    np.add.at(totals, places, values)
    return totals[:NONE]


def _ratios(tops: Vector, bottoms: Vector) -> Vector:
    """Divide, with zero for 0/0."""
    return np.asarray(tops / np.where(bottoms == 0, 1, bottoms))
