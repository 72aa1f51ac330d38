"""The quantity that training lowers, as a function of expected rule counts.

For variational Bayes it is the free energy of Hosino, Watanabe and Watanabe (2006), with the
updates of Kurihara and Sato (2004). For EM it is the negative log-likelihood.
"""

from __future__ import annotations

import abc
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from scipy.special import gammaln

from pfa_ext.core.arrays import Flags, Floats, Ints
from pfa_ext.core.dirichlet import DirichletRows
from pfa_ext.core.errors import WordError
from pfa_ext.core.sample import Sample
from pfa_ext.grammar.inside_outside import logarithm
from pfa_ext.grammar.rule import Rule
from pfa_ext.grammar.training.settings import Settings


class Point(NamedTuple):
    """Counts, the objective there, and the counts that one update leads to."""

    counts: Floats
    value: float
    following: Floats
    rounding: float = 0.0
    """A bound on the error of `value` that does not shrink with it."""


class Shapes(NamedTuple):
    """What the loop needs to know of each rule."""

    parents: Ints
    emits: Flags
    """Whether the rule's one child is a terminal."""
    priors: Floats
    """The rule's own pseudocount, or 0."""


class Objective(abc.ABC):
    """A set of rules with their priors, and distinct words with their weights."""

    start: str

    def __init__(self, shapes: Shapes, words: Sample, weights: Floats, settings: Settings) -> None:
        self.shapes, self.words, self.weights, self.settings = shapes, words, weights, settings
        defaults = np.where(
            shapes.emits, float(settings.terminal_prior), float(settings.rule_prior)
        )
        rows = 2 * shapes.parents + shapes.emits if settings.given_length else shapes.parents
        self.dirichlet = DirichletRows(rows, np.where(shapes.priors > 0, shapes.priors, defaults))
        # The divergence is a difference of log-gamma values, which grow with the priors.
        priors = self.dirichlet.priors.sum() if settings.method == "vb" else 0.0
        self._rounding = float(
            1e-8 * np.sum(weights * (words.lengths + 1)) + 1e-13 * (priors + 30 * len(rows))
        )
        self._log_tree_shapes: Floats | float = 0.0
        if settings.given_length:
            if not words.lengths.all():
                raise WordError(
                    "the given-length model has no empty word; remove it, or use model='pcfg'"
                )
            self._log_tree_shapes = log_catalan(words.lengths - 1)

    @abc.abstractmethod
    def inside_outside(self, log_weights: Floats) -> tuple[Floats, Floats]:
        """Return each word's log inside value, and the expected count of each rule."""

    @abc.abstractmethod
    def rules(self, positions: Iterable[int]) -> list[Rule]:
        """Spell out some of the rules."""

    @abc.abstractmethod
    def among(self, parents: Ints) -> Flags:
        """Return which rules mention no nonterminal but the given ones."""

    def on_one_core(self) -> Self:
        """Return the objective for a job that has one core to itself."""
        return self

    def expect(self, log_weights: Floats) -> tuple[Floats, Floats]:
        """Take one E-step: each word's log weight under the model, and the expected counts."""
        logs, counts = self.inside_outside(log_weights)
        return logs - self._log_tree_shapes, counts

    def log_likelihood(self, weights: Floats) -> float:
        """Return the log-likelihood of the words, for weights that sum to one in each row."""
        return float(np.sum(self.weights * self.expect(logarithm(weights))[0]))

    def at(self, counts: Floats) -> Point:
        """Evaluate the objective, with the same counts in its two terms."""
        if self.settings.method == "em":
            log_weights, divergence = logarithm(self.dirichlet.frequencies(counts)), 0.0
        else:
            log_weights = self.dirichlet.expected_logs(counts)
            divergence = self.dirichlet.divergence(counts)
        logs, following = self.expect(log_weights)
        value = divergence - float(np.sum(self.weights * logs))
        return Point(counts, value, following, self._rounding)


def log_catalan(n: Ints) -> Floats:
    """Return the log of the number of binary trees with `n + 1` leaves."""
    return np.asarray(gammaln(2 * n + 1) - gammaln(n + 1) - gammaln(n + 2))
