"""The model with every rule in Chomsky form over K nonterminals, of which N0 is the root.

Where the sample holds the empty word, a start `S -> N0 | ε` stands above them.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from pfa_ext.core.arrays import Codes, Flags, Floats, Ints, offsets_of
from pfa_ext.core.sample import Sample
from pfa_ext.grammar.chart_rules import ChartRules
from pfa_ext.grammar.inside_outside import InsideOutside
from pfa_ext.grammar.rule import Rule, Terminal, require_rule_count
from pfa_ext.grammar.training.objective import Objective, Shapes
from pfa_ext.grammar.training.settings import Settings


class Tensors(NamedTuple):
    """One value a rule: `lexical[parent, terminal]`, `binary[parent, left, right]`."""

    lexical: Floats
    binary: Floats
    top: Floats
    """For `S -> N0` and `S -> ε`, if the model has them."""

    def flat(self) -> Floats:
        """Return the values in the order of the rules."""
        return np.concatenate([part.ravel() for part in self])

    def uses(self) -> Floats:
        """Sum each nonterminal's rules."""
        return np.asarray(self.lexical.sum(1) + self.binary.sum((1, 2)))

    def relabelled(self, shares: Floats) -> Tensors:
        """Give the share `shares[new, old]` of each use of a nonterminal to another."""
        binary = self.binary
        for _ in range(3):  # each turn moves one axis to the end
            binary = np.einsum("ijk,ni->jkn", binary, shares)
        return Tensors(np.einsum("im,ni->nm", self.lexical, shares), binary, self.top)


class AllRules(Objective):
    """The objective over K³ binary and K·M lexical rules."""

    def __init__(
        self, size: int, words: Sample, weights: Floats, settings: Settings, n_jobs: int = 1
    ) -> None:
        self.size, self._is_full = size, words.lengths > 0
        require_rule_count(size**3 + size * len(words.alphabet))
        lexical, binary = _every(size, len(words.alphabet)), _every(size, size, size)
        self._rules = ChartRules(size, 0, lexical, binary, np.empty((0, 2), np.int32))
        self._top = np.array([weights[self._is_full].sum(), weights[~self._is_full].sum()])
        self.start, self._top = ("N0", self._top[:0]) if self._is_full.all() else ("S", self._top)
        parents = np.concatenate([lexical[:, 0], binary[:, 0], np.full(len(self._top), size)])
        emits = np.arange(len(parents)) < len(lexical)
        super().__init__(Shapes(parents, emits, np.zeros(len(parents))), words, weights, settings)
        offsets = offsets_of(words.lengths[self._is_full])
        self._charts = InsideOutside(self._rules, words.codes, offsets, n_jobs)

    def tensors(self, values: Floats) -> Tensors:
        """View one value a rule by the kind of rule."""
        lexical, binary, top = np.split(values, [len(self._rules.lexical), len(self._rules)])
        return Tensors(lexical.reshape(self.size, -1), binary.reshape((self.size,) * 3), top)

    def inside_outside(self, log_weights: Floats) -> tuple[Floats, Floats]:
        full, (chart, top) = self._is_full, np.split(log_weights, [len(self._rules)])
        logs = np.where(full, top[0], top[1]) if len(top) else np.zeros(len(full))
        inside, counts = self._charts.expectations_from_logs(chart, self.weights[full])
        logs[full] += inside
        return logs, np.append(counts, self._top)

    def rules(self, positions: Iterable[int]) -> list[Rule]:
        return list(map(self._rule, positions))

    def among(self, parents: Ints) -> Flags:
        kept = np.isin(np.arange(self.size), parents)
        lexical, binary = kept[self._rules.lexical[:, 0]], kept[self._rules.binary].all(1)
        return np.concatenate([lexical, binary, np.ones(len(self._top), bool)])

    def on_one_core(self) -> Self:
        alone = copy.copy(self)
        alone._charts = copy.copy(self._charts)
        alone._charts.n_jobs = 1
        return alone

    def _rule(self, position: int) -> Rule:
        lexical, binary = self._rules.lexical, self._rules.binary
        if position < len(lexical):
            number, code = lexical[position]
            return Rule(f"N{number}", (Terminal(self.words.alphabet.symbols[code]),))
        if position < len(self._rules):
            parent, *children = (f"N{number}" for number in binary[position - len(lexical)])
            return Rule(parent, tuple(children))
        return Rule("S", ("N0",) if position == len(self._rules) else ())


def _every(*sizes: int) -> Codes:
    return np.indices(sizes, np.int32).reshape(len(sizes), -1).T
