"""Families of small automata that no learner tells apart quickly."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from automata.fa.dfa import DFA

from pfa_ext.automaton.construction import Arc
from pfa_ext.automaton.patterns import pattern_dfa
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.core.alphabet import Alphabet, Symbol, Word
from pfa_ext.core.errors import ArgumentError, WordError, require_count


def lock_dfa(secret: Word, alphabet: Iterable[Symbol] = "ab") -> DFA:
    """Return the lock (Angluin 1981) that accepts its secret and nothing else."""
    return pattern_dfa(list(secret), _checked(secret, alphabet))


def point_mass(secret: Word, alphabet: Iterable[Symbol] = "ab") -> SDFA:
    """Return the distribution that always gives one word."""
    return SDFA.from_dfa(lock_dfa(secret, alphabet))


def block_language(secret: Word, alphabet: Iterable[Symbol] = "ab") -> SDFA:
    """Return the distribution that draws uniform blocks until one of them is the secret.

    >>> block_language("aba").probability("bbbaba")
    Fraction(1, 64)
    """
    symbols = _checked(secret, alphabet)
    arcs = _matching(secret, symbols, mismatch="on 0")
    return _from_arcs(arcs, {f"on {len(secret)}": 1}, symbols)


def extension_language(secret: Word, alphabet: Iterable[Symbol] = "ab") -> SDFA:
    """Return Theorem 7's distribution: uniform words of one length, with the secret one longer.

    >>> [str(extension_language("ab").probability(word)) for word in ("aa", "ab", "aba")]
    ['1/4', '0', '1/4']
    """
    symbols = _checked(secret, alphabet)
    arcs = _matching(secret, symbols, mismatch="end")
    arcs.append((f"on {len(secret)}", symbols.symbols[0], "end", 1))
    return _from_arcs(arcs, {"end": 1}, symbols)


def _matching(secret: Word, symbols: Alphabet, mismatch: str) -> list[Arc]:
    """Read as many uniform symbols as the secret has. Any other word leads to `mismatch`."""
    chance = Fraction(1, len(symbols))
    arcs: list[Arc] = []
    for read, wanted in enumerate(secret):
        off = f"off {read + 1}" if read + 1 < len(secret) else mismatch
        on = f"on {read + 1}"
        arcs += [(f"on {read}", a, on if a == wanted else off, chance) for a in symbols]
        arcs += [(f"off {read}", a, off, chance) for a in symbols if read]
    return arcs


def _from_arcs(arcs: list[Arc], finals: dict[str, int], symbols: Alphabet) -> SDFA:
    return SDFA.from_arcs(arcs, final_weights=finals, initial_state="on 0", input_symbols=symbols)


def secret_alphabet(alphabet: Iterable[Symbol]) -> Alphabet:
    """Refuse an alphabet with too few symbols to hide a word among others."""
    symbols = Alphabet(alphabet)
    if len(symbols) < 2:
        raise ArgumentError("an alphabet of fewer than two symbols hides no secret; add one")
    return symbols


def _checked(secret: Word, alphabet: Iterable[Symbol]) -> Alphabet:
    symbols = secret_alphabet(alphabet)
    if min(symbols.encode(secret), default=-1) < 0:
        raise WordError(f"the secret must be a non-empty word over {symbols.symbols}: {secret!r}")
    return symbols


def two_word_family(size: int) -> list[SDFA]:
    """Return Proposition 1's languages: "a" with chance i / (size + 1), else "b", for i from 1."""
    chances = [Fraction(i, size + 1) for i in range(1, require_count("size", size, 1) + 1)]
    return [SDFA.from_distribution({"a": chance, "b": 1 - chance}) for chance in chances]


def identification_rates(
    learner: Callable[[list[str]], SDFA], family: Sequence[SDFA], examples: int
) -> list[Fraction]:
    """Return, for each two-word language, the exact chance that a learner names it from a sample.

    The learner sees each sample once, sorted: order says nothing about the language.

    >>> family = two_word_family(10)
    >>> sum(identification_rates(maximum_likelihood(family), family, 2)) / 10
    Fraction(26, 121)
    """
    size = require_count("examples", examples)
    if any(language.probability("a") + language.probability("b") != 1 for language in family):
        raise ArgumentError("each language must be exact, and give only the words 'a' and 'b'")
    rates = [Fraction(0)] * len(family)
    for hits in range(size + 1):
        sample = ["a"] * hits + ["b"] * (size - hits)
        guess = learner(sample.copy())
        for position, language in enumerate(family):
            if guess == language:
                rates[position] += math.comb(size, hits) * _likelihood(language, sample)
    return rates


def maximum_likelihood(family: Sequence[SDFA]) -> Callable[[list[str]], SDFA]:
    """Return the learner that picks the likeliest member. No other succeeds more on average."""
    return lambda sample: max(family, key=lambda language: _likelihood(language, sample))


def _likelihood(language: SDFA, sample: list[str]) -> Fraction:
    factors = (language.probability(word) ** sample.count(word) for word in set(sample))
    return Fraction(math.prod(factors))
