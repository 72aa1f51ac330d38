"""How often a word uses each state and arc, in floats: what a picture shows as line width.

A state's expected visits are its prefix mass times its suffix mass, over the total mass.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from pfa_ext.automaton.expectations import prefix_masses
from pfa_ext.automaton.mass import row_sums, suffix_masses
from pfa_ext.automaton.table import Table
from pfa_ext.core.errors import ConvergenceError, ModelError
from pfa_ext.core.weights import ROW_TOLERANCE, Kind, same_weight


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
        return _traffic(table.converted(Kind.FLOAT))
    except (ModelError, ConvergenceError):
        return None


def _traffic(table: Table) -> Traffic | None:
    before = prefix_masses(table)
    is_normalised = all(same_weight(total, 1, ROW_TOLERANCE) for total in row_sums(table))
    if is_normalised and math.inf not in before:
        return Traffic(before, [1.0] * len(table), is_stochastic=True)
    after = suffix_masses(table)
    total = after[table.initial]
    if not 0 < total < math.inf:
        return None
    return Traffic(before, [mass / total for mass in after], is_stochastic=False)
