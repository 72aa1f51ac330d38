import numpy as np
import pytest

from pfa_ext import END, SDFA, PfaError, learn
from pfa_ext.passive.anomalies import calibrated_threshold

PAID = ("pay", "ship")
BILLED = ("credit", "ship", "bill")
MODEL = learn({PAID: 500, BILLED: 300})


def test_a_finding_says_where_the_word_went_wrong_and_what_was_expected():
    words = [PAID, ("credit", "ship"), ("pay", "steal", "ship"), BILLED]
    unbilled, stolen = MODEL.anomalies(words, threshold=MODEL.anomaly_scores([BILLED])[0])
    assert (unbilled.id, unbilled.position, unbilled.symbol, list(unbilled.expected)) == (
        "2",
        2,
        END,
        ["bill"],
    )
    assert (stolen.id, stolen.position, stolen.symbol, list(stolen.expected)) == (
        "3",
        1,
        "steal",
        ["ship"],
    )
    assert [unbilled.score, stolen.score] == MODEL.anomaly_scores(words[1:3]).tolist()
    assert unbilled.score < stolen.score


@pytest.mark.parametrize("threshold", [float("nan"), np.float32("nan"), None, "3"])
def test_a_threshold_that_is_no_number_is_refused(threshold):
    with pytest.raises(PfaError, match="threshold must be a number"):
        MODEL.anomalies([PAID], threshold)


def test_a_rate_of_nan_is_refused():
    with pytest.raises(PfaError, match="between 0 and 1"):
        MODEL.anomaly_threshold([PAID] * 200, float("nan"))


def test_repeated_words_keep_their_own_ids_when_others_pass():
    words = {PAID: 2, ("ship",): 2, BILLED: 1, ("bill",): 1}
    assert [found.id for found in MODEL.anomalies(words, 3)] == ["3", "4", "6"]
    assert MODEL.anomalies(words, float("inf")) == []


@pytest.mark.parametrize("method", ["bayes", "alergia", "ngram", "blend"])
@pytest.mark.parametrize("tokens", [1, 5, 60])
def test_what_was_expected_is_the_head_of_the_whole_row(method, tokens):
    rng = np.random.default_rng(tokens)
    words = (rng.zipf(1.3, (400, 6)).cumsum(axis=1) % tokens).tolist()
    model = learn(words[:300], method, order=3 if method in ("ngram", "blend") else None)
    tested = [*words[300:], [0, 99, 99]]
    for word, found in zip(tested, model.anomalies(tested), strict=True):
        row = model.next_symbol_distribution(word[: found.position])
        head = sorted(row.values(), reverse=True)[:3]
        assert list(found.expected.values()) == [p for p in head if p >= head[0] / 20]
        assert found.expected.items() <= row.items()


def test_a_familiar_word_scores_its_largest_surprise():
    assert MODEL.anomaly_scores([BILLED])[0] == pytest.approx(-np.log(3 / 8), abs=0.01)


def test_many_small_novelties_add_up():
    model = learn(["abc" * 9, "acb" * 9] * 50)  # every pair of different letters is familiar
    once, often = model.anomaly_scores(["abc" * 4 + "acb" * 5, "abcacb" * 9])
    assert often > 2 * once


def test_the_threshold_is_the_conformal_quantile():
    assert calibrated_threshold(np.arange(1.0, 100), 0.01) == 99
    assert calibrated_threshold(np.arange(1.0, 100), 0.29) == 71
    with pytest.raises(PfaError, match="at least 99 normal"):
        calibrated_threshold(np.arange(98.0), 0.01)


def test_false_alarms_stay_near_the_requested_rate():
    source = SDFA.random(40, "abcde", seed=0)
    training, normal, fresh = (source.sample(n, seed=n) for n in (2000, 5000, 20_000))
    model = learn(training)
    flagged = model.anomaly_scores(fresh) > model.anomaly_threshold(normal, 0.05)
    assert 0.035 < flagged.mean() < 0.06
