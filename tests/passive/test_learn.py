import math
import pickle
import random
from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np
import pytest
from automata.fa.dfa import DFA

from pfa_ext import END, SDFA, UNKNOWN, PfaError, kl_divergence, learn, prefix_tree
from pfa_ext.automaton import batch
from pfa_ext.passive import mixture

METHODS = ["bayes", "alergia", "mdi", "ngram", "blend"]
SOURCE = SDFA.random(6, "abc", density=0.7, seed=4)
WORDS = list(SOURCE.sample(600, seed=0))
STRANGE = ["", "zzz", "abzcab", "cccccccccccc", "ba" * 20]


@pytest.fixture(scope="module", params=METHODS)
def model(request):
    return learn(WORDS, request.param)


def test_the_automaton_holds_the_relative_frequencies_of_its_traffic(model):
    g, traffic = model.automaton, defaultdict(Counter)
    for word in WORDS:
        for state, symbol in zip(g.read_input_stepwise(word), [*word, END], strict=True):
            traffic[state][symbol] += 1
    assert model.counts == traffic
    for state, row in traffic.items():
        weights = {**g.transition_weights[state], END: g.final_weights.get(state, 0)}
        assert {a: w for a, w in weights.items() if w} == {
            a: Fraction(n, row.total()) for a, n in row.items()
        }


def test_the_smoothed_automaton_is_a_distribution_and_gives_the_scores(model):
    smoothed = model.smoothed()
    smoothed.validate()
    assert all(row.keys() == {"a", "b", "c", UNKNOWN} for row in smoothed.transitions.values())
    scores = model.log_probabilities(WORDS[:50] + STRANGE)
    assert np.isfinite(scores).all()
    assert scores == pytest.approx([smoothed.log_probability(w) for w in WORDS[:50] + STRANGE])


def test_surprises_are_the_chances_of_what_came_next(model):
    word = "abzca"
    steps = [model.next_symbol_distribution(word[:at]) for at in range(len(word) + 1)]
    assert [sum(row.values()) for row in steps] == pytest.approx([1] * 6)
    chances = [row[a] for row, a in zip(steps, ["a", "b", UNKNOWN, "c", "a", END], strict=True)]
    assert model.surprises(word) == pytest.approx(-np.log(chances))
    assert model.bits_per_symbol({word: 3}) == pytest.approx(-np.log2(chances).mean())


def test_the_order_of_the_sample_and_the_number_of_workers_do_not_matter(model):
    again = learn(Counter(map(tuple, reversed(WORDS))), model.method, n_jobs=1)
    assert again.counts == model.counts
    assert again.free_energy == model.free_energy
    assert again.log_probabilities(STRANGE).tolist() == model.log_probabilities(STRANGE).tolist()


def test_a_model_survives_pickling(model):
    twin = pickle.loads(pickle.dumps(model))
    assert twin.anomaly_scores(STRANGE).tolist() == model.anomaly_scores(STRANGE).tolist()


def test_sparse_rows_give_what_dense_ones_do(model, monkeypatch):
    monkeypatch.setattr(batch, "_DENSE_CELLS", 0)
    sparse = learn(WORDS, model.method)
    assert sparse.log_probabilities(STRANGE).tolist() == model.log_probabilities(STRANGE).tolist()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "words", [["a", "a", "b"], [("a",), ("a",), ("b",)], {"a": 2, "b": 1}, [""], ["ab"]]
)
def test_every_learner_takes_every_plain_form_however_small(method, words):
    g = learn(words, method).automaton
    g.validate()
    assert all(g.probability(word) > 0 for word in words)


def test_the_prefix_tree_is_the_sample_itself():
    assert prefix_tree(["a", "a", "b"]).probability("a") == Fraction(2, 3)


@pytest.mark.parametrize("seed", range(5))
def test_a_random_source_is_recovered(seed):
    source = SDFA.random(8, "abcd", density=0.6, seed=seed).minimize()
    model = learn(source.sample(50_000, seed=seed))
    assert len(model.automaton.states) <= len(source.states) + 1
    # With the true structure, the divergence is near parameters / 2n = 3e-4.
    assert kl_divergence(source.to_float(), model.smoothed()) < 1e-3


