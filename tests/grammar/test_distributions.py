"""Stopping, moments, sampling, normal forms and the bridge to automata."""

import math
import pickle
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
import sympy
from automata.fa.dfa import DFA
from pytest import approx

from pfa_ext.core.errors import ArgumentError, LimitError, ModelError, WeightError
from pfa_ext.grammar import Grammar, Rule, Terminal
from pfa_ext.grammar.intersection import product
from tests.examples import E, G
from tests.grammar.reference import (
    BALANCED,
    CATALAN,
    CRITICAL,
    DYCK,
    EXPLOSIVE,
    IRRATIONAL,
    language,
    random_grammar,
    short_words,
)


def test_an_explosive_grammar_is_sampled_only_once_normalised():
    assert EXPLOSIVE.termination_probability() == approx(2 / 3, rel=1e-15)
    assert EXPLOSIVE.expected_length() == EXPLOSIVE.entropy() == math.inf
    with pytest.raises(ModelError, match=r"normalize\(\)"):
        EXPLOSIVE.sample(1)
    proper = EXPLOSIVE.normalize()
    assert proper.termination_probability() == 1
    assert proper.probability("aa") == approx(EXPLOSIVE.probability("aa") * 3 / 2)
    assert len(proper.sample(5, seed=0)) == 5


@pytest.mark.parametrize("grammar", [CRITICAL, CRITICAL.to_float()])
def test_a_critical_grammar_stops_but_has_no_mean(grammar):
    assert grammar.termination_probability() == 1
    assert grammar.expected_length() == math.inf
    assert grammar.normalize() is grammar
    with pytest.raises(LimitError, match="limit of 100 symbols"):
        grammar.sample(1000, max_length=100, seed=0)


def test_stopping_is_decided_exactly_next_to_the_critical_point():
    nudge = Fraction(1, 10**30)
    assert CRITICAL.with_weights([1 + nudge, 1]).termination_probability() < 1
    assert CRITICAL.with_weights([1 - nudge, 1]).termination_probability() == 1
    assert CRITICAL.with_weights([1 + nudge, 1]).termination_probability() == approx(1)
    assert Grammar.from_string("S -> S S | A; A -> A A | 'a'").termination_probability() == 1
    leaky = Grammar.from_string("S -> 'a' | B; B -> B").with_weights([1, nudge, 1])
    assert leaky.termination_probability() < 1


def test_a_slow_leak_is_not_taken_for_rounding():
    grammar = Grammar.from_string("S -> S [0.9999999999] | A [1e-10]; A -> 'a' | B; B -> B")
    assert grammar.termination_probability() == approx(0.5, rel=1e-4)


def test_normalising_drops_what_never_stops():
    assert str(Grammar.from_string("S -> 'a' | B; B -> B").normalize()) == "S -> 'a' [1.0]"
    with pytest.raises(ModelError, match="derives no word"):
        Grammar.from_string("S -> 'a' S").normalize()


def test_moments_have_their_closed_forms():
    assert (CATALAN.expected_length(), BALANCED.expected_length()) == (2, 2)
    assert DYCK.expected_length() == Fraction(3, 2)
    assert BALANCED.entropy() == approx(2 * math.log(2))
    assert sympy.simplify(BALANCED.entropy(exact=True) - 2 * sympy.log(2)) == 0


@pytest.mark.parametrize("length", [None, 3])
@pytest.mark.parametrize("seed", range(3))
def test_samples_follow_the_distribution(seed, length):
    grammar, n = random_grammar(seed).normalize(), 4000
    weights = {w: p for w, p in language(grammar, 3).items() if length in (None, len(w))}
    total = sum(weights.values()) if length else 1
    counts = Counter(grammar.sample(n, length=length, seed=seed))
    assert {word for word in counts if length or len(word) <= 3} <= set(weights)
    for word, weight in weights.items():
        assert abs(counts[word] - n * weight / total) < 4.5 * math.sqrt(n * weight / total) + 1


def test_sampling_at_a_length_neither_underflows_nor_needs_stopping():
    assert list(BALANCED.sample(1, length=2400)) == ["a" * 1200 + "b" * 1200]
    assert list(BALANCED.sample(2, length=0)) == ["", ""]
    assert list(EXPLOSIVE.sample(1, length=4)) == ["aaaa"]
    assert DYCK.sample(20, seed=1) == DYCK.sample(20, seed=1)
    with pytest.raises(ArgumentError, match="no word of length 3"):
        BALANCED.sample(1, length=3)
    with pytest.raises(LimitError, match="at most"):
        BALANCED.sample(1, length=10**9)


