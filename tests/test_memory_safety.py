"""Kernels check no bounds, so what they index with is checked as it enters and cannot change."""

import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

from pfa_ext import SDFA, ArgumentError, Grammar, WordError
from pfa_ext.grammar.chart_rules import ChartRules
from pfa_ext.grammar.inside_outside import InsideOutside
from tests.examples import G

MANY = 20_000  # enough words for the kernels
RULES = {
    "size": 1,
    "start": 0,
    "lexical": [[0, 0]],
    "binary": [[0, 0, 0]],
    "unary": np.empty((0, 2), int),
}


def catalan():
    return Grammar.from_string("S -> S S [0.25] | 'a' [0.75]")


@pytest.mark.parametrize(
    "fault",
    [
        {"initial": 10**9},
        {"initial": -1},
        {"rows": [{0: (10**9, 0.5)}, {}]},
        {"rows": [{10**9: (0, 0.5)}, {}]},
    ],
)
def test_a_table_that_points_outside_itself_is_refused(fault):
    model = SDFA.from_table(replace(G.to_float().table, **fault))
    for call in (lambda: model.sample(MANY), lambda: model.log_probabilities(["a"] * MANY)):
        with pytest.raises(ArgumentError, match="must be whole numbers from 0"):
            call()


def test_a_generator_s_draws_stay_within_the_table():
    class Wild(np.random.Generator):
        def integers(self, high, size):
            return super().integers(-(2**63), 2**63, 2 * size)

    words = G.sample(MANY, seed=Wild(np.random.PCG64(0)))
    assert list(words).count("b") / MANY == pytest.approx(1 / 3, abs=0.02)


def test_a_code_past_the_alphabet_is_a_foreign_symbol():
    automaton, grammar = pickle.loads(pickle.dumps(G.to_float())), catalan()
    automaton.alphabet.index["z"] = grammar.alphabet.index["z"] = 10**6
    assert set(automaton.log_probabilities(["az"] * MANY)) == {-math.inf}
    assert grammar.log_probability("a" * 200 + "z") == -math.inf
    with pytest.raises(WordError, match="cannot parse"):
        grammar.parse("az")


@pytest.mark.parametrize(
    "fault",
    [
        {"start": 1},
        {"lexical": [[1, 0]]},
        {"lexical": [[0, -1]]},
        {"binary": [[0, 0, 10**9]]},
        {"binary": [[0, 0]]},
        {"unary": [[0.0, 0.5]]},
    ],
)
def test_chart_rules_that_point_outside_the_chart_are_refused(fault):
    with pytest.raises(ArgumentError):
        ChartRules(**RULES | fault)


@pytest.mark.parametrize(
    ("codes", "offsets"),
    [([0, -2], [0, 2]), ([0, 0], [0, 3]), ([0, 0], [2, 0]), ([0, 0], [0, 0, 2]), ([0], [])],
)
def test_words_that_point_outside_their_codes_are_refused(codes, offsets):
    with pytest.raises(ArgumentError):
        InsideOutside(ChartRules(**RULES), np.array(codes), np.array(offsets))


@pytest.mark.parametrize(("rules", "words"), [(1, 1), (3, 1), (2, 0), (2, 2)])
def test_weights_of_the_wrong_length_are_refused(rules, words):
    charts = InsideOutside(ChartRules(**RULES), np.array([0]), np.array([0, 1]))
    with pytest.raises(ArgumentError, match="must be a row of"):
        charts.expectations(np.ones(rules), np.ones(words))


def test_changing_the_given_arrays_afterwards_changes_nothing():
    binary, codes, offsets = np.zeros((1, 3), np.int32), np.zeros(3, np.int32), np.array([0, 3])
    charts = InsideOutside(ChartRules(**RULES | {"binary": binary}), codes, offsets)
    binary[:] = codes[:] = offsets[:] = 10**9
    assert charts.log_inside(np.ones(2)) == pytest.approx([math.log(2)])


@pytest.mark.parametrize("copy", [lambda value: value, lambda v: pickle.loads(pickle.dumps(v))])
def test_a_grammar_s_indices_cannot_be_made_writable(copy):
    table = catalan().table
    steps, rules = copy(table.steps), copy(table.form.rules)
    for array in (steps.parent, steps.left, steps.terminal, rules.lexical, rules.binary):
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
