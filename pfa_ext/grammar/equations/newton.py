"""Newton's method for the least solution of x = P(x), where P has positive coefficients.

From zero, the iterates rise to that solution (Etessami and Yannakakis 2009): quadratically,
or by a bit a step where the system is critical.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pfa_ext.core.arrays import Floats, Ints
from pfa_ext.core.errors import ConvergenceError

_DENSE_SIZE = 300
_MAX_STEPS = 1_000
_SETTLED = 1e-13  # a relative residual below which rounding may stop the progress


@dataclass(frozen=True, eq=False)
class Polynomials:
    """Term `t` adds `weights[t]` times the unknowns `factors[t]` to the unknown `heads[t]`.

    A factor of -1 is the constant one.
    """

    size: int
    heads: Ints
    weights: Floats
    factors: Ints

    def least_solution(self) -> Floats:
        """Solve to a small relative residual in every entry, however small the entry."""
        # A critical root is found to half the digits of the residual, so that is kept longer.
        values = best = np.zeros(self.size, np.longdouble)
        least = np.inf
        for _ in range(_MAX_STEPS):
            image = np.zeros_like(values)
            np.add.at(image, self.heads, self.weights * self._factors_at(values).prod(axis=1))
            scale = np.maximum(image, np.finfo(float).tiny / _SETTLED)
            error = float(np.max(np.abs(image - values) / scale, initial=0))
            if not np.isfinite(error) or (least < _SETTLED and error >= least):
                break
            if error < least:
                best, least = values, error
            values = np.maximum(values + self.propagate(values, image - values), 0)
        if least >= _SETTLED:
            raise ConvergenceError(
                "the grammar's equations have no finite solution; rescale its weights"
            )
        return best.astype(float)

    def propagate(self, at: NDArray[Any], inflow: NDArray[Any], *, back: bool = False) -> Floats:
        """Solve y = inflow + Jy for the Jacobian J at a point, or with `back` its transpose."""
        terms, places = np.nonzero(self.factors >= 0)
        slopes = self._slopes(at.astype(float))[terms, places]
        rows, columns = self.heads[terms], self.factors[terms, places]
        if back:
            rows, columns = columns, rows
        try:
            return _solve(rows, columns, slopes, inflow.astype(float))
        except (np.linalg.LinAlgError, RuntimeError):  # how numpy and SuperLU say "singular"
            return np.full(self.size, np.nan)

    def _factors_at(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.append(values, 1)[self.factors]

    def _slopes(self, values: Floats) -> Floats:
        """Return each term with each of its factors left out in turn."""
        factors = self._factors_at(values)
        slopes = np.repeat(self.weights[:, None], factors.shape[1], axis=1)
        slopes[:, 1:] *= np.cumprod(factors[:, :-1], axis=1)
        slopes[:, :-1] *= np.cumprod(factors[:, :0:-1], axis=1)[:, ::-1]
        return slopes


def _solve(rows: Ints, columns: Ints, slopes: Floats, inflow: Floats) -> Floats:
    size = len(inflow)
    if size <= _DENSE_SIZE:
        system = np.eye(size)
        np.subtract.at(system, (rows, columns), slopes)
        return np.asarray(np.linalg.solve(system, inflow), dtype=float)
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.linalg import splu

    matrix: Any = eye_array(size, format="csc") - csc_array((slopes, (rows, columns)), (size, size))
    # An M-matrix needs no pivoting, and without it small entries keep their accuracy.
    factors = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return np.asarray(factors.solve(inflow), dtype=float)
