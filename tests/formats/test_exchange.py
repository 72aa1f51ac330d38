"""Other tools' formats: what is read from them, and what is said when one cannot hold a model."""

import json
import math
from fractions import Fraction

import networkx as nx
import pygraphviz
import pytest

from pfa_ext import SDFA, Grammar, PfaError, WeightedDFA, load, save
from pfa_ext.formats import FormatWarning
from tests.examples import G

PAUTOMAC = """I: (state)
\t(3) 1.0
F: (state)
\t(3) 0.2
\t(5) 1.0
S: (state,symbol)
\t(3,0) 0.25
\t(3,1) 0.75
T: (state,symbol,state)
\t(3,0,3) 1.0
\t(3,1,5) 1.0
"""
FLEXFRINGE = {
    "types": ["1"],
    "alphabet": ["a", "b"],
    "nodes": [
        {"id": -1, "data": {"total_final": 1, "trans_counts": {"a": "3", "b": "2"}}},
        {"id": 4, "data": {"total_final": 2, "total_paths": 0}},
    ],
    "edges": [
        {"source": "-1", "target": "-1", "name": "a"},
        {"source": "-1", "target": "4", "name": "b"},
    ],
}


def ebi(*probabilities):
    arcs = [{"from": 0, "to": 1, "label": f"{n}", "prob": p} for n, p in enumerate(probabilities)]
    return json.dumps({"initialState": 0, "transitions": arcs})


def one_word(*symbols):
    return SDFA.from_distribution({symbols: 1})


@pytest.mark.parametrize("name", ["m.att", "m.sdfa", "m.pautomac_model.txt"])
@pytest.mark.parametrize("seed", range(5))
def test_a_distribution_comes_back(tmp_path, name, seed):
    model = SDFA.random(6, ["0", "1", "12"], seed=seed)
    save(model, tmp_path / name, on_note=print)
    loaded = load(tmp_path / name)
    assert isinstance(loaded, SDFA)
    assert loaded == model if name == "m.sdfa" else loaded.is_close(model, tolerance=1e-12)


@pytest.mark.parametrize(
    ("model", "name", "message"),
    [
        (G, "m.att", "exact weights are rounded"),
        (one_word("0"), "m.pautomac_model.txt", "exact weights are rounded"),
        (G.to_float(), "m.sdfa", "floats are written as fractions"),
        (G.to_float(), "m.dot", "rounded, as in a picture"),
        (one_word(5), "m.sdfa", "such as 5 become text"),
        (SDFA.from_arcs([], final_weights={"q": 1}, initial_state="q"), "m.pm", "numbered"),
    ],
)
def test_each_change_is_told(tmp_path, model, name, message):
    with pytest.warns(FormatWarning, match=message):
        save(model, tmp_path / name)


@pytest.mark.filterwarnings("error")
def test_nothing_is_told_where_nothing_changes(tmp_path):
    save(G, tmp_path / "m.sdfa")
    save(G, tmp_path / "m.dot")
    save(G.to_float(), tmp_path / "m.att")
    assert (tmp_path / "m.syms").read_text() == "<eps>\t0\na\t1\nb\t2\n"


