"""Equivalence queries simulated by random tests (Angluin 1987)."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from numbers import Real
from typing import TypeAlias

import numpy as np

from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.core.alphabet import Alphabet, Word
from pfa_ext.core.errors import ArgumentError, LimitError
from pfa_ext.core.seeds import Seed, generator
from pfa_ext.queries.ledger import MAX_QUERIES, Spelled
from pfa_ext.queries.oracles import AutomatonOracle, checked_word

Distribution: TypeAlias = SDFA | Callable[[np.random.Generator], Word | None]

LONGEST_TEST = 32
"""By default a test has a uniform length from 0 to this, and uniform symbols."""


class RandomTest:
    """Draws the words that each hypothesis in turn has to get right.

    Round i gets delta / (i (i + 1)) of the risk. So, except with chance `delta`, no hypothesis
    passes that is wrong on more than `epsilon` of the distribution.
    """

    def __init__(
        self,
        alphabet: Alphabet,
        epsilon: float | None,
        delta: float | None,
        distribution: Distribution | None,
        seed: Seed,
    ) -> None:
        self.epsilon, self._delta = _chance("epsilon", epsilon), _chance("delta", delta)
        self._alphabet, self._rng, self._round = alphabet, generator(seed), 0
        if isinstance(distribution, SDFA):
            source = AutomatonOracle(distribution, seed=self._rng)
            distribution = lambda _: source.sample()  # noqa: E731
        elif distribution is not None and not callable(distribution):
            raise ArgumentError(
                "distribution must be an SDFA, or a function from a numpy Generator to a word"
            )
        self._draw = distribution or self._uniform

    def words(self) -> Iterator[Spelled]:
        """Yield the tests of the next round."""
        self._round += 1
        size = math.ceil(math.log(self._round * (self._round + 1) / self._delta) / self.epsilon)
        if size > 10 * MAX_QUERIES:
            raise LimitError(
                f"a round would draw {size:,} words, and the limit is {10 * MAX_QUERIES:,}; "
                "raise epsilon"
            )
        for _ in range(size):
            word = checked_word(self._alphabet, self._draw(self._rng), "sampling")
            if word is None:
                raise ArgumentError("the distribution gave None, where a test word was needed")
            yield word

    def _uniform(self, rng: np.random.Generator) -> Word:
        size = len(self._alphabet)
        length = rng.integers(LONGEST_TEST + 1) if size else 0
        return self._alphabet.decode(rng.integers(size or 1, size=length).tolist())


def _chance(name: str, value: float | None) -> float:
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise ArgumentError(
            f"random tests need both epsilon and delta between 0 and 1, but {name} is {value!r}"
        )
    return float(value)
