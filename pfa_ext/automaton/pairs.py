"""The product of two automata, and the probability of a pattern that it gives."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from automata.fa.dfa import DFA

from pfa_ext.automaton.mass import normalize
from pfa_ext.automaton.reachability import renumbered, trim
from pfa_ext.automaton.sources import indicator_table
from pfa_ext.automaton.table import Row, Table
from pfa_ext.core.errors import LimitError, WordError
from pfa_ext.core.weights import Weight

Pair: TypeAlias = tuple[int, int]

MAX_PAIRS = 2_000_000
"""The most pairs of states in a product, beyond the states of its two factors."""


class Product(NamedTuple):
    """The pairs of states that one prefix reaches in two tables over one alphabet."""

    first: Table
    second: Table
    pairs: list[Pair]
    """In breadth-first order, so the pair of initial states is number 0."""
    targets: list[dict[int, int]]
    """For each pair, where each symbol that both states read leads."""

    def weighted(self, combine: Callable[[Weight, Weight], Weight]) -> Table:
        """Return the table on the pairs, for the words of positive weight on both sides."""
        first, second, zero = self.first, self.second, self.first.kind.zero
        rows: list[Row] = []
        finals = []
        for (left, right), targets in zip(self.pairs, self.targets, strict=True):
            left_row, right_row = first.rows[left], second.rows[right]
            arcs = ((a, to, combine(left_row[a][1], right_row[a][1])) for a, to in targets.items())
            rows.append({symbol: (to, weight) for symbol, to, weight in arcs if weight})
            stops = first.finals[left], second.finals[right]
            finals.append(combine(*stops) if all(stops) else zero)
        return Table(first.alphabet, rows, finals, 0, range(len(rows)), first.kind)


def product(first: Table, second: Table, limit: int = MAX_PAIRS) -> Product:
    """Explore the reachable pairs of states."""
    pairs = [(first.initial, second.initial)]
    number = {pairs[0]: 0}
    targets = []
    for left, right in pairs:
        left_row, right_row = first.rows[left], second.rows[right]
        row = {}
        for symbol in min(left_row, right_row, key=len):
            if symbol in left_row and symbol in right_row:
                pair = left_row[symbol][0], right_row[symbol][0]
                row[symbol] = number.setdefault(pair, len(pairs))
                if len(number) > len(pairs):
                    pairs.append(pair)
        targets.append(row)
        if len(pairs) > limit + len(first) + len(second):
            raise LimitError(
                f"automata of {len(first):,} and {len(second):,} states reach more than "
                f"{limit:,} pairs of states; minimize() them first"
            )
    return Product(first, second, pairs, targets)


def matching(table: Table, pattern: DFA) -> Table:
    """Return the trim table that keeps the weights of the words that match, and no others."""
    language = indicator_table(pattern)
    return trim(product(table, language).weighted(lambda weight, _: weight))


def condition(table: Table, pattern: DFA) -> Table:
    """Return the distribution of the words that match a pattern."""
    part = matching(table, pattern)
    if not any(part.finals):
        raise WordError(
            "the pattern has probability 0, so there is nothing to condition on; "
            "it has to match a whole word, so write ... (or .* in a regex) for any run"
        )
    return normalize(renumbered(part))
