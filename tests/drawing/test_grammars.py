from fractions import Fraction

import pytest

from pfa_ext import PfaError, draw
from pfa_ext.drawing import picture_of
from pfa_ext.grammar import Grammar, Terminal, Tree
from tests.drawing.reading import caption, lines


def test_each_nonterminal_lists_its_rules():
    grammar = Grammar.from_string("S -> A S [1/4] | [3/4]\nA -> '<s>' [1]")
    assert lines(grammar) == ["S", "→ A S [1/4]", "→ ε [3/4]", "A", "→ '<s>' [1]"]


def test_a_large_grammar_keeps_its_most_used_rules():
    rules = [("S", [Terminal(f"t{n}")], Fraction(1, 2 ** min(n, 59))) for n in range(60, 0, -1)]
    picture = picture_of(Grammar(rules), coverage=0.7)
    assert picture.nodes["n0"]["label"] == "S\n→ 't1' [1/2]\n→ 't2' [1/4]\n+ 58 rules\n"
    assert caption(picture) == "Shown: 2 of 60 rules. Left out: 25% of all uses."


def test_the_leaves_of_a_tree_read_along_one_line():
    layout = draw(Tree.from_string("(S (A a) (B (C (D b) c) d) e)"))
    places = {n.attr["label"]: tuple(map(float, n.attr["pos"].split(","))) for n in layout.nodes()}
    assert sorted("edcba", key=places.get) == list("abcde")
    assert len({places[leaf][1] for leaf in "abcde"}) == 1


def test_a_parse_shows_its_probability():
    tree = Grammar.from_string("S -> S S [1/3] | 'a' [2/3]").parse("aaa")
    assert caption(picture_of(tree)) == "Probability 8/243"


def test_a_deep_tree_is_cut_short():
    tree = Tree.from_string("(S a " * 3000 + ")" * 3000)
    assert caption(picture_of(tree)) == "Shown: the top 150 of 6,000 nodes."


def test_a_word_on_a_grammar_points_to_its_parse():
    with pytest.raises(PfaError, match="parse"):
        draw(Grammar.from_string("S -> 'a'"), word="a")
