"""Solve one irreducible block of x = b + Mx in floats, and check the residual of every entry."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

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
    if size <= _DENSE_SIZE:
        system = np.eye(size)
        np.subtract.at(system, (sources, targets), weights)
        try:
            values = np.linalg.solve(system, constants)
        except np.linalg.LinAlgError:
            return None
    else:
        from scipy.sparse import csr_array

        values = _solve_sparse(csr_array((weights, (sources, targets)), (size, size)), constants)
    return list(values.tolist()) if np.all(values >= 0) else None


def _solve_sparse(matrix: Any, constants: Floats) -> Floats:
    """Iterate on well-mixed graphs, where elimination fills in; eliminate on long thin ones."""
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import MatrixRankWarning, spsolve

    system = eye_array(len(constants), format="csr") - matrix
    if len(constants) * _bandwidth(matrix) ** 2 > _NARROW_BAND:
        values = _iterate(system, constants)
        if values is not None:
            return values
    with warnings.catch_warnings(action="ignore", category=MatrixRankWarning):
        return np.asarray(spsolve(system.tocsc(), constants), dtype=float)  # NaN where singular


def _bandwidth(matrix: Any) -> float:
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    place = np.argsort(reverse_cuthill_mckee(matrix))
    sources, targets = matrix.nonzero()
    return float(np.abs(place[sources] - place[targets]).max())


def _iterate(system: Any, constants: Floats) -> Floats | None:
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
        step, failed = gcrotmk(system, residual / scale, rtol=1e-9, maxiter=40)
        if failed:
            return None
        values += scale * step
    raise ConvergenceError(
        f"the linear system over {len(values):,} states did not reach a residual of {_RESIDUAL}; "
        "its weights span too many orders of magnitude for floats, so use to_exact()"
    )
