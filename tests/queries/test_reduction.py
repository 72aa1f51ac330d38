from fractions import Fraction

import pytest
from automata.fa.dfa import DFA

from pfa_ext import SDFA, WeightedDFA, recover_dfa, reduce_dfa, verify_reduction
from pfa_ext.core.errors import ArgumentError, ModelError
from tests.examples import G, path_weight
from tests.queries.targets import EVEN, small_dfa, words_over


def test_an_even_number_of_a():
    values = [
        str(reduce_dfa(EVEN).probability(w)) for w in ("+", "-", "a-", "aa+", "ab+", "a+a", "")
    ]
    assert values == ["1/2", "0", "1/8", "1/32", "0", "0", "0"]


@pytest.mark.parametrize("seed", range(40))
def test_the_identity_holds_word_by_word_and_the_dfa_comes_back(seed):
    dfa, signs = small_dfa(seed), ("Y", "N")
    sdfa = reduce_dfa(dfa, signs)
    for word in words_over(dfa.input_symbols, 3):
        right, wrong = signs if dfa.accepts_input(word) else signs[::-1]
        expected = Fraction(1, 2 * (2 * len(dfa.input_symbols)) ** len(word))
        assert [path_weight(sdfa, [*word, *end]) for end in (right, wrong, "")] == [expected, 0, 0]
    assert sdfa.total_mass() == 1
    assert verify_reduction(dfa, sdfa.minimize(), signs)
    assert verify_reduction(dfa, sdfa.to_float(), signs)
    assert recover_dfa(sdfa, signs) == dfa == recover_dfa(sdfa.minimize(), signs)


@pytest.mark.parametrize(("finals", "sign"), [({0}, "+"), (set(), "-")])
def test_with_no_letters_the_sign_is_certain(finals, sign):
    dfa = DFA(
        states={0}, input_symbols=set(), transitions={0: {}}, initial_state=0, final_states=finals
    )
    assert reduce_dfa(dfa).probability(sign) == 1
    assert recover_dfa(reduce_dfa(dfa)) == dfa


def test_the_new_states_take_no_name_of_the_dfa():
    dfa = DFA(
        states={"sink", "end"},
        input_symbols={"a"},
        transitions={"sink": {"a": "end"}, "end": {}},
        initial_state="sink",
        final_states={"end"},
        allow_partial=True,
    )
    assert reduce_dfa(dfa).states == {"sink", "end", "sink'", "end'"}
    assert reduce_dfa(dfa).probability("aa-") == Fraction(1, 8)


def test_a_clashing_sign_is_refused_with_others_that_work():
    dfa = DFA.universal_language({"1", "+"})
    with pytest.raises(ArgumentError, match=r"signs=\('✓', '✗'\)"):
        reduce_dfa(dfa)
    assert reduce_dfa(dfa, ("✓", "✗")).probability("+✓") == Fraction(1, 8)
    for signs in (("x", "x"), ("x",), None):
        with pytest.raises(ArgumentError, match="two different"):
            reduce_dfa(dfa, signs)


def test_a_fault_on_one_long_word_is_found():
    secret = "ab" * 20
    lock = reduce_dfa(DFA.from_finite_language({"a", "b"}, {secret}))
    check = verify_reduction(DFA.empty_language({"a", "b"}), lock)
    assert not check
    assert check.word[:-1] == secret
    assert {check.expected, check.found} == {0, Fraction(1, 2 * 4**40)}


def test_the_right_support_with_wrong_weights_is_no_reduction():
    uniform = SDFA.from_dfa(reduce_dfa(EVEN).support)
    check = verify_reduction(EVEN, uniform)
    assert check.found == uniform.probability(check.word) != check.expected
    with pytest.raises(ModelError, match="not the reduction"):
        recover_dfa(uniform)
    with pytest.raises(ModelError, match="signs="):
        recover_dfa(G)
    assert verify_reduction(EVEN, G).word == ""


def test_weights_need_not_be_normalised():
    arcs = [(0, "a", 0, "1/2"), (0, "+", 1, 5)]
    weighted = WeightedDFA.from_arcs(arcs, final_weights={1: "1/10"}, initial_state=0)
    assert recover_dfa(weighted) == DFA.universal_language({"a"})
