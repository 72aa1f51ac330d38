"""The two places where floats fail an automaton: masses out of range, and cycles near weight 1."""

from __future__ import annotations

import math

from pfa_ext.automaton.reachability import exits
from pfa_ext.automaton.table import Table
from pfa_ext.core.linear import solve, strong_components
from pfa_ext.core.weights import Kind

LONG_RUN = 1e5
"""A float solve loses about as many digits as the expected length has. This many is too many."""

_EXACT_STATES = 200


def balanced(table: Table) -> tuple[Table, int]:
    """Move powers of two along the arcs of a trim float table, to bring each suffix mass near 1.

    Every word's weight is divided by two to the power that is returned, with no rounding.
    """
    level = list(map(round, _log_masses(table)))
    moved = table.reweighted(
        arc=lambda source, weight, target: math.ldexp(weight, level[target] - level[source]),
        final=lambda state, weight: math.ldexp(weight, -level[state]),
    )
    return moved, level[table.initial]


def _log_masses(table: Table) -> list[float]:
    """Return each state's binary log mass, over the suffixes that never turn away from a stop."""
    nearness = {state: rank for rank, state in enumerate(exits(table))}
    logs = [-math.inf] * len(table)
    for component in strong_components([[to for to, _ in row.values()] for row in table.rows]):
        for state in sorted(component, key=nearness.__getitem__):
            terms = [math.log2(weight) + logs[to] for to, weight in table.rows[state].values()]
            if table.finals[state]:
                terms.append(math.log2(table.finals[state]))
            top = max(terms)
            logs[state] = top + math.log2(sum(2 ** (term - top) for term in terms))
    return logs


def needs_fractions(*tables: Table) -> bool:
    """Tell whether small stochastic tables hold floats that would spoil a linear solve.

    A state that stops with chance 1e-12 loops with 1 - 1e-12, which keeps four digits of it.
    """
    if any(table.kind is Kind.SYMBOLIC or len(table) > _EXACT_STATES for table in tables):
        return False
    return any(table.kind is Kind.FLOAT for table in tables) and any(map(_runs_long, tables))


def _runs_long(table: Table) -> bool:
    rows = [[(to, float(weight)) for to, weight in row.values()] for row in table.rows]
    return bool(max(solve(rows, [1.0] * len(rows), Kind.FLOAT)) > LONG_RUN)
