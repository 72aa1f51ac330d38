"""The least non-negative solution of x = b + Mx, one strongly connected component at a time.

Masses, expected visits and closures of unary rules are all such systems. By Perron and
Frobenius, an irreducible block with b != 0 has a finite solution exactly when the solution of
the linear system exists and is positive in every entry.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from pfa_ext.core.errors import LimitError
from pfa_ext.core.weights import Kind, Weight, from_flint, same_weight, simplified, to_flint

SparseRows: TypeAlias = Sequence[Sequence[tuple[int, Weight]]]
"""A matrix as one list of (column, positive weight) a row. Repeated columns add up."""

MAX_EXACT_COMPONENT = 6_000
"""The most unknowns in one exact solve, whose time grows with their cube."""


def solve(rows: SparseRows, constants: Sequence[Weight], kind: Kind) -> list[Weight]:
    """Sum the series b + Mb + M²b + ...; an entry that diverges is `math.inf`.

    A symbolic series is taken to converge unless it plainly diverges for all positive unknowns.

    >>> solve([[(0, 0.5), (1, 1.0)], [], [(2, 1.0)]], [0.0, 3.0, 1.0], Kind.FLOAT)
    [6.0, 3.0, inf]
    """
    solution = list(constants)
    for component in strong_components([[column for column, _ in row] for row in rows]):
        local = {node: position for position, node in enumerate(component)}
        block = [[(local[j], w) for j, w in rows[node] if j in local] for node in component]
        inflow = [_inflow(rows[node], constants[node], solution, local) for node in component]
        for node, value in zip(component, _solve_block(block, inflow, kind), strict=True):
            solution[node] = value
    return solution


def is_infinite(value: Weight) -> bool:
    """Tell whether an entry of a solution diverged."""
    return isinstance(value, float) and value == math.inf


def _inflow(
    row: Iterable[tuple[int, Weight]], total: Weight, solution: list[Weight], local: dict[int, int]
) -> Weight:
    for column, weight in row:
        if column not in local:
            if is_infinite(solution[column]):
                return math.inf
            term = weight * solution[column]
            total = total + term if total else term
    return simplified(total)


def _solve_block(block: SparseRows, inflow: list[Weight], kind: Kind) -> Sequence[Weight]:
    if not block[0] or not any(inflow):
        return inflow
    values: Sequence[Weight] | None
    if any(map(is_infinite, inflow)):
        values = None
    elif kind is Kind.SYMBOLIC:
        values = None if _diverges(block) else _solve_symbolic(block, inflow)
    elif len(block) == 1:
        add = math.fsum if kind is Kind.FLOAT else sum  # 0.7 + 0.2 + 0.1 must not fall short of 1
        leak = kind.one - add(weight for _, weight in block[0])
        values = [inflow[0] / leak] if leak > 0 else None
    elif kind is Kind.EXACT:
        values = _solve_exact(block, inflow)
    else:
        from pfa_ext.core.float_solve import solve_irreducible

        values = solve_irreducible(block, inflow)
    return [math.inf] * len(block) if values is None else values


def _solve_exact(block: SparseRows, inflow: list[Weight]) -> list[Weight] | None:
    from flint import fmpq_mat

    size = len(block)
    if size > MAX_EXACT_COMPONENT:
        raise LimitError(
            f"{size:,} states depend on each other, and an exact solve takes at most "
            f"{MAX_EXACT_COMPONENT:,}; use to_float()"
        )
    matrix = fmpq_mat(size, size)
    for i, row in enumerate(block):
        matrix[i, i] = 1
        for j, weight in row:
            matrix[i, j] -= to_flint(weight)
    try:
        values = matrix.solve(fmpq_mat(size, 1, list(map(to_flint, inflow)))).entries()
    except ZeroDivisionError:
        return None
    return list(map(from_flint, values)) if all(value > 0 for value in values) else None


def _diverges(block: SparseRows) -> bool:
    """Tell whether the powers of a symbolic block have an infinite sum, whatever flows into it.

    They do if they already have with each weight at its lower bound, or if an inflow of ones
    gives an entry that is negative.
    """
    from pfa_ext.core.expressions import lower_bound, positive_unknowns

    rows: Any = block
    positive = positive_unknowns(weight for row in rows for _, weight in row)
    rows = [[(j, weight.xreplace(positive)) for j, weight in row] for row in rows]
    ones = [Kind.SYMBOLIC.one] * len(block)
    bounds = [[(j, lower_bound(weight)) for j, weight in row] for row in rows]
    return any(
        _solve_symbolic(each, ones) is None
        for each in ([rows] if bounds == rows else [bounds, rows])
    )


def _solve_symbolic(block: SparseRows, inflow: list[Weight]) -> list[Weight] | None:
    import sympy
    from sympy.polys.matrices import DomainMatrix

    size = len(block)
    system = sympy.eye(size).row_join(sympy.Matrix(inflow))
    for i, row in enumerate(block):
        for j, weight in row:
            system[i, j] -= weight
    reduced, pivots = DomainMatrix.from_Matrix(system).to_field().rref()
    if pivots != tuple(range(size)):
        return None
    values = [value.factor() for value in reduced.to_Matrix()[:, size]]
    # Elimination takes a 0 in disguise for a pivot, and divides by it.
    is_singular = any(
        value.has(sympy.zoo, sympy.nan) or same_weight(value.as_numer_denom()[1], 0)
        for value in values
    )
    return None if is_singular or any(value.is_negative for value in values) else values


def strong_components(successors: Sequence[Iterable[int]]) -> Iterator[list[int]]:
    """Yield the strongly connected components, each after all those that it can reach.

    This is Tarjan's algorithm (1972), with its own stack so that a chain may be any length.
    """
    done = len(successors) + 1
    rank = [0] * len(successors)  # place on the stack, lowered to the oldest reachable place
    stack: list[int] = []
    for root in range(len(successors)):
        if rank[root]:
            continue
        stack.append(root)
        rank[root] = 1
        path = [(root, 1, iter(successors[root]))]
        while path:
            node, place, pending = path[-1]
            for successor in pending:
                if not rank[successor]:
                    stack.append(successor)
                    rank[successor] = len(stack)
                    path.append((successor, len(stack), iter(successors[successor])))
                    break
                rank[node] = min(rank[node], rank[successor])
            else:
                path.pop()
                if rank[node] < place:
                    rank[path[-1][0]] = min(rank[path[-1][0]], rank[node])
                    continue
                component = stack[place - 1 :]
                del stack[place - 1 :]
                for member in component:
                    rank[member] = done
                yield component
