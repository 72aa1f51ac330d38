"""From the surprise at each step to a verdict on a word: its score, and a threshold for scores."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from pfa_ext.core.arrays import Floats, Ints
from pfa_ext.core.errors import ArgumentError


class Finding(NamedTuple):
    """How strange a word is, and its most surprising step."""

    id: str
    log_probability: float
    score: float
    position: int
    """Counted from 0; the word's length if the surprise is that it ends."""
    symbol: Any
    """What happened there, or `END`."""
    expected: dict[Any, float]
    """The likeliest outcomes there, with their chances, likeliest first."""


def scores_of(surprises: Floats, offsets: Ints) -> Floats:
    """Return each word's anomaly score."""
    return np.maximum.reduceat(surprises, offsets[:-1])


def worst_steps(surprises: Floats, offsets: Ints) -> Ints:
    """Return where each word's first largest surprise is, in the flat array."""
    peaks = np.repeat(np.maximum.reduceat(surprises, offsets[:-1]), np.diff(offsets))
    at_peak = np.flatnonzero(surprises == peaks)
    return at_peak[np.searchsorted(at_peak, offsets[:-1])]


def calibrated_threshold(scores: Floats, false_alarm_rate: float) -> float:
    """Return the least score that a new normal word exceeds with at most the given chance.

    This is the conformal quantile: among n + 1 exchangeable scores, each rank is as likely.
    """
    if not 0 < false_alarm_rate < 1:
        raise ArgumentError(f"the false-alarm rate must be between 0 and 1, not {false_alarm_rate}")
    rate = Fraction(str(false_alarm_rate))
    above = math.floor(rate * (len(scores) + 1))
    if not above:
        raise ArgumentError(
            f"a false-alarm rate of {false_alarm_rate} needs at least {math.ceil(1 / rate) - 1:,} "
            f"normal sequences, and there are {len(scores):,}; give more, or raise the rate"
        )
    return float(np.sort(scores)[-above])
