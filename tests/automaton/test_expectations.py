import math
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from automata.fa.dfa import DFA

from pfa_ext import SDFA, kl_divergence, prefix_tree
from pfa_ext.core.errors import ArgumentError
from tests.examples import E, G

P, Q = sympy.symbols("p q", positive=True)


def geometric(stop):
    return SDFA.from_arcs([(0, "a", 0, 1 - stop)], final_weights={0: stop}, initial_state=0)


@pytest.mark.parametrize("seed", range(10))
def test_expectations_are_the_sums_over_the_words(seed):
    g, h = (SDFA.random(3, "ab", seed=seed + shift) for shift in (0, 100))
    short = g.condition(".{0,4}").minimize()
    words = {word: short.probability(word) for word in short}
    assert short.expected_length() == sum(p * len(word) for word, p in words.items())
    assert short.expected_counts("symbol") == {
        a: sum(p * word.count(a) for word, p in words.items()) for a in "ab"
    }
    entropy = -sum(p * math.log(p) for p in words.values())
    divergence = sum(p * math.log(p / h.probability(word)) for word, p in words.items())
    for model in (short, short.to_float()):
        assert model.entropy() == pytest.approx(entropy)
        assert kl_divergence(model, h) == pytest.approx(divergence)
    assert float(short.entropy(exact=True)) == pytest.approx(entropy)
    assert float(kl_divergence(short, h, exact=True)) == pytest.approx(divergence)


def test_counts_follow_the_cycles():
    assert E.expected_counts("state") == {0: 6, 1: 2}
    assert E.expected_counts() == {(0, "a"): 2, (0, "b"): 4, (1, "a"): 1}
    assert (E.expected_length(), G.expected_length()) == (7, Fraction(5, 3))
    with pytest.raises(ArgumentError, match="by must be"):
        E.expected_counts("arc")


def test_an_unreachable_trap_changes_nothing():
    g = SDFA.from_arcs([(1, "a", 1, 1)], final_weights={0: 1}, initial_state=0)
    assert (g.expected_length(), g.entropy(), g.most_probable(2)) == (0, 0, [("", 1)])
    assert g.expected_counts() == {(1, "a"): 0}


def test_closed_forms_are_in_logarithms_of_primes():
    third, half, log = geometric(Fraction(1, 3)), geometric(Fraction(1, 2)), sympy.log
    assert third.entropy(exact=True) == 3 * log(3) - 2 * log(2)
    assert kl_divergence(half, third, exact=True) == 2 * log(3) - 3 * log(2)
    with pytest.raises(ArgumentError, match="to_exact"):
        third.to_float().entropy(exact=True)


def test_unknowns_give_closed_forms():
    g, log = geometric(P), sympy.log
    pairs = [
        (g.expected_length(), (1 - P) / P),
        (g.expected_counts()[0, "a"], (1 - P) / P),
        (g.probability_of("(aa)*"), 1 / (2 - P)),
        (g.condition("(aa)*").probability(""), P * (2 - P)),
        (g.entropy(), -log(P) - (1 - P) / P * log(1 - P)),
        (kl_divergence(g, geometric(Q)), log(P / Q) + (1 - P) / P * log((1 - P) / (1 - Q))),
    ]
    assert [sympy.simplify(found - right) for found, right in pairs] == [0] * len(pairs)


def test_a_loop_that_floats_would_round_to_one_keeps_its_entropy():
    assert geometric(Fraction(1, 10**30)).entropy() == pytest.approx(1 + 30 * math.log(10))


def test_divergence_is_zero_on_equals_and_infinite_on_a_missing_word():
    assert kl_divergence(E, E.condition(DFA.count_mod({"a", "b"}, 3, remainders={0, 1, 2}))) == 0
    assert kl_divergence(G, E) == kl_divergence(["a", "z"], G) == math.inf
    assert kl_divergence(G, E, exact=True) == sympy.oo
    counts = Counter(["b", "b", ""])
    assert (
        kl_divergence(counts, G)
        == kl_divergence(prefix_tree(counts), G)
        == pytest.approx(math.log(2))
    )
