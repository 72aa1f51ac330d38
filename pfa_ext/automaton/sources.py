"""Stochastic tables from other things: a language, a finite distribution, a random draw."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np
from automata.fa.dfa import DFA

from pfa_ext.automaton.construction import build_table
from pfa_ext.automaton.mass import rescale_rows
from pfa_ext.automaton.reachability import trim
from pfa_ext.automaton.table import Row, Table
from pfa_ext.core.alphabet import Alphabet, Symbol
from pfa_ext.core.errors import ArgumentError, ModelError, WordError, require_count
from pfa_ext.core.sample import Sample
from pfa_ext.core.seeds import Seed, generator
from pfa_ext.core.weights import Kind, Weight, kind_of, simplified

_LARGEST_RANDOM_WEIGHT = 9


def indicator_table(dfa: DFA) -> Table:
    """Return the trim table that gives a DFA's words weight 1, and all others 0."""
    arcs = [(q, symbol, r, 1) for q, row in dfa.transitions.items() for symbol, r in row.items()]
    finals = dict.fromkeys(dfa.final_states, 1)
    return trim(build_table(arcs, finals, dfa.initial_state, dfa.states, dfa.input_symbols))


def uniform_table(dfa: DFA) -> Table:
    """Give each live state's choices equal chances."""
    table = indicator_table(dfa)
    if not any(table.finals):
        raise ModelError("the DFA accepts no word, so there is no distribution on its language")
    return rescale_rows(table)


def distinct_totals(
    sample: Sample, weights: Sequence[Weight | int] | None
) -> tuple[Sample, list[Weight | int]]:
    """Return a sample's different words, and the sum of the counts or entry weights of each."""
    words, _, inverse = sample.distinct()
    totals: list[Weight | int] = [0] * len(words.counts)
    given = sample.counts.tolist() if weights is None else weights
    entries = list(zip(inverse.tolist(), given, strict=True))
    if kind_of(given) is Kind.FLOAT:
        entries.sort()  # a float sum depends on its order
    for position, weight in entries:
        totals[position] += weight
    if not any(totals):
        raise WordError("the sample is empty, so it has no distribution; give at least one word")
    return words, totals


def tree_table(sample: Sample, weights: Sequence[Weight | int] | None = None) -> Table:
    """Return the prefix tree of a sample's entries, in proportion to their counts or weights.

    States are numbered in the lexicographic order of their prefixes.
    """
    words, totals = distinct_totals(sample, weights)
    children: list[dict[int, int]] = [{}]
    stops: list[Weight | int] = [0]
    codes = words.codes.tolist()
    for (start, end), total in zip(pairwise(words.offsets.tolist()), totals, strict=True):
        state = 0
        for symbol in codes[start:end] if total else ():
            state = children[state].setdefault(symbol, len(children))
            if state == len(children):
                children.append({})
                stops.append(0)
        stops[state] += total

    through = stops.copy()
    for state in reversed(range(len(children))):
        for child in children[state].values():
            through[state] += through[child]
    kind = kind_of(totals)
    zero, one = kind.zero, kind.one

    def share(part: Weight | int, whole: Weight | int) -> Weight:
        if part == whole or not part:  # most of a tree is chains, which need no arithmetic
            return one if part else zero
        return simplified(kind.convert(part) / whole)

    rows: list[Row] = [
        {symbol: (child, share(through[child], whole)) for symbol, child in row.items()}
        for row, whole in zip(children, through, strict=True)
    ]
    finals = list(map(share, stops, through))
    return Table(sample.alphabet, rows, finals, 0, range(len(rows)), kind)


def random_table(states: int, symbols: Iterable[Symbol], density: float, seed: Seed) -> Table:
    """Draw a trim table with small exact weights, each optional choice present with `density`."""
    size, alphabet = require_count("states", states, 1), Alphabet(symbols)
    if size > 1 and not alphabet:
        raise ArgumentError("an automaton with no symbols can reach one state only")
    if not 0 <= density <= 1:
        raise ArgumentError(f"density must be between 0 and 1, not {density}")
    rng = generator(seed)
    shape = (size, len(alphabet) + 1)  # the last column is stopping
    targets = rng.integers(size, size=shape)
    present = rng.random(shape) < density
    is_leaf = np.ones(size, bool)
    free = [(0, symbol) for symbol in range(len(alphabet))]
    for state, draw in enumerate(rng.random(size - 1).tolist(), start=1):
        chosen = int(draw * len(free))  # a spanning tree makes every state reachable
        free[chosen], free[-1] = free[-1], free[chosen]
        slot = free.pop()
        targets[slot], present[slot], is_leaf[slot[0]] = state, True, False
        free.extend((state, symbol) for symbol in range(len(alphabet)))
    present[is_leaf, -1] = True  # and stopping at its leaves makes every state live
    weights = (rng.integers(1, _LARGEST_RANDOM_WEIGHT + 1, size=shape) * present).tolist()
    rows: list[Row] = []
    finals: list[Weight] = []
    for (*arcs, stop), ends in zip(weights, targets.tolist(), strict=True):
        total = sum(arcs) + stop
        rows.append({a: (ends[a], Fraction(w, total)) for a, w in enumerate(arcs) if w})
        finals.append(Fraction(stop, total))
    return Table(alphabet, rows, finals, 0, range(size), Kind.EXACT)