@pytest.mark.parametrize(
    ("model", "name", "message"),
    [
        (one_word("two words"), "m.att", "cannot hold the symbol"),
        (one_word("<eps>"), "m.att", "cannot hold the symbol"),
        (one_word(1, "1"), "m.sdfa", "both written '1'"),
        (one_word("\x1b"), "m.graphml", "control character"),
        (G, "m.pautomac_model.txt", "whole numbers"),
        (WeightedDFA.from_arcs([], final_weights={0: 2}, initial_state=0), "m.sdfa", "normalize"),
        (G, "m.pcfg", "from_sdfa"),
        (G, "m.txt", "names no model format"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, model, name, message):
    with pytest.raises(PfaError, match=message):
        save(model, tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("arc", ["7 2 go {}", "7 2 1 {}", "7 2 go go {}"])
def test_att_takes_names_numbers_and_identity_transducers(file, arc):
    file("m.syms", "<eps> 0\ngo 1\nunused 2\n")
    model = load(file("m.att", arc.format(-math.log(3)) + "\n2\n"))
    assert (type(model), model.input_symbols) == (WeightedDFA, {"go", "unused"})
    assert model.weight(["go"]) == pytest.approx(3)


@pytest.mark.parametrize("label", ["<epsilon>", "<EPS>", "eps", "ε", "@0@", "@_EPSILON_SYMBOL_@"])
@pytest.mark.parametrize("arc", ["1 2 {0}", "1 2 {0} 0.5"])
def test_att_s_empty_move_is_no_letter_unless_a_table_says_so(file, label, arc):
    path = file("m.att", f"0 1 a\n{arc.format(label)}\n2\n")
    with pytest.raises(PfaError, match=r"line 2.*fstrmepsilon.*symbol table"):
        load(path)
    file("m.syms", f"- 0\na 1\n{label} 2\n")
    assert load(path).weight(["a", label]) > 0


@pytest.mark.parametrize(
    ("table", "arc", "symbol"),
    [(None, "97 98", "97"), ("- 0\na 97\n", "97 98", "a"), ("- 0\na 1\n98 2\n", "a 98", "a")],
)
def test_att_asks_whether_a_whole_number_is_a_cost_or_an_output(file, cli, table, arc, symbol):
    path = file("m.att", f"0 1 {arc}\n1\n")
    if table:
        file("m.syms", table)
    with pytest.raises(PfaError, match=r"line 1: 98 may be.*acceptor=True.*--acceptor"):
        load(path)
    assert math.log(load(path, acceptor=True).weight([symbol])) == pytest.approx(-98)
    assert cli("convert", path, path.with_suffix(".json"), "--acceptor").status == 0


@pytest.mark.parametrize("text", ["0 1 97 2.0\n1", "0 1 97 2\n1 2 98\n1", "0 1 97 2\n1 2 9 .5\n1"])
def test_att_does_not_ask_where_some_arc_is_an_acceptor_s(file, text):
    assert load(file("m.att", text)).weight(["97"]) == pytest.approx(math.exp(-2))


@pytest.mark.parametrize("name", ["words.att", "words.att.gz"])
@pytest.mark.parametrize("old", [None, "0 1 x\n1\n"])
@pytest.mark.parametrize(
    "table", [b"<eps> 0\nb 1\na 2\nx 7\n", b"<eps>\t0\nx\t1\n", b"my notes", b"\xff\x00", b""]
)
def test_saving_keeps_the_user_s_own_symbol_table(file, tmp_path, name, old, table):
    theirs = file("words.syms", table)
    if old:
        file(name, old)
    with pytest.warns(FormatWarning, match=f"table is {name}.syms"):
        save(G.to_float(), tmp_path / name)
    assert load(tmp_path / name).is_close(G)
    save(one_word("c").to_float(), tmp_path / name)
    assert load(tmp_path / name) == one_word("c")
    assert theirs.read_bytes() == table


def test_saving_writes_nothing_where_both_tables_are_the_user_s(file, tmp_path):
    file("m.syms", "mine")
    file("m.att.syms", "mine too")
    with pytest.raises(PfaError, match=r"would replace .*m\.att\.syms"):
        save(G, tmp_path / "m.att")
    assert sorted(path.read_text() for path in tmp_path.iterdir()) == ["mine", "mine too"]


@pytest.mark.filterwarnings("error")
def test_saving_again_replaces_the_table_of_the_replaced_automaton(tmp_path):
    for model in (G, one_word("c")):
        save(model.to_float(), tmp_path / "m.att")
    assert (tmp_path / "m.syms").read_text() == "<eps>\t0\nc\t1\n"


def test_an_automaton_is_not_its_own_symbol_table(tmp_path):
    save(G.to_float(), tmp_path / "m.syms", "att")
    assert load(tmp_path / "m.syms", "att").is_close(G)


def test_att_keeps_a_start_that_has_no_arcs(tmp_path):
    model = WeightedDFA.from_arcs([(0, "a", 0, 0.5)], final_weights={0: 1}, initial_state=1)
    save(model, tmp_path / "m.att")
    assert load(tmp_path / "m.att").total_mass() == 0


def test_decimals_are_floats_unless_exact(file):
    path = file("m.pautomac_model.txt", PAUTOMAC)
    assert load(path, exact=True).probability("01") == Fraction(3, 25)
    assert not load(path).is_exact
    path = file("m.sdfa", ebi("0.1", 0.2))
    assert load(path, exact=True).probability("") == Fraction(7, 10)
    assert not load(path).is_exact


@pytest.mark.parametrize("row", [[1 / 3] * 3, ["0.5000000001", "0.5"]])
def test_rounding_in_a_row_makes_no_stop(file, row):
    assert load(file("m.sdfa", ebi(*row))).probability("") == 0


def test_flexfringe_gives_relative_frequencies(file):
    assert load(file("m.ff.final.json", json.dumps(FLEXFRINGE))) == G


def test_flexfringe_tells_of_states_that_it_left_out(file):
    text = json.dumps(FLEXFRINGE | {"nodes": FLEXFRINGE["nodes"][:1]})
    with pytest.warns(FormatWarning, match="did not print"):
        assert load(file("m.json", text)).total_mass() == Fraction(1, 3)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.att", "0 1 a\n0 2 a\n", "two arcs on 'a'"),
        ("m.att", "0 1 a\n1 2 <eps>\n", "line 2.*fstrmepsilon"),
        ("m.att", "0 1 a b 0.5\n", "line 1.*fstproject"),
        ("m.att", "0 1 a b\n", "line 1.*fstproject"),
        ("m.att", "0 1 0 0\n", "line 1.*fstrmepsilon"),
        ("m.att", "0 1 a 1e999999999\n", "range of floats"),
        ("m.sdfa", ebi("2/3", "2/3"), "sum to 4/3"),
        ("m.sdfa", ebi("1e999999999"), "limit on an exponent"),
        ("m.pautomac_model.txt", PAUTOMAC + "(3,1,3) 0.5", "state 3 has two arcs.*deterministic"),
        ("m.pautomac_model.txt", PAUTOMAC.replace("(3) 1.0", "(3) .5\n(5) .5"), "deterministic"),
        ("m.json", '{"nodes": [{"id": 0, "data": {"total_paths": 4}}], "edges": []}', "alergia"),
        ("m.pm", "dtmc", "only written"),
    ],
)
def test_what_is_not_our_kind_of_automaton_is_refused(file, name, text, message):
    with pytest.raises(PfaError, match=message):
        load(file(name, text))


def test_a_pcfg_file_keeps_its_fractions_until_it_is_edited(tmp_path):
    path = tmp_path / "g.pcfg"
    save(Grammar.from_string("S -> 'a' [1/3] | 'b' [2/3]"), path)
    assert load(path).probability("a") == Fraction(1, 3)
    path.write_text(path.read_text().replace("'a'", "'c'", 1))
    assert load(path).probability("c") == pytest.approx(1 / 3)


ODD = SDFA.from_arcs(
    [(1, "<s>", "1", "1/3"), (1, 'a"b\\', "1", "1/3"), ("1", "<s>", 1, 1)],
    final_weights={1: "1/3"},
    initial_state=1,
)


def test_graphml_comes_back_through_networkx(tmp_path):
    save(ODD, tmp_path / "m.graphml")
    assert SDFA.from_networkx(nx.read_graphml(tmp_path / "m.graphml")) == ODD


def test_graphviz_reads_our_dot_and_no_symbol_adds_to_the_graph(tmp_path):
    for name, symbol in (("plain", "go"), ("odd", '"]; x -> y [label="\\')):
        save(one_word(symbol), tmp_path / f"{name}.dot")
    plain, odd = (pygraphviz.AGraph(str(tmp_path / f"{name}.dot")) for name in ("plain", "odd"))
    assert plain.edges() and odd.edges() == plain.edges()
