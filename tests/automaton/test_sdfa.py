import math
import os
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from automata.fa.dfa import DFA

from pfa_ext import END, SDFA, PfaError, Sample, WeightedDFA
from pfa_ext.automaton import batch
from tests.examples import G, path_weight, words_up_to

TOKENS = SDFA.from_distribution({("log in", "pay"): "1/4", ("log in",): "3/4"})


def loop(weight, stop, kind=WeightedDFA):
    return kind.from_arcs([(0, "a", 0, weight)], final_weights={0: stop}, initial_state=0)


def test_a_word_off_the_arcs_has_probability_zero():
    assert G.probability("ba") == 0
    assert G.log_probability("ba") == G.log_probability("z") == -math.inf


def test_scores_come_in_the_order_of_the_words():
    assert np.exp(G.log_probabilities(["", "b", "ab", "ba"])) == pytest.approx(
        [1 / 6, 1 / 3, 1 / 6, 0]
    )


def test_prefixes_and_what_follows_them():
    assert G.prefix_probability("aa") == Fraction(1, 4)
    assert G.next_symbol_distribution("a") == {"a": 0.5, "b": Fraction(1, 3), END: Fraction(1, 6)}
    with pytest.raises(PfaError, match="'a' cannot occur at position 1"):
        G.next_symbol_distribution("ba")


def test_a_row_that_does_not_sum_to_one_is_named():
    with pytest.raises(PfaError, match=r"state 0 sum to 2.*normalize"):
        SDFA.from_arcs([(0, "a", 0, 1), (0, "b", 0, 1)], final_weights={}, initial_state=0)


def test_a_run_that_never_stops_loses_mass():
    fields = {"final_weights": {0: "1/2"}, "initial_state": 0}
    arcs = [(0, "a", 1, "1/2"), (1, "a", 1, 1)]
    assert WeightedDFA.from_arcs(arcs, **fields).total_mass() == Fraction(1, 2)
    with pytest.raises(PfaError, match="state 1 never stops"):
        SDFA.from_arcs(arcs, **fields)


def test_normalizing_a_slow_loop_changes_nothing():
    g = loop("999/1000", "1/1000")
    assert g.total_mass() == 1
    assert g.normalize().input_parameters == g.input_parameters


@pytest.mark.parametrize("weight", [1, 2, 1.0, 1.5])
def test_a_heavy_loop_has_infinite_mass(weight):
    assert loop(weight, 1).total_mass() == math.inf
    with pytest.raises(PfaError, match="infinite"):
        loop(weight, 1).normalize()


@pytest.mark.parametrize(
    "weight", [-1, math.nan, math.inf, "-1/2", "1/0", "x", None, "1e999999999"]
)
def test_a_bad_weight_is_refused_with_its_place(weight):
    with pytest.raises(PfaError, match="state 0, symbol 'a'"):
        loop(weight, 1)


def test_malformed_automata_are_refused():
    with pytest.raises(PfaError, match="two arcs on 'a'"):
        WeightedDFA.from_arcs([(0, "a", 0, 1), (0, "a", 1, 1)], final_weights={}, initial_state=0)
    with pytest.raises(PfaError, match="None"):
        WeightedDFA.from_arcs([], final_weights={None: 1}, initial_state=None)
    with pytest.raises(PfaError, match="on 'b' has no weight"):
        SDFA(**{**G.input_parameters, "transition_weights": {0: {"a": 1}}})


def test_one_float_makes_a_float_model_and_to_exact_restores_the_sums():
    g = loop(1 / 3, "2/3", SDFA)
    assert not g.is_exact
    assert type(g.probability("")) is float
    assert g.to_exact() == loop("1/3", "2/3", SDFA)
    noisy = loop(math.pi / 4, 1 - math.pi / 4 + 1e-12, SDFA).to_exact()
    assert sum(noisy.next_symbol_distribution().values()) == 1


def test_float_equality_is_literal():
    g, near = loop(0.3, 0.7, SDFA), loop(0.3 + 1e-13, 0.7 - 1e-13, SDFA)
    assert g != near
    assert g.is_close(near)
    assert not g.is_close(loop(0.31, 0.69, SDFA))
    assert loop(0.5, 0.5) == loop("1/2", "1/2")


