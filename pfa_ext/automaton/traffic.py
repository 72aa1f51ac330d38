"""How often a word uses each state and arc, in floats: what a picture shows as line width.

A state's expected visits are its prefix mass times its suffix mass, over the total mass.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from pfa_ext.automaton.table import Table
from pfa_ext.core.errors import ConvergenceError
from pfa_ext.core.linear import SparseRows, solve
from pfa_ext.core.weights import ROW_TOLERANCE, Kind


class Traffic(NamedTuple):
    """Each state's prefix mass, and its suffix mass as a share of the total."""

    before: Sequence[Any]
    after: Sequence[Any]
    is_stochastic: bool

    def of_state(self, state: int) -> float:
        """Return the expected visits of one word."""
        return self.of_arc(state, 1.0, state)

    def of_arc(self, source: int, weight: float, target: int) -> float:
        """Return the expected uses by one word."""
        before, after = self.before[source], self.after[target]
        return float(before * weight * after) if before and after else 0.0  # one may be infinite


def traffic_of(table: Table) -> Traffic | None:
    """Return the traffic of the normalised automaton; `None` where floats give no distribution."""
    if table.has_unknowns:
        return None
    try:
        rows = [[(target, float(w)) for target, w in row.values()] for row in table.rows]
        return _traffic(rows, list(map(float, table.finals)), table.initial)
    except (OverflowError, ConvergenceError):
        return None


def _traffic(rows: SparseRows, finals: list[float], initial: int) -> Traffic | None:
    columns: list[list[tuple[int, Any]]] = [[] for _ in rows]
    for source, row in enumerate(rows):
        for target, weight in row:
            columns[target].append((source, weight))
    before = solve(columns, [float(state == initial) for state in range(len(rows))], Kind.FLOAT)
    if math.inf not in before and all(
        abs(sum(weight for _, weight in row) + final - 1) <= ROW_TOLERANCE
        for row, final in zip(rows, finals, strict=True)
    ):
        return Traffic(before, [1.0] * len(rows), is_stochastic=True)
    after = solve(rows, finals, Kind.FLOAT)
    if not 0 < after[initial] < math.inf:
        return None
    return Traffic(before, [mass / after[initial] for mass in after], is_stochastic=False)
