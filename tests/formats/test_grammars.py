import contextlib
import random
import re
from fractions import Fraction

import nltk
import pytest
from pytest import approx

from pfa_ext import PfaError, load, read_trees, save
from pfa_ext.core.errors import FormatError, LimitError
from pfa_ext.grammar import Grammar, Rule, Terminal, rule
from tests.grammar.reference import TOY, random_grammar

JOHNSON = "2 S --> NP runs\n1 0.5 S --> NP\nNP --> she\n3 NP --> #\n"
TREES = "(S (NP she) (VP runs))\n(S (NP he)\n   (VP (V saw) (NP her)))\n"
SAVINGS = [
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\r"),
    lambda text: "\ufeff" + text,
    lambda text: text.rstrip("\n"),
    lambda text: text.replace("\n", "  \n\n\t"),
    lambda text: text.replace(" ", "\t"),
    lambda text: text.replace(" ", "\xa0"),
]


@pytest.mark.filterwarnings("ignore:.*holds fractions")
@pytest.mark.parametrize("ending", ["json", "pcfg", "lt"])
@pytest.mark.parametrize("seed", range(4))
def test_a_saved_grammar_loads_unchanged(tmp_path, ending, seed):
    exact = Grammar(random_grammar(seed).rules, "B")
    for grammar in (exact, exact.to_float()):
        save(grammar, tmp_path / f"g.{ending}")
        loaded = load(tmp_path / f"g.{ending}")
        assert loaded == grammar and loaded.is_exact == grammar.is_exact


@pytest.mark.parametrize("ending", ["json", "pcfg"])
def test_the_spelling_of_words_is_remembered(tmp_path, ending):
    save(Grammar.from_string("S -> 'a'").with_symbols("characters"), tmp_path / f"g.{ending}")
    assert load(tmp_path / f"g.{ending}").symbols == "characters"


def test_nltk_reads_what_is_written_whatever_the_names(tmp_path):
    names = ["PRP$", "-LRB-", "a b", "A->B", "_x0041_", "%start", "#", "😀", "$0041"]
    rules = [Rule("S", (*names, Terminal("it's"), Terminal('"#;|\\')), 1e-7), Rule("S", (), 1)]
    grammar = Grammar([*rules, *(Rule(name, (Terminal("x"),)) for name in names)], rescale=True)
    save(grammar, tmp_path / "g.pcfg")
    peer = nltk.PCFG.fromstring((tmp_path / "g.pcfg").read_text("utf-8"))
    assert [p.prob() for p in peer.productions()] == [each.weight for each in grammar.rules]
    assert peer.productions()[0].rhs()[-2:] == ("it's", '"#;|\\')
    assert load(tmp_path / "g.pcfg") == grammar


TREEBANK = [
    r"(S (NP (# #) (CD 1\/2) ($ $)) (`` ``) (VP (V 's) (-LRB- -LRB-)) ('' '') (: ;) (. .))",
    r"""(S (NP (PRP$ it's) (" ") (N a'"b) (" ")) (, ,) (SYM |) (| ->) (X[y] [1.0]) (N \\n))""",
    "(S (NP (# #) (CD 3)) (VP (V a\x7f\u200b\U000e0001é)))",
]


def rules_of(grammar):
    return {(each.parent, each.children): each.weight for each in grammar.rules}


@pytest.mark.parametrize("has_heading", [True, False])
@pytest.mark.parametrize("is_binarised", [True, False])
@pytest.mark.parametrize("root", ["TOP", ""])
def test_what_nltk_prints_of_a_treebank_grammar_is_that_grammar(
    file, has_heading, is_binarised, root
):
    trees = [nltk.Tree(root, [nltk.Tree.fromstring(text)]) for text in TREEBANK]
    for tree in trees if is_binarised else ():
        tree.chomsky_normal_form(horzMarkov=2, vertMarkov=1)
    trees.append(nltk.Tree(root, [nltk.Tree("N", ["New York"]), nltk.Tree("E", [])]))
    peer = nltk.induce_pcfg(nltk.Nonterminal(root), [p for t in trees for p in t.productions()])
    expected = {
        (
            str(p.lhs()) or "ROOT",
            tuple(Terminal(c) if isinstance(c, str) else str(c) for c in p.rhs()),
        ): p.prob()
        for p in peer.productions()
    }
    text = str(peer) if has_heading else "\n".join(map(str, peer.productions()))
    for grammar in (Grammar.from_string(text), load(file("g.pcfg", text))):
        assert grammar.start == (root or "ROOT")
        assert rules_of(grammar) == approx(expected, rel=1e-5)


