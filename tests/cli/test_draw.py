import pytest

from pfa_ext import SDFA, Grammar, save
from tests.drawing.reading import star, svg_lines
from tests.examples import E, G


@pytest.fixture
def saved(tmp_path):
    def write(model, name="m.json"):
        save(model, tmp_path / name)
        return tmp_path / name

    return write


def test_the_picture_goes_to_a_file_or_to_standard_output(cli, saved, tmp_path):
    assert cli("draw", saved(G), "-o", tmp_path / "g.svg") == (0, "", "")
    assert cli("draw", saved(G)).out == (tmp_path / "g.svg").read_text()


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("ab", "ab"),
        ("ab", "a b"),
        ("a,", "a,"),
        (("open", "close"), "open close"),
        (("take order", "pay"), "take order, pay"),
        (("take order",), "take order"),
        ((10, 2), "10 2"),
        ("", ""),
    ],
)
def test_a_word_is_split_into_the_models_symbols(cli, saved, word, text):
    shown = svg_lines(cli("draw", saved(SDFA.from_distribution({word: 1})), "--word", text).out)
    assert f"end 1 #{len(word) + 1}" in shown


def test_coverage_and_comparison(cli, saved):
    assert (
        "Left out: 25%" in cli("draw", saved(star({"a": "3/4", "b": "1/4"})), "--coverage", 0.5).out
    )
    assert "b: 1/3 → 2/3" in svg_lines(cli("draw", saved(G), saved(E, "e.json")).out)


def test_a_word_of_a_grammar_is_drawn_as_its_parse(cli, saved):
    path = saved(Grammar.from_string("S -> S S [1/3] | 'a' [2/3]"))
    assert "Probability 8/243" in svg_lines(cli("draw", path, "--word", "aaa").out)
    assert cli("draw", path, "--word", "b").status == 2


def test_a_model_is_never_overwritten_by_its_picture(cli, saved):
    path = saved(G)
    before = path.read_bytes()
    assert cli("draw", path, "-o", path).status == 2
    assert path.read_bytes() == before
