import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from automata.fa.dfa import DFA
from pytest import approx

from pfa_ext import Sample
from pfa_ext.core.errors import LimitError, ModelError, WordError
from pfa_ext.grammar import Grammar, match_case
from pfa_ext.grammar.compiled_form import RuleExpectations
from pfa_ext.grammar.scoring import sparse_chart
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

WORDS = short_words(3)


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("S -> S S [1/3] | 'a' [2/3]", "aaa", "16/243"),
        ("S -> S [1/2] | 'a' [1/2]", "a", "1"),
        ("S -> 'a' S [1/2] | [1/2]", "a", "1/4"),
        ("S -> 'a' S [1/2] | [1/2]", "", "1/2"),
        ("S -> 'a' | 'b' | 'c'", "b", "1/3"),
        ("S -> 'a' | 'b' | 'c'", "z", "0"),
        ("S -> 'a' | 'b' | 'c'", "", "0"),
        ("S -> S", "", "0"),
        ("S -> S S [1/2] | [1/2]", "", "1"),
        ("S -> 'a' | B; B -> B", "a", "1/2"),
    ],
)
def test_exact_weights_give_exact_probabilities(text, word, expected):
    grammar = Grammar.from_string(text)
    assert grammar.probability(word) == Fraction(expected)
    assert type(grammar.probability(word)) is Fraction
    assert math.exp(grammar.log_probability(word)) == approx(float(Fraction(expected)))


@pytest.mark.parametrize("seed", range(12))
def test_every_route_to_a_probability_agrees_with_brute_force(seed):
    grammar = random_grammar(seed, linear=seed % 2)
    weights = language(grammar, 3)
    expected = approx([weights.get(word, 0) for word in WORDS], rel=1e-11)
    floats, compiled = grammar.to_float(), RuleExpectations(grammar, Sample(WORDS))
    assert [floats.probability(word) for word in WORDS] == expected
    assert np.exp(grammar.log_probabilities(WORDS)).tolist() == expected
    assert np.exp(compiled.log_inside(floats.table.weights)).tolist() == expected
    if seed % 2:
        assert [grammar.probability(word) for word in WORDS] == expected


@pytest.mark.parametrize("seed", range(8))
def test_counts_are_the_slopes_of_the_log_likelihood_at_any_weights(seed):
    grammar, rng = random_grammar(seed), np.random.default_rng(seed)
    weights = grammar.to_float().table.vector * rng.uniform(0.3, 1.1, len(grammar.rules))
    words = sorted(language(grammar, 2))
    repeats, direction = rng.uniform(1, 3, len(words)), rng.normal(size=len(weights))

    def likelihood(step):
        found = language(grammar, 2, weights=weights * np.exp(step * direction))
        return repeats @ np.log([found[word] for word in words])

    logs, counts = RuleExpectations(grammar, Sample(words)).expectations(weights, repeats)
    assert repeats @ logs == approx(likelihood(0))
    assert counts @ direction == approx((likelihood(1e-5) - likelihood(-1e-5)) / 2e-5, abs=1e-6)


def test_rules_of_weight_zero_get_no_count_and_no_nan():
    grammar = Grammar.from_string("S -> A S | 'a' | B; A -> | 'a'; B -> S | 'b'")
    expectations = RuleExpectations(grammar, Sample(["", "a", "b"])).expectations
    logs, counts = expectations([0.5, 0.5, 0, 0, 1, 0, 1], [1, 1, 1])
    assert logs.tolist() == approx([-math.inf, math.log(0.5), -math.inf])
    assert counts.tolist() == approx([0, 1, 0, 0, 0, 0, 0])


@pytest.mark.parametrize("seed", range(6))
def test_exact_counts_agree_with_the_kernel(seed):
    grammar = random_grammar(seed, linear=True)
    sample = {word: 1 + len(word) for word in language(grammar, 3)}
    exact = list(grammar.expected_counts(sample).values())
    assert {type(count) for count in exact} == {Fraction}
    assert exact == approx(list(grammar.to_float().expected_counts(sample).values()))


def test_counts_in_a_unary_cycle_are_geometric():
    grammar = Grammar.from_string("S -> S [3/4] | 'a' [1/4]")
    assert list(grammar.expected_counts(["a"]).values()) == [3, 1]


@pytest.mark.parametrize("grammar", [BALANCED, BALANCED.to_float()])
def test_counting_names_a_word_without_a_parse(grammar):
    with pytest.raises(WordError, match="sequence 3, 'ba'"):
        grammar.expected_counts({"ab": 2, "ba": 1})


def test_a_count_that_diverges_is_infinite():
    grammar = Grammar.from_string("S -> 'a' E; E -> E E | ")
    for each in (grammar, grammar.to_float()):
        assert list(each.expected_counts(["a"]).values()) == [1, math.inf, math.inf]


def test_a_word_may_be_an_iterator():
    assert "symbol 2, 'b'" in CATALAN.why_not(iter("ab"))
    with pytest.raises(WordError, match="symbol 2, 'b'"):
        CATALAN.parse(iter("ab"))


def test_chomsky_form_maps_one_to_one():
    grammar = Grammar.from_tensors(np.full((3, 3, 3), 1 / 9), np.full((3, 2), 1 / 2))
    rules = grammar.table.form.rules
    assert (rules.size, len(rules.lexical), len(rules.binary), len(rules.unary)) == (3, 6, 27, 0)


def test_rules_share_the_products_that_they_have_in_common():
    text = "S -> A B C A | C A B C | B A B C | A A A A A; A -> 'a'; B -> 'b'; C -> 'c'"
    grammar = Grammar.from_string(text)
    assert grammar.table.steps.size <= 4 + 2 + 3
    for word in ("abca", "cabc", "babc", "aaaaa"):
        assert grammar.probability(word) == Fraction(1, 4)


