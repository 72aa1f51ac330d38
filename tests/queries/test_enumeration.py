import itertools
from fractions import Fraction

import numpy as np
import pytest

from pfa_ext import SDFA
from pfa_ext.core.errors import ModelError, WordError
from pfa_ext.queries import (
    AutomatonOracle,
    OracleError,
    enumerate_sdfas,
    grid_sample_size,
    is_k_sdfa,
    k_sdfas,
    learn_by_enumeration,
    learn_k_sdfa,
    prefixes_from_sampling,
    round_to_grid,
)
from tests.examples import E, G, words_up_to


def signature(sdfa):
    return tuple(map(sdfa.probability, words_up_to(sdfa.input_symbols, 4)))


def test_the_grid_enumerator_agrees_with_brute_force():
    rows = [(a, b) for a in range(3) for b in range(3 - a)]
    expected = set()
    for shares in itertools.product(rows, repeat=2):
        for ends in itertools.product(range(2), repeat=4):
            arcs = [
                (q, "ab"[i], ends[2 * q + i], Fraction(shares[q][i], 2))
                for q in range(2)
                for i in range(2)
            ]
            finals = {q: Fraction(2 - sum(shares[q]), 2) for q in range(2)}
            try:
                expected.add(signature(SDFA.from_arcs(arcs, final_weights=finals, initial_state=0)))
            except ModelError:
                continue
    found = list(map(signature, k_sdfas("ab", 2, max_states=2)))
    assert sorted(found) == sorted(expected)


def test_the_enumeration_has_no_repeats_and_reaches_a_given_automaton():
    automata = list(itertools.islice(enumerate_sdfas("ab"), 150))
    assert len(set(map(signature, automata))) == 150
    assert SDFA.from_distribution({"a": "1/2", "b": "1/2"}) in automata
    assert len(list(enumerate_sdfas(""))) == 1


@pytest.mark.parametrize(("n", "stop"), [(100, "1"), (1000, "1/2"), (10**4, "1/3"), (10**5, "1/3")])
def test_the_enumerative_learner_settles_on_the_target(n, stop):
    for seed in range(5):
        counts = np.bincount(np.random.default_rng(seed).geometric(1 / 3, n) - 1).tolist()
        sample = {"a" * length: count for length, count in enumerate(counts)}
        guess = learn_by_enumeration(sample, max_states=1)
        assert guess.fits
        assert guess.automaton.probability("") == Fraction(stop)


def test_out_of_steps_the_guess_says_that_it_does_not_fit():
    guess = learn_by_enumeration({"abba": 10**6}, max_candidates=20)
    assert (guess.fits, guess.candidates) == (False, 20)
    with pytest.raises(WordError, match="at least 2"):
        learn_by_enumeration(["a"])


def test_the_grid_check_includes_the_stops():
    assert [k for k in range(1, 13) if is_k_sdfa(E, k)] == [6, 12]
    assert is_k_sdfa(G.to_float(), 6)


def test_rounding_goes_by_largest_remainders_and_drops_what_is_cut_off():
    assert round_to_grid(G, 6) == G
    rounded = round_to_grid(G, 4)  # 2, 4/3 and 2/3 quarters
    assert rounded.transition_weights[0] == {"a": Fraction(1, 2), "b": Fraction(1, 4)}
    rare = SDFA.from_distribution({"a": "99/100", "bb": "1/100"})
    assert len(round_to_grid(rare, 4).states) == 2


def test_rounding_that_destroys_every_exit_is_refused():
    loop = SDFA.from_arcs([(0, "a", 0, "99/100")], final_weights={0: "1/100"}, initial_state=0)
    with pytest.raises(ModelError, match="larger k"):
        round_to_grid(loop, 4)


def test_sampling_answers_prefix_queries_exactly():
    teacher = AutomatonOracle(E, seed=0)
    prefix = prefixes_from_sampling(teacher, 6, 0.1)
    assert prefix("b") == Fraction(2, 3)
    assert teacher.counts == {"sampling": grid_sample_size(6, 2, 0.05)}
    assert all(prefix(word) == E.prefix_probability(word) for word in words_up_to("ab", 3))
    assert grid_sample_size(4, 2, Fraction(1, 20)) == 154


def test_four_sdfas_of_up_to_six_states_are_recovered():
    for seed in range(12):
        target = round_to_grid(SDFA.random(seed % 6 + 1, "ab", seed=seed), 4)
        teacher = AutomatonOracle(target, seed=seed)
        assert learn_k_sdfa(teacher, 4) == target
        assert set(teacher.counts) == {"sampling", "equivalence"}


def test_a_target_off_the_grid_is_an_error():
    with pytest.raises(OracleError, match="off that grid"):
        learn_k_sdfa(G, 4)
