import itertools
import re
import subprocess
import sys
from fractions import Fraction

import pytest
from automata.fa.dfa import DFA

from pfa_ext import SDFA, reduce_dfa
from pfa_ext.core.alphabet import Alphabet
from pfa_ext.core.errors import ArgumentError, LimitError
from pfa_ext.queries import (
    OracleError,
    ReductionOracle,
    learn_dfa,
    learn_with_queries,
    lock_dfa,
    sdfa_from_membership,
)
from pfa_ext.queries.conformance import IndexedDFA, conformance_tests
from tests.examples import words_up_to
from tests.queries.targets import EVEN, minimal_size, random_dfa, small_dfa, words_over


def by_brute_force(target):
    words = words_over(target.input_symbols, 7 if len(target.input_symbols) < 3 else 5)
    return lambda h: next((w for w in words if h.accepts_input(w) != target.accepts_input(w)), None)


STAND_INS = {
    "target": lambda dfa: {"equivalence": dfa},
    "function": lambda dfa: {"equivalence": by_brute_force(dfa)},
    "conformance": lambda dfa: {"max_states": minimal_size(dfa)},
    "random": lambda dfa: {"epsilon": 0.02, "delta": 0.1},
}


@pytest.mark.parametrize("name", STAND_INS)
def test_each_stand_in_gives_the_minimal_complete_dfa(name):
    for dfa in map(small_dfa, range(40)):
        learned = learn_dfa(dfa.accepts_input, dfa.input_symbols, **STAND_INS[name](dfa))
        assert type(learned) is DFA
        assert learned == dfa
        assert learned.states == set(range(minimal_size(dfa)))


def test_a_thousand_states_take_fewer_queries_than_the_table_of_l_star():
    dfa, rounds = random_dfa(1020, "abcd", 1), []
    learned = learn_dfa(dfa.accepts_input, "abcd", dfa, on_round=rounds.append)
    assert learned == dfa
    assert len(learned.states) >= 1000
    assert rounds[-1].counts["membership"] < 38_000
    assert rounds[-1].counts["equivalence"] < 40


def test_late_counterexamples_are_not_asked_about():
    dfa, asked, given = random_dfa(100, "ab", 0), set(), []

    def is_member(word):
        asked.add(word)
        return dfa.accepts_input(word)

    def note(turn):
        given.append(turn.counterexample)

    assert learn_dfa(is_member, "ab", dfa, probes=0, on_round=note) == dfa
    assert asked.issuperset(given[:32])
    assert not asked.issuperset(given[32:-1])


def test_an_extended_query_costs_at_most_one_membership_query():
    asked, sdfa = [], reduce_dfa(EVEN)
    oracle = ReductionOracle(lambda word: asked.append(word) or EVEN.accepts_input(word), "ab")
    for word in map("".join, words_up_to("ab+-z", 4)):
        before = len(asked)
        assert oracle.probability(word) == sdfa.probability(word)
        assert oracle.prefix_probability(word) == sdfa.prefix_probability(word)
        assert len(asked) - before <= bool(re.fullmatch("[ab]*[+-]", word))
    assert sorted(asked) == sorted(map("".join, words_up_to("ab", 3)))
    assert oracle.dfa_counts == {"membership": len(asked)}
    assert sdfa.probability(oracle.sample(["a", "a", ...])) > 0


@pytest.mark.parametrize("kind", ["membership", "prefix"])
def test_the_general_learner_learns_a_reduction(kind):
    for dfa in map(small_dfa, range(0, 40, 2)):
        oracle = ReductionOracle(dfa.accepts_input, dfa.input_symbols, dfa)
        assert learn_with_queries(oracle, kind) == reduce_dfa(dfa)


def test_a_hypothesis_with_the_right_language_and_wrong_weights_is_refuted():
    wrong = SDFA.from_dfa(reduce_dfa(EVEN).support)
    oracle = ReductionOracle(EVEN.accepts_input, "ab", EVEN)
    word = oracle.counterexample(wrong)
    assert wrong.probability(word) != oracle.probability(word)
    assert oracle.counterexample(reduce_dfa(EVEN)) is None
    assert oracle.dfa_counts["equivalence"] == 1


def test_the_black_box_gets_strings_for_characters_and_tuples_for_tokens():
    sdfa = sdfa_from_membership(
        re.compile("a*b").fullmatch, "ab", max_states=4, signs=("yes", "no")
    )
    assert sdfa.probability(["a", "b", "yes"]) == Fraction(1, 32)
    learned = learn_dfa(lambda word: word[-1:] == ("close",), ["open", "close"], max_states=3)
    assert len(learned.states) == 2


@pytest.mark.parametrize("verdict", [False, True])
@pytest.mark.parametrize("options", [{"max_states": 3}, {"epsilon": 0.1, "delta": 0.1}])
def test_the_empty_alphabet(verdict, options):
    sdfa = sdfa_from_membership(lambda word: verdict, "", **options)
    assert sdfa.probability("+" if verdict else "-") == 1


