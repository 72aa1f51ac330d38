"""One harness for all the learners that identify their target."""

import itertools
from fractions import Fraction

import pytest

from pfa_ext import SDFA
from pfa_ext.queries import (
    AutomatonOracle,
    Oracle,
    complete_set,
    k_sdfas,
    learn_from_complete_set,
    learn_k_sdfa,
    learn_with_queries,
)
from tests.examples import path_weight, words_up_to
from tests.queries.targets import random_sdfa


def only(target, *methods):
    teacher = AutomatonOracle(target, seed=0)
    return Oracle(target.input_symbols, **{name: getattr(teacher, name) for name in methods})


LEARNERS = {
    "theorem 4": lambda t: learn_from_complete_set(only(t, "probability"), complete_set(t)),
    "theorem 6": lambda t: learn_with_queries(only(t, "probability", "counterexample")),
    "theorem 6, probing": lambda t: learn_with_queries(t, probes=5),
    "theorem 6 from prefixes": lambda t: learn_with_queries(
        only(t, "prefix_probability", "counterexample")
    ),
    "theorem 8": lambda t: learn_with_queries(
        only(t, "prefix_probability", "counterexample"), "prefix"
    ),
    "theorem 8, probing": lambda t: learn_with_queries(t, "prefix", probes=5),
    "black box": lambda t: learn_with_queries(only(t, "probability"), epsilon=0.1, delta=0.1),
    "prefix black box": lambda t: learn_with_queries(
        only(t, "prefix_probability"), "prefix", epsilon=0.1, delta=0.1
    ),
}


def assert_identifies(learned, target):
    assert isinstance(learned, SDFA)
    assert learned.input_symbols == target.input_symbols
    assert learned == target
    assert len(learned.states) == len(target.minimize().states)
    assert all(type(weight) is Fraction for weight in learned.final_weights.values())
    for word in words_up_to(range(len(target.input_symbols)), 3):
        word = target.table.alphabet.decode(word)
        assert path_weight(learned, word) == path_weight(target, word)


@pytest.mark.parametrize("name", LEARNERS)
def test_the_result_is_the_minimal_automaton(name):
    for seed in range(30 if "black box" in name else 100):
        target = random_sdfa(seed)
        assert_identifies(LEARNERS[name](target), target)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("words", [{"": 1}, {"abba": 1}, {"x": "1/2", "xyx": "1/2"}])
def test_finite_distributions_and_the_empty_alphabet(name, words):
    target = SDFA.from_distribution(words)
    assert_identifies(LEARNERS[name](target), target)


@pytest.mark.parametrize("name", LEARNERS)
def test_float_answers_give_the_same_states(name):
    for seed in range(20):
        target = random_sdfa(seed)
        learned = LEARNERS[name](target.to_float())
        assert learned.is_close(target)
        assert len(learned.states) == len(target.minimize().states)


def test_specific_sampling_identifies_k_sdfas():
    for target in list(k_sdfas("ab", 3, max_states=2))[::25]:
        assert_identifies(learn_k_sdfa(only(target, "sample", "counterexample"), 3), target)


@pytest.mark.parametrize("kind", ["membership", "prefix"])
def test_each_counterexample_is_true_and_adds_a_state(kind):
    for seed in range(60):
        target, rounds = random_sdfa(seed, most_states=14), []
        learned = learn_with_queries(AutomatonOracle(target), kind, on_round=rounds.append)
        assert [r.number for r in rounds] == list(range(1, len(rounds) + 1))
        assert len(rounds) <= len(learned.states) + 1
        assert rounds[-1].counterexample is None
        assert rounds[-1].counts["equivalence"] == len(rounds)
        for before, after in itertools.pairwise(rounds):
            word = before.counterexample
            assert before.hypothesis.weight(word) != target.probability(word)
            assert (
                len(after.hypothesis.states) > len(before.hypothesis.states) or before.number == 1
            )
