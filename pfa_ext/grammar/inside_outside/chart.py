"""The layout of a chart: a square of cells, inside values above the diagonal and outside below.

A cell holds one vector of lanes for each symbol. The cells of a span's left parts lie along a
row and those of its right parts down a column, so a sum over split points is a matrix product.
"""

from __future__ import annotations

from typing import NamedTuple

from pfa_ext.core.arrays import Codes, Floats
from pfa_ext.core.compiled import inline


class Layout(NamedTuple):
    """The longest word of a batch, and the strides of its chart in floats."""

    length: int
    cell: int
    row: int


class Workspace(NamedTuple):
    """The memory of one worker, which every batch uses again."""

    chart: Floats
    pairs: Floats
    """For each (left, right) pair of symbols, its sum over the split points of a span."""
    pair_outsides: Floats
    lists: Codes
    """For each cell, the pairs that it can take part in. Only the sparse contraction has them."""


@inline
def inside_at(layout: Layout, start: int, end: int) -> int:
    """Return the position of a span's inside values."""
    return start * layout.row + end * layout.cell


@inline
def outside_at(layout: Layout, start: int, end: int) -> int:
    """Return the position of a span's outside values."""
    return end * layout.row + start * layout.cell