def test_rounds_show_dfas_and_their_counterexamples():
    target, rounds = DFA.from_substring({"a", "b"}, "abba"), []
    learn_dfa(target.accepts_input, "ab", target, on_round=rounds.append)
    assert [r.counts["equivalence"] for r in rounds] == [r.number for r in rounds]
    assert rounds[0].counterexample == "abba"
    assert rounds[0].hypothesis.isempty()
    assert rounds[-1].hypothesis == target


def test_the_conformance_test_catches_every_other_dfa_within_the_bound():
    alphabet, rivals = Alphabet("ab"), []
    for targets in itertools.islice(itertools.product(range(3), repeat=6), 0, None, 2):
        for finals in ({0}, {1}, {2}, {0, 1}, {0, 2}, {1, 2}):
            rows = {q: {"a": targets[2 * q], "b": targets[2 * q + 1]} for q in range(3)}
            rivals.append(
                DFA(
                    states={0, 1, 2},
                    input_symbols={"a", "b"},
                    transitions=rows,
                    initial_state=0,
                    final_states=finals,
                )
            )
    for dfa in rivals[::150]:
        tests = {
            w: dfa.accepts_input(w) for w in conformance_tests(IndexedDFA(dfa, alphabet), 3, 999)
        }
        for rival in rivals:
            if all(rival.accepts_input(word) == verdict for word, verdict in tests.items()):
                assert rival == dfa


def test_a_lock_is_opened_by_conformance_and_missed_by_the_reductions_own_draws():
    lock = lock_dfa("abbabaab")
    assert learn_dfa(lock.accepts_input, "ab", max_states=10) == lock
    halving = SDFA.from_arcs(
        [(0, "a", 0, "1/4"), (0, "b", 0, "1/4")], final_weights={0: "1/2"}, initial_state=0
    )
    options = {"epsilon": 0.01, "delta": 0.1, "distribution": halving}
    assert learn_dfa(lock.accepts_input, "ab", **options).isempty()


def test_without_a_stand_in_the_error_explains_the_three():
    for learner in (learn_dfa, sdfa_from_membership):
        with pytest.raises(ArgumentError, match=r"equivalence=.*max_states=.*epsilon="):
            learner(pytest.fail, "ab")


def test_a_language_that_is_not_regular_stops_at_a_limit():
    def balanced(word):
        return word.count("a") == word.count("b")

    with pytest.raises(LimitError, match="more than 8 states"):
        learn_dfa(balanced, "ab", max_states=8)
    with pytest.raises(LimitError, match="budget of 2,000 queries"):
        learn_dfa(balanced, "ab", epsilon=0.001, delta=0.1, max_queries=2000)


def test_a_conformance_test_that_explodes_stops_early():
    asked = []
    with pytest.raises(LimitError, match="lower max_states"):
        learn_dfa(lambda w: asked.append(w) or EVEN.accepts_input(w), "ab", max_states=10**9)
    assert len(asked) < 60_000


def test_a_large_bound_is_feasible_where_the_target_is_near_it():
    dfa = random_dfa(80, "ab", 0)
    assert learn_dfa(dfa.accepts_input, "ab", max_states=minimal_size(dfa) + 2) == dfa


def test_contradictions_and_slips_are_refused():
    with pytest.raises(OracleError, match="hypothesis agrees"):
        learn_dfa(EVEN.accepts_input, "ab", ~EVEN)
    with pytest.raises(OracleError, match="None or a word"):
        learn_dfa(EVEN.accepts_input, "ab", lambda hypothesis: hypothesis == EVEN)
    with pytest.raises(ArgumentError, match="input_symbols"):
        learn_dfa(EVEN.accepts_input, "abc", EVEN)
    with pytest.raises(ArgumentError, match="accepts_input"):
        learn_dfa(EVEN, "ab", EVEN)
    with pytest.raises(ArgumentError, match="not both"):
        learn_dfa(EVEN.accepts_input, "ab", EVEN, epsilon=0.1, delta=0.1)


def test_exact_learning_loads_no_heavy_library():
    program = (
        "import sys; from pfa_ext.queries import *;"
        "learn_with_queries(sdfa_from_membership(lambda w: 'ab' in w, 'ab', max_states=4));"
        "assert not {'numba', 'scipy', 'sympy', 'pandas', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_an_approximation_agrees_with_every_answer_that_was_given():
    answers = {}

    def is_palindrome(word):
        return answers.setdefault(word, word == word[::-1])

    learned = learn_dfa(is_palindrome, "ab", epsilon=0.1, delta=0.1)
    assert all(learned.accepts_input(word) == verdict for word, verdict in answers.items())


def test_an_exploding_test_over_one_letter_asks_no_huge_words():
    lengths = []
    with pytest.raises(LimitError, match="lower max_states"):
        learn_dfa(lambda word: lengths.append(len(word)), "a", max_states=10**9)
    assert max(lengths) < 2000
