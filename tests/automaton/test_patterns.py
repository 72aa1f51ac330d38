import re
from fractions import Fraction

import numpy as np
import pytest
from automata.fa.dfa import DFA
from automata.fa.nfa import NFA

from pfa_ext import SDFA, prefix_tree
from pfa_ext.automaton.patterns import pattern_dfa
from pfa_ext.core.errors import WordError
from tests.examples import G, path_weight, words_up_to

THIRDS = SDFA.from_arcs(
    [(0, "a", 0, "1/3"), (0, "b", 0, "1/3")], final_weights={0: "1/3"}, initial_state=0
)
A_TO_B = NFA.from_regex("a(a|b)*b")


@pytest.mark.parametrize("pattern", ["a.*b", ["a", ..., "b"], A_TO_B, DFA.from_nfa(A_TO_B)])
def test_every_form_of_a_pattern_gives_the_same_distribution(pattern):
    assert THIRDS.probability_of(pattern) == Fraction(1, 9)
    assert THIRDS.condition(pattern).probability("ab") == Fraction(1, 3)


@pytest.mark.parametrize("seed", range(40))
def test_a_list_matches_what_python_s_regex_matches(seed):
    rng = np.random.default_rng(seed)
    items = [("a", "b", ...)[i] for i in rng.integers(3, size=rng.integers(7))]
    regex = "".join(".*" if item is ... else item for item in items)
    dfa = pattern_dfa(items, "ab")
    for word in map("".join, words_up_to("ab", 6)):
        assert dfa.accepts_input(word) == bool(re.fullmatch(regex, word))


def test_many_gaps_take_one_state_a_symbol():
    assert len(pattern_dfa([..., "a", ..., "b"] * 30, "ab").states) == 61


@pytest.mark.parametrize("seed", range(15))
def test_conditioning_divides_the_matching_words_by_their_mass(seed):
    g = SDFA.random(4, "ab", seed=seed)
    mass, given = g.probability_of(".*ab.*"), g.condition(".*ab.*")
    assert mass + g.probability_of("b*a*") == 1
    given.validate()
    for word in map("".join, words_up_to("ab", 4)):
        assert path_weight(given, word) == ("ab" in word) * path_weight(g, word) / mass


def test_a_pattern_of_probability_zero_cannot_be_conditioned_on():
    assert G.probability_of("ba.*") == G.probability_of([..., "z", ...]) == 0
    with pytest.raises(WordError, match="probability 0"):
        G.condition("ba.*")


def test_tokens_take_lists_and_refuse_regexes_and_integers():
    log = prefix_tree([["Open", "Wait", "Close"], ["Open", "Close"], ["Open", "Close"]])
    assert log.probability_of([..., "Wait", ...]) == Fraction(1, 3)
    for slip in (".*Wait.*", [..., 1], DFA.universal_language({1}), {"Wait"}):
        with pytest.raises(WordError):
            log.probability_of(slip)


def test_an_operator_that_is_a_symbol_has_to_be_escaped():
    signed = prefix_tree(["a+", "aa", "a-", "+"])
    assert signed.probability_of(r"a\+") == signed.probability_of("a[+]") == Fraction(1, 4)
    with pytest.raises(WordError, match="both an operator and a symbol"):
        signed.probability_of("a+")


@pytest.mark.parametrize("regex", ["(a", "a|", "az", "*", "a{3,1}", "[", "\\"])
def test_a_bad_regex_is_named(regex):
    with pytest.raises(WordError, match="is not a regex"):
        G.probability_of(regex)


def test_a_dfa_over_other_symbols_keeps_its_own_language():
    assert G.probability_of(DFA.universal_language({"a", "z"})) == Fraction(1, 3)
