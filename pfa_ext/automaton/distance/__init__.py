"""The distances d₁, d₂, ... and d∞ of de la Higuera and Oncina (2004), over all words."""

from __future__ import annotations

import math
from dataclasses import replace
from numbers import Real

from pfa_ext.automaton.distance.budget import Budget
from pfa_ext.automaton.distance.maximum import maximum_distance
from pfa_ext.automaton.distance.odd import odd_power_bounds
from pfa_ext.automaton.distance.powers import PowerSums
from pfa_ext.automaton.distance.result import Distance
from pfa_ext.automaton.equivalence import counterexample
from pfa_ext.automaton.estimation import Distribution, distribution_tables
from pfa_ext.automaton.mass import exact_rows
from pfa_ext.automaton.precision import needs_fractions
from pfa_ext.automaton.table import Table, aligned
from pfa_ext.core.errors import ArgumentError, require_count
from pfa_ext.core.weights import Kind

__all__ = ["MAX_ORDER", "MAX_STEPS", "Distance", "distance"]

MAX_STEPS = 100_000
"""The default work of a search: the prefixes that it visits, long fractions counting for more."""

MAX_ORDER = 64
"""The largest finite order."""

_ODD_TOLERANCE = 1e-9
_ROUNDING = 1e-14
_FEW_PAIRS = 400


def distance(
    a: Distribution,
    b: Distribution,
    order: float,
    *,
    tolerance: float | None = None,
    max_steps: int = MAX_STEPS,
) -> Distance:
    """Return (Σ|a(x) - b(x)|^order)^(1/order), or for `math.inf` the largest difference.

    Either side may be a sample, and then every order is exact. So is every even order. The other
    cases are searches, which are exact where they finish. They stop with certified bounds once
    those are `tolerance` apart (by default 0 for infinity, else 1e-9), or after `max_steps`.

    >>> from pfa_ext import SDFA
    >>> half = SDFA.from_arcs([(0, "a", 0, "1/2")], final_weights={0: "1/2"}, initial_state=0)
    >>> third = SDFA.from_arcs([(0, "a", 0, "2/3")], final_weights={0: "1/3"}, initial_state=0)
    >>> distance(half, third, 1).exact, distance(half, third, 2).exact
    (7/18, sqrt(30)/30)
    >>> distance(half, {"": 3, "aa": 1}, math.inf)
    <Distance of order infinity: 1/4, at ''>
    """
    budget = _budget(order, tolerance, max_steps)
    first, second = distribution_tables(a, b)
    if needs_fractions(first, second):
        return _in_floats(_distance(exact_rows(first), exact_rows(second), order, budget))
    return _distance(first, second, order, budget)


def _in_floats(found: Distance) -> Distance:
    return replace(found, lower=float(found.lower), upper=float(found.upper), power=None)


def _distance(first: Table, second: Table, order: float, budget: Budget) -> Distance:
    first, second = _comparable(first, second)
    differing = counterexample(first, second)
    if differing is None:
        zero = first.kind.zero
        return Distance(order, zero, zero, None if isinstance(zero, float) else zero)
    if order != math.inf:
        found = _power_distance(first, second, int(order), budget)
    else:
        if _is_tree(first) or _is_tree(second):  # the search ends within the tree
            budget = budget._replace(steps=math.inf)
        found = maximum_distance(first, second, first.alphabet.encode(differing), budget)
    if order == 1 or found.upper <= 2 * found.lower + budget.tolerance:
        return found
    # No order exceeds d₁, whose first bound is already tight where two automata nearly agree.
    ceiling = _power_distance(first, second, 1, Budget(0.0, 0)).upper
    return replace(found, upper=max(found.lower, min(found.upper, ceiling)))


def _budget(order: float, tolerance: float | None, max_steps: int) -> Budget:
    if isinstance(order, bool) or not (order == math.inf or order in range(1, MAX_ORDER + 1)):
        raise ArgumentError(
            f"order must be a whole number from 1 to {MAX_ORDER}, or math.inf, not {order!r}"
        )
    if tolerance is None:
        tolerance = 0.0 if order == math.inf else _ODD_TOLERANCE
    if not (isinstance(tolerance, Real) and tolerance >= 0):
        raise ArgumentError(f"tolerance must be a number of at least 0, not {tolerance!r}")
    return Budget(tolerance, require_count("max_steps", max_steps))


def _comparable(first: Table, second: Table) -> tuple[Table, Table]:
    """Put two tables in one arithmetic that has an order, over one alphabet."""
    for table in (first, second):
        table.require_numbers("a distance")
    kind = min(max(first.kind, second.kind), Kind.FLOAT)
    return aligned(first.converted(kind), second.converted(kind))


def _is_tree(table: Table) -> bool:
    return sum(map(len, table.rows)) == len(table) - 1


def _power_distance(first: Table, second: Table, order: int, budget: Budget) -> Distance:
    sums = PowerSums(first, second, order)
    if _is_tree(first) or _is_tree(second):
        lower = upper = magnitude = sums.exhaustive()
    else:
        lower, upper = odd_power_bounds(sums, budget) if order % 2 else [sums.signed(sums.root)] * 2
        magnitude = 2**order * sum(sums.apart(sums.root))
    if first.kind is Kind.EXACT:
        return Distance.from_powers(order, lower, upper)
    noise = _ROUNDING * magnitude
    if order > 1 and upper <= 1e8 * noise and len(first) * len(second) <= _FEW_PAIRS:
        # The binomial terms cancelled. Floats are fractions, and those lose no digits.
        return _in_floats(_power_distance(exact_rows(first), exact_rows(second), order, budget))
    return Distance.from_powers(order, max(0.0, lower - noise), max(0.0, upper) + noise)
