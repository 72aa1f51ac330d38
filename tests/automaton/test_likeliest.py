from fractions import Fraction

import pytest

from pfa_ext import SDFA, prefix_tree
from tests.examples import G, path_weight, words_up_to


def test_ties_go_to_the_shorter_word_and_nothing_is_rescaled():
    assert G.most_probable(3) == [
        ("b", Fraction(1, 3)),
        ("", Fraction(1, 6)),
        ("ab", Fraction(1, 6)),
    ]


@pytest.mark.parametrize("seed", range(20))
def test_the_ranking_is_that_of_brute_force(seed):
    g, depth = SDFA.random(4, "ab", density=0.8, seed=seed), 7
    words = list(map("".join, words_up_to("ab", depth)))
    longer = max(g.prefix_probability(w) for w in words if len(w) == depth)
    ranked = sorted(((w, path_weight(g, w)) for w in words), key=lambda pair: -pair[1])
    certain = [pair for pair in ranked if pair[1] > longer]
    assert certain
    assert g.most_probable(len(certain)) == certain


def test_a_finite_language_runs_out():
    tree = prefix_tree([["go"], ["go"], ["go", "on"]])
    assert tree.most_probable(9) == [(("go",), Fraction(2, 3)), (("go", "on"), Fraction(1, 3))]
    assert tree.most_probable(0) == []


@pytest.mark.parametrize("half", ["1/2", 0.5])
def test_neither_countless_ties_nor_underflow_stop_the_search(half):
    n = 1100
    coins = [(i, symbol, i + 1, half) for i in range(n) for symbol in "ab"]
    uniform = SDFA.from_arcs(coins, final_weights={n: 1}, initial_state=0)
    ends = ["aa", "ab", "ba"]
    assert [word for word, _ in uniform.most_probable(3)] == ["a" * (n - 2) + end for end in ends]
