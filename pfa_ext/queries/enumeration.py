"""Every automaton in turn, and Theorem 1 of de la Higuera and Oncina (2004), which tries them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import count, islice
from typing import NamedTuple, TypeAlias

from pfa_ext.automaton.distance import distance
from pfa_ext.automaton.estimation import prefix_tree
from pfa_ext.automaton.minimization import minimize
from pfa_ext.automaton.reachability import exits
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.table import Row, Table
from pfa_ext.core.alphabet import Alphabet, Symbol
from pfa_ext.core.bounds import Number, angluin_radius_squared
from pfa_ext.core.errors import WordError, require_count
from pfa_ext.core.sample import SampleLike, as_sample
from pfa_ext.core.weights import Kind

MAX_CANDIDATES = 20_000
"""The most automata that `learn_by_enumeration` tries by default."""

_SCREENED = 8  # the commonest words, which reject most candidates before any distance is needed

_Arcs: TypeAlias = dict[int, tuple[int, int]]  # symbol to (target, numerator)


def enumerate_sdfas(alphabet: Iterable[Symbol], *, max_states: int | None = None) -> Iterator[SDFA]:
    """Yield each distribution once, by height: the larger of its states and its denominator.

    >>> [str(a.probability("")) for a in islice(enumerate_sdfas("a", max_states=1), 5)]
    ['1', '1/2', '1/3', '2/3', '1/4']
    """
    symbols = Alphabet(alphabet)
    limit = math.inf if max_states is None else require_count("max_states", max_states, 1)
    for height in count(1) if len(symbols) else [1]:
        for states in range(1, int(min(height, limit)) + 1):
            for denominator in range(1 if states == height else height, height + 1):
                for table in grid_tables(symbols, states, denominator):
                    if common_denominator(table) == denominator:
                        yield SDFA.from_table(table)


def common_denominator(table: Table) -> int:
    """Return the least common denominator of an exact table's arcs, and so of its stops."""
    return math.lcm(*(Fraction(weight).denominator for *_, weight in table.arcs()))


def grid_tables(alphabet: Alphabet, states: int, denominator: int) -> Iterator[Table]:
    """Yield each minimal automaton of so many states whose weights have a given denominator."""
    for shape in _shapes(len(alphabet), states, denominator, [], 1):
        rows: list[Row] = [
            {a: (to, Fraction(n, denominator)) for a, (to, n) in row.items()} for row in shape
        ]
        finals = [Fraction(1) - sum(weight for _, weight in row.values()) for row in rows]
        table = Table(alphabet, rows, finals, 0, range(states), Kind.EXACT)
        if len(exits(table)) == states == len(minimize(table)):
            yield table


def _shapes(
    symbols: int, states: int, total: int, rows: list[_Arcs], seen: int
) -> Iterator[list[_Arcs]]:
    """Add rows in breadth-first order, which numbers each automaton's states in just one way."""
    if len(rows) == states:
        yield rows
    elif len(rows) < seen:
        for row, now_seen in _rows(range(symbols), states, total, seen):
            yield from _shapes(symbols, states, total, [*rows, row], now_seen)


def _rows(symbols: range, states: int, total: int, seen: int) -> Iterator[tuple[_Arcs, int]]:
    """Share out at most `total` among some symbols, and say how many states are then in use."""
    for position, symbol in enumerate(symbols):
        for share in range(total, 0, -1):
            for target in range(min(seen + 1, states)):
                later = symbols[position + 1 :]
                for rest, used in _rows(later, states, total - share, max(seen, target + 1)):
                    yield {symbol: (target, share), **rest}, used
    yield {}, seen


class Guess(NamedTuple):
    """Where the enumeration stopped, whether that automaton fits, and how many were tried."""

    automaton: SDFA
    fits: bool
    candidates: int


def learn_by_enumeration(
    sample: SampleLike,
    *,
    alphabet: Iterable[Symbol] = (),
    a: Number = 2,
    max_states: int | None = None,
    max_candidates: int | None = None,
) -> Guess:
    """Return the first automaton within Angluin's radius of a sample, in d∞.

    As the sample grows, this settles on the target with probability one. It tries as many
    candidates as there are words, up to 20,000 unless told; if none fits, it returns the last.

    >>> guess = learn_by_enumeration({"": 5000, "a": 5000})
    >>> guess.fits, guess.automaton.probability("a")
    (True, Fraction(1, 2))
    """
    words = as_sample(sample)
    size = len(words)
    if size < 2:
        raise WordError(f"Angluin's radius needs a sample of at least 2 words, not {size}")
    if max_candidates is None:
        max_candidates = min(size, MAX_CANDIDATES)
    radius_squared = angluin_radius_squared(size, a)
    empirical, distinct = prefix_tree(words), words.distinct().words
    commonest = [list(distinct.entry(i)) for i in (-distinct.counts).argsort()[:_SCREENED]]
    frequencies = [(word, empirical.probability(word)) for word in commonest]

    def fits(candidate: SDFA) -> bool:
        gaps = (candidate.probability(word) - frequency for word, frequency in frequencies)
        if any(gap**2 > radius_squared for gap in gaps):
            return False
        return bool(distance(candidate, empirical, math.inf).upper ** 2 <= radius_squared)

    candidates = enumerate_sdfas((*words.alphabet, *alphabet), max_states=max_states)
    limit = require_count("max_candidates", max_candidates, 1)
    for tried, candidate in enumerate(islice(candidates, limit), start=1):
        if fits(candidate):
            return Guess(candidate, True, tried)
    return Guess(candidate, False, tried)
