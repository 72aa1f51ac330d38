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
