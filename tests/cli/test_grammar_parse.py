import csv
import io
import math

import pytest

HAIRPIN = "S -> 'g' S 'c' [1/2] | 'a' S [1/4] | 'a' [1/4]"


@pytest.fixture
def parse(cli, tmp_path):
    def run(grammar, data, *options, name="data.txt"):
        (tmp_path / "g.pcfg").write_text(grammar)
        (tmp_path / name).write_text(data)
        return cli("grammar", "parse", tmp_path / "g.pcfg", tmp_path / name, *options)

    return run


def rows(outcome):
    assert outcome.status == 0
    return list(csv.DictReader(io.StringIO(outcome.out)))


@pytest.mark.parametrize("data", ["gac\ngc\n", "g a c\ng c\n"])
def test_each_sequence_gets_a_tree_or_a_reason(parse, data):
    outcome = parse(HAIRPIN, data)
    first, second = rows(outcome)
    assert first["tree"] == "(S g (S a) c)"
    assert float(first["log_probability"]) == pytest.approx(math.log(1 / 8))
    assert (second["log_probability"], second["tree"]) == ("-inf", "")
    assert "does not derive" in second["reason"] and "sequence 2" in outcome.err


def test_fasta_folds_in_either_case_and_a_foreign_letter_is_named(parse):
    data = ">one\nGGAacc\n>two\nGNC\n"
    first, second = rows(parse(HAIRPIN, data, "--dot-bracket", name="rna.fa"))
    assert (first["id"], first["structure"]) == ("one", "((..))")
    assert "symbol 2, 'N'" in second["reason"]
    bare = parse(HAIRPIN, data, "--dot-bracket", "--bare", name="rna.fa")
    assert bare.out.startswith(">one\nggaacc\n((..))\n>two\n")


def test_several_trees_come_best_first(parse):
    outcome = parse("S -> S [1/2] | 'go' [1/2]", "go\n", "--best", 2, "--bare")
    assert outcome.out == "(S go)\n(S (S go))\n"


def test_a_bad_grammar_ends_in_one_message(parse):
    outcome = parse("S -> 'a' [3]", "a\n")
    assert (outcome.status, outcome.out) == (2, "") and "line 1" in outcome.err
    assert rows(parse("S -> 'a' [3]", "a\n", "--rescale"))[0]["tree"] == "(S a)"
