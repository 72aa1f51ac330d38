"""Equivalence and normalisation of automata that are not stochastic."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy

from pfa_ext import SDFA, WeightedDFA, distance
from pfa_ext.automaton.mass import suffix_masses
from pfa_ext.core.errors import ModelError
from tests.examples import E, path_weight, words_up_to


def weighted(arcs, finals):
    return WeightedDFA.from_arcs(arcs, final_weights=finals, initial_state=0, input_symbols="ab")


def test_zero_weights_are_missing_transitions():
    assert [E.probability(word) for word in ("a", "ba", "aaa", "", "ab")] == [
        *(Fraction(1, n) for n in (6, 9, 36)),
        0,
        0,
    ]
    padded = weighted([(0, "a", 1, 1), (0, "b", 0, 0)], {0: 0, 1: 1})
    assert (padded.transitions, padded.final_states) == ({0: {"a": 1}, 1: {}}, {1})


def test_mass_one_needs_no_row_to_sum_to_one():
    raw = weighted([(0, "a", 1, 1), (0, "b", 0, "2/3"), (1, "a", 0, "1/6")], {1: "1/6"})
    assert suffix_masses(raw.table) == [1, Fraction(1, 3)]
    assert raw == E
    assert raw.normalize().transition_weights == E.transition_weights


def test_a_dead_loop_of_weight_one_is_trimmed_first():
    dead = weighted([(0, "a", 1, "1/2"), (1, "a", 1, 1)], {0: 1})
    assert (dead.total_mass(), dead.normalize().states) == (1, {0})


def test_a_negative_solution_means_an_infinite_mass():
    heavy = weighted([(0, "a", 1, 1), (1, "a", 1, 2)], {0: 2, 1: 1})
    assert heavy.total_mass() == math.inf
    with pytest.raises(ModelError, match="infinite"):
        heavy.normalize()


def test_rows_that_sum_to_one_can_still_lose_mass():
    trap = weighted([(0, "a", 1, "1/2"), (1, "a", 1, 1)], {0: "1/2"})
    leak = weighted([(0, "a", 1, 1), (1, "a", 2, "1/2"), (2, "a", 0, "1/2")], {1: "1/2"})
    assert suffix_masses(trap.table) == [Fraction(1, 2), 0]
    assert leak.total_mass() == Fraction(2, 3)


def test_a_stochastic_part_too_large_to_solve_is_not_solved():
    g = SDFA.random(7_000, "ab", seed=0)
    assert g.probability_of(["a", ...]) == g.prefix_probability("a")


@pytest.mark.parametrize("seed", range(150))
def test_a_counterexample_exists_exactly_when_a_short_word_differs(seed):
    rng = np.random.default_rng(seed)

    def draw():
        arcs = [(q, a, int(rng.integers(2)), int(rng.integers(3))) for q in (0, 1) for a in "ab"]
        return arcs, {q: int(rng.integers(2)) for q in (0, 1)}

    (arcs, finals), (other_arcs, _) = draw(), draw()
    first, second = weighted(arcs, finals), weighted([*arcs[:3], other_arcs[3]], finals)
    differing = [w for w in words_up_to("ab", 4) if path_weight(first, w) != path_weight(second, w)]
    word = first.counterexample(second)
    assert (word is None) == (not differing)
    assert word is None or path_weight(first, word) != path_weight(second, word)


def test_unknowns_give_closed_forms_of_mass_and_normalisation():
    x = sympy.Symbol("x", positive=True)
    w = weighted([(0, "a", 0, x), (0, "b", 0, x)], {0: 1})
    assert sympy.simplify(w.total_mass() - 1 / (1 - 2 * x)) == 0
    assert sympy.simplify(w.normalize().probability("ab") - x**2 * (1 - 2 * x)) == 0


@pytest.mark.parametrize("weight", ["1e-400", "1e400"])
def test_a_weight_outside_the_floats_is_not_rounded_away(weight):
    with pytest.raises(ModelError, match="float"):
        weighted([(0, "a", 1, weight)], {0: 1, 1: 1}).to_float()


def test_a_large_float_cycle_of_one_gives_an_error_and_no_number():
    arcs = [(state, "a", (state + 1) % 250, 1.0) for state in range(250)]
    g = SDFA.from_arcs(arcs, final_weights={0: 1e-20}, initial_state=0)
    for compute in (g.entropy, g.expected_length, lambda: distance(g, E, 2)):
        with pytest.raises(ModelError, match="to_exact"):
            compute()
