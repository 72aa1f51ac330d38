"""The exact marginal likelihood of a tiny sample, by grouping its derivations by rule counts.

The likelihood is a polynomial in the rule probabilities, and the mean of each monomial under a
Dirichlet prior is a ratio of rising factorials.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import TypeAlias

from pfa_ext.core.errors import LimitError

MAX_TERMS = 500_000
"""The most products of two monomials for one sample."""

_MAX_SYMBOLS = 10_000
_MAX_LENGTH = 100

Monomial: TypeAlias = tuple[tuple[int, ...], ...]
"""The rules of a derivation in order, each as (parent, terminal) or (parent, left, right)."""

Polynomial: TypeAlias = Counter[Monomial]


def evidence(
    words: Sequence[Sequence[int]], size: int, terminals: int, phi0: Fraction, xi0: Fraction
) -> Fraction:
    """Return the mean over the prior of the product of p(word | its length)."""
    lengths = list(map(len, words))
    if sum(lengths) > _MAX_SYMBOLS or max(lengths, default=0) > _MAX_LENGTH:
        raise _too_large()
    likelihood = _Expansion(size).of(words)
    rows = {2: (terminals, xi0), 3: (size**2, phi0)}

    def mean(monomial: Monomial) -> Fraction:
        by_row = Counter((rule[0], len(rule)) for rule in monomial)
        top = math.prod(_rising(rows[len(rule)][1], n) for rule, n in Counter(monomial).items())
        bottom = math.prod(_rising(math.prod(rows[kind]), n) for (_, kind), n in by_row.items())
        return Fraction(top, bottom)

    tree_shapes = math.prod(math.comb(2 * n - 2, n - 1) // n for n in lengths)
    return Fraction(
        sum(ways * mean(monomial) for monomial, ways in likelihood.items()), tree_shapes
    )


class _Expansion:
    """The inside algorithm over polynomials, within a budget."""

    def __init__(self, size: int) -> None:
        self._size, self._budget = size, MAX_TERMS
        self._inside = cache(self._derive)

    def of(self, words: Sequence[Sequence[int]]) -> Polynomial:
        total: Polynomial = Counter({(): 1})
        for word in words:
            total = self._times(total, self._inside(0, tuple(word)))
        return total

    def _derive(self, parent: int, word: tuple[int, ...]) -> Polynomial:
        if len(word) == 1:
            return Counter({((parent, word[0]),): 1})
        total: Polynomial = Counter()
        for split, left, right in product(range(1, len(word)), *[range(self._size)] * 2):
            parts = self._inside(left, word[:split]), self._inside(right, word[split:])
            total.update(self._times(*parts, (parent, left, right)))
        return total

    def _times(self, first: Polynomial, second: Polynomial, *rules: tuple[int, ...]) -> Polynomial:
        self._budget -= len(first) * len(second)
        if self._budget < 0:
            raise _too_large()
        result: Polynomial = Counter()
        for (one, ways), (other, more_ways) in product(first.items(), second.items()):
            result[tuple(sorted(one + other + rules))] += ways * more_ways
        return result


def _rising(base: Fraction | int, steps: int) -> Fraction | int:
    return math.prod(base + step for step in range(steps))


def _too_large() -> LimitError:
    return LimitError(
        f"the exact Bayes value is limited to {MAX_TERMS:,} terms, {_MAX_SYMBOLS:,} symbols and "
        f"words of {_MAX_LENGTH}; use fewer or shorter words, or the free energy of learn_grammar"
    )
