"""The native JSON format: lossless, the same in every process, and safe to load."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

import pfa_ext
from pfa_ext import SDFA, UNKNOWN, Grammar, PfaError, WeightedDFA, load, save
from pfa_ext.core.errors import LimitError
from tests.examples import G

PINNED = Path(__file__).parent / "pinned"
P, Q = sympy.Symbol("p", positive=True), sympy.Symbol("__import__('os')")
TINY = Fraction(1, 3**20_000)


def loop(weight, stop, state=0, symbol="a"):
    arcs = [(state, symbol, state, weight)]
    return WeightedDFA.from_arcs(arcs, final_weights={state: stop}, initial_state=state)


MODELS = {
    "exact": G,
    "float": G.to_float(),
    "stochastic but weighted": loop("1/2", "1/2"),
    "float with no mass": loop(0.0, 0.0),
    "long fractions": loop(TINY, 1 - TINY),
    "symbolic": loop(P / (1 + P * Q) ** 2, sympy.Rational(1, 3) + 0.25 * Q),
    "nested names": loop(1, 1, ("x", frozenset({1, "1", ()})), 2**80),
    "odd text": loop(1, 1, '"\\\n\0', "\ud800\u2028"),
    "unused parts": WeightedDFA.from_arcs(
        [], final_weights={1: 2}, initial_state="1", states={1, "1", 5}, input_symbols={"z"}
    ),
}


@pytest.mark.parametrize("name", ["m.json", "m.json.gz"])
@pytest.mark.parametrize("which", MODELS)
def test_nothing_is_lost(tmp_path, which, name):
    model = MODELS[which]
    save(model, tmp_path / name)
    loaded = load(tmp_path / name)
    assert (type(loaded), loaded.is_exact) == (type(model), model.is_exact)
    assert loaded.input_parameters == model.input_parameters


def test_version_1_of_an_automaton_stays_readable():
    model = load(PINNED / "automaton.json")
    assert isinstance(model, SDFA)
    assert model.probability(["a", "注文", UNKNOWN]) == Fraction(1, 6)


def test_version_1_of_a_grammar_stays_readable():
    assert load(PINNED / "grammar.json").probability("aaa") == Fraction(16, 243)


@pytest.mark.parametrize("name", ["automaton.json", "grammar.json"])
def test_version_1_is_what_is_written(tmp_path, name):
    save(load(PINNED / name), tmp_path / name)
    assert (tmp_path / name).read_bytes() == (PINNED / name).read_bytes()


@pytest.mark.parametrize("name", ["g.json", "g.pcfg", "g.lt"])
def test_a_grammar_goes_through_each_of_its_formats(tmp_path, name):
    save(Grammar.from_string("S -> S S [1/4] | 'a' [3/4]"), tmp_path / name, on_note=print)
    assert load(tmp_path / name, exact=True).probability("aa") == Fraction(9, 64)


def test_a_learned_model_and_its_smoothing_keep_their_scores(tmp_path):
    model, test = pfa_ext.learn({"ab": 30, "abab": 10, "": 5}, method="ngram"), ["ab", "bb", "z"]
    for each in (model, model.smoothed()):
        save(each, tmp_path / "m.json")
        scores = load(tmp_path / "m.json").log_probabilities(test)
        assert scores.tolist() == each.log_probabilities(test).tolist()


@pytest.mark.parametrize(
    "model",
    [loop(1, 1, 0.5), loop(1, 1, True), loop(1, 1, 0, b"a"), loop(sympy.sqrt(P), 1), G.support],
)
def test_what_cannot_be_saved_leaves_the_old_file_whole(file, model):
    path = file("m.json", "old")
    with pytest.raises(PfaError, match="cannot save"):
        save(model, path)
    assert [each.read_text() for each in path.parent.iterdir()] == ["old"]


def unknown(name):
    return {"unknown": name, "assumptions": {}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"format": "other"}, "not a model file"),
        ({"kind": "hmm"}, "no kind of model"),
        ({"arcs": [[0, "a", 0, "1/2"], [0, "a", 1, "1/3"]]}, "state 0 has two arcs on 'a'"),
        ({"arcs": [[0, "a", 0]]}, "entry 1 of 'arcs'"),
        ({"final_weights": [[0, "1/6"], [0, "1/6"]]}, "two final weights"),
        ({"final_weights": [[0, "1/5"], [1, 1]]}, "sum to 31/30"),
        ({"final_weights": [[0, "1e999999999"]]}, "limit on an exponent"),
        ({"final_weights": [[0, float("nan")]]}, "finite"),
        ({"final_weights": [[0, "print(1)"]]}, "not a finite number"),
        ({"final_weights": [[0, {"base": "10", "power": 10**12}]]}, "not part of a rational"),
        ({"final_weights": [[0, {"base": unknown("p"), "power": 10**12}]]}, "degree"),
        (
            {"final_weights": [[0, {"base": {"sum": [*map(unknown, "pqrstu")]}, "power": 99}]]},
            "multiplies out",
        ),
        ({"initial_state": json.loads("[" * 99 + "]" * 99)}, "nests deeper"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(tmp_path, change, message):
    path = tmp_path / "m.json"
    save(G, path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(PfaError, match=rf"m\.json: .*{message}"):
        load(path)


@pytest.mark.parametrize("text", ["[" * 10**6, "9" * 10**6], ids=["deep", "long"])
def test_json_past_the_limits_is_refused(file, text):
    with pytest.raises(LimitError):
        load(file("m.json", text))


def test_a_sum_of_fractions_counts_by_its_common_denominator(tmp_path):
    weight = sum(1 / (1 + symbol) for symbol in sympy.symbols("x:30"))
    with pytest.raises(LimitError, match="multiplies out"):
        save(loop(weight, 1), tmp_path / "m.json")


def test_a_repeated_key_is_refused(file):
    with pytest.raises(PfaError, match="'arcs' comes twice"):
        load(file("m.json", '{"arcs": [], "arcs": []}'))


def test_a_missing_file_is_called_missing(tmp_path):
    with pytest.raises(PfaError, match="does not exist"):
        load(tmp_path / "m.json")
