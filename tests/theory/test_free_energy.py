import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import stats

from pfa_ext import Grammar, PfaError, learn_grammar, theory
from pfa_ext.core.errors import LimitError


def test_figure_1_has_exact_values():
    def line(phi0):
        return [theory.learning_coefficient(K, 2, 10, phi0) for K in (2, 3, 4, 5)]

    assert line("1/10") == [12, 13, Fraction(72, 5), Fraction(81, 5)]
    assert line(4) == [12, Fraction(51, 2), 48, Fraction(165, 2)]
    assert theory.prior_threshold(3, 2, 10) == Fraction(27, 20)


def test_the_ordinary_pcfg_has_one_more_parameter_a_nonterminal():
    def line(phi0):
        return [theory.learning_coefficient(K, 1, 2, phi0, model="pcfg") for K in (1, 2, 3)]

    assert line(0.1) == pytest.approx([1, 1.3, 1.8])
    assert line(4) == [1, 5, 15]
    assert theory.prior_threshold(2, 1, 2, model="pcfg") == Fraction(4, 3)


def test_the_divergence_from_uniform_priors_is_minus_the_entropy():
    rng = np.random.default_rng(0)
    binary, lexical = 5 * rng.random((2, 2, 2)), 5 * rng.random((2, 3))
    rows = [*binary.reshape(2, 4), *lexical]
    expected = sum(-stats.dirichlet(row + 1).entropy() - math.lgamma(len(row)) for row in rows)
    assert theory.posterior_divergence(binary, lexical, 1, 1) == pytest.approx(expected)


def test_marginal_likelihoods_have_their_closed_forms():
    assert theory.bayes_free_energy(["112"], 1) == pytest.approx(math.log(12))
    # Half the time both letters come from one nonterminal, for 1/6, and otherwise 1/4.
    assert theory.marginal_likelihood(["12"], 2) == Fraction(5, 24)


def test_marginal_likelihoods_of_all_samples_of_given_lengths_sum_to_one():
    samples = product(product("ab", repeat=3), product("ab", repeat=2))
    assert sum(theory.marginal_likelihood(sample, 2, 2, "1/3", 2) for sample in samples) == 1


@pytest.mark.parametrize("prior", [0.25, 1, 3])
def test_the_variational_free_energy_is_above_the_bayes_value(prior):
    words = ["aab", "ba", "b"]
    fit = learn_grammar(
        words, 2, model="given-length", rule_prior=prior, terminal_prior=prior, n_jobs=1
    )
    assert 0 < fit.free_energy - theory.bayes_free_energy(words, 2, 2, prior, prior) < 5


def test_with_no_data_the_generalisation_error_is_the_divergence_from_the_prior_mean():
    error = theory.generalization_error({"ab": "1/2", "aa": "1/2"}, 0, K=2)
    assert error == pytest.approx(math.log(12 / 5) / 2 + math.log(12 / 7) / 2)


def test_a_change_of_basis_keeps_every_probability():
    moved = theory.slopes.T2.in_basis([[1, 0], [0.1, 0.9]])
    assert moved.a[0] * 81 == pytest.approx(np.array([[1, 62], [8, 10]]))
    assert moved.b[1] == pytest.approx([0.17, 0.19, 0.64])
    for truth in (theory.slopes.T2, moved):
        grammar = Grammar.from_tensors(*truth, terminals="123")
        assert grammar.probability("13", given_length=True) == pytest.approx(51 / 125)
        assert grammar.probability("133", given_length=True) == pytest.approx(4023 / 20000)


T1, T2 = theory.slopes.T1, theory.slopes.T2
EDGE = 1 / 2 + math.sqrt(15) / 10
ZERO = theory.Truth([[[1]]], [[0.5, 0.5, 0]])


@pytest.mark.parametrize(
    ("truth", "K", "phi0", "xi0", "slope"),
    [
        *((T1, K, 0.1, 1, slope) for K, slope in [(1, 1), (2, 1.3), (3, 1.8)]),
        *((T1, K, phi0, 1, slope) for K, phi0, slope in [(2, 1, 4), (3, 1, 9), (2, 4, 5)]),
        (T1, 3, 4, 1, 14.998),
        *((T2, K, phi0, 1, slope) for K, phi0, slope in [(2, 0.5, 5), (3, 0.5, 10), (3, 1, 15)]),
        (T2, 3, 0.1, 1, 6),
        (T2.in_basis([[1, 0], [1 - EDGE, EDGE]]), 2, 0.1, 1, 4.6),
        (T2.in_basis([[1, 0], [1 - EDGE, EDGE]]), 3, 0.1, 1, 5.6),
        (T2.in_basis([[1, 0], [-1 / 7, 8 / 7]]), 2, 1, 0.1, 4.6),
        *((ZERO, 1, 1, xi0, 0.5 + xi0) for xi0 in (0.1, 1, 2)),
    ],
)
def test_measured_slopes_are_those_that_counting_rules_gives(truth, K, phi0, xi0, slope):
    assert theory.measure_slope(truth, K, phi0, xi0) == pytest.approx(slope, abs=0.01)


def test_figure_1_is_drawn_with_both_priors(tmp_path):
    pytest.importorskip("matplotlib")
    lines = theory.figure_1(tmp_path / "figure.svg").get_lines()
    ends = [line.get_ydata()[-1] for line in lines]
    assert ends == pytest.approx([82.5, 82.5, 16.2, 16.2], abs=0.02)
    assert "measured" in (tmp_path / "figure.svg").read_text()


@pytest.mark.parametrize(
    "call",
    [
        lambda: theory.learning_coefficient(1, 2, 3, 1),
        lambda: theory.learning_coefficient(2, 1, 3, 0),
        lambda: theory.prior_threshold(2.5, 1, 3),
        lambda: theory.bayes_free_energy(["abc"], 1, M=2),
        lambda: theory.bayes_free_energy([""], 1),
        lambda: theory.posterior_divergence([[1]], [[1]], 1, 1),
        lambda: theory.generalization_error({"a": 0.5}, 1, 1),
        lambda: theory.measure_slope(T2, 1, 1),
        lambda: theory.measure_slope(theory.Truth([[[1]]], [[1, 1]]), 1, 1),
        lambda: theory.measure_slope(T1, 1, 1, length=40),
    ],
)
def test_arguments_outside_the_theory_are_refused(call):
    with pytest.raises(PfaError):
        call()


def test_the_exact_value_refuses_a_sample_that_is_not_tiny():
    with pytest.raises(LimitError, match="terms"):
        theory.bayes_free_energy(["abcd", "dcba", "acbd"], 3)
