"""Expected visits, and the sums over them: counts, length, entropy and divergence.

The formulas for entropy and divergence are Carrasco's (1997): each is a sum over the choices,
weighted by how often one word makes that choice.
"""

from __future__ import annotations

import math
import sys
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import starmap
from typing import Any, Literal, TypeAlias

from pfa_ext.automaton.mass import exact_rows, require_finite
from pfa_ext.automaton.pairs import product
from pfa_ext.automaton.precision import LONG_RUN, needs_fractions
from pfa_ext.automaton.reachability import reachable
from pfa_ext.automaton.table import Table, aligned
from pfa_ext.core.errors import ArgumentError
from pfa_ext.core.linear import solve
from pfa_ext.core.weights import Kind, Weight, log_weight, saturated_float, simplified

Grouping: TypeAlias = Literal["transition", "symbol", "state"]
_LogTerms: TypeAlias = Iterable[tuple[Weight, Weight]]
"""The (coefficient, argument) of each logarithm in a sum."""

_SERIES = 1_000  # within one part in this many of 1, ln x and x - 1 nearly cancel
_TRIAL_DIVISION = 10_000


def prefix_masses(table: Table) -> list[Weight]:
    """Return each state's total weight of prefixes: in a stochastic table, its expected visits."""
    columns: list[list[tuple[int, Weight]]] = [[] for _ in table.rows]
    for source, _, target, weight in table.arcs():
        columns[target].append((source, weight))
    start = [table.kind.zero] * len(table)
    start[table.initial] = table.kind.one
    return solve(columns, start, table.kind)


def expected_length(table: Table) -> Weight:
    """Return the mean number of symbols in a word."""
    table = reachable(table)
    rows = [list(row.values()) for row in table.rows]
    going_on = [sum((weight for _, weight in row), table.kind.zero) for row in rows]
    return solve(rows, going_on, table.kind)[table.initial]


def expected_counts(table: Table, by: Grouping) -> dict[Any, Weight]:
    """Return how often one word uses each transition, symbol or state, on average."""
    visits = prefix_masses(table)
    if by == "state":
        return dict(zip(table.names, visits, strict=True))
    if by not in ("transition", "symbol"):
        raise ArgumentError(f"by must be 'transition', 'symbol' or 'state', not {by!r}")
    symbols, zero = table.alphabet.symbols, table.kind.zero
    counts: dict[Hashable, Weight] = dict.fromkeys(symbols if by == "symbol" else (), zero)
    for source, code, _, weight in table.arcs():
        key = symbols[code] if by == "symbol" else (table.names[source], symbols[code])
        counts[key] = simplified(counts.get(key, zero) + visits[source] * weight)
    return counts


def entropy(table: Table, *, exact: bool) -> Any:
    """Return minus the mean logarithm of a word's probability."""
    table = reachable(table)
    closed = _is_closed_form(exact, table)
    terms = (
        (-visits * weight, weight)
        for state, visits in enumerate(_visits(table, closed))
        for weight in _choices(table, state).values()
    )
    return _closed_sum(terms) if closed else math.fsum(starmap(_times_log, terms)) + 0.0


def divergence(first: Table, second: Table, *, exact: bool) -> Any:
    """Return the mean, under the first table, of the logarithm of the two probabilities' ratio."""
    closed = _is_closed_form(exact, first, second)
    if needs_fractions(first, second):
        first, second = exact_rows(first), exact_rows(second)
    kind = max(first.kind, second.kind)
    both = product(*aligned(first.converted(kind), second.converted(kind)))
    choices = [(_choices(both.first, q), _choices(both.second, r)) for q, r in both.pairs]
    if not all(ours.keys() <= theirs.keys() for ours, theirs in choices):
        if not closed:
            return math.inf
        import sympy

        return sympy.oo
    pair_visits = _visits(both.weighted(lambda weight, _: weight), closed)
    visited = zip(pair_visits, choices, strict=True)
    if closed:
        return _closed_sum(
            (visits * weight, weight / theirs[choice])
            for visits, (ours, theirs) in visited
            for choice, weight in ours.items()
        )
    return math.fsum(
        _divergence_term(visits, ours.get(choice, 0), weight)
        for visits, (ours, theirs) in visited
        for choice, weight in theirs.items()
    )


def _choices(table: Table, state: int) -> dict[int | None, Weight]:
    """Return a state's positive weights by symbol; `None` is stopping."""
    choices: dict[int | None, Weight] = {a: w for a, (_, w) in table.rows[state].items()}
    return {**choices, None: table.finals[state]} if table.finals[state] else choices


def _is_closed_form(exact: bool, *tables: Table) -> bool:
    if exact and any(table.kind is Kind.FLOAT for table in tables):
        raise ArgumentError("exact=True needs exact weights, not floats; use to_exact() first")
    return exact or any(table.has_unknowns for table in tables)


def _visits(table: Table, closed: bool) -> list[Weight]:
    """Return the expected visits, in floats where those are both wanted and accurate."""
    if not closed:
        visits = prefix_masses(table.converted(Kind.FLOAT))
        if table.kind is Kind.FLOAT or sum(visits) < LONG_RUN:
            return require_finite(visits)
    return prefix_masses(table)


def _times_log(factor: Weight, value: Weight) -> float:
    """Return factor ln(value), also where a huge factor meets a value that rounds to 1."""
    if not 0.5 < value < 2:
        return saturated_float(factor) * log_weight(value)
    step = float(value - 1)
    return saturated_float(factor * (value - 1)) * (math.log1p(step) / step if step else 1.0)


def _divergence_term(visits: Weight, p: Weight, q: Weight) -> float:
    """Return visits (p ln(p/q) - p + q). The added terms sum to 0, and leave nothing to cancel."""
    if not p:
        return saturated_float(visits * q)
    gap: Any = q - p
    if abs(gap) * _SERIES < p:
        series = sum(float(-gap / p) ** power / (power + 2) for power in range(6))
        return saturated_float(visits * gap * (gap / p)) * series
    if abs(gap) < p / 2:
        return saturated_float(visits * p) * (float(gap / p) - math.log1p(gap / p))
    if visits * p > sys.float_info.max:
        return math.inf
    return float(visits * p) * (log_weight(p) - log_weight(q)) + saturated_float(visits * gap)


def _closed_sum(terms: _LogTerms) -> Any:
    """Collect the terms by the logarithms of primes, so that equal sums look equal."""
    import sympy

    def factors(value: Any) -> Iterator[tuple[Any, int]]:
        if value.is_Rational:
            yield from sympy.factorrat(value, limit=_TRIAL_DIVISION).items()
        else:
            yield value, 1

    by_argument: defaultdict[Weight, Any] = defaultdict(int)
    for coefficient, argument in terms:
        by_argument[argument] += coefficient
    by_factor: defaultdict[Any, Any] = defaultdict(int)
    for argument, coefficient in by_argument.items():
        for factor, power in factors(Kind.SYMBOLIC.convert(argument)):
            by_factor[factor] += power * coefficient
    return sympy.Add(*(simplified(c) * sympy.log(factor) for factor, c in by_factor.items()))
