"""The default learner on sources whose automaton is known, over small and large alphabets."""

import numpy as np
import pytest

from pfa_ext import END, learn

ALPHABETS = [20, 100, 300, 10_000]
LAWS = {
    "uniform": lambda ranks: np.ones(len(ranks)),
    "Zipf": lambda ranks: 1 / ranks,
    "exponential": lambda ranks: np.exp(-8 * ranks / len(ranks)),
}


def independent_words(law, tokens, size, shortest=0):
    rng = np.random.default_rng([tokens, size])
    lengths = rng.geometric(1 / (11 - shortest), size) - 1 + shortest
    weights = LAWS[law](np.arange(1.0, tokens + 1))
    return [rng.choice(tokens, length, p=weights / weights.sum()).tolist() for length in lengths]


def bigram_words(tokens, followers, size):
    """Each token has its own followers, under a Zipf law."""
    rng = np.random.default_rng([tokens, followers])
    table = rng.integers(tokens, size=(tokens + 1, followers))
    weights = 1 / np.arange(1, followers + 1)
    words = []
    for length in rng.geometric(1 / 11, size) - 1:
        word = [tokens]
        for rank in rng.choice(followers, length, p=weights / weights.sum()):
            word.append(int(table[word[-1], rank]))
        words.append(word[1:])
    return words


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("tokens", ALPHABETS)
@pytest.mark.parametrize("size", [50, 2000])
def test_independent_tokens_give_one_state(law, tokens, size):
    assert len(learn(independent_words(law, tokens, size), n_jobs=1).counts) == 1


@pytest.mark.parametrize("law", LAWS)
def test_noise_without_empty_words_adds_only_the_start(law):
    counts = learn(independent_words(law, 200, 10_000, shortest=1), n_jobs=1).counts
    assert len(counts) == 2
    assert counts[0].get(END, 0) < 50  # of the 1,000 that one state would stop


@pytest.mark.parametrize("tokens", ALPHABETS)
@pytest.mark.parametrize("followers", [3, 300])
def test_a_bigram_source_is_predicted_as_well_as_by_the_bigram(tokens, followers):
    words = bigram_words(tokens, followers, 3000)
    training, test = words[:1500], words[1500:]
    model = learn(training, n_jobs=1)
    unigram, bigram = (learn(training, "ngram", order=order) for order in (1, 2))
    assert model.bits_per_symbol(test) < 1.002 * bigram.bits_per_symbol(test)
    assert model.free_energy <= min(unigram.free_energy, bigram.free_energy)


def test_a_few_classes_of_many_tokens_give_a_few_states():
    """Neither baseline has this automaton, so merging itself has to go far enough."""
    rng, words = np.random.default_rng(0), []
    for length in rng.geometric(1 / 11, 3000) - 1:
        word = [0]
        for draw in rng.integers(100, size=length).tolist():
            word.append(100 * (word[-1] % 3) + draw)  # a token's residue picks the next hundred
        words.append(word[1:])
    assert len(learn(words, n_jobs=1).counts) == 3
