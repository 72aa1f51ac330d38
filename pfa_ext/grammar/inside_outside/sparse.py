"""Binary rules as lists, for grammars that have few of all possible rules.

Each distinct (left, right) pair is summed over split points once a span, whatever the number of
its parents. A pair with a child that only ever yields one symbol has one split point. Any other
pair belongs to its rarer child, and is visited only from the cells where that child is not 0.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Codes, Flags, Floats, Ints, offsets_of
from pfa_ext.core.compiled import inline, kernel
from pfa_ext.grammar.chart_rules import ChartRules
from pfa_ext.grammar.inside_outside.arithmetic import Kind
from pfa_ext.grammar.inside_outside.chart import Layout, Workspace, inside_at, outside_at
from pfa_ext.grammar.inside_outside.lanes import (
    accumulate,
    accumulate_lanes,
    broadcast,
    clear,
    fma,
    is_live,
    lanes_of,
    load,
    store,
    times,
    zero,
)


class Sparse(NamedTuple):
    """Pairs in four groups: of the left child, of the right, short on the left, on the right."""

    size: int
    groups: tuple[int, int, int, int, int]
    """Where each group starts, and where the last one ends."""
    capacity: int
    """The length of a cell's list: a count, and room for either of the first two groups."""
    children: Codes
    """Rows of (left, right), one a pair."""
    rules: Ints
    """Where the rules of each parent start."""
    pair_of: Codes
    """The pair of each rule."""

    @classmethod
    def of(cls, rules: ChartRules) -> tuple[Sparse, Ints]:
        """Return the contraction, and the slot of each binary rule's weight."""
        parent, left, right = rules.binary.astype(np.int64).T
        keys, pair_of = np.unique(left * rules.size + right, return_inverse=True)
        left, right = np.divmod(keys, rules.size)
        is_short = _yields_one_symbol(rules)
        by_right = np.bincount(right)[right] < np.bincount(left)[left]
        group = np.select([is_short[left], is_short[right]], [2, 3], by_right)
        order = np.lexsort((np.where(group % 3 == 0, left, right), group))
        a, b, c, d, e = offsets_of(np.bincount(group, minlength=4)).tolist()
        slots = np.argsort(np.argsort(parent, kind="stable"))
        pair_by_slot = np.empty(len(slots), np.int32)
        pair_by_slot[slots] = np.argsort(order)[pair_of]
        children = np.column_stack((left, right))[order].astype(np.int32)
        starts = offsets_of(np.bincount(parent, minlength=rules.size))
        capacity = max(b, c - b) + 2
        return cls(rules.size, (a, b, c, d, e), capacity, children, starts, pair_by_slot), slots

    def slots(self) -> int:
        """Return how many weights it reads."""
        return len(self.pair_of)

    def scratch(self) -> int:
        """Return the vectors that it needs for pairs."""
        return len(self.children)

    def listed(self) -> int:
        """Return the integers that it needs for each cell."""
        return self.capacity

    def steps(self) -> tuple[int, int]:
        """Return the rough cost of a span and of a split point, in dense multiplications."""
        return 8 * (len(self.pair_of) + self.size) + 200, 4 * self.groups[2] + 20


def _yields_one_symbol(rules: ChartRules) -> Flags:
    is_short = np.ones(rules.size, bool)
    is_short[rules.binary[:, 0]] = False
    for parent, child in rules.unary.tolist():
        is_short[parent] &= is_short[child]
    return is_short


@kernel
def combine(
    kind: Kind,
    plan: Sparse,
    weights: Floats,
    work: Workspace,
    layout: Layout,
    width: int,
    stop: Flags,
) -> None:
    """Set the inside values of all spans of one width from those of their parts."""
    lanes, chart, pairs = lanes_of(kind), work.chart, work.pairs
    rules, pair_of = plan.rules, plan.pair_of
    _list_pairs(kind, plan, work, layout, width - 1)
    for start in range(layout.length - width + 1):
        if stop[0]:
            return
        _sum_pairs(kind, plan, work, layout, start, start + width)
        cell = inside_at(layout, start, start + width)
        for parent in range(plan.size):
            total = zero(kind)
            for rule in range(rules[parent], rules[parent + 1]):
                pair = load(kind, pairs, pair_of[rule] * lanes)
                total = fma(kind, broadcast(kind, weights, rule), pair, total)
            store(kind, chart, cell + parent * lanes, total)


