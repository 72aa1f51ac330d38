from fractions import Fraction

import pytest

from pfa_ext import SDFA, PfaError
from pfa_ext.core.errors import ArgumentError, LimitError, WordError
from pfa_ext.queries import (
    ObservationTable,
    complete_set,
    completeness_gap,
    is_complete,
    learn_from_complete_set,
)
from tests.examples import E
from tests.queries.targets import random_sdfa

LOOP = SDFA.from_arcs([(0, "a", 0, "1/2")], final_weights={0: "1/2"}, initial_state=0)


def test_the_running_example_and_its_table():
    assert complete_set(E) == {"", "a", "aa", "aaa", "ba"}
    hypothesis = ObservationTable(E, complete_set(E)).hypothesis
    assert hypothesis.final_weights == {1: Fraction(1, 6)}
    assert hypothesis.transition_weights == {
        0: {"a": 1, "b": Fraction(2, 3)},
        1: {"a": Fraction(1, 6)},
    }
    assert hypothesis.normalize().transition_weights == E.transition_weights


def test_the_constructed_set_is_complete_and_within_its_bound():
    for target in map(random_sdfa, range(60)):
        n, k = len(target.minimize().states), len(target.input_symbols)
        words = complete_set(target)
        assert is_complete(target, words)
        assert len(words) <= n + n * k + 2 * n * (n - 1)


def test_the_printed_definition_misses_a_transition_but_the_extra_rows_find_it():
    assert not is_complete(LOOP, [""])
    assert is_complete(LOOP, ["a"])
    assert learn_from_complete_set(LOOP, [""]) == LOOP


def test_words_of_probability_zero_take_part():
    assert complete_set(SDFA.from_distribution({"a": 1})) == {"", "a", "aa"}


def test_a_gap_names_the_transition_that_no_word_exercises():
    assert "reads 'b' from the state after ''" in completeness_gap(E, ["aaa", "b"])
    assert completeness_gap(E, ["baaa"]) is None


def test_a_set_that_the_answers_show_incomplete_is_refused():
    target = SDFA.from_distribution({"abb": "1/2", "b": "1/2"})
    for words in ([], ["aa"], ["b"]):
        assert not is_complete(target, words)
        with pytest.raises(PfaError, match=r"not a complete set|total mass"):
            learn_from_complete_set(target, words)


def test_the_table_keeps_symbols_as_text():
    table = ObservationTable(SDFA.from_distribution({("<b>", "\x1b"): 1}), [("<b>", "\x1b")])
    assert "<b>" not in table._repr_html_()
    assert "\x1b" not in repr(table)


def test_limits_and_slips():
    with pytest.raises(LimitError, match="limit is 300"):
        complete_set(SDFA.from_distribution({"a" * 400: 1}))
    with pytest.raises(LimitError, match="cells"):
        learn_from_complete_set(E, ["a" * 2000])
    with pytest.raises(WordError, match="outside the alphabet"):
        learn_from_complete_set(E, ["z"])
    with pytest.raises(ArgumentError, match="reduce_dfa"):
        complete_set(E.support)
