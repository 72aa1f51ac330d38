from fractions import Fraction
from inspect import signature

import pytest

from pfa_ext import Grammar, learn_grammar, load
from pfa_ext.cli import grammar_learn, grammar_select


@pytest.fixture
def pairs(tmp_path):
    path = tmp_path / "pairs.txt"
    path.write_text("a b\n" * 400 + "a a b b\n" * 200 + "a a a b b b\n" * 100)
    return path


def test_the_printed_grammar_is_the_saved_one(cli, pairs, tmp_path):
    printed = cli("grammar", "learn", pairs, "-k", 5, "--jobs", 1)
    saved = cli("grammar", "learn", pairs, "-k", 5, "-o", tmp_path / "g.json")
    assert (printed.status, saved.status) == (0, 0)
    assert "4 of 5 nonterminals" in saved.err
    for grammar in (Grammar.from_string(printed.out), load(tmp_path / "g.json")):
        assert grammar.probability("aabb") == pytest.approx(70 / 110 * 40 / 110, abs=0.002)


def test_a_treebank_gives_its_relative_frequencies(cli, tmp_path):
    (tmp_path / "bank.trees").write_text("(S (A x) y)\n(S (A x) y)\n(S z)\n")
    assert cli("grammar", "learn", tmp_path / "bank.trees", "-o", tmp_path / "g.json").status == 0
    assert load(tmp_path / "g.json").probability(["x", "y"]) == Fraction(2, 3)


def test_retraining_on_fasta_ignores_case_and_names_what_it_cannot_derive(cli, tmp_path):
    (tmp_path / "g.pcfg").write_text("S -> 'k' S | 'm'")
    (tmp_path / "p.fa").write_text(">one\nKKKM\n>odd\nKXM\n")
    arguments = ["grammar", "learn", tmp_path / "p.fa", "--start", tmp_path / "g.pcfg"]
    refused = cli(*arguments)
    assert (refused.status, "sequence odd" in refused.err) == (2, True)
    done = cli(*arguments, "--skip-underivable", "--method", "em")
    assert "odd" in done.err
    assert Grammar.from_string(done.out).probability("m") == pytest.approx(1 / 4)


def test_a_fit_is_printed_when_its_file_cannot_be_written(cli, pairs, tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    failed = cli("grammar", "learn", pairs, "-k", 1, "-o", tmp_path / "g.json")
    assert failed.status == 2
    assert Grammar.from_string(failed.out).nonterminals == ("N0",)


@pytest.mark.parametrize("command", ["learn", "select"])
def test_the_data_is_never_written_over(cli, pairs, command):
    before = pairs.read_text()
    assert cli("grammar", command, pairs, "-o", pairs).status == 2
    assert pairs.read_text() == before


def test_select_marks_and_saves_the_best_size(cli, pairs, tmp_path):
    done = cli("grammar", "select", pairs, "-k", "1,3-5", "-o", tmp_path / "g.pcfg", "--jobs", 1)
    rows = [line.split() for line in done.out.splitlines()[2:]]
    assert [row[0] for row in rows] == ["1", "3", "4", "5"]
    assert [row[0] for row in rows if row[-1] == "best"] == ["4"]
    assert len(load(tmp_path / "g.pcfg").nonterminals) == 4


@pytest.mark.parametrize("sizes", ["", "x", "5-2", "0", "0-2", "1-99999999999"])
def test_select_refuses_sizes_that_make_no_sense(cli, pairs, sizes):
    assert cli("grammar", "select", pairs, "-k", sizes).status == 2


@pytest.mark.parametrize("module", [grammar_learn, grammar_select])
def test_the_defaults_are_the_librarys(module):
    ours, library = (signature(each).parameters for each in (module.command, learn_grammar))
    shared = (ours.keys() & library.keys()) - {"nonterminals"}
    assert len(shared) >= 8
    assert all(ours[name].default == library[name].default for name in shared)
