"""The free energy of a stochastic grammar, after Hosino, Watanabe and Watanabe (2006).

The learner has `K` nonterminals and the truth `K0`, over `M` terminals. The Dirichlet priors are
`phi0` on binary rules and `xi0` on lexical ones. A formula is exact unless it is given a float.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from pfa_ext.core.errors import ArgumentError, LimitError, require_count
from pfa_ext.core.sample import Sample, SampleLike, as_sample
from pfa_ext.core.weights import ROW_TOLERANCE, Weight, WeightLike, as_weight
from pfa_ext.theory.derivations import evidence

__all__ = [
    "bayes_coefficient_bound",
    "bayes_free_energy",
    "coefficient_using",
    "generalization_error",
    "learning_coefficient",
    "marginal_likelihood",
    "parameter_count",
    "posterior_divergence",
    "prior_threshold",
]

_Model = Literal["given-length", "pcfg"]
_MAX_SAMPLES = 20_000  # the multisets of words that an expectation may sum over


def parameter_count(K: int, M: int, *, model: _Model = "given-length") -> int:
    """Return the dimension d of the model, half of which is the coefficient of BIC."""
    _require_sizes(K, 1, M)
    return K * (K**2 + M - _rows(model))


def bayes_coefficient_bound(K: int, K0: int, M: int) -> Fraction:
    """Return equation (2), an upper bound on the learning coefficient of exact Bayes.

    >>> bayes_coefficient_bound(3, 2, 10)
    Fraction(17, 1)
    """
    _require_sizes(K, K0, M)
    return Fraction(parameter_count(K0, M) + K0 * (K**2 - K0**2), 2)


def coefficient_using(
    used: int, K: int, M: int, phi0: WeightLike, *, model: _Model = "given-length"
) -> Weight:
    """Return the coefficient of log n when `used` nonterminals are in use and the rest are empty.

    A parameter in use costs 1/2, and an empty rule of a nonterminal in use costs its prior.
    """
    _require_sizes(K, used, M)
    empty_rules = used * (K**2 - used**2)
    return Fraction(parameter_count(used, M, model=model), 2) + empty_rules * _prior("phi0", phi0)


def learning_coefficient(
    K: int, K0: int, M: int, phi0: WeightLike, *, model: _Model = "given-length"
) -> Weight:
    """Return equation (4), the coefficient of log n in the variational free energy.

    `model="pcfg"` carries the paper's argument over to the ordinary PCFG.

    >>> learning_coefficient(4, 2, 10, "1/10"), learning_coefficient(4, 2, 10, 4)
    (Fraction(72, 5), Fraction(48, 1))
    """
    return min(coefficient_using(used, K, M, phi0, model=model) for used in (K0, K))


def prior_threshold(K: int, K0: int, M: int, *, model: _Model = "given-length") -> Fraction:
    """Return the `phi0` up to which spare nonterminals are left empty.

    >>> prior_threshold(3, 2, 10)
    Fraction(27, 20)
    """
    _require_sizes(K, K0, M)
    return Fraction(K**2 + K * K0 + K0**2 + M - _rows(model), 2 * K0 * (K + K0))


def posterior_divergence(
    binary_counts: ArrayLike, lexical_counts: ArrayLike, phi0: WeightLike, xi0: WeightLike
) -> float:
    """Return equation (6) with its constant: the divergence of the posterior from the prior.

    The expected counts have the shapes (K, K, K) and (K, M).
    """
    from pfa_ext.core.dirichlet import DirichletRows

    binary, lexical = np.asarray(binary_counts, float), np.asarray(lexical_counts, float)
    if lexical.ndim != 2 or not lexical.size or binary.shape != (len(lexical),) * 3:
        raise ArgumentError(
            f"counts have shapes (K, K, K) and (K, M), not {binary.shape} and {lexical.shape}"
        )
    if not all(np.all((counts >= 0) & (counts < math.inf)) for counts in (binary, lexical)):
        raise ArgumentError("expected counts must be finite and not negative")
    total = 0.0
    for counts, prior in ((binary, _prior("phi0", phi0)), (lexical, _prior("xi0", xi0))):
        rows = np.indices(counts.shape)[0].ravel()
        total += DirichletRows(rows, np.full(counts.size, float(prior))).divergence(counts.ravel())
    return total


def marginal_likelihood(
    sample: SampleLike, K: int, M: int | None = None, phi0: WeightLike = 1, xi0: WeightLike = 1
) -> Fraction:
    """Return the probability of a tiny sample given its lengths, integrated over all grammars.

    `M` is by default the number of different symbols in the sample.

    >>> marginal_likelihood(["112"], K=1)
    Fraction(1, 12)
    """
    words = as_sample(sample)
    M = max(len(words.alphabet), 1) if M is None else M
    _require_sizes(K, 1, M)
    if len(words.alphabet) > M or not words.lengths.all():
        raise ArgumentError(f"the words must be non-empty, and over at most M = {M} symbols")
    coded = [words.alphabet.encode(word) for word in words]
    return evidence(coded, K, M, Fraction(_prior("phi0", phi0)), Fraction(_prior("xi0", xi0)))


def bayes_free_energy(
    sample: SampleLike, K: int, M: int | None = None, phi0: WeightLike = 1, xi0: WeightLike = 1
) -> float:
    """Return minus the log of `marginal_likelihood`. The variational free energy is never lower."""
    probability = marginal_likelihood(sample, K, M, phi0, xi0)
    return math.log(probability.denominator) - math.log(probability.numerator)


def generalization_error(
    truth: Mapping[Any, WeightLike],
    n: int,
    K: int,
    M: int | None = None,
    phi0: WeightLike = 1,
    xi0: WeightLike = 1,
) -> float:
    """Return G(n) = F(n + 1) - F(n): the mean divergence of the Bayes prediction from the truth.

    `truth` maps words of one length to their probabilities. Every sample is enumerated.

    >>> round(generalization_error({"a": 1}, 3, K=1, M=2), 6) == round(math.log(5 / 4), 6)
    True
    """
    chances = {word: float(as_weight(chance)) for word, chance in truth.items()}
    if abs(sum(chances.values()) - 1) > ROW_TOLERANCE or len(set(map(len, chances))) != 1:
        raise ArgumentError("truth must give words of one length probabilities that sum to 1")
    M = len(Sample(list(chances)).alphabet) if M is None else M
    words = [word for word, chance in chances.items() if chance]
    if math.comb(len(words) + require_count("n", n), n + 1) > _MAX_SAMPLES:
        raise LimitError(f"there are over {_MAX_SAMPLES:,} samples to sum over; lower n")

    def mean_free_energy(size: int) -> float:
        total = 0.0
        for sample in combinations_with_replacement(words, size):
            log_chance = sum(math.log(chances[word]) for word in sample)
            orders = math.lgamma(size + 1) - sum(math.lgamma(sample.count(w) + 1) for w in words)
            excess = bayes_free_energy(sample, K, M, phi0, xi0) + log_chance
            total += math.exp(orders + log_chance) * excess
        return total

    return mean_free_energy(n + 1) - mean_free_energy(n)


def _rows(model: _Model) -> int:
    """Return how many distributions a nonterminal has."""
    if model not in ("given-length", "pcfg"):
        raise ArgumentError(f"model is 'given-length' or 'pcfg', not {model!r}")
    return 2 if model == "given-length" else 1


def _require_sizes(K: int, K0: int, M: int) -> None:
    require_count("M", M, 1)
    if require_count("K", K, 1) < require_count("K0", K0, 1):
        raise ArgumentError(f"the learner must hold the truth, but K = {K} is below K0 = {K0}")


def _prior(name: str, value: WeightLike) -> Weight:
    prior = as_weight(value, name)
    if not isinstance(prior, Fraction | int | float) or prior <= 0:
        raise ArgumentError(f"{name} must be a positive number, not {value!r}")
    return prior
