"""One kind of query answered with another."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product
from typing import Any, TypeAlias

import numpy as np

from pfa_ext.automaton.patterns import Pattern, pattern_dfa
from pfa_ext.core.alphabet import END, Alphabet
from pfa_ext.core.errors import LimitError
from pfa_ext.core.weights import ROW_TOLERANCE, Weight, brief, same_weight
from pfa_ext.queries.ledger import OracleError, Spelled, letters

Values: TypeAlias = Callable[[Spelled], Weight]

MAX_DRAWS = 100_000
"""The most words that a simulated draw looks at."""

MAX_LENGTH = 10_000
"""The longest word that is drawn through prefix queries."""


def stopping(
    prefix_probability: Values, word: Spelled, symbols: Sequence[Spelled], tolerance: float
) -> Weight:
    """Return p(w) = P(w) - sum of P(wa), from one prefix query more than there are symbols."""
    whole = prefix_probability(word)
    if not whole:
        return whole
    onward = sum(prefix_probability(word + symbol) for symbol in symbols)
    rest = whole - onward
    if isinstance(rest, float) and same_weight(whole, onward, tolerance):
        return 0.0
    if rest < 0:
        raise OracleError(
            f"the prefix {word!r} has probability {brief(whole)}, yet its extensions have "
            f"{brief(onward)} together; a prefix query must count all words that start so"
        )
    return rest


def membership_from_prefixes(
    prefix_probability: Values, alphabet: Alphabet, tolerance: float = ROW_TOLERANCE
) -> Values:
    """Answer extended membership queries with prefix queries."""
    symbols = letters(alphabet)
    return lambda word: stopping(prefix_probability, word, symbols, tolerance)


def draw_from_prefixes(
    prefix_probability: Values, alphabet: Alphabet, rng: np.random.Generator, start: Spelled
) -> Spelled | None:
    """Draw a word that begins with `start`, a symbol at a time, or `None` if there is none."""
    if not prefix_probability(start):
        return None
    word, symbols = start, letters(alphabet)
    while len(word) < len(start) + MAX_LENGTH:
        whole = prefix_probability(word)
        step = pick({a: prefix_probability(word + a) / whole for a in symbols}, rng)
        if step is END:
            return word
        word += step
    raise LimitError(f"a drawn word passed {MAX_LENGTH:,} symbols; the oracle may never stop")


def draw_from_membership(
    probability: Values, alphabet: Alphabet, rng: np.random.Generator
) -> Spelled:
    """Draw a word by adding up probabilities, shortest words first. It suits short words only."""
    remaining: Weight = Fraction(rng.random())
    for word in short_words(alphabet, MAX_DRAWS):
        remaining -= probability(word)
        if remaining < 0:
            return word
    raise LimitError(
        f"a draw lies beyond the shortest words (at most {MAX_DRAWS:,}), so membership queries "
        "cannot simulate it; give the oracle prefix_probability or sample"
    )


def draw_matching(
    draw: Callable[[Spelled], Spelled | None], pattern: Pattern | None, alphabet: Alphabet
) -> Spelled | None:
    """Draw until a word matches. `draw` is told the symbols that every match starts with."""
    if pattern is None:
        return draw(alphabet.decode([]))
    dfa = pattern_dfa(pattern, alphabet).minify().to_partial()
    if dfa.isempty():
        return None
    state, forced = dfa.initial_state, []
    while state not in dfa.final_states and len(dfa.transitions[state]) == 1:
        ((symbol, state),) = dfa.transitions[state].items()
        forced.append(symbol)
    start = alphabet.decode(alphabet.encode(forced))
    for _ in range(MAX_DRAWS):
        word = draw(start)
        if word is None or dfa.accepts_input(word):
            return word
    raise LimitError(
        f"none of {MAX_DRAWS:,} draws matched the pattern, which is rare or impossible; "
        "give the oracle a sample function of its own"
    )


def pick(chances: Mapping[Any, Weight], rng: np.random.Generator) -> Any:
    """Choose a key by its chance, or `END` with the chance that is left."""
    remaining = rng.random()
    for choice, chance in chances.items():
        remaining -= float(chance)
        if remaining < 0:
            return choice
    return END


def short_words(alphabet: Alphabet, limit: int) -> Iterator[Spelled]:
    """Yield the shortest words in order, up to `limit` of them and none past 1,000 symbols."""
    codes = range(len(alphabet))
    words = (word for length in range(1_001) for word in product(codes, repeat=length))
    return map(alphabet.decode, islice(words, limit))
