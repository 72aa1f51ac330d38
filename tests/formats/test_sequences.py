"""Files with one sequence a line or a record: lines, Abbadingo, PAutomaC and FASTA."""

import gzip

import pytest

from pfa_ext import PfaError, read_sample
from pfa_ext.core.errors import LimitError
from pfa_ext.formats import FormatWarning


@pytest.mark.parametrize(
    "content",
    [
        b"007 NA\nNA\n",
        b"007 NA\nNA",
        b"\xef\xbb\xbf007 NA\r\nNA\r\n",
        b"007 NA\rNA\r",
        b"007 NA\r\r\nNA\r\r\n",
        b"\xef\xbb\xbf007 NA\n\xef\xbb\xbfNA\n",
        b"  007\t NA \nNA \n",
        gzip.compress(b"007 NA\nNA\n"),
    ],
)
def test_lines_with_spaces_are_text_tokens(file, content):
    sample = read_sample(file("words", content))
    assert (list(sample), sample.ids) == ([("007", "NA"), ("NA",)], ["1", "2"])


def test_a_blank_line_is_the_empty_word_and_is_mentioned(file):
    notes = []
    assert list(read_sample(file("w", "a b\n\nb\n\n"), on_note=notes.append)) == [
        ("a", "b"),
        (),
        ("b",),
        (),
    ]
    assert notes[0].startswith("read 2 blank lines from line 2 on as empty words")
    assert read_sample(file("w", "a b\n\nb\n\n"), blank_lines="skip").ids == ["1", "3"]


def test_blank_lines_only_at_the_end_are_left_out_with_a_warning(file):
    path = file("w", "a b\n\n  \n")
    with pytest.warns(FormatWarning, match="2 blank lines.*--blank-lines words"):
        assert list(read_sample(path)) == [("a", "b")]
    assert list(read_sample(path, blank_lines="words")) == [("a", "b"), (), ()]


def test_an_accent_is_part_of_its_character(file):
    assert list(read_sample(file("w", "e\u0301a\n"), symbols="characters")) == ["\xe9a"]


def test_lines_without_spaces_are_a_question(file):
    path = file("w.txt", "a\nab \n")
    with pytest.raises(PfaError, match=r"line 2.*--symbols characters.*--symbols tokens"):
        read_sample(path)
    assert list(read_sample(path, symbols="characters")) == ["a", "ab"]
    assert list(read_sample(path, symbols="tokens")) == [("a",), ("ab",)]


def test_among_characters_a_space_is_one(file):
    assert list(read_sample(file("w", "a b \n"), symbols="characters")) == ["a b "]


def test_numeric_lines_that_start_with_two_numbers_have_no_header(file):
    assert len(read_sample(file("hdfs", "5 22\n5 22 5\n5 5 5 22\n22 5\n"))) == 4


@pytest.mark.parametrize("name", ["1.pautomac.train", "data.txt"])
def test_pautomac_keeps_the_empty_word(file, name):
    sample = read_sample(file(name, "3 12\r\n2 0 11\r\n0\r\n\r\n1 0\r\n"))
    assert (list(sample), sample.ids) == ([("0", "11"), (), ("0",)], ["2", "3", "5"])


@pytest.mark.parametrize("name", ["1.pautomac.train", "data.txt"])
def test_a_title_above_the_header_is_no_word(file, name):
    sample = read_sample(file(name, "Training set\n\n2 2\n2 0 1\n0\n"))
    assert (list(sample), sample.ids) == ([("0", "1"), ()], ["4", "5"])


def test_a_header_with_attributes_is_still_a_header(file):
    assert list(read_sample(file("w", "1 2:3\n1 2 a:1 b:2\n"))) == [("a", "b")]


def test_abbadingo_gives_its_positive_words_and_says_so(file):
    path, notes = file("train.a", "3 2\n1 2 a b\n0 1 b\n1 0\n"), []
    assert list(read_sample(path, on_note=notes.append)) == [("a", "b"), ()]
    assert "left out 1 word not labelled 1" in notes[-1]
    assert list(read_sample(path, label=0)) == [("b",)]
    assert len(read_sample(path, label="all")) == 3


def test_one_label_is_no_choice_and_other_labels_are_a_question(file):
    assert len(read_sample(file("a", "2 2\n0 2 a b\n0 1 b\n"))) == 2
    with pytest.raises(PfaError, match="--label"):
        read_sample(file("a", "2 2\ncat 2 a b\ndog 1 b\n"))


@pytest.mark.parametrize("header", ["3 2", "1 2", "2 1"])
def test_a_header_that_contradicts_the_file_is_a_question(file, header):
    path = file("train", f"{header}\n2 0 1\n1 0\n")
    with pytest.raises(PfaError, match=r"line 1: the header promises.*--lenient"):
        read_sample(path)
    assert list(read_sample(path, lenient=True)) == [("0", "1"), ("0",)]


def test_a_wrong_length_names_its_line(file):
    with pytest.raises(PfaError, match=r"line 4: the length is given as '3'.* 1 symbol;"):
        read_sample(file("train", "3 2\n2 0 1\n2 0 0\n3 0\n"))


@pytest.mark.parametrize("header", ["1 1000000000000", "9" * 5000 + " 2"], ids=["wide", "long"])
def test_an_absurd_header_is_refused(file, header):
    with pytest.raises(LimitError):
        read_sample(file("train", f"{header}\n2 0 1\n"))


@pytest.mark.parametrize("name", ["r.fa", "r.txt"])
def test_fasta_joins_lines_and_ignores_letter_case(file, name):
    sample = read_sample(file(name, "; note\n>one first\nacGU\nGG\n\n>empty\n>two\nUU AC\n"))
    assert (list(sample), sample.ids) == (["ACGUGG", "", "UUAC"], ["one", "empty", "two"])


def test_structures_are_not_sequence(file):
    text = ">hairpin\nGAAC\n(..)\n"
    assert list(read_sample(file("r.dbn", text))) == ["GAAC"]
    with pytest.raises(PfaError, match="line 3"):
        read_sample(file("r.fa", text))


def test_trees_give_their_leaves(file):
    assert list(read_sample(file("t.trees", "(S (NP a b) c)\n"))) == [("a", "b", "c")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("w.txt", b"", "holds no sequences"),
        ("w.txt", "a b\ncafé x\n".encode("latin-1"), "line 2.*UTF-8"),
        ("w.txt", "a b\n".encode("utf-16-le"), "UTF-8"),
        ("w.txt", "éé éé\néé éé\na\0".encode(), "line 3.*UTF-8"),
        ("w.gz", gzip.compress(b"a b\n" * 99)[:-9], "damaged gzip"),
        ("model.json", b'{"a": 1}', "not a file of sequences"),
    ],
)
def test_unreadable_files_name_the_cause(file, name, content, message):
    with pytest.raises(PfaError, match=message):
        read_sample(file(name, content))


def test_a_gzip_bomb_is_refused(file):
    with pytest.raises(LimitError, match="unpack it first"):
        read_sample(file("bomb.gz", gzip.compress(b"a" * 2**20) * 100))


@pytest.mark.parametrize("options", [{"format": "x"}, {"symbols": "x"}, {"lifecycle": "x"}])
def test_unknown_option_values_are_refused(file, options):
    with pytest.raises(PfaError, match="'x'"):
        read_sample(file("w", "a b\n"), **options)
