"""The claims of Hosino, Watanabe and Watanabe (2006), each with a computation to refute it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import product

import numpy as np

from pfa_ext.theory import free_energy, slopes
from pfa_ext.theory.claims import Claim, Finding, Verdict
from pfa_ext.theory.slopes import T1, T2, Truth

_TOLERANCE = 0.02
_SIZES = [(K, K0, M) for K in range(1, 6) for K0 in range(1, K + 1) for M in (2, 3, 10)]

SLOPE_TABLE = [
    *((T1, K, phi0) for K, phi0 in [(1, 0.1), *product((2, 3), (0.1, 1, 4))]),
    *((T2, K, phi0) for K, phi0 in [(2, 0.5), (3, 0.5), (3, 1), (3, 0.1)]),
]
"""The truth, K and φ0 of each experiment on Theorem 1."""


def _equation_1() -> Finding:
    from pfa_ext.grammar import Grammar

    a, b = (np.vectorize(lambda x: Fraction(str(x)))(part) for part in T2)
    grammar = Grammar.from_tensors(a, b, branching=Fraction(1, 2))
    masses = [  # each of the 2L - 1 nodes of a tree has a factor 1/2 that (1) does not have
        2 ** (2 * n - 1) * sum(map(grammar.probability, product(range(3), repeat=n)))
        for n in range(1, 5)
    ]
    conditional = sum(
        grammar.probability(w, given_length=True) for w in product(range(3), repeat=4)
    )
    return Finding(
        masses == [1, 1, 2, 5] and conditional == 1,
        f"the words of lengths 1 to 4 have masses {', '.join(map(str, masses))}; "
        f"divided by the Catalan number, those of length 4 have {conditional}",
    )


def _equation_2() -> Finding:
    bound, coefficient = free_energy.bayes_coefficient_bound, free_energy.learning_coefficient
    holds = all(
        coefficient(K, K0, M, Fraction(1, 2)) == bound(K, K0, M)
        and 2 * (coefficient(K, K0, M, 1) - bound(K, K0, M))
        == min(K0 * (K**2 - K0**2), (K - K0) * (K**2 + M - 2))
        for K, K0, M in _SIZES
    )
    return Finding(
        holds,
        f"in {len(_SIZES)} sizes, (4) equals (2) at φ0 = 1/2, and exceeds it at φ0 = 1 only if "
        f"K > K0: at K = K0 = 2, M = 10 they are {coefficient(2, 2, 10, 1)} and {bound(2, 2, 10)}",
    )


def _equation_4() -> Finding:
    def is_right(K: int, K0: int, M: int, scale: Fraction) -> bool:
        phi0 = scale * free_energy.prior_threshold(K, K0, M)
        costs = [free_energy.coefficient_using(h, K, M, phi0) for h in range(K0, K + 1)]
        branches = [costs[0]] * (scale <= 1) + [costs[-1]] * (scale >= 1)
        return {min(costs), *branches} == {free_energy.learning_coefficient(K, K0, M, phi0)}

    scales = [Fraction(n, 100) for n in (5, 50, 99, 100, 101, 400)]
    right = [is_right(*sizes, scale) for sizes in _SIZES for scale in scales]
    return Finding(all(right), f"exact in {sum(right)} of {len(right)} cases around the threshold")


def _equation_6() -> Finding:
    """Compare with integration, where K = 1 and M = 2 make the posterior a beta density."""
    from scipy import integrate, stats

    posterior, prior = stats.beta(3.5 + 2, 1.25 + 2), stats.beta(2, 2)
    integral = integrate.quad(
        lambda x: posterior.pdf(x) * (posterior.logpdf(x) - prior.logpdf(x)), 0, 1, epsabs=1e-11
    )[0]
    formula = free_energy.posterior_divergence([[[4]]], [[3.5, 1.25]], 1, 2)
    return Finding(
        abs(formula - integral) < 1e-8,
        f"{formula:.9f} by the formula and {integral:.9f} by integration; tolerance 1e-8",
    )


def _variational_bound() -> Finding:
    from pfa_ext.grammar import learn_grammar

    def gap(words: list[str], K: int) -> float:
        fit = learn_grammar(
            words, K, model="given-length", rule_prior=1, terminal_prior=1, n_jobs=1
        )
        return fit.free_energy - free_energy.bayes_free_energy(words, K)

    alone, hidden = gap(["112"], 1), gap(["112", "21"], 2)
    return Finding(
        abs(alone) < 1e-9 < hidden,
        f"the gap is {abs(alone):.9f} with one nonterminal, and {hidden:.4f} with two; "
        "tolerance 1e-9",
    )


def _generalization_error() -> Finding:
    """With one nonterminal, the Bayes prediction is Laplace's rule of succession."""
    n, chance = 6, 0.75
    divergence = sum(
        math.comb(n, k)
        * chance**k
        * (1 - chance) ** (n - k)
        * p
        * math.log(p * (n + 2) / (seen + 1))
        for k in range(n + 1)
        for p, seen in ((chance, k), (1 - chance, n - k))
    )
    increase = free_energy.generalization_error({"a": chance, "b": 1 - chance}, n, K=1)
    return Finding(
        abs(increase - divergence) < 1e-12,
        f"F(7) - F(6) = {increase:.9f}, and the mean divergence is {divergence:.9f}; "
        "tolerance 1e-12",
    )


def _predicted(truth: Truth, K: int, phi0: float) -> float:
    K0, M = np.shape(truth.b)
    return float(free_energy.learning_coefficient(K, K0, M, phi0))