def is_chomsky(grammar):
    used = {child for rule in grammar.rules for child in rule.children}
    return all(
        [type(child) for child in rule.children] in ([str, str], [Terminal])
        or (not rule.children and rule.parent == grammar.start and grammar.start not in used)
        for rule in grammar.rules
    )


def test_chomsky_form_keeps_a_long_rules_probability_and_loads_again():
    cnf = Grammar.from_string("S -> A A A [1/4] | 'a' [3/4]; A -> 'a' [1]").to_cnf()
    assert is_chomsky(cnf)
    assert Grammar.from_string(str(cnf)).probability("aaa") == Fraction(1, 4)
    assert CATALAN.to_cnf() == CATALAN
    with pytest.raises(ModelError, match="to_float"):
        IRRATIONAL.to_cnf()


@pytest.mark.parametrize(
    "grammar",
    [
        *(random_grammar(seed, linear=True) for seed in range(5)),
        *(random_grammar(seed).to_float() for seed in range(5)),
        *map(Grammar.from_string, ["S -> 'a' | B; B -> B", "S -> S", "S ->", "S -> | B; B -> B"]),
        EXPLOSIVE,
    ],
)
def test_chomsky_form_keeps_every_probability(grammar):
    cnf, weights = grammar.to_cnf(), language(grammar, 3)
    assert is_chomsky(cnf) and cnf.is_exact == grammar.is_exact
    assert language(cnf, 3) == approx(weights)


@pytest.mark.parametrize("sdfa", [G, E])
def test_an_automaton_comes_back_from_its_grammar(sdfa):
    grammar = Grammar.from_sdfa(sdfa)
    for word in short_words(3):
        assert grammar.probability(word) == sdfa.probability(word)
        assert grammar.prefix_probability(word) == sdfa.prefix_probability(word)
    assert grammar.approximate(sdfa.support).is_close(sdfa)


def test_patterns_have_their_closed_forms():
    assert BALANCED.probability_of([..., "a", "a", ...]) == approx(1 / 4)
    assert BALANCED.probability_of("(aa)*b*") == approx(2 / 3)
    assert BALANCED.probability_of("a*b*") == 1
    assert BALANCED.probability_of("ba") == 0
    assert EXPLOSIVE.probability_of("a*") == approx(2 / 3)
    assert IRRATIONAL.probability_of([]) == approx(2 - math.sqrt(2))
    assert CRITICAL.probability_of("(aa)*") == approx(1 - math.sqrt(2) / 2, abs=1e-7)
    assert Grammar.from_string("S -> 'a' S").probability_of("a*") == 0


def test_a_rare_pattern_keeps_its_relative_accuracy():
    grammar = Grammar.from_string("S -> S S [1/1000] | 'a' [999/1000]")
    expected = float(grammar.prefix_probability("a" * 40))
    assert grammar.probability_of(["a"] * 40 + [...]) == approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("seed", range(6))
def test_a_pattern_for_a_prefix_agrees_with_the_prefix_grammar(seed):
    grammar = random_grammar(seed).to_float()
    assert grammar.probability_of("ab(a|b)*") == approx(grammar.prefix_probability("ab"))


def test_the_nearest_automaton_has_the_expected_frequencies():
    dfa = DFA(
        states={0, 1},
        input_symbols={"a", "b"},
        transitions={0: {"a": 0, "b": 1}, 1: {"b": 1}},
        initial_state=0,
        final_states={0, 1},
        allow_partial=True,
    )
    nearest = BALANCED.approximate(dfa)
    assert dict(nearest.transition_weights[0]) == approx({"a": 1 / 2, "b": 1 / 4})
    assert dict(nearest.final_weights) == approx({0: 1 / 4, 1: 1 / 2})


def test_a_dfa_that_rejects_words_is_fitted_only_on_request():
    with pytest.raises(ModelError, match=r"probability 0\.25.*conditional=True"):
        BALANCED.approximate("(ab)?")
    assert BALANCED.approximate("(ab)?", conditional=True).probability("ab") == approx(1 / 3)
    with pytest.raises(ModelError, match="infinite"):
        CRITICAL.approximate("a*")


def counter(modulus, letters="ab"):
    """Count the first letter, and accept where the count is even."""
    moves = {q: {a: (q + (a == "a")) % modulus for a in letters} for q in range(modulus)}
    return DFA(
        states=set(moves),
        input_symbols=set(letters),
        transitions=moves,
        initial_state=0,
        final_states=set(range(0, modulus, 2)),
    )


@pytest.mark.parametrize("seed", range(6))
def test_sweeps_and_newtons_method_give_the_same_automaton(seed, monkeypatch):
    grammar, fits = random_grammar(seed).normalize(), []
    for few_states in (0, 100):
        monkeypatch.setattr(product, "_FEW_STATES", few_states)
        fits.append(grammar.approximate(counter(5), conditional=True))
    assert fits[0].is_close(fits[1], tolerance=1e-10)


