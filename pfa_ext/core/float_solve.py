"""Solve one irreducible block of x = b + Mx in floats, and check the residual of every entry."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from pfa_ext.core.arrays import Floats
from pfa_ext.core.errors import ConvergenceError

if TYPE_CHECKING:
    from pfa_ext.core.linear import SparseRows
    from pfa_ext.core.weights import Weight

_DENSE_SIZE = 300
_RESIDUAL = 1e-13  # relative to each entry, since normalising divides by the small ones too
_NARROW_BAND = 2e9  # operations that a banded elimination may take
_REFINEMENTS = 40
_RESTARTS = 10
_POWER_STEPS = 300


def solve_irreducible(block: SparseRows, inflow: Sequence[Weight]) -> list[Weight] | None:
    """Return the positive solution, or `None` where the series diverges."""
    size = len(block)
    sources = np.repeat(np.arange(size), [len(row) for row in block])
    targets = np.array([column for row in block for column, _ in row])
    weights = np.array([weight for row in block for _, weight in row], dtype=float)
    constants = np.array(inflow, dtype=float)
    # Where no row loses weight, beyond rounding, a solver would return noise of either sign.
    if np.bincount(sources, weights).min() >= 1 - np.finfo(float).eps:
        return None
    values: Floats | None
    if size <= _DENSE_SIZE:
        system = np.eye(size)
        np.subtract.at(system, (sources, targets), weights)
        values = _solve_dense(system, constants)
    else:
        from scipy.sparse import csr_array

        values = _solve_sparse(csr_array((weights, (sources, targets)), (size, size)), constants)
    return list(values.tolist()) if values is not None and np.all(values >= 0) else None


def _solve_dense(system: Floats, constants: Floats) -> Floats | None:
    """Try LAPACK, whose row exchanges can wipe out the entries that are far below the largest."""
    with contextlib.suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        values = np.asarray(np.linalg.solve(system, constants), dtype=float)
        is_accurate = np.abs(constants - system @ values) <= _RESIDUAL * (np.abs(system) @ values)
        if is_accurate.all():
            return values
    return _eliminate(np.column_stack([system, constants]))


def _eliminate(augmented: Floats) -> Floats | None:
    """Pivot on the diagonal, where all pivots are positive exactly when the series converges."""
    with np.errstate(all="ignore"):
        for at in range(len(augmented)):
            if not augmented[at, at] > 0:
                return None
            row = augmented[at, at:] / augmented[at, at]
            augmented[:, at:] -= np.outer(augmented[:, at], row)
            augmented[at, at:] = row
    return augmented[:, -1]


def _solve_sparse(matrix: Any, constants: Floats) -> Floats | None:
    """Iterate on well-mixed graphs, where elimination fills in; eliminate on long thin ones."""
    from scipy.sparse import eye_array

    system = eye_array(len(constants), format="csr") - matrix
    if len(constants) * _bandwidth(matrix) ** 2 > _NARROW_BAND:
        if (values := _iterate(system, constants)) is not None:
            return values
        if _surely_diverges(matrix):
            return None
        if (values := _iterate(system, constants, _sweeps(system))) is not None:
            return values
    factors = _factorised(system, "COLAMD")
    return None if factors is None else np.asarray(factors.solve(constants), dtype=float)


def _factorised(system: Any, ordering: Literal["COLAMD", "NATURAL"]) -> Any:
    """Eliminate on the diagonal, which keeps the signs and so the digits of small entries."""
    from scipy.sparse.linalg import splu

    try:
        return splu(system.tocsc(), permc_spec=ordering, diag_pivot_thresh=0)
    except RuntimeError:  # singular
        return None


def _sweeps(system: Any) -> Any:
    """Return a Gauss-Seidel sweep each way, which carries values along a whole chain at once."""
    from scipy.sparse import tril, triu
    from scipy.sparse.linalg import LinearOperator

    lower, upper = (_factorised(part(system), "NATURAL") for part in (tril, triu))
    diagonal = system.diagonal()
    return LinearOperator(system.shape, lambda x: upper.solve(diagonal * lower.solve(x)))


def _surely_diverges(matrix: Any) -> bool:
    """Look for a vector v != 0 with Mv >= v >= 0, which bounds the spectral radius from below."""
    if matrix.diagonal().max() >= 1:
        return True
    vector = np.ones(matrix.shape[0])
    for _ in range(_POWER_STEPS):
        vector += matrix @ vector
        vector /= vector.max()
    for _ in range(_POWER_STEPS):
        shrinks = matrix @ vector < vector
        if not shrinks.any():
            return bool(vector.any())
        vector[shrinks] = 0
    return False


def _bandwidth(matrix: Any) -> float:
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    place = np.argsort(reverse_cuthill_mckee(matrix))
    sources, targets = matrix.nonzero()
    return float(np.abs(place[sources] - place[targets]).max())


def _iterate(system: Any, constants: Floats, preconditioner: Any = None) -> Floats | None:
    """Refine until each entry's residual is small; `None` where the Krylov method stalls."""
    from scipy.sparse.linalg import gcrotmk

    values = np.zeros_like(constants)
    magnitudes = abs(system)
    for _ in range(_REFINEMENTS):
        residual = constants - system @ values
        residual[np.abs(residual) <= _RESIDUAL * (magnitudes @ np.abs(values))] = 0
        scale = np.abs(residual).max()
        if scale < np.finfo(float).tiny:
            return values
        step, failed = gcrotmk(
            system, residual / scale, rtol=1e-9, maxiter=_RESTARTS, M=preconditioner
        )
        if failed:
            return None
        values += scale * step
    raise ConvergenceError(
        f"the linear system over {len(values):,} states did not reach a residual of {_RESIDUAL}; "
        "its weights span too many orders of magnitude for floats, so use to_exact()"
    )
