"""Concentration bounds: how near frequencies come to probabilities, and how many draws it takes."""

from __future__ import annotations

import math
from bisect import bisect_left
from fractions import Fraction
from numbers import Real
from typing import TypeAlias

from pfa_ext.core.errors import ArgumentError, require_count
from pfa_ext.core.weights import log_weight

Number: TypeAlias = Fraction | float


def angluin_radius_squared(n: int, a: Number = 2) -> Fraction:
    """Return I(n)² = 6a⌈log₂ n⌉/n, from Angluin's lemma (1988).

    The frequencies of n words are within I(n) of their probabilities, except with chance n^-a.
    The square is rational because the logarithm is rounded up, which is the safe side.

    >>> angluin_radius_squared(1024)
    Fraction(15, 128)
    """
    n = require_count("n", n, 2)  # I(1) = 0 would claim that one word shows the distribution
    return 6 * _exponent(a) * (n - 1).bit_length() / n


def angluin_sample_size(epsilon: Number, delta: Number, a: Number = 2) -> int:
    """Return the least n for which Angluin's lemma gives d∞ < epsilon with chance 1 - delta.

    >>> angluin_sample_size(0.1, 0.05)
    16849
    """
    _require_accuracy(epsilon, delta)
    exponent = float(_exponent(a))

    def suffices(n: int) -> bool:
        is_near = 6 * exponent * math.log2(n) < n * epsilon**2
        return is_near and exponent * math.log(n) >= -log_weight(delta)

    enough = 2
    while not suffices(enough):
        enough *= 2
    if enough >= 2**62:  # past what a range can index, and far past any real sample
        return enough
    return bisect_left(range(enough), True, lo=2, key=suffices)


def dkw_sample_size(epsilon: Number, delta: Number) -> int:
    """Return how many words give d∞ ≤ epsilon with chance 1 - delta, for any distribution.

    A frequency is a difference of two values of the distribution function, so the inequality of
    Dvoretzky, Kiefer and Wolfowitz (1956) bounds the risk by 2 exp(-n epsilon²/2).

    >>> dkw_sample_size(0.1, 0.05)
    738
    """
    _require_accuracy(epsilon, delta)
    return hoeffding_sample_size(epsilon / 2, delta)


def l2_sample_size(epsilon: Number, delta: Number) -> int:
    """Return how many words give d₂ < epsilon with chance 1 - delta, for any distribution.

    The mean of d₂ is at most 1/√n, and McDiarmid's inequality (1989) bounds the excess.

    >>> l2_sample_size(0.1, 0.05)
    746
    """
    _require_accuracy(epsilon, delta)
    return math.floor((1 + math.sqrt(-log_weight(delta))) ** 2 / epsilon**2) + 1


def hoeffding_sample_size(epsilon: Number, delta: Number, outcomes: int = 1) -> int:
    """Return how many draws put each of some frequencies within epsilon, with chance 1 - delta.

    This is Hoeffding's inequality (1963), with a union bound over the outcomes.

    >>> hoeffding_sample_size(1 / 8, 0.05, outcomes=3)
    154
    """
    _require_accuracy(epsilon, delta)
    tails = 2 * require_count("outcomes", outcomes, 1)
    return math.ceil((math.log(tails) - log_weight(delta)) / (2 * epsilon**2))


def _exponent(a: Number) -> Fraction:
    if not (isinstance(a, Real) and 1 < a < math.inf):
        raise ArgumentError(f"the exponent a must be a number above 1, not {a!r}")
    return Fraction(a)


def _require_accuracy(epsilon: Number, delta: Number) -> None:
    if not (isinstance(epsilon, Real) and 0 < epsilon < math.inf):
        raise ArgumentError(f"epsilon must be a positive number, not {epsilon!r}")
    if not (isinstance(delta, Real) and 0 < delta < 1):
        raise ArgumentError(f"delta must be a number between 0 and 1, not {delta!r}")
