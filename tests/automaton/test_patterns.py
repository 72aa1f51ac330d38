import re
from fractions import Fraction

import numpy as np
import pytest
from automata.fa.dfa import DFA
from automata.fa.nfa import NFA

from pfa_ext import SDFA, Grammar, prefix_tree
from pfa_ext.automaton.patterns import pattern_dfa
from pfa_ext.core.errors import LimitError, WordError
from pfa_ext.queries import AutomatonOracle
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
    assert G.probability_of("ba.*") == 0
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


@pytest.mark.parametrize(
    "regex",
    [
        "(a",
        "a|",
        "az",
        "*",
        "a{3,1}",
        "[",
        "\\",
        "a)",
        "a{}",
        "a*+",
        "^a",
        "a$",
        "[b-a]",
        r"(a)\1",
        r"a\b",
        "(?i)a",
        "(a|)",
    ],
)
def test_a_bad_regex_is_named(regex):
    with pytest.raises(WordError, match="is not a regex"):
        G.probability_of(regex)


def test_no_repetition_is_the_empty_word():
    geometric = SDFA.from_arcs([(0, "a", 0, "1/2")], final_weights={0: "1/2"}, initial_state=0)
    assert geometric.probability_of("a{0}") == Fraction(1, 2)
    assert Grammar.from_sdfa(geometric).probability_of("a{0}") == pytest.approx(1 / 2)


ATOMS = r"a é 1 \] \n . () \d \D \w \W \S \x61 \u00e9 [a1] [^a] [\]a] []1] [^]] [\D] [^\W] [0-a]"
REPEATS = "* + ? {0} {1} {2} {0,0} {,0} {0,1} {,2} {1,2} {2,} {0,} {,} *? +? ?? {2}? {1,2}?"


def random_regex(rng, depth):
    if not depth:
        return rng.choice(ATOMS.split())
    left, right = (random_regex(rng, rng.integers(depth)) for _ in range(2))
    repeat = rng.choice(REPEATS.split())
    return rng.choice(
        [left + right, f"{left}|{right}", f"({left}){repeat}", f"(?:{left}){repeat}{right}"]
    )


@pytest.mark.parametrize("seed", range(10))
def test_a_regex_matches_what_python_s_matches(seed):
    rng, alphabet = np.random.default_rng(seed), "aé1]\n"
    words = list(map("".join, words_up_to(alphabet, 4)))
    for _ in range(25):
        regex = str(random_regex(rng, 4)) + rng.choice(["", "a" + rng.choice(REPEATS.split())])
        dfa, peer = pattern_dfa(regex, alphabet), re.compile(regex, re.DOTALL)
        assert list(filter(dfa.accepts_input, words)) == list(filter(peer.fullmatch, words)), regex


@pytest.mark.parametrize(
    ("regex", "words"),
    [("a^bb", {"abb", "bab", "bba"}), (".b&a.*", {"ab"}), ("(a^b){0}b", {"b"}), ("[^ab]", set())],
)
def test_a_regex_may_shuffle_and_intersect(regex, words):
    dfa = pattern_dfa(regex, "ab")
    assert set(filter(dfa.accepts_input, map("".join, words_up_to("ab", 4)))) == words


ORDERS = prefix_tree([["Order", "Pay", "Ship"]] * 3 + [["Order", "Ship", "Pay"]])
MODELS = pytest.mark.parametrize("model", [ORDERS, Grammar.from_sdfa(ORDERS)])


def in_turn(first, second):
    moves = {0: {first: 1}, 1: {second: 2}, 2: {}}
    return DFA(
        states={0, 1, 2},
        input_symbols={first, second},
        transitions=moves,
        initial_state=0,
        final_states={2},
        allow_partial=True,
    )


@MODELS
@pytest.mark.parametrize("pattern", [[..., "pay", ...], ["Pya"], in_turn("pay", "Ship")])
def test_a_misspelled_symbol_is_refused_with_the_nearest(model, pattern):
    for other_symbols in (None, "ignore"):
        with pytest.raises(WordError, match="nearest is 'Pay'"):
            model.probability_of(pattern, other_symbols=other_symbols)
    assert model.probability_of(pattern, other_symbols="mismatch") == 0


@pytest.mark.parametrize("regex", ["aB", "a[B]"])
def test_a_misspelled_character_is_refused_with_the_nearest(regex):
    with pytest.raises(WordError, match="nearest is 'b'"):
        G.condition(regex)


@MODELS
def test_a_rule_over_some_symbols_has_to_say_what_becomes_of_the_others(model):
    rule = in_turn("Pay", "Ship")
    with pytest.raises(WordError, match=r"'Order'.*other_symbols='ignore'"):
        model.probability_of(rule)
    for pattern, chance in ((rule, 3 / 4), (~rule, 1 / 4), (["Ship", "Pay"], 1 / 4)):
        assert model.probability_of(pattern, other_symbols="ignore") == pytest.approx(chance)
    assert model.probability_of(~rule, other_symbols="mismatch") == 0


def test_conditioning_keeps_the_ignored_symbols():
    given = ORDERS.condition(in_turn("Ship", "Pay"), other_symbols="ignore")
    assert given.probability(["Order", "Ship", "Pay"]) == 1


def test_an_oracle_takes_the_option_that_its_refusal_names():
    oracle, rule = AutomatonOracle(ORDERS), in_turn("Ship", "Pay")
    with pytest.raises(WordError, match="other_symbols='ignore'"):
        oracle.sample(rule)
    assert oracle.sample(rule, other_symbols="ignore") == ("Order", "Ship", "Pay")


def test_a_dfa_may_read_more_symbols_than_the_model_has():
    assert G.probability_of(DFA.universal_language({"a", "b", "z"})) == 1


def test_a_huge_repetition_is_refused():
    with pytest.raises(LimitError, match="limit of 1,000,000 repetitions"):
        G.probability_of("a{1,99999999999999999999}")
