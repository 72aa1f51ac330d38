"""OpenFst, Storm, Ebi and NLTK read our files, and compute the same values from them."""

import math
import random
import shutil
import subprocess
from fractions import Fraction

import pytest

from pfa_ext import SDFA, Grammar, WeightedDFA, load, save
from tests.examples import G, path_weight, words_up_to

SYMBOLS = ["a", "go", "注文"]
pytestmark = pytest.mark.filterwarnings("ignore::pfa_ext.formats.FormatWarning")
needs_openfst = pytest.mark.skipif(not shutil.which("fstcompile"), reason="needs libfst-tools")


def run(*command, given=b""):
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def random_weighted(seed):
    rng = random.Random(seed)
    arcs = [(q, a, rng.randrange(5), rng.uniform(0.01, 0.3)) for q in range(5) for a in SYMBOLS]
    stops = {q: rng.uniform(0.1, 3) for q in range(5)}
    return WeightedDFA.from_arcs(arcs, final_weights=stops, initial_state=rng.randrange(5))


@needs_openfst
@pytest.mark.parametrize("seed", range(3))
def test_openfst_agrees_on_mass_and_word_weights(tmp_path, seed):
    model = random_weighted(seed)
    save(model, tmp_path / "m.att")
    compile_ = ("fstcompile", "--acceptor", "--arc_type=log64", f"--isymbols={tmp_path}/m.syms")
    run(*compile_, tmp_path / "m.att", tmp_path / "m.fst")

    def mass(fst):
        distances = run("fstshortestdistance", "--reverse", "--delta=1e-14", given=fst)
        return math.exp(-float(distances.split()[1]))

    assert mass((tmp_path / "m.fst").read_bytes()) == pytest.approx(model.total_mass(), rel=1e-7)
    for word in [(), ("注文",), ("go", "a", "go")]:
        lines = [f"{n} {n + 1} {symbol}\n" for n, symbol in enumerate(word)]
        acceptor = run(*compile_, given=f"{''.join(lines)}{len(word)}\n".encode())
        path = run("fstintersect", "-", tmp_path / "m.fst", given=acceptor)
        assert mass(path) == pytest.approx(model.weight(word), rel=1e-7)
    for flags in (["--acceptor"], []):
        (tmp_path / "m.att").write_bytes(run("fstprint", *flags, tmp_path / "m.fst"))
        assert load(tmp_path / "m.att").is_close(model, tolerance=1e-7)


def storm_value(path, formula):
    stormpy = pytest.importorskip("stormpy")
    program = stormpy.parse_prism_program(str(path))
    properties = stormpy.parse_properties(formula, program)
    chain = stormpy.build_model[stormpy.Rational](program, properties)
    value = stormpy.model_checking(chain, properties[0])[chain.initial_states[0]]
    return Fraction(str(value).split()[0])  # its bounds follow it


LONG = Fraction(3**50, 2**80)


@pytest.mark.parametrize(
    "model",
    [
        *(SDFA.random(8, SYMBOLS, seed=seed) for seed in range(3)),
        SDFA.from_arcs([(0, "a", 0, LONG)], final_weights={0: 1 - LONG}, initial_state=0),
        SDFA.from_distribution({('";\nendmodule', "b"): "1/3", (): "2/3"}),
        SDFA.from_distribution({"": 1}),
    ],
)
def test_storm_agrees_on_the_exact_expected_length(tmp_path, model):
    save(model, tmp_path / "m.pm")
    assert storm_value(tmp_path / "m.pm", 'R{"length"}=? [F "stopped"]') == model.expected_length()


def test_storm_finds_a_symbol_by_its_label(tmp_path):
    save(G, tmp_path / "m.pm")
    assert storm_value(tmp_path / "m.pm", 'P=? [F "read_2"]') == Fraction(2, 3)


@pytest.mark.parametrize("seed", range(3))
def test_ebi_agrees_on_exact_word_probabilities(tmp_path, seed):
    ebi = pytest.importorskip("ebi")
    model, path = SDFA.random(5, SYMBOLS, seed=seed), tmp_path / "m.sdfa"
    save(model, path)
    text = path.read_text("utf-8")
    for word in words_up_to(SYMBOLS, 2):
        log = "\n".join(["finite language", "1", str(len(word)), *word, ""])
        _, numerator, denominator = ebi.probability_log(text, log)
        assert Fraction(numerator, denominator) == path_weight(model, word)
    path.write_text(ebi.convert_stochastic_deterministic_finite_automaton(text), "utf-8")
    assert load(path) == model


def random_grammar(seed):
    rng = random.Random(seed)
    lines = []
    for parent in "SAB":
        sides = [*(f"{x} {y}" for x in "SAB" for y in "AB"), "'a'", '"it\'s"', "'a' S 'a'"]
        counts = [rng.choice([1, 7, 10**6]) for _ in sides]
        lines += [
            f"{parent} -> {s} [{n}/{sum(counts)}]" for s, n in zip(sides, counts, strict=True)
        ]
    return Grammar.from_string("\n".join(lines))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_exact", [True, False])
def test_nltk_agrees_on_best_parses(tmp_path, seed, is_exact):
    nltk = pytest.importorskip("nltk")
    grammar = random_grammar(seed) if is_exact else random_grammar(seed).to_float()
    save(grammar, tmp_path / "g.pcfg")
    parser = nltk.ViterbiParser(nltk.PCFG.fromstring((tmp_path / "g.pcfg").read_text("utf-8")))
    for word in words_up_to(["a", "it's"], 3)[1:]:
        (tree,) = parser.parse(word)
        assert tree.prob() == pytest.approx(float(grammar.parse(word).probability), rel=1e-9, abs=0)
