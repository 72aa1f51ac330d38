"""The least solution of a grammar's equations, one strongly connected component at a time.

The chances of stopping and of deriving the empty word are such solutions. A component is solved
exactly where it is linear, or where the answer is one (Etessami and Yannakakis 2009).
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from pfa_ext.core.errors import ModelError
from pfa_ext.core.linear import solve, strong_components
from pfa_ext.core.weights import Kind, Weight, kind_of
from pfa_ext.grammar.equations.newton import Polynomials
from pfa_ext.grammar.rule import is_one
from pfa_ext.grammar.table import grounded

Term: TypeAlias = tuple[Weight, Sequence[int]]
"""A coefficient, and the unknowns that it multiplies."""

Equations: TypeAlias = Sequence[Sequence[Term]]
"""For each unknown, the terms whose sum it equals."""


def least_solution(equations: Equations, kind: Kind, tolerance: float = 0.0) -> list[Weight]:
    """Solve x = P(x). In exact arithmetic, a value that needed Newton's method is a float.

    `tolerance` is how far from one the coefficients of a row that loses nothing may sum.

    >>> least_solution([[(0.75, [0, 0]), (0.25, [])]], Kind.FLOAT)
    [0.3333333333333333]
    """
    alive = grounded((x, needs) for x, row in enumerate(equations) for w, needs in row if w)
    live = [[term for term in row if term[0] and alive.issuperset(term[1])] for row in equations]
    values = [kind.zero] * len(equations)
    for component in strong_components([[x for _, xs in row for x in xs] for row in live]):
        if component[0] not in alive:
            continue
        local = {x: position for position, x in enumerate(component)}
        block = [[_substituted(term, local, values) for term in live[x]] for x in component]
        is_closed = all(
            x in local or values[x] == 1 for y in component for _, xs in equations[y] for x in xs
        )
        if is_closed and _is_surely_finite(block, kind, tolerance):
            solution = [kind.one] * len(block)
        else:
            solution = _solve_block(block)
        for x, value in zip(component, solution, strict=True):
            values[x] = value
    return values


def require_rational(values: Sequence[Weight], kind: Kind, subject: str) -> None:
    """Refuse to let a root from Newton's method pass for an exact number."""
    if kind is Kind.EXACT and kind_of(values) is not Kind.EXACT:
        raise ModelError(
            f"{subject} is the root of a nonlinear equation, so it may be irrational; "
            "use to_float()"
        )


def _substituted(term: Term, local: dict[int, int], values: Sequence[Weight]) -> Term:
    weight, unknowns = term
    known = math.prod((values[x] for x in unknowns if x not in local), start=weight)
    return known, [local[x] for x in unknowns if x in local]


def _is_surely_finite(block: Equations, kind: Kind, tolerance: float) -> bool:
    """Tell whether the block is a branching process that dies out with probability one.

    It does when an individual of one type has on average at most one next descendant of that
    type: the spectral radius is then at most one, and this needs only a linear solve.
    """
    if kind_of(weight for row in block for weight, _ in row) is not kind:
        return False
    if not all(is_one(sum(weight for weight, _ in row), tolerance) for row in block):
        return False
    onward = [[(x, weight) for weight, xs in row for x in xs if x] for row in block]
    returns = [sum((w * xs.count(0) for w, xs in row), kind.zero) for row in block]
    return bool(solve(onward, returns, kind)[0] - 1 <= tolerance)


def _solve_block(block: Equations) -> list[Weight]:
    terms = [(head, weight, xs) for head, row in enumerate(block) for weight, xs in row]
    degree = max(len(xs) for *_, xs in terms)
    if degree <= 1:
        kind = kind_of(weight for _, weight, _ in terms)
        rows = [[(xs[0], kind.convert(w)) for w, xs in row if xs and w] for row in block]
        return solve(rows, [sum((w for w, xs in row if not xs), kind.zero) for row in block], kind)
    heads = np.array([head for head, *_ in terms])
    weights = np.array([weight for _, weight, _ in terms], dtype=float)
    factors = np.array([[*xs, *[-1] * (degree - len(xs))] for *_, xs in terms])
    return list(Polynomials(len(block), heads, weights, factors).least_solution().tolist())
