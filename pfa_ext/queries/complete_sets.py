"""Complete sets: words that exercise every transition of an automaton and part all its states.

This is Definition 9 of de la Higuera and Oncina (2004), repaired: its first condition names the
symbol, and its second is cross-multiplied, so that words of probability 0 may take part.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

from pfa_ext.automaton import equivalence
from pfa_ext.automaton.reachability import access_word, entrances, exits, witness
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.table import Table
from pfa_ext.core.alphabet import Alphabet, Word
from pfa_ext.core.errors import LimitError, WordError
from pfa_ext.core.sample import SampleLike, as_sample
from pfa_ext.core.weights import ROW_TOLERANCE, Kind, Weight
from pfa_ext.queries.ledger import Spelled, shortlex
from pfa_ext.queries.oracles import require_sdfa
from pfa_ext.queries.refinement import differ

MAX_STATES = 300
"""The largest automaton whose complete set is built: it has words for each pair of states."""


def complete_set(sdfa: SDFA) -> frozenset[Word]:
    """Return a complete set, of at most n + nk + 2n(n - 1) words for n states and k symbols.

    >>> sorted(complete_set(SDFA.from_distribution({"a": 1})))
    ['', 'a', 'aa']
    """
    table = require_sdfa(sdfa).minimize().table
    if len(table) > MAX_STATES:
        raise LimitError(
            f"a complete set grows with the square of the {len(table):,} states, and the limit is "
            f"{MAX_STATES}; learn_with_queries needs none"
        )
    ways_in, ways_out = entrances(table), exits(table)
    access = [access_word(ways_in, state) for state in range(len(table))]
    witnesses = [witness(ways_out, state) for state in range(len(table))]
    words = [before + after for before, after in zip(access, witnesses, strict=True)]
    words += [[*access[q], symbol, *witnesses[r]] for q, symbol, r, _ in table.arcs()]
    for q, r in combinations(ways_in, 2):
        suffixes = witnesses[q], _separator(table, q, r, witnesses)
        words += [access[state] + suffix for state in (q, r) for suffix in suffixes]
    return frozenset(map(table.alphabet.decode, words))


def _separator(table: Table, q: int, r: int, witnesses: Sequence[list[int]]) -> list[int]:
    """Return a suffix on which two states' weights have another ratio than on q's witness."""
    tolerance = ROW_TOLERANCE if table.kind is Kind.FLOAT else 0.0
    ratio = table.weight(witnesses[q], r) / table.weight(witnesses[q], q)
    nearby = [[symbol, *witnesses[target]] for symbol, (target, _) in table.rows[r].items()]
    for suffix in (witnesses[r], *nearby):
        if differ(table.weight(suffix, r), ratio * table.weight(suffix, q), tolerance):
            return suffix
    scaled = replace(table, initial=q, finals=[ratio * final for final in table.finals])
    word = equivalence.counterexample(scaled, replace(table, initial=r), tolerance)
    return table.alphabet.encode(word or ())


def is_complete(sdfa: SDFA, words: SampleLike) -> bool:
    """Tell whether some words are a complete set for a distribution's minimal automaton."""
    return completeness_gap(sdfa, words) is None


def completeness_gap(sdfa: SDFA, words: SampleLike) -> str | None:
    """Say what some words lack to be a complete set, or return `None`.

    >>> loop = SDFA.from_arcs([(0, "a", 0, "1/2")], final_weights={0: "1/2"}, initial_state=0)
    >>> completeness_gap(loop, [""])
    "no word of positive probability reads 'a' from the state after ''"
    """
    table = require_sdfa(sdfa).minimize().table
    alphabet, ways_in = table.alphabet, entrances(table)
    spelled = spelled_words(alphabet, words)
    names = {state: alphabet.decode(access_word(ways_in, state)) for state in ways_in}
    used = {arc for word in spelled for arc in _arcs_used(table, alphabet.encode(word))}
    for source, symbol, _, _ in table.arcs():
        if (source, symbol) not in used:
            return (
                f"no word of positive probability reads {alphabet.symbols[symbol]!r} "
                f"from the state after {names[source]!r}"
            )
    suffixes = list(map(alphabet.encode, suffixes_of(alphabet, spelled)))
    rows = {state: [table.weight(suffix, state) for suffix in suffixes] for state in names}
    for q, r in combinations(rows, 2):
        if are_proportional(rows[q], rows[r], ROW_TOLERANCE):
            return f"no two suffixes part the states after {names[q]!r} and {names[r]!r}"
    return None


def are_proportional(first: Sequence[Weight], second: Sequence[Weight], tolerance: float) -> bool:
    """Tell whether each of two rows is a positive multiple of the other."""
    pairs = zip(first, second, strict=True)  # read once: up to the first non-zero, then the rest
    left, right = next((pair for pair in pairs if any(pair)), (1, 1))
    if not (left and right):
        return False
    return not any(differ(x / left, y / right, tolerance) for x, y in pairs)


def spelled_words(alphabet: Alphabet, words: SampleLike) -> set[Spelled]:
    """Spell a set of words over an alphabet, and refuse a symbol from outside it."""
    spelled = set()
    for word in as_sample(words).entries():
        codes = alphabet.encode(word)
        if min(codes, default=0) < 0:
            raise WordError(f"the word {word!r} has a symbol outside the alphabet; leave it out")
        spelled.add(alphabet.decode(codes))
    return spelled


def suffixes_of(alphabet: Alphabet, words: Iterable[Spelled]) -> list[Spelled]:
    """Return the suffixes of some words, the empty one first."""
    found = {word[cut:] for word in words for cut in range(len(word))}
    return [alphabet.decode([]), *sorted(found, key=shortlex(alphabet))]


def _arcs_used(table: Table, codes: Sequence[int]) -> list[tuple[int, int]]:
    """Return the (state, symbol) pairs on the path of a word, if its probability is positive."""
    state, arcs = table.initial, []
    for symbol in codes:
        if symbol not in table.rows[state]:
            return []
        arcs.append((state, symbol))
        state = table.rows[state][symbol][0]
    return arcs if table.finals[state] else []