def test_slips_are_refused_instead_of_scored_zero():
    for score in (
        TOKENS.probability,
        TOKENS.accepts_input,
        lambda w: TOKENS.log_probabilities([w] * 999),
    ):
        with pytest.raises(PfaError, match="split"):
            score("log in")
        with pytest.raises(PfaError, match="integer"):
            score([1, 2, 3])
    assert TOKENS.probability("") == 0


def test_from_dfa_is_uniform_over_the_live_choices():
    dfa = DFA.from_prefix({"a", "b"}, "a", as_partial=False)
    assert SDFA.from_dfa(dfa).probability("ab") == Fraction(1, 9)


def test_from_dfa_takes_weights_and_forgets_the_trap():
    weights = {"transition_weights": G.transition_weights, "final_weights": G.final_weights}
    assert SDFA.from_dfa(G.to_complete(), **weights) == G


def test_a_word_of_a_million_symbols_neither_underflows_nor_recurses():
    word = "a" * 10**6
    expected = -(10**6) * math.log(2) - math.log(6)
    assert G.log_probability(word) == pytest.approx(expected, rel=1e-12)
    assert G.to_float().log_probabilities([word])[0] == pytest.approx(expected, rel=1e-9)
    assert G.probability(word) == Fraction(1, 6 << 10**6)


def test_repr_copes_with_thousands_of_digits():
    g = loop(Fraction(1, 7**6000), 1 - Fraction(1, 7**6000), SDFA)
    assert eval(repr(g)) == g


@pytest.mark.parametrize("dense_cells", [0, 10**6])
def test_the_batch_kernel_agrees_with_the_weights(dense_cells, monkeypatch):
    monkeypatch.setattr(batch, "_DENSE_CELLS", dense_cells)
    words = words_up_to("abcz", 5)
    for seed in range(5):
        g = SDFA.random(6, "abc", density=0.7, seed=seed)
        expected = [float(path_weight(g, word)) for word in words]
        assert np.exp(g.log_probabilities(words)) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_drawn_words_have_their_probabilities(seed):
    g, n = SDFA.random(4, "abc", density=0.7, seed=seed), 50_000
    drawn = Counter(map(tuple, g.sample(n, seed=seed)))
    assert drawn.total() == n
    for word in words_up_to("abc", 3):
        p = path_weight(g, word)
        assert abs(drawn[word] - n * p) <= 4.5 * math.sqrt(n * p)


def test_sampling_is_seeded_and_keeps_tokens():
    assert (
        G.sample(50, seed=1) == G.sample(50, seed=np.random.default_rng(1)) != G.sample(50, seed=2)
    )
    assert set(TOKENS.sample(99, seed=0)) == {("log in", "pay"), ("log in",)}
    assert G.sample(0) == Sample()
    with pytest.raises(PfaError, match="seed"):
        G.sample(1, seed=-1)


def test_sampling_stops_at_its_limit(monkeypatch):
    monkeypatch.setattr(batch, "MAX_SAMPLED_SYMBOLS", 10_000)
    with pytest.raises(PfaError, match="10,000 symbols"):
        loop(1 - 1e-12, 1e-12, SDFA).sample(1, seed=0)


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env={**os.environ, **environment}, text=True)


def test_results_do_not_depend_on_the_hash_seed():
    code = (
        "import pfa_ext; g = pfa_ext.SDFA.random(5, {'x', 'yy', 'z'}, seed=0);"
        "words = g.sample(99, seed=0); print(g, *words, pfa_ext.learn(set(words)).counts)"
    )
    assert run_python(code, PYTHONHASHSEED="1") == run_python(code, PYTHONHASHSEED="2")


def test_exact_work_loads_no_heavy_library():
    code = (
        "import sys, pfa_ext; pfa_ext.SDFA.random(5, 'ab', seed=0).condition('a.*').minimize();"
        "pfa_ext.prefix_tree(['ab']);"
        "pfa_ext.Grammar.from_string(\"S -> S S [1/3] | 'a' [2/3]\").probability('aa');"
        "print(*{'sympy', 'numba', 'scipy', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    assert run_python(code).split() == []
