"""Long rules as steps of at most two children, with the products that rules have in common shared.

Derivations correspond one to one. A rule's weight is on its topmost step, so every other step
has weight one and serves all the rules that begin (or all that end) alike.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Flags, Ints
from pfa_ext.grammar.table import RuleTable, grounded

NONE = -1
"""No child, terminal or rule. As an index, it finds the entry appended to an array for that."""


class Links(NamedTuple):
    """The ways in which a step hands its whole span to one child, the other deriving nothing."""

    step: Ints
    parent: Ints
    child: Ints
    vanished: Ints
    """The child that derives the empty word, or `NONE` in a unary step."""


@dataclass(frozen=True, eq=False)
class Steps:
    """Empty, lexical, unary and binary steps. The grammar's nonterminals keep their numbers."""

    size: int
    start: int
    parent: Ints
    left: Ints
    right: Ints
    terminal: Ints
    rule: Ints
    """The position of the rule whose weight the step carries, or `NONE`."""

    @cached_property
    def children(self) -> list[tuple[int, ...]]:
        """The children of each step, as a tuple of none, one or two."""
        pairs = zip(self.left.tolist(), self.right.tolist(), strict=True)
        return [pair[: 2 - pair.count(NONE)] for pair in pairs]

    @cached_property
    def is_nullable(self) -> Flags:
        """Whether each symbol derives the empty word; `NONE` does."""
        silent = np.flatnonzero(self.terminal == NONE).tolist()
        parents = self.parent.tolist()
        return self._flags({NONE} | grounded((parents[s], self.children[s]) for s in silent))

    @cached_property
    def is_solid(self) -> Flags:
        """Whether each symbol derives some word that is not empty; `NONE` does not."""
        parents = self.parent.tolist()
        lexical = [(parents[s], ()) for s in np.flatnonzero(self.terminal != NONE).tolist()]
        above = [(parents[s], (c,)) for s, children in enumerate(self.children) for c in children]
        return self._flags(grounded([*lexical, *above]))

    @cached_property
    def null_steps(self) -> Ints:
        """The steps that can derive the empty word."""
        nullable = self.is_nullable
        return np.flatnonzero((self.terminal == NONE) & nullable[self.left] & nullable[self.right])

    @cached_property
    def links(self) -> Links:
        """The unary steps, and the binary ones that act so when a child vanishes."""
        step = np.tile(np.arange(len(self.parent)), 2)
        child, other = np.append(self.left, self.right), np.append(self.right, self.left)
        kept = self.is_solid[child] & self.is_nullable[other]
        return Links(step[kept], self.parent[step[kept]], child[kept], other[kept])

    def _flags(self, symbols: set[int]) -> Flags:
        flags = np.zeros(self.size + 1, bool)
        flags[list(symbols)] = True
        return flags


def binarise(table: RuleTable) -> Steps:
    """Share prefixes or suffixes, whichever needs fewer symbols. Chomsky form stays as it is."""
    prefixes = _binarise(table, from_left=True)
    if all(len(body) <= 2 for body in table.bodies):
        return prefixes
    return min(prefixes, _binarise(table, from_left=False), key=lambda steps: steps.size)


def _binarise(table: RuleTable, *, from_left: bool) -> Steps:
    rows: list[tuple[int, ...]] = []
    helpers: dict[tuple[int, int, int], int] = {}

    def helper(shape: tuple[int, int, int]) -> int:
        if shape not in helpers:
            helpers[shape] = table.size + len(helpers)
            rows.append((helpers[shape], *shape, NONE))
        return helpers[shape]

    for position in table.useful:
        body = table.bodies[position]
        if len(body) == 1 and body[0] < 0:
            shape = (NONE, NONE, ~body[0])
        else:
            symbols = [child if child >= 0 else helper((NONE, NONE, ~child)) for child in body]
            while len(symbols) > 2:
                at = 0 if from_left else len(symbols) - 2
                symbols[at : at + 2] = [helper((symbols[at], symbols[at + 1], NONE))]
            left, right, *_ = *symbols, NONE, NONE
            shape = (left, right, NONE)
        rows.append((table.parents[position], *shape, position))
    columns = np.array(rows, dtype=np.int64).reshape(-1, 5).T.copy()
    return Steps(table.size + len(helpers), table.start, *columns)
