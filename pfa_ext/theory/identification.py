"""Why probabilities cannot be identified from polynomially many examples.

This is section 3 of de la Higuera and Oncina (2004): n languages share two words, x and y, and
differ only in the probability of x.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.core.errors import ArgumentError, LimitError, require_count
from pfa_ext.core.weights import WeightLike, as_weight

MAX_EXAMPLES = 5_000
"""The most examples in an exact best probability, whose time grows with their cube."""


def two_word_language(p: WeightLike) -> SDFA:
    """Return the language that gives x the probability `p`, and y the rest."""
    chance = _probability(p)
    return SDFA.from_distribution({"x": chance, "y": 1 - chance})


def identification_bound(n: int, m: int) -> Fraction:
    """Return Proposition 1's bound (m + 1)(m + 2)/(2n), which says nothing where it is 1 or more.

    From up to m examples, any learner finds some one of n languages with at most this chance.

    >>> identification_bound(10, 2)
    Fraction(3, 5)
    """
    n, m = require_count("n", n, 1), require_count("m", m)
    return Fraction((m + 1) * (m + 2), 2 * n)


def best_identification_probability(languages: int | Iterable[WeightLike], m: int) -> Fraction:
    """Return the best mean chance of any learner to name the language from m examples.

    `languages` is their probabilities of x, or a number n for 1/(n + 1), ..., n/(n + 1).
    Maximum likelihood attains the value, and it is at most (m + 1)/n.

    >>> best_identification_probability(10, 2)
    Fraction(26, 121)
    """
    if require_count("m", m) > MAX_EXAMPLES:
        raise LimitError(f"m is {m:,}, and the limit is {MAX_EXAMPLES:,}; use identification_bound")
    numerators: Sequence[int]
    if isinstance(languages, Iterable):
        chances = _distinct(languages)
        whole = math.lcm(*(p.denominator for p in chances))
        numerators, n = sorted(int(p * whole) for p in chances), len(chances)
    else:
        n = require_count("the number of languages", languages, 1)
        numerators, whole = range(1, n + 1), n + 1

    def likeliest(k: int) -> int:
        """The likelihood of k times x peaks at k/m, so only two languages can have the largest."""
        peak = k * whole // max(m, 1) + 1
        above = peak - 1 if isinstance(numerators, range) else bisect_left(numerators, peak)
        near = (numerators[min(max(i, 0), n - 1)] for i in (above - 1, above))
        return int(max(i**k * (whole - i) ** (m - k) for i in near))

    return Fraction(sum(math.comb(m, k) * likeliest(k) for k in range(m + 1)), n * whole**m)


class IdentificationLimit(NamedTuple):
    """What a polynomial number of examples achieves on a family of two-word languages."""

    languages: int
    bits: int
    """The largest `encoding_size()` in the family."""
    examples: int
    bound: Fraction
    """Proposition 1's bound on the chance of success. It falls exponentially in `bits`."""


def identification_limit(precision: int, degree: int = 1) -> IdentificationLimit:
    """Set Proposition 1 against the encoding size, as Corollary 2 and Theorem 2 do.

    The family has 2^precision evenly spaced languages, and the learner gets size^degree examples.

    >>> limit = identification_limit(32)
    >>> limit.bits, float(limit.bound)
    (294, 1.01...e-05)
    """
    n = 2 ** require_count("precision", precision, 4)
    bits = two_word_language(Fraction(n // 2, n + 1)).encoding_size()  # both numerators are long
    examples = bits ** require_count("degree", degree, 1)
    return IdentificationLimit(n, bits, examples, identification_bound(n, examples))


def _probability(value: WeightLike) -> Fraction:
    p = as_weight(value, "a probability")
    if not isinstance(p, Fraction | float) or p > 1:
        raise ArgumentError(f"a probability is a number from 0 to 1, not {value!r}")
    return Fraction(p)


def _distinct(values: Iterable[WeightLike]) -> list[Fraction]:
    chances = list(map(_probability, values))
    if not chances or len(set(chances)) < len(chances):
        raise ArgumentError("give one or more probabilities, no two of them equal")
    return chances
