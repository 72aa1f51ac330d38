"""Which states matter: the shortest way to each, the shortest way out, and trimming."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeAlias

from pfa_ext.automaton.table import Table

Steps: TypeAlias = dict[int, tuple[int, int] | None]
"""A breadth-first tree: each state's (symbol, neighbour) towards a root, `None` at a root."""


def entrances(table: Table) -> Steps:
    """Map each reachable state to the last step of its shortlex-least access word."""
    steps: Steps = {table.initial: None}
    queue = [table.initial]
    for state in queue:
        for symbol, (target, _) in table.rows[state].items():
            if target not in steps:
                steps[target] = (symbol, state)
                queue.append(target)
    return steps


def incoming_arcs(table: Table) -> list[list[tuple[int, int]]]:
    """Return the (symbol, source) of the arcs into each state."""
    incoming: list[list[tuple[int, int]]] = [[] for _ in table.rows]
    for source, row in enumerate(table.rows):
        for symbol, (target, _) in row.items():
            incoming[target].append((symbol, source))
    return incoming


def exits(table: Table) -> Steps:
    """Map each live state to the first step of a shortest suffix of positive weight."""
    incoming = incoming_arcs(table)
    steps: Steps = {state: None for state, weight in enumerate(table.finals) if weight}
    queue = list(steps)
    for state in queue:
        for symbol, source in incoming[state]:
            if source not in steps:
                steps[source] = (symbol, state)
                queue.append(source)
    return steps


def witness(steps: Steps, state: int) -> list[int]:
    """Return the symbols from a state to its root: with `exits`, a suffix of positive weight."""
    codes = []
    while (step := steps[state]) is not None:
        symbol, state = step
        codes.append(symbol)
    return codes


def access_word(steps: Steps, state: int) -> list[int]:
    """Return the word that leads to a state, given `entrances`."""
    return witness(steps, state)[::-1]


def trim(table: Table) -> Table:
    """Keep the states that lie on a path of positive weight, or else the initial one alone."""
    live = exits(table)
    if table.initial not in live:
        return replace(table.restricted([table.initial]), rows=[{}])
    return table.restricted(sorted(entrances(table).keys() & live.keys()))


def reachable(table: Table) -> Table:
    """Keep the states that some prefix of positive weight leads to."""
    return table.restricted(sorted(entrances(table)))


def renumbered(table: Table) -> Table:
    """Name the reachable states 0, 1, ... in the shortlex order of their access words."""
    new = {state: position for position, state in enumerate(entrances(table))}
    rows = [{a: (new[to], w) for a, (to, w) in table.rows[state].items()} for state in new]
    finals = [table.finals[state] for state in new]
    return Table(table.alphabet, rows, finals, 0, range(len(new)), table.kind)