def test_a_dfa_of_many_states_keeps_small_probabilities():
    assert BALANCED.probability_of(["a"] * 60 + [...]) == approx(2.0**-60, rel=1e-12, abs=0)
    assert BALANCED.probability_of(["b"] * 60 + [...]) == 0
    nearest = BALANCED.approximate(counter(40), conditional=True)
    assert nearest.expected_length() == approx(4 / 3)


def test_a_critical_grammar_is_solved_with_a_dfa_of_many_states():
    short = sum(CRITICAL.probability("a" * n) for n in range(12))
    assert CRITICAL.probability_of(["a"] * 12 + [...]) == approx(float(1 - short), abs=1e-6)


def test_rounding_does_not_give_a_critical_grammar_a_mean():
    grammar = Grammar.from_string("S -> [1/3] | S [1/3] | 'a' S S 'b' [1/6] | S S 'a' [1/6]")
    assert grammar.to_float().expected_length() == grammar.to_float().entropy() == math.inf
    slow = Grammar.from_string("S -> 'a' S [0.9999999999] | [1e-10]")
    assert slow.expected_length() == approx(1e10, rel=1e-5)


@pytest.mark.parametrize("modulus", [2, 20])
def test_a_critical_part_that_writes_nothing_does_not_change_the_nearest_automaton(modulus):
    grammar = Grammar.from_string("S -> 'a' 'a' E S | E; E -> E E | ")
    assert grammar.approximate(counter(modulus, "a")).expected_length() == approx(2, rel=1e-6)


@pytest.mark.parametrize(
    "call",
    [
        lambda: CATALAN.sample(1, seed=-1),
        lambda: CATALAN.sample(1, seed="x"),
        lambda: Grammar(None),
        lambda: Grammar.from_trees(None),
        lambda: Grammar([("S", (Terminal([1]),))]),
    ],
)
def test_an_argument_of_the_wrong_kind_is_refused(call):
    with pytest.raises((ArgumentError, ModelError)):
        call()


@pytest.mark.parametrize("heading", ["% start B", "Grammar with 2 productions (start state = B)"])
def test_the_start_is_read_as_nltk_reads_and_prints_it(heading):
    grammar = Grammar.from_string(f"{heading}\n    A -> 'a' [1.0]\n    B -> A A [1.0]")
    assert (grammar.start, grammar.probability("aa")) == ("B", 1)


def test_a_pattern_of_too_many_states_is_refused():
    with pytest.raises(LimitError, match="limit"):
        CATALAN.probability_of(["a"] * 1000)


def test_a_treebank_gives_relative_frequencies_in_any_order():
    trees = ["(S (A a) b)", "(S (A a) (A c))", "(A a)"]
    grammar = Grammar.from_trees(trees)
    assert grammar.rules == Grammar.from_trees(trees[::-1]).rules
    assert grammar.probability("ab") == Fraction(2, 3) * Fraction(1, 2) * Fraction(3, 4)


def test_new_weights_are_relative_and_zeros_vanish():
    grammar = Grammar.from_string("S -> 'a' | B; B -> 'b'")
    assert str(grammar.with_weights(np.array([3.0, 0.0, 0.0]))) == "S -> 'a' [1.0]"
    assert grammar.with_weights([3, 1, 5]).probability("b") == Fraction(1, 4)
    assert pickle.loads(pickle.dumps(grammar)) == grammar
    assert grammar.to_float().to_exact() == grammar


@pytest.mark.parametrize(
    ("rules", "error", "message"),
    [
        ([Rule("S", ("a",))], ModelError, r"Terminal\('a'\)"),
        ([Rule("S", (), 2)], ModelError, "S sum to 2"),
        ([Rule("S", (), math.nan)], WeightError, "S ->"),
        ([Rule("S", (), sympy.Symbol("p"))], WeightError, "not expressions"),
        ([Rule("S", "AB")], ModelError, "tuple"),
        ("S -> 'a'", ModelError, "from_string"),
        ([], ModelError, "at least one"),
    ],
)
def test_malformed_rules_are_refused(rules, error, message):
    with pytest.raises(error, match=message):
        Grammar(rules)


def test_tensors_are_checked():
    with pytest.raises(ArgumentError, match="shape"):
        Grammar.from_tensors(np.ones((2, 2)), np.ones((2, 3)))
    with pytest.raises(ModelError, match=r"b\[0\] sums to 2"):
        Grammar.from_tensors([[[1]]], [[1, 1]])
