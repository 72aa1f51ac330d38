"""Checks on the arrays that kernels index with, since a kernel checks no bounds itself."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pfa_ext.core.arrays import Floats, Ints
from pfa_ext.core.errors import ArgumentError

MAX_CODES = 2**31 - 1
"""How many symbols 32 bits can number."""


def frozen(values: NDArray[Any]) -> NDArray[Any]:
    """Return the values in an array that nothing can make writable."""
    if isinstance(values.base, bytes) and values.flags.c_contiguous:
        return values
    flat = np.frombuffer(values.tobytes(), values.dtype)
    return flat if values.ndim == 1 else flat.reshape(values.shape)


def checked_indices(
    name: str, values: ArrayLike, size: int, *, least: int = 0, dtype: DTypeLike = np.int64
) -> NDArray[Any]:
    """Return positions from `least` up to `size`, frozen."""
    given = np.asarray(values)
    if given.size and (given.dtype.kind not in "iu" or given.min() < least or given.max() >= size):
        raise ArgumentError(
            f"{name} must be whole numbers from {least} to {size - 1}, but they run from "
            f"{given.min()} to {given.max()}; build the model or the sample anew"
        )
    return frozen(given.astype(dtype, copy=False))


def checked_offsets(values: ArrayLike, total: int) -> Ints:
    """Return where each word starts among `total` symbols, frozen."""
    offsets = checked_indices("the offsets", values, total + 1)
    if offsets.ndim != 1 or not len(offsets) or (np.diff(offsets) < 0).any():
        raise ArgumentError("the offsets must be one non-decreasing row; build the sample anew")
    return offsets


def checked_vector(name: str, values: ArrayLike, size: int) -> Floats:
    """Return a copy of exactly so many floats."""
    vector = np.array(values, float)
    if vector.shape != (size,):
        raise ArgumentError(
            f"{name} must be a row of {size:,} numbers, not of shape {vector.shape}"
        )
    return vector


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Return a read-only view. Numba would compile a kernel anew for a writable array."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
