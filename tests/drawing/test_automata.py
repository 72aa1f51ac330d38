from fractions import Fraction

import pytest
import sympy
from automata.fa.dfa import DFA

from pfa_ext import SDFA, PfaError, WeightedDFA, reduce_dfa
from pfa_ext.drawing import picture_of, style
from tests.drawing.reading import caption, edges, lines, star
from tests.examples import E, G

HALVING = star({f"s{n}": Fraction(1, 2 ** min(n, 59)) for n in range(1, 61)})


def test_a_small_automaton_shows_every_weight_and_nothing_else():
    assert sorted(lines(G)) == ["0", "1", "a: 1/2", "b: 1/3", "end 1", "end 1/6"]
    assert {"a: 0.5", "b: 0.33", "end 0.17"} <= set(lines(G.to_float()))


def test_long_fractions_become_decimals_that_never_read_as_0_or_1():
    tiny = Fraction(1, 10**400)
    model = star({"a": Fraction(9997, 10000), "b": Fraction(3, 10000) - tiny, "c": tiny})
    assert set(edges(picture_of(model))) == {"a: 0.9997", "b: 0.0003", "c: <1e-323"}


def test_unknowns_are_written_out():
    p = sympy.Symbol("p")
    model = SDFA.from_arcs([(0, "a", 0, p)], final_weights={0: 1 - p}, initial_state=0)
    assert {"a: p #1", "end 1 - p #2"} <= set(lines(model, word="a"))


def test_busier_edges_are_wider_and_darker():
    busy, quiet = (edges(picture_of(E))[label] for label in ("b: 2/3", "a: 1/2"))  # 4 uses, and 1
    assert busy["penwidth"] > quiet["penwidth"]
    assert busy["color"] < quiet["color"]


def test_parallel_edges_are_joined():
    arcs = [(0, "a", 1, "1/4"), (0, "b", 1, "3/4")]
    model = SDFA.from_arcs(arcs, final_weights={1: 1}, initial_state=0)
    assert list(edges(picture_of(model))) == ["b: 3/4\na: 1/4"]


def test_states_that_read_alike_stay_apart():
    arcs = [(1, "a", "1", 1), ("1", "a", "start", 1)]
    model = SDFA.from_arcs(arcs, final_weights={"start": 1}, initial_state=1)
    assert lines(model).count("1") == 2
    assert "start" in lines(model)


@pytest.mark.parametrize(
    ("coverage", "shown", "left"), [(0.4, 1, "50%"), (0.7, 2, "25%"), (None, 6, "2%")]
)
def test_coverage_takes_the_busiest_and_says_what_is_left(coverage, shown, left):
    picture = picture_of(HALVING, coverage=coverage)
    assert list(edges(picture)) == [f"s{n}: 1/{2**n}" for n in range(1, shown + 1)]
    assert f"{shown + 1} of 61 states and {shown} of 60 transitions" in caption(picture)
    assert f"Left out: {left} of the traffic" in caption(picture)


def test_full_coverage_leaves_nothing_out():
    picture = picture_of(HALVING, coverage=1)
    assert (len(edges(picture)), caption(picture)) == (60, "")


@pytest.mark.parametrize("coverage", [0, -1, 95, float("nan"), "all"])
def test_coverage_is_a_share(coverage):
    with pytest.raises(PfaError, match="above 0 and at most 1"):
        picture_of(G, coverage=coverage)


@pytest.mark.parametrize("weight", ["1/3", 2], ids=["finite mass", "infinite mass"])
def test_a_large_model_is_cut_to_a_page(weight):
    arcs = [(q, a, (2 * q + a) % 2000, weight) for q in range(2000) for a in (0, 1)]
    finals = dict.fromkeys(range(2000), "1/3")
    picture = picture_of(WeightedDFA.from_arcs(arcs, final_weights=finals, initial_state=0))
    assert 10 < len(picture) < 35
    assert "of 2,000 states" in caption(picture)


def test_a_word_is_numbered_along_its_path_with_its_least_likely_step_marked():
    picture = picture_of(G, word="aab")
    colours = {label: data["color"] for label, data in edges(picture).items()}
    assert colours == {"a: 1/2 #1, 2": style.BLUE, "b: 1/3 #3 (!)": style.VERMILION}
    assert "most surprising is #3, b, at 1/3" in caption(picture)
    assert "most surprising is #1, the end, at 1/6" in caption(picture_of(G, word=""))


def test_a_word_is_shown_where_it_leaves_the_busy_part():
    assert any(label.startswith("s50:") for label in edges(picture_of(HALVING, word=["s50"])))


@pytest.mark.parametrize(
    ("model", "word", "step"), [(G, "ba", "#2, a"), (G, "az", "#2, z"), (E, "b", "#2, the end")]
)
def test_an_impossible_word_is_shown_up_to_where_it_fails(model, word, step):
    assert f"no chance to {step}" in caption(picture_of(model, word=word))


def test_a_long_word_keeps_the_picture_small_and_its_surprise():
    arcs = [*((q, "a", q + 1, 1) for q in range(500)), (500, "b", 501, "1/9")]
    model = SDFA.from_arcs(arcs, final_weights={500: "8/9", 501: 1}, initial_state=0)
    picture = picture_of(model, word="a" * 500 + "b")
    assert len(picture) < 50
    assert "b: 1/9 #501 (!)" in edges(picture)


def test_a_string_is_no_word_of_tokens():
    with pytest.raises(PfaError, match="split"):
        picture_of(HALVING, word="s1")


def test_the_signs_of_a_reduction_differ_from_its_dfa_in_more_than_colour():
    picture = picture_of(reduce_dfa(DFA.count_mod({"a", "b"}, 2, symbols_to_count={"a"})))
    styles = {label[0]: data.get("style") for label, data in edges(picture).items()}
    assert styles == {"a": None, "b": None, "+": "dashed", "-": "dotted"}


def test_a_busy_step_is_shown_however_thin_the_ways_to_it():
    fan = [(0, n, n, "1/100") for n in range(1, 101)] + [(n, 0, 101, 1) for n in range(1, 101)]
    model = SDFA.from_arcs(
        [*fan, (101, 7, 101, "9/10")], final_weights={101: "1/10"}, initial_state=0
    )
    assert "7: 9/10" in edges(picture_of(model))


def test_a_learned_model_shows_shares_and_counts():
    graph = star({"pay": "3/4", "quit": "1/4"}).to_networkx()
    graph.graph["sequences"] = 2000
    assert set(edges(picture_of(graph))) == {"pay\n75% (1,500)", "quit\n25% (500)"}