def test_a_printed_tag_without_a_rule_is_no_comment():
    with pytest.raises(FormatError, match="line 2: # has no rule"):
        Grammar.from_string("Grammar with 2 productions (start state = S)\n    S -> # 'a' [1.0]")


def test_a_rule_that_is_commented_out_is_not_taken_for_a_printed_one():
    grammar = Grammar.from_string("#S -> 'b' [1]\n# -> 'c' [1]\nS -> 'a\\\\' [1]")
    assert rules_of(grammar) == {("S", (Terminal("a\\\\"),)): 1}


@pytest.mark.parametrize("parent", ["-LRB-", "-NONE-", "+", "1st", "7", "NP"])
def test_johnsons_reader_finds_a_parent_that_starts_like_a_number(tmp_path, parent):
    grammar = Grammar([Rule("S", (parent, parent), 1.0), Rule(parent, (Terminal("x"),), 1.0)])
    save(grammar, tmp_path / "g.lt")
    # His reader takes up to two numbers, each wherever it meets a digit or a sign.
    reader = re.compile(r"^(?:[-+\d][\d.]* *){0,2}+(\S*) *-->", re.MULTILINE)
    assert reader.findall((tmp_path / "g.lt").read_text()) == ["S", parent]
    assert load(tmp_path / "g.lt") == grammar


@pytest.mark.parametrize("terminal", [1, ("a", 2), "'\"\n"])
def test_only_json_holds_any_terminal(tmp_path, terminal):
    grammar = Grammar([Rule("S", (Terminal(terminal),), 1, 0.5)])
    save(grammar, tmp_path / "g.json")
    assert load(tmp_path / "g.json") == grammar
    for name in ("g.pcfg", "g.lt"):
        with pytest.raises(FormatError, match=r"\.json"):
            save(grammar, tmp_path / name)


def test_johnsons_syntax_refuses_a_terminal_named_like_a_nonterminal(tmp_path):
    with pytest.raises(FormatError, match="cannot tell"):
        save(Grammar.from_string("S -> 'S'"), tmp_path / "g.lt")


def test_johnsons_weights_are_relative_and_his_pseudocounts_are_priors(file):
    grammar = load(file("g.lt", "# a comment\n" + JOHNSON))
    assert grammar.probability(["#", "runs"]) == Fraction(2, 3) * Fraction(3, 4)
    assert [each.prior for each in grammar.rules] == [None, 0.5, None, None]


def test_decimals_are_floats_unless_asked_and_near_rows_are_rescaled():
    text = "S -> 'a' [0.333] | 'b' [6.66e-1]"
    assert Grammar.from_string(text).probability("a") == approx(1 / 3)
    assert not Grammar.from_string(text).is_exact
    assert Grammar.from_string(text, exact=True).probability("a") == Fraction(1, 3)
    assert Grammar.from_string("S -> 'a' [1] | 'b' [3]", rescale=True).probability("a") == 0.25


@pytest.mark.parametrize(
    "text",
    [
        "S->'a'S[1/2]|[1/2]",
        "S -> 'a' S [1/2]  # it's long\n  | [ 1 / 2 ]",
        "S -> 'a' \\\n S [1/2]; S → [1/2];",
        '%start S\nS -> "a" S [1/4] | "a" S [1/4] | [1/2] | "b" [0]',
    ],
)
def test_a_grammar_may_be_typed_in_several_ways(text):
    assert Grammar.from_string(text) == Grammar.from_string("S -> 'a' S |")


