import itertools
from fractions import Fraction

import numpy as np
import pytest
import sympy
from automata.fa.dfa import DFA

from pfa_ext import SDFA, WeightedDFA, prefix_tree
from pfa_ext.automaton import minimization
from tests.examples import E, path_weight, words_up_to


def unrolled(g):
    """The same distribution, with each state remembering the length modulo 3."""
    return g.condition(DFA.count_mod({"a", "b"}, 3, remainders={0, 1, 2}))


def test_minimising_keeps_a_finite_language_finite():
    small = SDFA.from_distribution({"x": "1/2", "xyx": "1/2"}).minimize()
    assert sorted(small) == ["x", "xyx"]
    assert (small.probability("xyx"), small.probability("xyxyx")) == (Fraction(1, 2), 0)


@pytest.mark.parametrize("seed", range(60))
def test_there_is_one_state_for_each_suffix_distribution(seed):
    rng, size = np.random.default_rng(seed), 7
    stops = {q: Fraction(1, int(rng.choice([2, 2, 2, 3]))) for q in range(size)}
    arcs = []
    for q in range(size):
        symbols = rng.choice(["ab", "ab", "ab", "a"]).item()
        arcs += [(q, a, int(rng.integers(size)), (1 - stops[q]) / len(symbols)) for a in symbols]
    g = SDFA.from_arcs(arcs, final_weights=stops, initial_state=0)
    words = words_up_to("ab", size - 1)
    residuals = {
        tuple(path_weight(h, w) for w in words)
        for h in (
            SDFA.from_arcs(arcs, final_weights=stops, initial_state=q) for q in g.trim().states
        )
    }
    assert len(g.minimize().states) == len(residuals)
    assert g.minimize() == g


def test_equal_distributions_minimise_to_the_same_automaton():
    g = SDFA.random(8, "ab", density=0.8, seed=1)
    assert len(unrolled(g).states) > len(g.states)
    assert repr(unrolled(g).minimize()) == repr(g.minimize())


def test_rounding_does_not_keep_float_states_apart():
    g = SDFA.random(8, "ab", seed=2)
    noisy = unrolled(g.to_float())
    assert len(noisy.minimize().states) == 8 < len(noisy.minimize(tolerance=0).states)
    assert noisy.minimize().is_close(g)


def test_small_floats_are_compared_by_their_ratio():
    arcs = [(0, "a", 1, 1 - 1e-14), (1, "a", 0, 1 - 2e-14)]
    g = SDFA.from_arcs(arcs, final_weights={0: 1e-14, 1: 2e-14}, initial_state=0)
    assert len(g.minimize().states) == 2


def test_symbolic_weights_are_compared_as_functions():
    p = sympy.Symbol("p")
    arcs = [(0, "a", 1, 1 - p**2), (1, "a", 0, (1 - p) * (1 + p))]
    g = SDFA.from_arcs(arcs, final_weights={0: p**2, 1: p**2}, initial_state=0)
    assert len(g.minimize().states) == 1


def test_a_full_tree_becomes_a_chain():
    assert len(prefix_tree(itertools.product("ab", repeat=8)).minimize().states) == 9


def test_a_chain_is_split_in_a_linear_number_of_steps(monkeypatch):
    reads = []

    class Counted(list):
        def __getitem__(self, state):
            reads.append(state)
            return super().__getitem__(state)

    incoming_arcs = minimization.incoming_arcs
    monkeypatch.setattr(minimization, "incoming_arcs", lambda t: Counted(incoming_arcs(t)))
    assert len(prefix_tree(["a" * 3000]).minimize().states) == 3001
    assert len(reads) <= 3 * 3001


def test_the_table_algorithm_s_weights_normalise_to_the_running_example():
    arcs = [(0, "a", 1, 1), (0, "b", 0, "2/3"), (1, "a", 0, "1/6")]
    raw = WeightedDFA.from_arcs(arcs, final_weights={1: "1/6"}, initial_state=0)
    assert repr(raw.normalize().minimize()) == repr(E)
