"""A grammar as a branching process: whether it stops, and what it does on average.

See Booth and Thompson (1973), and Chi (1999) for renormalising.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from pfa_ext.core.errors import ModelError
from pfa_ext.core.linear import is_infinite, solve
from pfa_ext.core.weights import ROW_TOLERANCE, Kind, Weight, log_weight
from pfa_ext.grammar.equations.fixed_point import Term, least_solution
from pfa_ext.grammar.table import Body, RuleTable

_BELOW_ONE = math.nextafter(1, 0)
_ROUNDING = 1e-14


def stopping_chances(table: RuleTable) -> list[Weight]:
    """Return the probability that a derivation from each nonterminal is finite.

    With exact weights, a value equals one only if it is one.
    """
    equations: list[list[Term]] = [[] for _ in range(table.size)]
    for parent, body, weight in table.rules():
        equations[parent].append((weight, [child for child in body if child >= 0]))
    if table.kind is Kind.FLOAT:
        return [min(value, 1.0) for value in least_solution(equations, Kind.FLOAT, ROW_TOLERANCE)]
    values = least_solution(equations, Kind.EXACT)
    return [
        rounded_chance(value, is_one=False) if type(value) is float else value for value in values
    ]


def rounded_chance(value: Weight, *, is_one: bool) -> float:
    """Return a probability as a float that is 1.0 only where it is one."""
    return 1.0 if is_one else min(float(value), _BELOW_ONE)


def mass_of(body: Body, chances: Sequence[Weight]) -> Weight:
    """Return the probability that all of some children stop."""
    return math.prod(chances[child] for child in body if child >= 0)


def conditioned_weights(table: RuleTable, chances: Sequence[Weight]) -> list[float]:
    """Return the rules' probabilities given that the derivation stops."""
    if not chances[table.start]:
        raise ModelError("the grammar derives no word; give it a rule that ends the recursion")
    return [
        float(weight * mass_of(body, chances) / chances[parent]) if chances[parent] else 0.0
        for parent, body, weight in table.rules()
    ]


def expected_uses(table: RuleTable) -> list[Weight]:
    """Return how often a derivation uses each rule on average, which may be `math.inf`."""
    above: list[list[tuple[int, Weight]]] = [[] for _ in range(table.size)]
    for parent, body, weight in table.rules():
        for child in body:
            if child >= 0:
                above[child].append((parent, weight))
    roots = [table.kind.convert(int(symbol == table.start)) for symbol in range(table.size)]
    visits = bounds = solve(above, roots, table.kind)
    if table.kind is Kind.FLOAT:  # rounding can leave a critical grammar just short of diverging
        raised = [[(parent, weight * (1 + _ROUNDING)) for parent, weight in row] for row in above]
        bounds = solve(raised, roots, table.kind)
    return [
        math.inf if is_infinite(bounds[parent]) else visits[parent] * weight
        for parent, _, weight in table.rules()
    ]


def expected_length(table: RuleTable) -> Weight:
    """Return the mean number of terminals, for a grammar that surely stops."""
    lengths = [sum(child < 0 for child in body) for body in table.bodies]
    terms = [uses * n for uses, n in zip(expected_uses(table), lengths, strict=True) if n]
    return math.inf if any(map(is_infinite, terms)) else sum(terms, table.kind.zero)


def entropy(table: RuleTable, *, exact: bool) -> Any:
    """Return the entropy of the derivations: each rule's expected uses times its surprise."""
    if exact and table.kind is not Kind.EXACT:
        raise ModelError("a closed form needs exact weights; use to_exact()")
    terms = [(u, w) for u, w in zip(expected_uses(table), table.weights, strict=True) if w != 1]
    if any(is_infinite(uses) for uses, _ in terms):
        return math.inf
    if not exact:
        return math.fsum(-uses * log_weight(weight) for uses, weight in terms)
    import sympy

    return sympy.Add(*(-sympy.S(uses) * sympy.log(sympy.S(weight)) for uses, weight in terms))