@kernel
def distribute(
    kind: Kind,
    plan: Sparse,
    weights: Floats,
    work: Workspace,
    layout: Layout,
    width: int,
    gradient: Floats,
    stop: Flags,
) -> None:
    """Pass the outside values of all spans of one width to their parts, and to the rules."""
    lanes, chart, pairs = lanes_of(kind), work.chart, work.pairs
    rules, pair_of, pair_outsides = plan.rules, plan.pair_of, work.pair_outsides
    for start in range(layout.length - width + 1):
        if stop[0]:
            return
        cell, is_used = outside_at(layout, start, start + width), False
        for parent in range(plan.size):
            outside = load(kind, chart, cell + parent * lanes)
            if not is_live(kind, outside):
                continue
            if not is_used:  # a span that is in no parse costs nothing more
                is_used = True
                _sum_pairs(kind, plan, work, layout, start, start + width)
                clear(kind, pair_outsides, 0, len(pair_outsides))
            for rule in range(rules[parent], rules[parent + 1]):
                at = pair_of[rule] * lanes
                accumulate_lanes(kind, gradient, rule, outside, load(kind, pairs, at))
                accumulate(kind, pair_outsides, at, outside, broadcast(kind, weights, rule))
        if is_used:
            _pass_to_parts(kind, plan, work, layout, start, start + width)


@inline
def _list_at(layout: Layout, capacity: int, side: int, start: int, end: int) -> int:
    """Return where a span lists its pairs as the left child (side 0) or the right (side 1)."""
    row, column = (end, start) if side else (start, end)
    return (row * (layout.length + 1) + column) * capacity


@kernel
def _list_pairs(kind: Kind, plan: Sparse, work: Workspace, layout: Layout, width: int) -> None:
    """List, for each finished span of one width, the pairs of its symbols that are not 0."""
    chart, lists, children = work.chart, work.lists, plan.children
    for start in range(layout.length - width + 1):
        cell = inside_at(layout, start, start + width)
        for side in range(2):
            head, count = _list_at(layout, plan.capacity, side, start, start + width), 0
            for pair in range(plan.groups[side], plan.groups[side + 1]):
                lists[head + 1 + count] = pair
                count += is_live(
                    kind, load(kind, chart, cell + children[pair, side] * lanes_of(kind))
                )
            lists[head] = count


@kernel
def _sum_pairs(
    kind: Kind, plan: Sparse, work: Workspace, layout: Layout, start: int, end: int
) -> None:
    lanes, chart, pairs = lanes_of(kind), work.chart, work.pairs
    lists, children = work.lists, plan.children
    clear(kind, pairs, 0, plan.groups[2] * lanes)
    for side in range(2):
        if plan.groups[side] < plan.groups[side + 1]:
            for split in range(start + 1, end):
                lefts, rights = inside_at(layout, start, split), inside_at(layout, split, end)
                first, last = (split, end) if side else (start, split)
                head = _list_at(layout, plan.capacity, side, first, last)
                for entry in range(head + 1, head + 1 + lists[head]):
                    pair = lists[entry]
                    left = load(kind, chart, lefts + children[pair, 0] * lanes)
                    right = load(kind, chart, rights + children[pair, 1] * lanes)
                    accumulate(kind, pairs, pair * lanes, left, right)
        split = end - 1 if side else start + 1
        lefts, rights = inside_at(layout, start, split), inside_at(layout, split, end)
        for pair in range(plan.groups[2 + side], plan.groups[3 + side]):
            left = load(kind, chart, lefts + children[pair, 0] * lanes)
            right = load(kind, chart, rights + children[pair, 1] * lanes)
            store(kind, pairs, pair * lanes, times(kind, left, right))


@kernel
def _pass_to_parts(
    kind: Kind, plan: Sparse, work: Workspace, layout: Layout, start: int, end: int
) -> None:
    """Add to each child's outside value that of its pair, times its sibling's inside value."""
    lanes, chart, lists, children = lanes_of(kind), work.chart, work.lists, plan.children

    def visit(pair: int, split: int) -> None:  # numba inlines a closure, and counts no references
        outside = load(kind, work.pair_outsides, pair * lanes)
        if is_live(kind, outside):
            left, right = children[pair, 0] * lanes, children[pair, 1] * lanes
            left_inside = load(kind, chart, inside_at(layout, start, split) + left)
            right_inside = load(kind, chart, inside_at(layout, split, end) + right)
            accumulate(kind, chart, outside_at(layout, start, split) + left, outside, right_inside)
            accumulate(kind, chart, outside_at(layout, split, end) + right, outside, left_inside)

    for side in range(2):
        if plan.groups[side] < plan.groups[side + 1]:
            for split in range(start + 1, end):
                first, last = (split, end) if side else (start, split)
                head = _list_at(layout, plan.capacity, side, first, last)
                for entry in range(head + 1, head + 1 + lists[head]):
                    visit(lists[entry], split)
        for pair in range(plan.groups[2 + side], plan.groups[3 + side]):
            visit(pair, end - 1 if side else start + 1)
