"""Array types, and the ragged layout (flat values plus offsets) that samples and tables share."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.int32]
Flags: TypeAlias = NDArray[np.bool_]


def offsets_of(lengths: ArrayLike) -> Ints:
    """Return where each row of the given lengths starts, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def owners_of(offsets: Ints) -> Ints:
    """Return the row that each flat position belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def row_positions(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Return the flat positions of the given rows, one row after another, and their offsets."""
    lengths = offsets[rows + 1] - offsets[rows]
    packed = offsets_of(lengths)
    positions = np.ones(packed[-1], np.int64)  # as steps, of 1 except into each row
    starts, is_filled = offsets[rows], lengths > 0
    lasts = (starts + lengths - 1)[is_filled]
    positions[packed[:-1][is_filled]] = starts[is_filled] - np.append(0, lasts)[:-1]
    return np.cumsum(positions, out=positions), packed
