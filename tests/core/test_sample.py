import random
from collections import Counter

import numpy as np
import pytest

from pfa_ext import PfaError, Sample


def test_words_come_back_as_given():
    words = ["ab", ("a", "b"), "", (1, ("x", 2)), "ab", "注😀"]
    sample = Sample(iter(words))
    assert list(sample) == words
    assert (len(sample), sample[1], sample[-1]) == (6, ("a", "b"), "注😀")
    assert sample.ids == ["1", "2", "3", "4", "5", "6"]


def test_a_mapping_is_held_once_whatever_its_counts():
    sample = Sample({"ab": 10**12, "c": 0, "": 1})
    assert (len(sample), len(sample.codes), sample[-1]) == (10**12 + 1, 2, "")


@pytest.mark.parametrize(
    ("words", "mend"),
    [("abc", r"\[word\]"), ([1, 2], r"\[symbol\]"), ([[["a"]]], "tuples"), ({"a": 0.5}, "whole")],
)
def test_what_is_not_a_sample_is_refused_with_the_mend(words, mend):
    with pytest.raises(PfaError, match=mend):
        Sample(words)


@pytest.mark.parametrize("symbols", [3, 300])
def test_distinct_words_are_sorted_and_counted(symbols):
    rng = random.Random(0)
    words = [tuple(rng.choices(range(symbols), k=rng.randrange(4))) for _ in range(2000)]
    found, weights, inverse = Sample(words).distinct()
    entries = list(found.entries())
    assert list(zip(entries, weights, strict=True)) == sorted(Counter(words).items())
    assert [entries[at] for at in inverse] == words


def test_weights_are_checked():
    assert Sample(["a", "b", "a"]).distinct([0.5, 2, 0.25]).weights.tolist() == [0.75, 2]
    for weights in ([1], [1, -1], [1, np.nan]):
        with pytest.raises(PfaError, match="weight"):
            Sample(["a", "b"]).distinct(weights)


def test_a_split_keeps_every_word_with_its_id_and_ignores_the_order():
    words = [f"{n % 17:b}" for n in range(60)]
    first, second = Sample(words).split(0.25, seed=3)
    assert (len(first), len(second)) == (15, 45)
    pairs = zip(first.ids + second.ids, [*first, *second], strict=True)
    assert sorted((int(name), word) for name, word in pairs) == list(enumerate(words, 1))
    assert sorted(Sample(words[::-1]).split(0.25, seed=3)[0]) == sorted(first)
