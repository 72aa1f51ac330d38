"""The least cost (negative log probability) of each span, for Viterbi parsing.

A row of the chart holds one symbol at one length for every start, so each operation is
elementwise over a row. Empty spans have rows too: a unary step is then a binary one whose right
child, `NONE`, derives the empty span at no cost.
"""

from __future__ import annotations

import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pfa_ext.core.arrays import Codes, Floats, Ints, offsets_of, owners_of
from pfa_ext.core.linear import strong_components
from pfa_ext.core.weights import log_weight
from pfa_ext.grammar.binarisation import NONE, Steps
from pfa_ext.grammar.table import RuleTable

_CYCLE_COST = 1e-9  # the least cost in a unary cycle, so that rounding never makes a lap free


class Costs(NamedTuple):
    """A grammar's steps with their costs, and four indexes of them."""

    start: int
    parent: Ints
    left: Ints
    right: Ints
    terminal: Ints
    cost: Floats
    empty: Floats
    """Each symbol's least cost of the empty word, and a last entry of zero."""
    by_parent: Ints
    parent_offsets: Ints
    by_terminal: Ints
    terminal_offsets: Ints
    by_pair: Ints
    pair_offsets: Ints
    pairs: Codes
    """The different (left, right) of the binary steps."""
    links: Ints
    """Rows of (parent, child), children first but for cycles."""
    link_cost: Floats


class Chart(NamedTuple):
    """The cost of a span is `pool[rows[length, symbol] + start]`."""

    rows: NDArray[np.uint32]
    pool: Floats


def step_costs(table: RuleTable) -> Costs:
    """Index a grammar's steps for parsing."""
    steps = copy.copy(table.steps)  # checked again, and with indexes that nobody else holds
    links = steps.links
    cost = np.maximum([*(-log_weight(weight) for weight in table.weights), 0.0], 0)[steps.rule]
    rank = _link_ranks(steps)
    for step in np.union1d(links.step, steps.null_steps).tolist():
        if rank[steps.parent[step]] in rank[list(steps.children[step])]:
            cost[step] = max(cost[step], _CYCLE_COST)
    empty = _empty_costs(steps, cost)
    binary = np.flatnonzero(steps.is_solid[steps.left] & steps.is_solid[steps.right])
    children = np.column_stack([steps.left, steps.right])[binary].astype(np.int32)
    pairs, pair_of = np.unique(children, axis=0, return_inverse=True)
    lexical, order = np.flatnonzero(steps.terminal != NONE), np.argsort(rank[links.parent])
    return Costs(
        *(steps.start, steps.parent, steps.left, steps.right, steps.terminal, cost, empty),
        *_grouped(np.arange(len(cost)), steps.parent, steps.size),
        *_grouped(lexical, steps.terminal[lexical], len(table.alphabet)),
        *_grouped(binary, pair_of, len(pairs)),
        pairs=np.ascontiguousarray(pairs),
        links=np.column_stack([links.parent, links.child])[order],
        link_cost=(cost[links.step] + empty[links.vanished])[order],
    )


def fill_chart(costs: Costs, word: Codes) -> Chart:
    """Fill the chart with array operations. The kernel of this name is faster once it is loaded."""
    n, (parents, children) = len(word), costs.links.T
    chart = np.full((n + 1, len(costs.empty), n + 1), np.inf)
    chart[0] = costs.empty[:, None]
    step, start = np.nonzero(costs.terminal[:, None] == word)
    if n:
        np.minimum.at(chart[1], (costs.parent[step], start), costs.cost[step])
    pair_of = owners_of(costs.pair_offsets)
    for length in range(1, n + 1):
        width = n - length + 1
        level, best = chart[length, :, :width], np.full((len(costs.pairs), width), np.inf)
        for split in range(1, length):
            left = chart[split, costs.pairs[:, 0], :width]
            right = chart[length - split, costs.pairs[:, 1], split : split + width]
            np.minimum(best, left + right, out=best)
        binary = costs.cost[costs.by_pair, None] + best[pair_of]
        np.minimum.at(level, costs.parent[costs.by_pair], binary)
        while ((linked := costs.link_cost[:, None] + level[children]) < level[parents]).any():
            np.minimum.at(level, parents, linked)
    rows = np.arange(0, chart.size, n + 1, dtype=np.uint32).reshape(n + 1, -1)
    return Chart(rows, chart.ravel())


def _link_ranks(steps: Steps) -> Ints:
    """Number the symbols after those to which they can hand their span, and a cycle's alike."""
    below: list[list[int]] = [[] for _ in range(steps.size)]
    for parent, child in zip(steps.links.parent.tolist(), steps.links.child.tolist(), strict=True):
        below[parent].append(child)
    for step in steps.null_steps.tolist():
        below[steps.parent[step]] += steps.children[step]
    rank = np.zeros(steps.size, np.int64)
    for number, members in enumerate(strong_components(below)):
        rank[members] = number
    return rank


def _empty_costs(steps: Steps, cost: Floats) -> Floats:
    null, empty = steps.null_steps, np.append(np.full(steps.size, np.inf), 0)
    parent, left, right = steps.parent[null], steps.left[null], steps.right[null]
    while ((offers := cost[null] + (empty[left] + empty[right])) < empty[parent]).any():
        np.minimum.at(empty, parent, offers)
    return empty


def _grouped(items: Ints, keys: Ints, size: int) -> tuple[Ints, Ints]:
    return items[np.argsort(keys, kind="stable")], offsets_of(np.bincount(keys, minlength=size))
