"""The model with the rules of a given grammar, of any shape."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from pfa_ext.core.arrays import Flags, Floats, Ints
from pfa_ext.core.errors import ArgumentError, ModelError
from pfa_ext.core.sample import Sample
from pfa_ext.grammar.compiled_form import RuleExpectations
from pfa_ext.grammar.model import Grammar
from pfa_ext.grammar.rule import Rule
from pfa_ext.grammar.training.objective import Objective, Shapes
from pfa_ext.grammar.training.settings import Settings

_LEAST_LOG = -600.0  # these weights travel as floats, so smaller ones are raised to this


class GivenRules(Objective):
    """The objective over the rules of `grammar`, in their order."""

    def __init__(
        self, grammar: Grammar, words: Sample, weights: Floats, settings: Settings, n_jobs: int
    ) -> None:
        self.grammar, self.start = grammar, grammar.start
        emits = np.array([len(body) == 1 and body[0] < 0 for body in grammar.table.bodies])
        priors = np.array([rule.prior or 0.0 for rule in grammar.rules])
        shapes = Shapes(np.array(grammar.table.parents), emits, priors)
        if settings.given_length:
            _require_tensor_form(grammar, shapes)
        super().__init__(shapes, words, weights, settings)
        self._charts = RuleExpectations(grammar, words, n_jobs)

    def inside_outside(self, log_weights: Floats) -> tuple[Floats, Floats]:
        is_raised = (log_weights < _LEAST_LOG) & (self.settings.method == "vb")
        weights = np.exp(np.where(is_raised, _LEAST_LOG, log_weights))
        logs, counts = self._charts.expectations(weights, self.weights)
        if np.isinf(counts).any():
            rule = self.grammar.rules[int(np.argmax(counts))]
            raise ModelError(
                f"the rule {rule.production} has an infinite expected count, in derivations of "
                "the empty word; start from a lower weight for the rules that branch there"
            )
        if counts[is_raised].sum() > 1e-15 * self.weights.min():
            rule = self.grammar.rules[int(np.argmax(counts * is_raised))]
            raise ArgumentError(
                f"the words need the rule {rule.production}, but its variational weight is too "
                "small for a float; use priors of at least 0.01, or larger word weights"
            )
        return logs, counts

    def rules(self, positions: Iterable[int]) -> list[Rule]:
        return [self.grammar.rules[position] for position in positions]

    def among(self, parents: Ints) -> Flags:
        kept, rules = set(parents.tolist()), self.grammar.table.rules()
        return np.array(
            [kept >= {parent, *(c for c in body if c >= 0)} for parent, body, _ in rules]
        )


def _require_tensor_form(grammar: Grammar, shapes: Shapes) -> None:
    mend = "build the start with Grammar.from_tensors, or use model='pcfg'"
    for rule, body, emits in zip(grammar.rules, grammar.table.bodies, shapes.emits, strict=True):
        if not emits and (len(body) != 2 or min(body) < 0):
            raise ModelError(f"the given-length model has no rule like {rule.production}; {mend}")
    lopsided = np.setxor1d(shapes.parents[shapes.emits], shapes.parents[~shapes.emits])
    if len(lopsided):
        name = grammar.nonterminals[lopsided[0]]
        raise ModelError(f"in the given-length model {name} must both branch and emit; {mend}")
