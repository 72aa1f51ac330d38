"""Total mass and normalisation: Theorem 5 of de la Higuera and Oncina (2004), on a trim table."""

from __future__ import annotations

import contextlib
import math
import sys
from fractions import Fraction

from pfa_ext.automaton.precision import balanced
from pfa_ext.automaton.reachability import entrances, exits, incoming_arcs, trim
from pfa_ext.automaton.table import Table
from pfa_ext.core.errors import ModelError
from pfa_ext.core.linear import is_infinite, solve
from pfa_ext.core.weights import (
    ROW_TOLERANCE,
    Kind,
    Weight,
    brief,
    from_flint,
    same_weight,
    simplified,
    times_power_of_two,
    to_flint,
)

_SMALL_MASS = sys.float_info.min / sys.float_info.epsilon  # below this, terms lose digits
_MEND = "use WeightedDFA(...).normalize() to turn any weights into probabilities"


def suffix_masses(table: Table) -> list[Weight]:
    """Return each state's total weight of suffixes, `math.inf` where it diverges."""
    rows, finals = [list(row.values()) for row in table.rows], list(table.finals)
    if table.kind is Kind.EXACT:
        one = table.kind.one
        for state in _stochastic_states(table):
            rows[state], finals[state] = [], one
    return solve(rows, finals, table.kind)


def _stochastic_states(table: Table) -> set[int]:
    """Return the states that reach only live rows that sum to one. Their mass needs no solve."""
    states = {state for state, total in enumerate(row_sums(table)) if total == 1}
    if states:
        states &= exits(table).keys()
        incoming = incoming_arcs(table)
        others = [state for state in range(len(table)) if state not in states]
        for state in others:
            sources = states.intersection(source for _, source in incoming[state])
            states -= sources
            others.extend(sources)
    return states


def require_finite(masses: list[Weight]) -> list[Weight]:
    """Refuse the sums of a stochastic table that diverged, as they can only by rounding."""
    if any(map(is_infinite, masses)):
        raise ModelError("the weight of a cycle rounds to 1 in floats; use to_exact() first")
    return masses


def total_mass(table: Table) -> Weight:
    """Return the sum of the weights of all words."""
    table, mass, exponent = _masses_in_range(trim(table))
    total = mass[table.initial]
    return times_power_of_two(float(total), exponent) if exponent else total


def _masses_in_range(table: Table) -> tuple[Table, list[Weight], int]:
    """Return a trim table over some power of two, its suffix masses, and that exponent."""
    mass = suffix_masses(table)
    if table.kind is not Kind.FLOAT or not any(table.finals):
        return table, mass, 0
    if min(mass) < _SMALL_MASS or (max(mass) == math.inf and _has_heavy_row(table)):
        with contextlib.suppress(OverflowError):  # only a cycle far above weight 1 does that
            table, exponent = balanced(table)
            return table, suffix_masses(table), exponent
    return table, mass, 0


def _has_heavy_row(table: Table) -> bool:
    return bool(max(row_sums(table)) > 1 + ROW_TOLERANCE)


def row_sums(table: Table) -> list[Weight]:
    """Return the sum of each state's choices, stopping included."""
    return [
        sum((weight for _, weight in row.values()), final)
        for row, final in zip(table.rows, table.finals, strict=True)
    ]


def normalize(table: Table) -> Table:
    """Push the weights so that each state's choices sum to one.

    Scaling each arc by the suffix mass of its target over that of its source
    telescopes along a path, so every word's weight is divided by the total mass.
    """
    table, mass, _ = _masses_in_range(trim(table))
    if is_infinite(mass[table.initial]):
        raise ModelError("the total mass is infinite, so there is no distribution; lighten a cycle")
    if not any(table.finals):
        raise ModelError("every word has weight 0, so there is no distribution to normalise to")
    if not all(mass):
        raise ModelError(
            f"the mass from state {table.names[mass.index(0)]!r} is below the least float; "
            "use to_exact() first"
        )
    if table.kind is Kind.EXACT:
        fast = list(map(to_flint, mass))
        return table.reweighted(
            arc=lambda source, w, target: from_flint(fast[target] / fast[source] * to_flint(w)),
            final=lambda state, w: from_flint(to_flint(w) / fast[state]) if w else w,
        )
    return table.reweighted(
        arc=lambda source, weight, target: simplified(weight * (mass[target] / mass[source])),
        final=lambda state, weight: simplified(weight / mass[state]),
    )


def rescale_rows(table: Table) -> Table:
    """Divide each state's choices by their sum."""
    sums = row_sums(table)
    return table.reweighted(
        arc=lambda source, weight, _: weight / sums[source],
        final=lambda state, weight: weight / sums[state] if weight else weight,
    )


def exact_rows(table: Table) -> Table:
    """Take the floats of a stochastic table at their binary values, each row summing to one."""
    return rescale_rows(table.converted(Kind.EXACT))


def float_table(table: Table) -> Table:
    """Round each weight to a float, unless that would change which words have weight."""
    rounded = table.converted(Kind.FLOAT)
    if sum(map(bool, rounded.weights())) < sum(map(bool, table.weights())):
        raise ModelError(
            f"the weight {brief(min(filter(None, table.weights())))} is below the least float, "
            "and would become 0; keep the exact weights"
        )
    return rounded


def exact_table(table: Table) -> Table:
    """Replace each float by the fraction that it was most likely rounded from."""
    table.require_numbers("to_exact()")
    if table.kind is Kind.EXACT:
        return table
    return table.mapped(lambda weight: _likely_fraction(float(weight)), Kind.EXACT)


def _likely_fraction(value: float) -> Fraction:
    simple = Fraction(value).limit_denominator(1_000_000)
    return simple if float(simple) == value else Fraction(repr(value))


def require_stochastic(table: Table) -> None:
    """Refuse a table unless each row sums to one and a run stops with probability one."""
    tolerance = ROW_TOLERANCE if table.kind is Kind.FLOAT else 0.0
    for name, total in zip(table.names, row_sums(table), strict=True):
        if not same_weight(total, 1, tolerance):
            raise ModelError(f"the weights at state {name!r} sum to {brief(total)}, not 1; {_MEND}")
    trapped = entrances(table).keys() - exits(table).keys()
    if trapped:
        raise ModelError(
            f"a run that reaches state {table.names[min(trapped)]!r} never stops, "
            f"so the total mass is below 1; {_MEND}"
        )
