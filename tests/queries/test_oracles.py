from collections import Counter
from fractions import Fraction

import pytest

from pfa_ext import SDFA
from pfa_ext.core.errors import ArgumentError, LimitError, WeightError, WordError
from pfa_ext.queries import (
    AutomatonOracle,
    EquivalenceOracle,
    MembershipOracle,
    Oracle,
    OracleError,
    PrefixOracle,
    SamplingOracle,
    pta_sample_size,
    return_pta,
)
from tests.examples import E, G, words_up_to

THIRDS = SDFA.from_arcs(
    [(0, "a", 0, "1/3"), (0, "b", 0, "1/3")], final_weights={0: "1/3"}, initial_state=0
)


def test_the_teacher_answers_all_four_kinds_and_counts_distinct_queries():
    teacher = AutomatonOracle(E, seed=0)
    for protocol in (MembershipOracle, PrefixOracle, EquivalenceOracle, SamplingOracle):
        assert isinstance(teacher, protocol)
    assert teacher.probability("ba") == teacher.probability(["b", "a"]) == Fraction(1, 9)
    assert teacher.probability("z") == 0
    assert teacher.prefix_probability("a") == Fraction(1, 3)
    assert teacher.counterexample(E) is None
    assert teacher.counterexample(G) == ""
    assert E.probability(teacher.sample()) > 0
    assert teacher.counts == {"membership": 2, "prefix": 1, "equivalence": 2, "sampling": 1}


def test_a_membership_query_takes_one_prefix_query_more_than_there_are_symbols():
    oracle = Oracle("ab", prefix_probability=E.prefix_probability)
    assert oracle.probability("a") == Fraction(1, 6)
    assert oracle.counts == {"prefix": 3}
    assert all(oracle.probability(word) == E.probability(word) for word in words_up_to("ab", 4))


@pytest.mark.parametrize(
    "teacher",
    [
        AutomatonOracle(THIRDS, seed=0),
        Oracle("ab", prefix_probability=THIRDS.prefix_probability, seed=0),
    ],
)
def test_specific_sampling_follows_the_conditioned_distribution(teacher):
    assert THIRDS.probability_of(["a", ..., "b"]) == Fraction(1, 9)
    words = Counter(teacher.sample(["a", ..., "b"]) for _ in range(600))
    assert all(word[0] == "a" and word[-1] == "b" for word in words)
    assert words["ab"] / 600 == pytest.approx(1 / 3, abs=0.06)


def test_sampling_is_simulated_from_membership_queries():
    oracle = Oracle(
        "ab", probability=SDFA.from_distribution({"": "1/4", "ba": "3/4"}).weight, seed=0
    )
    words = Counter(oracle.sample() for _ in range(1000))
    assert set(words) == {"", "ba"}
    assert words["ba"] / 1000 == pytest.approx(3 / 4, abs=0.05)
    assert oracle.sample(["b", ...]) == "ba"


def test_a_pattern_of_no_mass_gives_none():
    assert AutomatonOracle(G).sample(["b", "a", ...]) is None
    assert Oracle("ab", prefix_probability=G.prefix_probability).sample(["b", "a", ...]) is None


def test_a_simulated_draw_that_cannot_end_stops_at_its_limit():
    with pytest.raises(LimitError, match="never stop"):
        Oracle("a", prefix_probability=lambda word: 1.0).sample()


def test_the_budget_refuses_the_first_new_query_past_it():
    oracle = Oracle.wrap(G, max_queries=2)
    assert [oracle.probability(word) for word in ("", "b", "")] == [
        G.weight(w) for w in ("", "b", "")
    ]
    with pytest.raises(LimitError, match="budget of 2"):
        oracle.prefix_probability("a")


def test_a_budget_also_bounds_the_length_of_the_queries():
    with pytest.raises(LimitError, match="30,000,000 symbols"):
        Oracle("a", probability=len, max_queries=10).probability("a" * 30_000_001)


def test_what_cannot_be_simulated_is_refused():
    oracle = Oracle("ab", probability=G.probability)
    with pytest.raises(OracleError, match="prefix_probability"):
        oracle.prefix_probability("a")
    with pytest.raises(OracleError, match="counterexample"):
        oracle.counterexample(G)


def test_slips_and_bad_answers_are_refused():
    with pytest.raises(WordError, match="split"):
        Oracle(["open"], probability=len).probability("open")
    for answer in (-1, Fraction(-1), float("nan"), None):
        with pytest.raises(WeightError, match="answer for 'a'"):
            Oracle("a", probability=lambda word, answer=answer: answer).probability("a")
    with pytest.raises(OracleError, match="extensions"):
        Oracle("ab", prefix_probability=lambda word: 1).probability("")
    with pytest.raises(ArgumentError, match=r"Oracle\(alphabet"):
        Oracle.wrap(G.probability)
    with pytest.raises(ArgumentError, match="reduce_dfa"):
        AutomatonOracle(G.support)


def test_return_pta_draws_its_sample_size_and_comes_close():
    teacher = AutomatonOracle(G, seed=0)
    tree = return_pta(teacher, epsilon=0.1, delta=0.05)
    assert teacher.counts == {"sampling": 738}
    assert all(abs(tree.weight(w) - G.weight(w)) < 0.1 for w in words_up_to("ab", 5))
    with pytest.raises(LimitError, match="raise epsilon"):
        return_pta(G, epsilon=1e-4, delta=0.05)
    with pytest.raises(ArgumentError, match="dkw"):
        pta_sample_size(0.1, 0.1, "l1")


def test_a_draw_through_membership_queries_stops_where_mass_is_missing():
    with pytest.raises(LimitError, match="cannot simulate"):
        Oracle("a", probability=lambda word: 0).sample()
