from fractions import Fraction

import pytest
from automata.fa.dfa import DFA

from pfa_ext import Sample, estimate, prefix_tree
from pfa_ext.core.errors import WeightError, WordError
from tests.examples import E, G


@pytest.mark.parametrize(
    "sample", [["a", "a", "b"], [("a",), ("a",), ("b",)], {"a": 2, "b": 1}, Sample(["b", "a", "a"])]
)
def test_every_form_of_a_sample_gives_its_frequencies(sample):
    assert prefix_tree(sample).probability("a") == Fraction(2, 3)
    assert estimate(DFA.of_length({"a", "b"}, max_length=1), sample) == prefix_tree(sample)


def test_the_order_of_the_sample_does_not_matter():
    assert repr(prefix_tree(["ab", "a"])) == repr(prefix_tree(["a", "ab"]))


def test_estimates_are_each_state_s_relative_frequencies():
    g = estimate(E.support, ["a", "ba", "bbaaa"])
    assert g.transition_weights == {
        0: {"a": Fraction(4, 7), "b": Fraction(3, 7)},
        1: {"a": Fraction(1, 4)},
    }
    assert g.final_weights == {1: Fraction(3, 4)}


def test_unvisited_states_are_left_out():
    assert estimate(G, ["", "aa"]).states == {0}


def test_weights_are_fractional_counts():
    words, weights = {"a": 2, "b": 1, "ba": 1}, ["1/2", "1/4", "1/4", 0]
    assert prefix_tree(words, weights=weights) == prefix_tree({"a": 3, "b": 1})
    assert estimate(G, words, weights=weights) == estimate(G, {"a": 3, "b": 1})
    assert not estimate(G, ["a"], weights=[0.5]).is_exact
    with pytest.raises(WeightError, match="1 weights for 4 words"):
        prefix_tree(words, weights=[1])


@pytest.mark.parametrize("word", ["ba", "z"])
def test_a_rejected_word_is_named(word):
    with pytest.raises(WordError, match=f"rejects the word '{word}'"):
        estimate(G, ["a", word])


def test_an_empty_sample_is_refused():
    for learn in (prefix_tree, lambda sample: estimate(G, sample)):
        with pytest.raises(WordError, match="empty"):
            learn([])