def test_states_with_equal_rows_are_told_apart_by_their_futures():
    source = SDFA.from_dfa(DFA.count_mod({"a", "b"}, 5, symbols_to_count={"a"}))
    assert learn(source.sample(3000, seed=0)).automaton.support == source.support


def test_after_an_unseen_step_the_last_two_symbols_name_the_state():
    model = learn({"xab1": 300, "yb2": 900, "za3": 300})  # b mostly leads to 2, but ab to 1
    assert model.next_symbol_distribution("zab")["1"] > 0.9


def test_one_long_word_is_enough():
    model = learn(["aab" * 333_334])
    assert model.bits_per_symbol(["aab" * 1000]) < 0.02


def hidden_markov_words(n, seed):
    rng, words = random.Random(seed), []
    for _ in range(n):
        state, word = 0, ""
        while rng.random() > 0.08:
            word += rng.choices("abc", [(7, 2, 1), (1, 2, 7)][state])[0]
            state ^= rng.random() < 0.1
        words.append(word)
    return words


def test_a_source_that_is_not_deterministic_is_predicted_better_than_by_an_ngram():
    training, test = hidden_markov_words(3000, 0), hidden_markov_words(6000, 1)
    bits = {method: learn(training, method).bits_per_symbol(test) for method in METHODS}
    assert max(bits["bayes"], bits["blend"]) < min(bits["ngram"], bits["alergia"], bits["mdi"])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("limit", [1, 3])
def test_max_states_is_kept(method, limit):
    g = learn(WORDS, method, max_states=limit).automaton
    assert len(g.states) <= limit
    assert all(word in g for word in WORDS)


def test_more_states_allowed_predict_better():
    test = SOURCE.sample(3000, seed=1)
    bits = [learn(WORDS, max_states=limit).bits_per_symbol(test) for limit in (1, 2, 4, 6)]
    assert bits == sorted(set(bits), reverse=True)


def test_weights_are_fractional_counts():
    assert learn(["a", "b", "c"], weights=[20, 10, 0]).counts == learn({"a": 20, "b": 10}).counts
    assert learn(["a", "b"], weights=[75.75, 25.25]).automaton.probability("a") == Fraction(3, 4)


def test_a_large_alphabet_costs_no_square(monkeypatch):
    rng = np.random.default_rng(0)
    model = learn(rng.integers(10_000, size=(4000, 5)).tolist())
    assert len(pickle.dumps(model)) < 5_000_000
    assert math.isfinite(model.log_probability([1, 2, 10**6]))
    monkeypatch.setattr(mixture, "MAX_SMOOTHED_ARCS", 5000)
    with pytest.raises(PfaError, match="5,000 arcs"):
        model.smoothed()


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        ([], {}, "nothing to learn"),
        ("abc", {}, "collection of words"),
        ([[END]], {}, "reserved"),
        (["a"], {"method": "magic"}, "choose from bayes"),
        (["a"], {"max_states": 0}, "max_states"),
        (["a"], {"alpha": 0.1}, "alpha belongs"),
        (["a"], {"method": "alergia", "alpha": 3}, "at most 1"),
        (["a"], {"method": "alergia", "alpha": math.nan}, "alpha must"),
        (["a"], {"method": "mdi", "alpha": math.nan}, "alpha must"),
        (["a"], {"max_states": math.nan}, "max_states"),
        (["a"], {"weights": [math.nan]}, "finite"),
        (["a"], {"order": 2}, "order belongs"),
        (["a"], {"weights": [1e300]}, "weights count words"),
    ],
)
def test_bad_arguments_are_named(words, options, message):
    with pytest.raises(PfaError, match=message):
        learn(words, **options)


@pytest.mark.parametrize("method", METHODS)
def test_a_light_word_beside_a_heavy_one_keeps_its_count(method):
    model = learn(["ab", "aac", "b"], method, weights=[1e12, 1e-30, 0.1])
    assert [row["c"] for row in model.counts.values() if "c" in row] == [1e-30]
