"""Caching, counting and budgets: the bookkeeping that every oracle and learner shares."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from pfa_ext.core.alphabet import Alphabet, Word, require_word
from pfa_ext.core.errors import LimitError, PfaError, require_count

Spelled: TypeAlias = Any
"""A word as `Alphabet.decode` spells it: a string or a tuple, so it joins and hashes."""

T = TypeVar("T")

MAX_QUERIES = 1_000_000
"""A learner's default budget."""

SYMBOLS_PER_QUERY = 30
"""The mean length that a budget allows for, since a few huge words cost as much as many."""

SYMBOLS_PER_ARC = 6
"""What an equivalence query takes from that allowance, for each transition of its hypothesis."""


class OracleError(PfaError, ValueError):
    """An oracle does not answer a kind of query, or its answers contradict each other."""


class FalseCounterexample(OracleError):
    """A hypothesis agrees with the oracle's own answers on the word that should refute it."""

    def __init__(self, word: Word) -> None:
        super().__init__(
            f"{reprlib.repr(word)} was given as a counterexample, but the hypothesis agrees with "
            "the oracle's own answers on it; both must describe one target, with one tolerance"
        )


class Ledger:
    """Counts queries by kind, and refuses the first one past the budget."""

    def __init__(self, max_queries: int | None = None) -> None:
        self.counts: Counter[str] = Counter()
        self._budget = None if max_queries is None else require_count("max_queries", max_queries)
        self._max_symbols = SYMBOLS_PER_QUERY * max(self._budget or 0, MAX_QUERIES)
        self._queries = self._symbols = 0

    def charge(self, kind: str, symbols: int = 0) -> None:
        """Record a query that is about to be asked."""
        if self._budget is not None:
            if self._queries >= self._budget:
                raise _exhausted(f"the budget of {self._budget:,} queries is spent")
            if self._symbols + symbols > self._max_symbols:
                raise _exhausted(f"the queries passed the budget of {self._max_symbols:,} symbols")
        self._queries += 1
        self._symbols += symbols
        self.counts[kind] += 1


def _exhausted(cause: str) -> LimitError:
    return LimitError(
        f"{cause}, and no hypothesis was accepted; the target may have no finite automaton. "
        "If it has one, raise max_queries"
    )


class Answers(dict[Spelled, T]):
    """A function of words as a mapping: each word is asked, and charged, once.

    >>> ledger = Ledger()
    >>> lengths = Answers(len, "membership", ledger)
    >>> lengths["ab"], lengths["ab"], ledger.counts["membership"]
    (2, 2, 1)
    """

    def __init__(self, ask: Callable[[Spelled], T], kind: str, ledger: Ledger) -> None:
        self._ask, self._kind, self._ledger = ask, kind, ledger

    def __missing__(self, word: Spelled) -> T:
        self._ledger.charge(self._kind, len(word))
        answer = self[word] = self._ask(word)
        return answer


def spell(alphabet: Alphabet, word: Word) -> Spelled:
    """Return the one spelling of a word, so that "ab" and ["a", "b"] are the same query."""
    if type(word) is (str if alphabet.is_characters else tuple):
        return word
    require_word(word)
    word = word if isinstance(word, str) else tuple(word)
    codes = alphabet.encode(word)
    return alphabet.decode(codes) if min(codes, default=0) >= 0 else tuple(word)


def letters(alphabet: Alphabet) -> list[Spelled]:
    """Return the words of one symbol, in the order of their codes."""
    return [alphabet.decode([code]) for code in range(len(alphabet))]


def shortlex(alphabet: Alphabet) -> Callable[[Spelled], tuple[int, list[int]]]:
    """Return the key that sorts words by length, then by the alphabet's order."""
    return lambda word: (len(word), alphabet.encode(word))
