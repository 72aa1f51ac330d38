"""The indexed table behind a grammar: nonterminals and terminals as integers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pfa_ext.core.alphabet import Alphabet
from pfa_ext.core.errors import ModelError
from pfa_ext.core.indices import read_only
from pfa_ext.core.weights import Kind, Weight, kind_of
from pfa_ext.grammar.letter_case import terminal_alphabet
from pfa_ext.grammar.rule import Rule, Terminal

if TYPE_CHECKING:
    from pfa_ext.grammar.binarisation import Steps
    from pfa_ext.grammar.chart_form import ChartForm

Body: TypeAlias = tuple[int, ...]
"""A rule's children: a nonterminal as its number, and the terminal of code c as ~c."""

Vector: TypeAlias = NDArray[Any]
"""Weights in an array: of floats, or of objects that are fractions."""


@dataclass(frozen=True, eq=False, repr=False)
class RuleTable:
    """Weighted rules over the nonterminals `0 .. size - 1`. Nothing changes a table."""

    alphabet: Alphabet
    size: int
    start: int
    parents: Sequence[int]
    bodies: Sequence[Body]
    weights: Sequence[Weight]
    kind: Kind

    def rules(self) -> Iterator[tuple[int, Body, Weight]]:
        """Yield (parent, body, weight) in the grammar's order."""
        return zip(self.parents, self.bodies, self.weights, strict=True)

    def with_rules(self, rules: Mapping[tuple[int, Body], Weight]) -> RuleTable:
        """Return the table of other rules, given as (parent, body) to weight."""
        parents, bodies = [parent for parent, _ in rules], [body for _, body in rules]
        return replace(self, parents=parents, bodies=bodies, weights=list(rules.values()))

    @cached_property
    def rows(self) -> list[list[int]]:
        """The positions of each nonterminal's rules."""
        rows: list[list[int]] = [[] for _ in range(self.size)]
        for position, parent in enumerate(self.parents):
            rows[parent].append(position)
        return rows

    @cached_property
    def vector(self) -> Vector:
        """The weights as an array."""
        return read_only(np.array(self.weights, dtype=float if self.kind is Kind.FLOAT else object))

    @cached_property
    def useful(self) -> list[int]:
        """The positions of the rules that take part in the derivation of some word."""
        needs = [[child for child in body if child >= 0] for body in self.bodies]
        productive = grounded(zip(self.parents, needs, strict=True))
        useful, reached = [], [self.start]
        seen = set(reached)
        for parent in reached:
            for position in self.rows[parent]:
                if productive.issuperset(needs[position]):
                    useful.append(position)
                    reached += set(needs[position]) - seen
                    seen.update(needs[position])
        return sorted(useful)

    @cached_property
    def steps(self) -> Steps:
        """The useful rules, binarised."""
        from pfa_ext.grammar.binarisation import binarise

        return binarise(self)

    @cached_property
    def form(self) -> ChartForm:
        """The steps without empty rules and unary cycles."""
        from pfa_ext.grammar.chart_form import ChartForm

        return ChartForm(self.steps)


def build_table(rules: Sequence[Rule], nonterminals: Sequence[str], start: str) -> RuleTable:
    """Index rules, refusing a nonterminal that has none."""
    children = {child for rule in rules for child in rule.children}
    alphabet = terminal_alphabet(c.symbol for c in children if isinstance(c, Terminal))
    index: dict[str | Terminal, int] = {name: number for number, name in enumerate(nonterminals)}
    index |= {Terminal(symbol): ~code for code, symbol in enumerate(alphabet)}
    missing = sorted(map(str, (children | {start}) - index.keys()))
    if missing:
        raise ModelError(
            f"the nonterminal {missing[0]} has no rule; add one, or write Terminal({missing[0]!r})"
        )
    parents = tuple(index[rule.parent] for rule in rules)
    bodies = tuple(tuple(map(index.__getitem__, rule.children)) for rule in rules)
    weights = tuple(rule.weight for rule in rules)
    size = len(nonterminals)
    return RuleTable(alphabet, size, index[start], parents, bodies, weights, kind_of(weights))


def grounded(clauses: Iterable[tuple[int, Sequence[int]]]) -> set[int]:
    """Return the least set that holds a clause's head whenever it holds all its needs.

    This is the linear-time solution of Horn clauses (Dowling and Gallier 1984).
    """
    waiting: dict[int, list[list[int]]] = defaultdict(list)
    ready = []
    for head, needs in clauses:
        clause = [head, len(needs)]
        for need in needs:
            waiting[need].append(clause)
        if not needs:
            ready.append(head)
    for head in ready:
        for clause in waiting.pop(head, ()):
            clause[1] -= 1
            if not clause[1]:
                ready.append(clause[0])
    return set(ready)
