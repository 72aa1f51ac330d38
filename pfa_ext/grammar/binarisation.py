"""Long rules as steps of at most two children, with the products that rules have in common shared.

Derivations correspond one to one. A rule's weight is on its topmost step, so every other step
has weight one and serves any rule. The most frequent neighbours are joined first (Larsson and
Moffat 2000), which needs under half the symbols of shared prefixes or suffixes on a treebank.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from pfa_ext.core.arrays import Flags, Ints
from pfa_ext.core.indices import MAX_CODES, checked_indices
from pfa_ext.grammar.table import RuleTable, grounded

NONE = -1
"""No child, terminal or rule. As an index, it finds the entry appended to an array for that."""

_LONG_BODY = 32  # the search for pairs is quadratic in a body's length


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

    def __post_init__(self) -> None:
        checked_indices("the start", self.start, self.size)
        for name, least in (("parent", 0), ("left", NONE), ("right", NONE)):
            symbols = checked_indices(
                f"{name} symbols", getattr(self, name), self.size, least=least
            )
            object.__setattr__(self, name, symbols)
        for name in ("terminal", "rule"):
            codes = checked_indices(f"the {name}s", getattr(self, name), MAX_CODES, least=NONE)
            object.__setattr__(self, name, codes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Steps, tuple(getattr(self, field.name) for field in fields(self))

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
    """Binarise the useful rules. A grammar in Chomsky form stays as it is."""
    rows: list[tuple[int, ...]] = []
    helpers: dict[tuple[int, int, int], int] = {}

    def helper(left: int, right: int, terminal: int = NONE) -> int:
        shape = (left, right, terminal)
        if shape not in helpers:
            helpers[shape] = table.size + len(helpers)
            rows.append((helpers[shape], *shape, NONE))
        return helpers[shape]

    bodies = [
        [child if child >= 0 or len(body) == 1 else helper(NONE, NONE, ~child) for child in body]
        for body in map(table.bodies.__getitem__, table.useful)
    ]
    for body in bodies:
        _join_start(body, _LONG_BODY, helper)
    _join_frequent_pairs([body for body in bodies if len(body) > 2], helper)
    for position, body in zip(table.useful, bodies, strict=True):
        _join_start(body, 2, helper)
        left, right, *_ = *body, NONE, NONE
        shape = (NONE, NONE, ~left) if body and left < 0 else (left, right, NONE)
        rows.append((table.parents[position], *shape, position))
    columns = np.array(rows, dtype=np.int64).reshape(-1, 5).T
    return Steps(table.size + len(helpers), table.start, *columns)


def _join_start(body: list[int], length: int, join: Callable[[int, int], int]) -> None:
    """Shorten a body to a length, by joining its first symbols into one."""
    if (count := len(body) - length + 1) > 1:
        body[:count] = [reduce(join, body[:count])]


def _join_frequent_pairs(bodies: list[list[int]], join: Callable[[int, int], int]) -> None:
    """Join the neighbours that the most long bodies hold, until no two bodies share any."""
    holders: dict[tuple[int, int], set[int]] = defaultdict(set)
    for number, body in enumerate(bodies):
        for pair in pairwise(body):
            holders[pair].add(number)
    queue = sorted((-len(numbers), pair) for pair, numbers in holders.items())
    while queue and queue[0][0] < -1:
        priority, pair = heapq.heappop(queue)
        changed = {pair}
        if len(holders[pair]) == -priority:  # else the count has fallen since it was queued
            symbol, changed = join(*pair), set()
            for number in list(holders[pair]):
                body = bodies[number]
                for old in pairwise(body):
                    holders[old].discard(number)
                _replace(body, pair, symbol)
                for new in pairwise(body) if len(body) > 2 else ():
                    holders[new].add(number)
                    changed.update([new] if symbol in new else [])
        for new in changed:
            heapq.heappush(queue, (-len(holders[new]), new))


def _replace(body: list[int], pair: tuple[int, int], symbol: int) -> None:
    at = 0
    while at + 1 < len(body) > 2:
        if (body[at], body[at + 1]) == pair:
            body[at : at + 2] = [symbol]
        at += 1
