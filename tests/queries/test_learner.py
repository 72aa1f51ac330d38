import random
from fractions import Fraction

import pytest

from pfa_ext import SDFA, PfaError
from pfa_ext.core.errors import ArgumentError, LimitError
from pfa_ext.queries import AutomatonOracle, Oracle, OracleError, learn_with_queries
from tests.examples import E, G
from tests.queries.targets import few_rows


def test_the_running_example_takes_seven_values_and_at_most_three_rounds():
    teacher = AutomatonOracle(E)
    assert learn_with_queries(teacher) == E
    assert teacher.counts["membership"] == 7
    assert teacher.counts["equivalence"] <= 3


def test_the_first_hypothesis_is_zero_where_the_empty_word_is_impossible():
    rounds = []
    learn_with_queries(E, on_round=rounds.append)
    assert rounds[0].hypothesis.total_mass() == 0


def test_prefix_hypotheses_sum_to_one_at_each_state_but_may_lose_mass():
    rounds = []
    learn_with_queries(few_rows(12, "ab", 3), "prefix", on_round=rounds.append)
    learn_with_queries(SDFA.from_distribution({"aaaa": 1}), "prefix", on_round=rounds.append)
    for hypothesis in (r.hypothesis for r in rounds):
        for state, row in hypothesis.transition_weights.items():
            assert sum(row.values()) + hypothesis.final_weights.get(state, 0) == 1
    assert min(r.hypothesis.total_mass() for r in rounds) == 0


@pytest.mark.parametrize("kind", ["membership", "prefix"])
def test_a_hundred_states_that_look_alike_take_few_queries(kind):
    target = few_rows(125, "ab", 0)
    teacher, size = AutomatonOracle(target), len(target.minimize().states)
    assert size > 90
    assert learn_with_queries(teacher, kind) == target
    assert teacher.counts[kind] < 25 * size
    assert teacher.counts["equivalence"] < size / 2


def test_any_object_with_the_methods_is_a_teacher():
    class Teacher:
        alphabet = "ab"
        probability = staticmethod(G.probability)
        counterexample = staticmethod(G.counterexample)

    assert learn_with_queries(Teacher()) == G


@pytest.mark.parametrize("kind", ["membership", "prefix"])
def test_noise_within_the_tolerance_adds_no_state(kind):
    rng, target = random.Random(0), SDFA.random(6, "ab", density=0.7, seed=1)

    def noisy(function):
        return lambda word: float(function(word)) * (1 + rng.uniform(-1e-7, 1e-7))

    box = Oracle(
        "ab",
        probability=noisy(target.probability),
        prefix_probability=noisy(target.prefix_probability),
    )
    learned = learn_with_queries(box, kind, tolerance=1e-4, epsilon=0.05, delta=0.05)
    assert len(learned.states) == 6
    assert learned.is_close(target, tolerance=1e-5)


def test_integers_among_float_answers_give_a_float_model():
    box = Oracle("a", prefix_probability=lambda word: 0.3 ** len(word) if word else 1)
    learned = learn_with_queries(box, "prefix", epsilon=0.1, delta=0.1)
    assert len(learned.states) == 1
    assert learned.probability("a") == pytest.approx(0.21)


def test_every_budget_gives_the_target_or_an_error():
    target, outcomes = few_rows(10, "ab", 3), set()
    for budget in range(0, 150, 3):
        try:
            assert learn_with_queries(target, max_queries=budget) == target
            outcomes.add("learned")
        except LimitError as error:
            assert f"budget of {budget} queries" in str(error)
            outcomes.add("refused")
    assert outcomes == {"learned", "refused"}


def test_a_distribution_with_no_finite_automaton_stops_at_the_limit():
    box = Oracle("a", probability=lambda word: Fraction(1, (len(word) + 1) * (len(word) + 2)))
    with pytest.raises(LimitError, match="more than 50 states"):
        learn_with_queries(box, epsilon=0.1, delta=0.1, max_states=50)


def test_values_that_do_not_sum_to_one_are_refused():
    box = Oracle("", probability=lambda word: 3)
    with pytest.raises(OracleError, match="total mass 3"):
        learn_with_queries(box, epsilon=0.1, delta=0.1)
    with pytest.raises(OracleError, match="total mass 0"):
        learn_with_queries(Oracle("a", probability=lambda w: 0, counterexample=lambda h: None))
    with pytest.raises(OracleError, match="empty prefix has probability 2"):
        learn_with_queries(
            Oracle("a", prefix_probability=lambda w: 2), "prefix", epsilon=0.1, delta=0.1
        )


@pytest.mark.parametrize(
    ("answer", "message"), [("b", "hypothesis agrees"), ("z", "word over"), (True, "word over")]
)
def test_a_bad_counterexample_is_refused(answer, message):
    with pytest.raises(OracleError, match=message):
        learn_with_queries(Oracle("ab", probability=G.probability, counterexample=lambda h: answer))


def test_values_alone_are_refused_with_the_mend():
    with pytest.raises(ArgumentError, match="epsilon= and delta="):
        learn_with_queries(Oracle("ab", probability=G.probability))


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "other"},
        {"tolerance": -1},
        {"epsilon": 0.1},
        {"epsilon": 0, "delta": 0.1},
        {"epsilon": 1e-12, "delta": 0.1},
        {"epsilon": 0.1, "delta": 0.1, "distribution": 3},
        {"probes": -1},
        {"max_states": 0},
        {"max_queries": 1.5},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(PfaError):
        learn_with_queries(G, **options)


def test_answers_that_underflow_are_named_as_the_cause():
    arcs = [(state, "a", state + 1, 1e-100) for state in range(5)]
    target = SDFA.from_arcs(arcs, final_weights=dict.fromkeys(range(6), 1.0), initial_state=0)
    with pytest.raises(OracleError, match="underflow"):
        learn_with_queries(target)
    assert learn_with_queries(target.to_exact()) == target.to_exact()
