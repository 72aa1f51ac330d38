import pickle
import random
from collections import Counter

import numpy as np
import pytest

from pfa_ext import PfaError, Sample, learn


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


@pytest.mark.parametrize("filler", [float("nan"), None])
def test_padding_is_not_taken_for_a_symbol(filler):
    with pytest.raises(PfaError, match="pads the words"):
        Sample(np.array([[1, 2, 1], [2, filler, filler]]))


def test_a_column_vector_is_a_word():
    assert list(Sample([np.array([[1], [2]]), np.array([[2]])])) == [(1, 2), (2,)]


def test_a_slice_is_a_sample_with_its_ids():
    part = Sample({"ab": 2, "c": 2})[1:3]
    assert (type(part), list(part), part.ids) == (Sample, ["ab", "c"], ["2", "3"])
    assert part[[1, 0]].ids == ["3", "2"] and list(part[np.array([False, True])]) == ["c"]


@pytest.mark.parametrize("spell", [str, lambda word: (word,)], ids=["characters", "tokens"])
def test_accents_score_alike_composed_or_apart(spell):
    composed, apart = spell("caf\u00e9"), spell("cafe\u0301")
    for own in (composed, apart):
        model = learn([own] * 20)
        assert model.log_probability(composed) == model.log_probability(apart) > -1


@pytest.mark.parametrize(
    ("codes", "offsets"),
    [
        ([0, -1, 1, 0], [0, 2, 4]),
        ([0, 2], [0, 2]),
        ([0], [0, 5]),
        ([0, 1], [0, 2, 1, 2]),
        ([0.5], [0, 1]),
    ],
)
def test_codes_and_offsets_out_of_range_are_refused(codes, offsets):
    with pytest.raises(PfaError, match=r"codes|offsets"):
        Sample.from_codes("ab", codes, offsets)


def test_a_sample_cannot_change_once_it_is_checked():
    offsets = np.array([0, 1, 2])
    sample = Sample.from_codes("ab", [0, 1], offsets)
    offsets[1] = 10**9
    assert list(sample) == [("a",), ("b",)]
    for each in (sample, pickle.loads(pickle.dumps(sample))):
        with pytest.raises(ValueError, match="read-only"):
            each.offsets[1] = 10**9
        with pytest.raises(ValueError, match="WRITEABLE"):
            each.offsets.flags.writeable = True
        with pytest.raises(AttributeError, match="cannot be changed"):
            each.offsets = offsets
