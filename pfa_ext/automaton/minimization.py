"""The smallest automaton of a distribution, by partition refinement.

In a stochastic table, two states have the same suffix distribution exactly when their choices
have equal chances and lead to such states again (Carrasco and Oncina 1999). So this is
Hopcroft's algorithm (1971), started from the classes of equal rows. It reads only the arcs that
exist, so m arcs and n states take O(m log n) steps whatever the alphabet.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any

from pfa_ext.automaton.reachability import incoming_arcs, renumbered
from pfa_ext.automaton.table import Table
from pfa_ext.core.errors import require_tolerance
from pfa_ext.core.weights import Kind, same_weight

ROUNDING = 1e-10
"""The relative difference below which two floats are taken for one weight."""


def minimize(table: Table, tolerance: float = ROUNDING) -> Table:
    """Merge the states of a stochastic table that have the same suffix distribution."""
    require_tolerance(tolerance)
    table = renumbered(table)
    block_of = _refine(table, _equal_rows(table, _weight_key(table, tolerance)))
    first: dict[int, int] = {}
    leader = [first.setdefault(block, state) for state, block in enumerate(block_of)]
    if len(first) == len(table):
        return table
    rows = [{a: (leader[to], w) for a, (to, w) in row.items()} for row in table.rows]
    return renumbered(replace(table, rows=rows))


def _weight_key(table: Table, tolerance: float) -> Callable[[Any], Hashable]:
    """Return a function that has one value on equal weights."""
    if table.kind is Kind.EXACT:
        return lambda weight: weight.as_integer_ratio()  # far quicker to hash than a fraction
    if table.kind is Kind.SYMBOLIC:
        return _first_equals(table.weights()).__getitem__
    groups = {}
    least: Any = 0.0  # comparing with a group's least member keeps a group from drifting
    for weight in sorted(set(table.weights())):
        least = groups[weight] = least if same_weight(least, weight, tolerance) else weight
    return groups.__getitem__


def _first_equals(weights: Iterable[Any]) -> dict[Any, Any]:
    """Map each expression to the first that equals it."""
    from pfa_ext.core.expressions import fingerprint

    firsts = {}
    candidates: defaultdict[Hashable, list[Any]] = defaultdict(list)
    for weight in dict.fromkeys(weights):
        alike = candidates[fingerprint(weight)]
        alike.append(weight)
        firsts[weight] = next(other for other in alike if same_weight(other, weight))
    return firsts


def _equal_rows(table: Table, key: Callable[[Any], Hashable]) -> list[set[int]]:
    blocks: defaultdict[Hashable, set[int]] = defaultdict(set)
    for state, (row, final) in enumerate(zip(table.rows, table.finals, strict=True)):
        blocks[key(final), *row, *[key(weight) for _, weight in row.values()]].add(state)
    return list(blocks.values())


def _refine(table: Table, blocks: list[set[int]]) -> list[int]:
    """Split blocks until each symbol leads from a block into one block; return each state's."""
    incoming = incoming_arcs(table)
    block_of = [0] * len(table)

    def enter(states: Iterable[int], block: int) -> None:
        for state in states:
            block_of[state] = block

    for block, states in enumerate(blocks):
        enter(states, block)
    # A split appends its smaller half, so each state is in O(log n) of the splitters.
    for splitter in blocks:
        sources: defaultdict[int, list[int]] = defaultdict(list)
        for state in splitter:
            for symbol, source in incoming[state]:
                sources[symbol].append(source)
        for states_before in sources.values():
            touched: defaultdict[int, set[int]] = defaultdict(set)
            for source in states_before:
                touched[block_of[source]].add(source)
            for block, part in touched.items():
                whole = blocks[block]
                if len(part) < len(whole):
                    smaller = part if 2 * len(part) <= len(whole) else whole - part
                    whole -= smaller
                    enter(smaller, len(blocks))
                    blocks.append(smaller)
    return block_of