def _agreement(pairs: Iterable[Sequence[float]]) -> Finding:
    """Judge pairs of a predicted and a measured slope."""
    predicted, measured = np.array(list(pairs), float).T
    return Finding(
        bool(np.all(abs(predicted - measured) <= _TOLERANCE)),
        f"slopes {', '.join(f'{slope:.3f}' for slope in measured)} against "
        f"{', '.join(f'{slope:g}' for slope in predicted)}; tolerance {_TOLERANCE}",
    )


def _theorem_1() -> Finding:
    return _agreement((_predicted(*row), slopes.measure_slope(*row)) for row in SLOPE_TABLE)


def _figure_1() -> Finding:
    return _agreement((point.predicted, point.measured) for point in slopes.figure_1_points())


def _ordinary_pcfg() -> Finding:
    truth = Truth([[[1.0]]], [[2 / 3, 1 / 3]])
    return _agreement(
        (
            float(free_energy.learning_coefficient(K, 1, 2, phi0, model="pcfg")),
            slopes.measure_slope(truth, K, phi0, length=11, sizes=(1e7, 1e8), branching=0.1),
        )
        for phi0, K in product((0.1, 4), (1, 2, 3))
    )


def _counterexample(setting: str, slope: float, corrected: float, printed: float) -> Finding:
    """Judge a slope that the printed theorem gets wrong, and the count of rules gets right."""
    return Finding(
        abs(slope - corrected) <= _TOLERANCE < abs(slope - printed),
        f"{setting}: the slope is {slope:.3f}, where (4) gives {printed:g} and counting the empty "
        f"rules gives {corrected:g}; tolerance {_TOLERANCE}",
    )


def _small_rule_prior() -> Finding:
    t = 1 / 2 + math.sqrt(15) / 10
    slope = slopes.measure_slope(T2.in_basis([[1.0, 0.0], [1 - t, t]]), 2, 0.1)
    setting = "K = K0 = 2, φ0 = 0.1, the same distribution written with one rule fewer"
    return _counterexample(setting, slope, 5 - (1 / 2 - 0.1), _predicted(T2, 2, 0.1))


def _small_terminal_prior() -> Finding:
    split = Truth(
        np.full((2, 2, 2), 1 / 4), [[1.0, 0.0, 0.0], [0.0, 0.6, 0.4]]
    )  # the same words as T1
    slope = slopes.measure_slope(split, 2, 4, 0.1)
    setting = "K = 2, K0 = 1, φ0 = 4, ξ0 = 0.1, the terminals dealt out between the nonterminals"
    return _counterexample(setting, slope, 5 - 3 * (1 / 2 - 0.1), _predicted(T1, 2, 4))


def _zeros_in_the_truth() -> Finding:
    truth = Truth([[[1.0]]], [[0.5, 0.5, 0]])
    slope = slopes.measure_slope(truth, 1, 1, 2)
    return _counterexample("b = (1/2, 1/2, 0), ξ0 = 2", slope, 1 / 2 + 2, _predicted(truth, 1, 1))


def _short_words() -> Finding:
    slope = slopes.measure_slope(T2, 2, 1, length=2)
    setting = "K = K0 = 2 and length 2, where only the root branches"
    return _counterexample(setting, slope, 5 - 3 / 2, _predicted(T2, 2, 1))


CLAIMS = [
    Claim(
        "scfg/equation-1",
        "(1) is a distribution over the words of one length",
        Verdict.CORRECTED,
        _equation_1,
    ),
    Claim(
        "scfg/equation-2",
        "at φ0 = 1 the variational coefficient exceeds the Bayes bound (2)",
        Verdict.CORRECTED,
        _equation_2,
    ),
    Claim(
        "scfg/equation-4",
        "(4) is the least cost over the number of nonterminals in use",
        Verdict.PROVED,
        _equation_4,
    ),
    Claim(
        "scfg/equation-6",
        "(6) is the divergence of the posterior from the prior",
        Verdict.MEASURED,
        _equation_6,
    ),
    Claim(
        "scfg/variational-bound",
        "the variational free energy is at least the Bayes free energy",
        Verdict.MEASURED,
        _variational_bound,
    ),
    Claim(
        "scfg/generalization-error",
        "the generalisation error is the increase of the free energy",
        Verdict.MEASURED,
        _generalization_error,
    ),
    Claim(
        "scfg/theorem-1",
        "near a positive truth, the variational free energy grows as (4) times log n",
        Verdict.MEASURED,
        _theorem_1,
    ),
    Claim(
        "scfg/theorem-1-small-rule-prior",
        "(4) is the minimum for any φ0",
        Verdict.CORRECTED,
        _small_rule_prior,
    ),
    Claim(
        "scfg/theorem-1-small-terminal-prior",
        "(4) holds for any ξ0",
        Verdict.CORRECTED,
        _small_terminal_prior,
    ),
    Claim(
        "scfg/theorem-1-zeros",
        "(4) holds for any true parameters",
        Verdict.CORRECTED,
        _zeros_in_the_truth,
    ),
    Claim(
        "scfg/theorem-1-short-words", "(4) holds for any length", Verdict.CORRECTED, _short_words
    ),
    Claim(
        "scfg/figure-1",
        "a small φ0 leaves spare nonterminals empty, and a large one gives BIC",
        Verdict.MEASURED,
        _figure_1,
    ),
    Claim(
        "scfg/ordinary-pcfg",
        "the same count gives the slope of the ordinary PCFG (beyond the paper)",
        Verdict.MEASURED,
        _ordinary_pcfg,
    ),
]
