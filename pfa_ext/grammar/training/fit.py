"""The result of training: the grammar to use, and the figures that judge it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pfa_ext.core.arrays import Flags, Floats
from pfa_ext.grammar.model import Grammar
from pfa_ext.grammar.rule import without_dangling
from pfa_ext.grammar.training.all_rules import AllRules
from pfa_ext.grammar.training.descent import Run
from pfa_ext.grammar.training.objective import Objective
from pfa_ext.grammar.training.settings import Method, Model

_UNUSED = 0.01  # expected uses in the whole sample


@dataclass(frozen=True, eq=False, repr=False)
class GrammarFit:
    """A trained grammar. All figures are in nats, for the whole sample."""

    grammar: Grammar
    """The rules in use, with their posterior means (VB) or relative frequencies (EM)."""
    free_energy: float
    """The objective at the end: the variational free energy, or for EM minus the log-likelihood."""
    history: tuple[float, ...]
    """The objective after each update or move that led here. It never rises."""
    converged: bool
    """Whether the tolerance was met."""
    interrupted: bool
    nonterminals: int
    """How many the model had."""
    nonterminals_used: int
    """How many are left, not counting a start that was added for the empty word."""
    method: Method
    model: Model
    skipped: tuple[str, ...]
    """The ids of the sequences that were left out as underivable."""
    _objective: Objective
    _counts: Floats
    _weights: Floats

    @cached_property
    def log_likelihood(self) -> float:
        """Of `grammar`; for the given-length model, given the lengths.

        It takes an E-step, which an interrupted fit does not wait for unless asked.
        """
        return self._objective.log_likelihood(self._weights)

    @property
    def bic(self) -> float:
        """Minus the log-likelihood, plus half the model's parameters times log n."""
        parameters, words = self._objective.dirichlet.dimension, self._objective.weights.sum()
        return parameters / 2 * math.log(words) - self.log_likelihood

    @cached_property
    def posterior(self) -> dict[str, float]:
        """Each rule's Dirichlet parameter, unused rules included; for EM, its expected count."""
        values = self._counts + self._objective.dirichlet.priors * (self.method == "vb")
        rules = self._objective.rules(range(len(values)))
        return dict(zip((rule.production for rule in rules), values.tolist(), strict=True))

    def __repr__(self) -> str:
        name = "free energy" if self.method == "vb" else "negative log-likelihood"
        return (
            f"<GrammarFit of {self.nonterminals_used} nonterminals and {len(self.grammar.rules):,} "
            f"rules, {name} {self.free_energy:,.2f}{'' if self.converged else ', not converged'}>"
        )


def finish(
    objective: Objective, run: Run, *, interrupted: bool = False, skipped: tuple[str, ...] = ()
) -> GrammarFit:
    """Turn the end of a run into a fit."""
    settings, counts, uses = objective.settings, run.point.counts, run.point.following
    is_learned = isinstance(objective, AllRules)
    if isinstance(objective, AllRules):
        counts, uses = _by_use(objective, counts, uses)
    is_kept = _in_use(objective, uses) if is_learned or settings.method == "vb" else counts > 0
    priors = objective.dirichlet.priors * (settings.method == "vb")
    weights, grammar = _estimate(objective, counts + priors, is_kept)
    if settings.method == "vb" and grammar.termination_probability() < 1 - 1e-9:
        # A prior on many branching rules outweighed the data. Expected counts always terminate.
        weights, grammar = _estimate(objective, uses, is_kept)
    added = int(is_learned and objective.start == "S")
    return GrammarFit(
        grammar=grammar,
        free_energy=run.value,
        history=run.history,
        converged=run.converged,
        interrupted=interrupted,
        nonterminals=int(objective.shapes.parents.max()) + 1 - added,
        nonterminals_used=len(grammar.nonterminals) - added,
        method=settings.method,
        model=settings.model,
        skipped=skipped,
        _objective=objective,
        _counts=counts,
        _weights=weights,
    )


def _by_use(model: AllRules, counts: Floats, uses: Floats) -> tuple[Floats, Floats]:
    """Number the nonterminals after the root by falling use, so that those kept come first."""
    order = np.append(0, 1 + np.argsort(-model.tensors(uses).uses()[1:], kind="stable"))
    shares = np.eye(model.size)[order]
    first, second = (model.tensors(each).relabelled(shares).flat() for each in (counts, uses))
    return first, second


def _in_use(objective: Objective, uses: Floats) -> Flags:
    """Leave out rare rules, of less than half a word's weight in all: each word keeps a parse."""
    lightest = objective.weights.min()
    order = np.argsort(uses, kind="stable")
    is_kept = uses >= _UNUSED * min(1.0, lightest)
    is_kept[order[np.cumsum(uses[order]) >= lightest / 2]] = True
    while True:
        is_closed = is_kept & objective.among(np.unique(objective.shapes.parents[is_kept]))
        if np.array_equal(is_closed, is_kept):
            return is_kept
        is_kept = is_closed


def _estimate(objective: Objective, values: Floats, is_kept: Flags) -> tuple[Floats, Grammar]:
    """Normalise the kept values in each Dirichlet row, and build the grammar of those weights."""
    dirichlet, shapes, values = objective.dirichlet, objective.shapes, values * is_kept
    shares: Floats | float = 1.0
    if objective.settings.given_length:  # every nonterminal has to branch and to emit
        is_open = objective.among(np.unique(shapes.parents[values > 0]))
        values = np.where(dirichlet.totals(values) > 0, values, is_open)
        leaves = np.sum(objective.weights * objective.words.lengths)
        branches = leaves - objective.weights.sum()
        shares = np.where(shapes.emits, leaves, max(branches, 0.0))
    weights = dirichlet.frequencies(values)
    relative = weights * shares
    positions = np.flatnonzero(relative)
    spelled = zip(objective.rules(positions.tolist()), relative[positions].tolist(), strict=True)
    rules = list(without_dangling([rule._replace(weight=weight) for rule, weight in spelled]))
    if isinstance(objective, AllRules):
        rules.sort(key=lambda r: (r.parent != "S", len(r.parent), r.parent, -r.weight))
    return weights, Grammar(rules, objective.start, symbols=objective.words.symbols, rescale=True)
