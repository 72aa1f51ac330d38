import math
import pickle
from fractions import Fraction

import nltk
import pytest
from pytest import approx

from pfa_ext import Sample
from pfa_ext.core.errors import FormatError, LimitError, WordError
from pfa_ext.grammar import Grammar, Tree
from tests.grammar.reference import (
    BALANCED,
    CATALAN,
    TOY,
    best_derivations,
    language,
    random_grammar,
    short_words,
)


def test_a_word_of_three_has_exactly_two_trees():
    trees = CATALAN.parses("aaa", 10)
    assert [tree.probability for tree in trees] == [Fraction(8, 243)] * 2
    assert set(map(str, trees)) == {"(S (S a) (S (S a) (S a)))", "(S (S (S a) (S a)) (S a))"}


def test_all_trees_are_found_and_sum_to_the_probability():
    trees = CATALAN.parses("a" * 7, 1000)
    assert len(set(trees)) == len(trees) == 132
    assert sum(tree.probability for tree in trees) == CATALAN.probability("a" * 7)


def test_ties_among_very_many_trees_do_not_slow_the_search():
    assert len(set(CATALAN.to_float().parses("a" * 60, 20))) == 20


def test_a_unary_cycle_gives_ever_deeper_trees():
    trees = Grammar.from_string("S -> S [1/2] | 'a' [1/2]").parses("a", 3)
    assert list(map(str, trees)) == ["(S a)", "(S (S a))", "(S (S (S a)))"]
    assert trees[0].probability == Fraction(1, 2)


def test_a_cycle_whose_cost_rounds_to_nothing_ends():
    grammar = Grammar.from_string("S -> A [1.0] | 'a' [1e-30] | [1e-30]; A -> S [1.0]")
    assert [str(grammar.parse(word)) for word in ("a", "")] == ["(S a)", "(S)"]


def test_empty_rules_appear_in_the_tree():
    tree = Grammar.from_string("S -> 'a' S [1/2] | [1/2]").parse("a")
    assert (str(tree), tree.probability) == ("(S a (S))", Fraction(1, 4))
    assert tree.spans() == [("S", 0, 1), ("S", 1, 1)]


@pytest.mark.parametrize("seed", range(12))
def test_both_charts_find_the_best_tree_in_the_grammars_own_rules(seed):
    exact = random_grammar(seed)
    best = language(exact, 4, add=max)
    for grammar in (exact, exact.to_float()):
        for word in short_words(4):
            trees = grammar.parses(word, 1)
            assert [t.probability for t in trees] == approx([best[word]] if word in best else [])
            for tree in trees:
                assert "".join(tree.leaves()) == word
                assert set(tree.rules()) <= set(grammar.rules)


@pytest.mark.parametrize("seed", range(8))
def test_the_k_best_agree_with_a_blind_search(seed):
    exact = random_grammar(seed, linear=True)
    for word in sorted(language(exact, 2)):
        expected = best_derivations(exact, word, exact.parse(word).probability / 100)
        k = len(expected)
        assert [tree.probability for tree in exact.parses(word, k)] == expected
        assert [tree.probability for tree in exact.to_float().parses(word, k)] == approx(expected)


def test_best_trees_are_nltks():
    grammar, peer = Grammar.from_string(TOY), nltk.ViterbiParser(nltk.PCFG.fromstring(TOY))
    for word in {word for word in grammar.sample(40, seed=0) if len(word) < 12}:
        tree, expected = grammar.parse(word), next(peer.parse(list(word)))
        assert tree.probability == approx(expected.prob())
        assert nltk.Tree.fromstring(str(tree)).leaves() == list(word)


def test_a_deep_tree_needs_no_recursion():
    tree = Grammar.from_string("S -> 'a' S [0.5] | 'b' [0.5]").parse("a" * 3000 + "b")
    assert tree.log_probability == approx(3001 * math.log(0.5))
    assert Tree.from_string(str(tree)) == tree
    assert pickle.loads(pickle.dumps(tree)).log_probability == tree.log_probability
    assert tree.spans()[-1] == ("S", 3000, 3001)


def test_a_word_without_a_parse_is_refused_with_the_reason():
    with pytest.raises(WordError, match="symbol 2, 'N', is not a terminal"):
        BALANCED.parse("aNb")
    assert BALANCED.parses("ba", 3) == []


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_batch_goes_on_past_failures(n_jobs):
    words = ["ab", "aNb", "ba", ""] * 150
    parses = list(BALANCED.to_float().parse_all(words, n_jobs=n_jobs))
    assert [p.id for p in parses] == [str(n) for n in range(1, 601)]
    assert [math.exp(p.log_probability) for p in parses] == approx([1 / 4, 0, 0, 1 / 2] * 150)
    assert "'N'" in parses[1].reason and "does not derive" in parses[2].reason
    assert [str(p.tree) for p in BALANCED.parse_all({"ab": 2})] == ["(S a (S) b)"] * 2


def test_a_word_too_long_for_memory_is_refused_before_any_work():
    with pytest.raises(LimitError, match=r"sequence huge has 100,000 symbols.*limit is"):
        CATALAN.parse_all(Sample(["a", "a" * 100_000], ids=["small", "huge"]))


def test_pairs_are_the_terminals_at_the_ends_of_a_rule():
    text = "S -> L S | L; L -> 'a' | G F C; F -> 'g' F 'c' | L S; G -> 'g'; C -> 'c'"
    assert Grammar.from_string(text).parse("aggaacca").dot_bracket() == ".((..))."
    assert Tree.from_string("(S (A a) (A a))").dot_bracket() == ".."
    assert Tree.from_string("(S g (S g c) c)").pairs() == [(0, 3), (1, 2)]


@pytest.mark.parametrize("leaf", ["(", ")", "a b", "\\", "a\\(", "1\\/2", "\\\\", "a\nb"])
def test_any_text_survives_the_brackets(leaf):
    tree = Tree(leaf, [leaf, Tree("A", [leaf])])
    assert Tree.from_string(str(tree)) == tree


@pytest.mark.parametrize("text", ["", "(S a", "(S a))", "S a", "(S ())", "(S a) (S b)"])
def test_broken_brackets_are_refused(text):
    with pytest.raises(FormatError):
        Tree.from_string(text)
