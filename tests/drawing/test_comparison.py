from fractions import Fraction

import pytest

from pfa_ext import SDFA, Grammar, PfaError, WeightedDFA
from pfa_ext.drawing import comparison, picture_of, style
from tests.drawing.reading import caption, edges, lines, star
from tests.examples import G


def test_changed_chances_show_both_values_and_their_direction():
    first = star({"a": "1/2", "b": "1/4", "c": "1/4"})
    second = star({"a": "1/4", "b": "1/4", "d": "1/2"})
    shown = edges(picture_of(first, against=second))
    assert {label: data["fontcolor"] for label, data in shown.items()} == {
        "a: 1/2 → 1/4": style.BLUE,
        "b: 1/4": style.GREY,
        "c: 1/4 → 0": style.BLUE,
        "d: 0 → 1/2": style.VERMILION,
    }
    assert shown["d: 0 → 1/2"]["penwidth"] > shown["c: 1/4 → 0"]["penwidth"]


def test_awkward_chances_become_decimals_that_still_differ():
    first = star({"a": "26014/100001", "b": "73987/100001"})
    second = star({"a": "25964/100001", "b": "74037/100001"})
    assert "a: 0.2601 → 0.2596" in edges(picture_of(first, against=second))


def test_one_language_in_two_shapes_has_no_difference():
    arcs = [(0, "a", 2, "1/2"), (2, "a", 0, "1/2"), (0, "b", 1, "1/3"), (2, "b", 1, "1/3")]
    unrolled = SDFA.from_arcs(arcs, final_weights={0: "1/6", 2: "1/6", 1: 1}, initial_state=0)
    assert "No chance differs" in caption(picture_of(G, against=unrolled.to_float()))


def chain(last):
    arcs = [(q, "a", q + 1, "1/2") for q in range(99)] + [(99, "z", 100, last)]
    finals = {**dict.fromkeys(range(99), "1/2"), 99: 1 - last, 100: 1}
    return SDFA.from_arcs(arcs, final_weights=finals, initial_state=0)


def test_the_one_difference_is_found_however_rare():
    shown = lines(chain(Fraction(1, 3)), against=chain(Fraction(1, 5)))
    assert {"z: 1/3 → 1/5", "end 2/3 → 4/5"} <= set(shown)


def test_a_search_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(comparison, "MAX_PAIRS", 50)
    picture = picture_of(chain(Fraction(1, 3)), against=chain(Fraction(1, 5)))
    assert "Only the 50 likeliest pairs" in caption(picture)


@pytest.mark.parametrize(
    "other",
    [WeightedDFA.from_arcs([], final_weights={0: 2}, initial_state=0), Grammar([("S", [])])],
    ids=["weighted", "grammar"],
)
def test_only_stochastic_automata_are_compared(other):
    with pytest.raises(PfaError, match="second model"):
        picture_of(G, against=other)
