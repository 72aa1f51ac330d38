"""Binary rules as a full tensor, applied by matrix products.

Summing over split points first, and applying the rules once a span, takes n³K² + n²K³ steps
for n symbols and K nonterminals, where the textbook order takes n³K³.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Flags, Floats, Ints
from pfa_ext.core.compiled import kernel
from pfa_ext.grammar.chart_rules import ChartRules
from pfa_ext.grammar.inside_outside.arithmetic import Kind
from pfa_ext.grammar.inside_outside.chart import Layout, Workspace, inside_at, outside_at
from pfa_ext.grammar.inside_outside.lanes import clear, lanes_of, load, scatter
from pfa_ext.grammar.inside_outside.product import multiply, multiply_shared

_BLOCK = 4  # spans that share one pass over the rules


class Dense(NamedTuple):
    """Weights as a matrix, with a row for each (left, right) pair and a column for each parent."""

    size: int
    padded: int
    """The length of a row: a whole number of vectors."""

    @classmethod
    def of(cls, rules: ChartRules) -> tuple[Dense, Ints]:
        """Return the contraction, and the slot of each binary rule's weight."""
        padded = -(-rules.size // 8) * 8
        parent, left, right = rules.binary.astype(np.int64).T
        return cls(rules.size, padded), (left * rules.size + right) * padded + parent

    def slots(self) -> int:
        """Return how many weights it reads."""
        return self.size**2 * self.padded

    def scratch(self) -> int:
        """Return the vectors that it needs for pairs."""
        return _BLOCK * (self.size**2 + self.padded)

    def listed(self) -> int:
        """Return the integers that it needs for each cell."""
        return 0

    def steps(self) -> tuple[int, int]:
        """Return the rough cost of a span and of a split point, in multiplications."""
        return self.size**3 + 200, self.size**2


@kernel
def combine(
    kind: Kind,
    plan: Dense,
    weights: Floats,
    work: Workspace,
    layout: Layout,
    width: int,
    stop: Flags,
) -> None:
    """Set the inside values of all spans of one width from those of their parts."""
    lanes, spans = lanes_of(kind), layout.length - width + 1
    for first in range(0, spans, _BLOCK):
        if stop[0]:
            return
        block = min(_BLOCK, spans - first)
        _sum_pairs(kind, plan.size, work.chart, work.pairs, layout, width, first, block)
        multiply_shared(
            kind,
            (plan.size, block, plan.size**2),
            (work.chart, inside_at(layout, first, first + width), lanes, layout.row + layout.cell),
            (weights, 0, 1, plan.padded),
            (work.pairs, 0, _BLOCK * lanes, lanes),
            False,
        )


@kernel
def distribute(
    kind: Kind,
    plan: Dense,
    weights: Floats,
    work: Workspace,
    layout: Layout,
    width: int,
    gradient: Floats,
    stop: Flags,
) -> None:
    """Pass the outside values of all spans of one width to their parts, and to the rules."""
    lanes, spans, pairs = lanes_of(kind), layout.length - width + 1, plan.size**2
    for first in range(0, spans, _BLOCK):
        if stop[0]:
            return
        block = min(_BLOCK, spans - first)
        parents = outside_at(layout, first, first + width)
        _sum_pairs(kind, plan.size, work.chart, work.pairs, layout, width, first, block)
        _count_rules(kind, plan, work, parents, layout.row + layout.cell, block, gradient)
        multiply_shared(
            kind,
            (pairs, block, plan.size),
            (work.pair_outsides, 0, lanes, pairs * lanes),
            (weights, 0, plan.padded, 1),
            (work.chart, parents, lanes, layout.row + layout.cell),
            False,
        )
        _pass_to_parts(kind, plan.size, work.chart, work.pair_outsides, layout, width, first, block)


@kernel
def _sum_pairs(
    kind: Kind,
    size: int,
    chart: Floats,
    pairs: Floats,
    layout: Layout,
    width: int,
    first: int,
    block: int,
) -> None:
    """Set `pairs[left, right, span]` to the sum over split points of the two inside values."""
    lanes = lanes_of(kind)
    for start in range(first, first + block):
        multiply(
            kind,
            (size, size, width - 1),
            (pairs, (start - first) * lanes, size * _BLOCK * lanes, _BLOCK * lanes),
            (chart, inside_at(layout, start, start + 1), lanes, layout.cell),
            (chart, inside_at(layout, start + 1, start + width), layout.row, lanes),
            False,
        )


@kernel
def _count_rules(
    kind: Kind, plan: Dense, work: Workspace, parents: int, step: int, block: int, gradient: Floats
) -> None:
    """Add pair sums times outside values to the gradient.

    The sum runs over lanes too, so the outside values are turned to put parents in the lanes.
    """
    lanes, turned = lanes_of(kind), work.pair_outsides
    clear(kind, turned, 0, block * lanes * plan.padded)
    for span in range(block):
        for parent in range(plan.size):
            outside = load(kind, work.chart, parents + span * step + parent * lanes)
            scatter(kind, turned, span * lanes * plan.padded + parent, plan.padded, outside)
    multiply_shared(
        kind,
        (plan.size**2, -(-plan.size // lanes), block * lanes),
        (gradient, 0, plan.padded, lanes),
        (work.pairs, 0, _BLOCK * lanes, 1),
        (turned, 0, plan.padded, lanes),
        True,
    )


@kernel
def _pass_to_parts(
    kind: Kind,
    size: int,
    chart: Floats,
    pair_outsides: Floats,
    layout: Layout,
    width: int,
    first: int,
    block: int,
) -> None:
    """Add to each part's outside values those of its pairs, times its sibling's inside values."""
    lanes, cell, row = lanes_of(kind), layout.cell, layout.row
    for start in range(first, first + block):
        end, pairs = start + width, (start - first) * size * cell
        multiply(
            kind,
            (size, width - 1, size),
            (chart, outside_at(layout, start, start + 1), lanes, row),
            (pair_outsides, pairs, cell, lanes),
            (chart, inside_at(layout, start + 1, end), lanes, row),
            True,
        )
        multiply(
            kind,
            (size, width - 1, size),
            (chart, outside_at(layout, start + 1, end), lanes, cell),
            (pair_outsides, pairs, lanes, cell),
            (chart, inside_at(layout, start, start + 1), lanes, cell),
            True,
        )