def test_an_irrational_probability_points_to_floats():
    with pytest.raises(ModelError, match=r"to_float\(\)"):
        IRRATIONAL.probability("")
    assert IRRATIONAL.to_float().probability("") == approx(2 - math.sqrt(2), rel=1e-15)
    assert IRRATIONAL.log_probability("") == approx(math.log(2 - math.sqrt(2)))


def test_long_words_and_tiny_weights_do_not_underflow():
    assert BALANCED.probability("a" * 1500 + "b" * 1500) == Fraction(1, 2**1501)
    rare = Grammar.from_string("S -> 'a' S [1e-200] | 'a' [1.0]")
    for length in (5, 200):
        assert rare.log_probability("a" * length) == approx((length - 1) * math.log(1e-200))
    rarer = Grammar.from_string("S -> 'a' [1e-400] | 'b' [1]", exact=True)
    assert rarer.log_probability("a") == approx(-400 * math.log(10))
    assert len(rarer.to_float().rules) == 2
    assert rarer.parse("a").log_probability == approx(-400 * math.log(10))


def test_exact_work_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(sparse_chart, "MAX_PRODUCTS", 1000)
    with pytest.raises(LimitError, match="1,000 products"):
        CATALAN.probability("a" * 50)


def test_the_papers_model_is_conditioned_on_length():
    a = [[["0.1", "0.7"], ["0.1", "0.1"]], [["0.1", "0.1"], ["0.2", "0.6"]]]
    b = [["0.8", "0.1", "0.1"], ["0.1", "0.2", "0.7"]]
    for branching in ("1/3", "3/5"):
        grammar = Grammar.from_tensors(a, b, branching=branching, terminals="123")
        assert grammar.probability("13", given_length=True) == Fraction(51, 125)
        assert grammar.probability("133", given_length=True) == Fraction(4023, 20000)
        assert grammar.to_float().probability("133", given_length=True) == approx(4023 / 20000)


@pytest.mark.parametrize("seed", range(4))
def test_the_words_of_one_length_sum_to_one(seed):
    logs = random_grammar(seed).log_probabilities(WORDS[7:], given_length=True)
    assert np.exp(logs).sum() == approx(1)


def test_a_length_that_never_occurs_gives_zero():
    for grammar in (BALANCED, BALANCED.to_float()):
        found = [grammar.probability(w, given_length=True) for w in ("", "a", "ab", "az")]
        assert found == approx([1, 0, 1, 0])


def test_a_batch_keeps_its_order_and_goes_on_past_failures():
    logs = BALANCED.log_probabilities(["ab", "ba", "", "axb", "ab"])
    assert np.exp(logs).tolist() == approx([1 / 4, 0, 1 / 2, 0, 1 / 4])
    assert BALANCED.why_not("ab") is None
    assert "symbol 2, 'x'" in BALANCED.why_not("axb")
    assert len(BALANCED.log_probabilities([])) == 0


def test_a_string_is_refused_by_a_grammar_of_tokens():
    grammar = Grammar.from_string("S -> 'she' 'runs'")
    for method in (grammar.probability, grammar.log_probability, grammar.parse):
        with pytest.raises(WordError, match="split"):
            method("she runs")


def test_case_is_ignored_for_residues_only():
    rna = Grammar.from_string("S -> 'g' S 'c' | 'a' 'u'")
    assert rna.probability("GAUC") == rna.probability("gauc") == Fraction(1, 4)
    assert rna.to_float().expected_counts(["GAUC"]) == rna.to_float().expected_counts(["gauc"])
    assert rna.probability_of(["G", ...]) == approx(1 / 2)
    with pytest.raises(WordError, match="grammar writes 'a'"):
        rna.probability_of(DFA.from_prefix(set("ACGU"), "G"))
    assert BALANCED.probability("AB") == 0
    matched = match_case(Sample(["AB"], ids=["x"]), BALANCED.terminals)
    assert (list(matched), matched.ids) == (["ab"], ["x"])


def test_prefix_probabilities_have_their_closed_forms():
    assert BALANCED.prefix_probability("") == 1
    assert BALANCED.prefix_probability("aa") == Fraction(1, 4)
    assert BALANCED.prefix_probability("aab") == Fraction(1, 8)
    assert BALANCED.prefix_probability("b") == 0
    assert DYCK.prefix_probability("()(") == Fraction(3 * 7 * 3, 1000)
    assert CRITICAL.prefix_probability("aaa") == 1 - Fraction(1, 2) - Fraction(1, 8)
    assert EXPLOSIVE.to_float().prefix_probability("aa") == approx(2 / 3 - 2 / 5)
    for word in ("", "a"):
        with pytest.raises(ModelError, match="to_float"):
            EXPLOSIVE.prefix_probability(word)


@pytest.mark.parametrize("seed", range(8))
def test_a_prefix_either_ends_or_goes_on(seed):
    grammar = random_grammar(seed).to_float()
    for word in short_words(2):
        onward = sum(grammar.prefix_probability(word + letter) for letter in "ab")
        assert grammar.prefix_probability(word) == approx(grammar.probability(word) + onward)


def test_exact_work_loads_no_compiler():
    code = """if True:
        import sys, pfa_ext
        g = pfa_ext.Grammar.from_string("S -> S S [1/3] | 'a' [2/3]")
        g.probability("aaa"), g.parses("aaa", 2), g.log_probability("aa"), g.sample(3), g.to_cnf()
        g.prefix_probability("aa"), g.expected_counts(["aa"]), g.entropy(), g.probability_of("a")
        print(*{"numba", "scipy", "sympy", "pandas"} & set(sys.modules))
    """
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == ""