@pytest.mark.parametrize("saved", SAVINGS)
def test_files_read_the_same_however_they_were_saved(file, saved):
    for name, text, read in (
        ("g.pcfg", TOY, load),
        ("g.lt", JOHNSON, load),
        ("t", TREES, read_trees),
    ):
        assert read(file(name, saved(text))) == read(file(name, text))


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("g.pcfg", "A -> 'a' [0.5]", "A sum to 0.5.*rescale=True"),
        ("g.pcfg", "A -> 'a' [1] | 'b'", "only some rules"),
        ("g.pcfg", "A -> dog [1]", "dog has no rule"),
        ("g.pcfg", "A -> 'a [1]", "stray '"),
        ("g.pcfg", "A -> 'a' [-1]", "negative"),
        ("g.pcfg", "A -> 'a' [nan]", "not a finite number"),
        ("g.pcfg", "A -> 'a' [0,5]", "not a finite number"),
        ("g.pcfg", "A -> 'a' [1e-400]", "exact=True"),
        ("g.pcfg", "A -> 'a' [1e999999999]", "limit"),
        ("g.pcfg", "A -> 'a' [0]", "positive sum"),
        ("g.pcfg", f"A -> 'a' [{10**400}] | [0.5]", "finite"),
        ("g.lt", f"1 {10**400} A --> a", "too large"),
        ("g.pcfg", "A -> ''", "empty terminal"),
        ("g.pcfg", "A -> 'a' B -> 'b'", "second arrow"),
        ("g.pcfg", "A 'a'", "expected a rule"),
        ("g.pcfg", "%start B", "start B has no rule"),
        ("g.lt", "1.0 -0.1 A --> a", "pseudocount -0.1 is negative"),
        ("g.lt", "A -> a", "not a rule"),
        ("g.lt", "one A --> a", "not a finite number"),
        ("g.lt", "0 A --> a", "positive sum"),
    ],
)
def test_a_bad_line_is_named(file, name, line, message):
    first = "S -> 's'" if name == "g.pcfg" else "S --> s"
    with pytest.raises(FormatError, match=f"{name}, line 3: .*{message}"):
        load(file(name, f"{first}\n\n{line}\n"))


def test_too_many_rules_are_refused(file, monkeypatch):
    monkeypatch.setattr(rule, "MAX_RULES", 3)
    for name, text in ("g.pcfg", TOY), ("g.lt", JOHNSON):
        with pytest.raises(LimitError, match="at most 3 rules"):
            load(file(name, text))


def test_treebanks_may_have_an_unlabelled_root_and_name_a_broken_tree(file):
    (tree,) = read_trees(file("t.mrg", "( (S (NP she)\n (VP runs)) )"))
    assert str(tree) == "(ROOT (S (NP she) (VP runs)))"
    assert read_trees(file("t.mrg", "(V bebio\u0301)"))[0].leaves() == ("bebió",)
    with pytest.raises(FormatError, match="line 4: this tree is not closed"):
        read_trees(file("t.mrg", TREES + "(S (NP it)\n" + TREES))


@pytest.mark.parametrize("name", ["g.pcfg", "g.lt", "g.json", "g.trees"])
def test_a_mutated_file_loads_and_works_or_is_refused(file, tmp_path, name):
    save(Grammar.from_string("S -> 'a' S S [1/4] | [3/4]"), tmp_path / "seed.json")
    texts = {"g.pcfg": TOY, "g.lt": JOHNSON, "g.trees": TREES}
    text, rng = texts.get(name) or (tmp_path / "seed.json").read_text(), random.Random(0)
    pieces = [*"()[]{}'\"|;#\\\n -0.,/", "", "->", "-->", "1e400", "9" * 400, "null", "_x0000_"]
    loaded = 0
    for _ in range(400):
        at = rng.randrange(len(text))
        path = file(name, text[:at] + rng.choice(pieces) + text[at + rng.randrange(4) :])
        with contextlib.suppress(PfaError):
            grammar = Grammar.from_trees(read_trees(path)) if name == "g.trees" else load(path)
            assert 0 <= grammar.termination_probability() <= 1
            loaded += 1
    assert 0 < loaded < 400
