"""A hash table from (row, symbol) to a slot, so that no array is states times alphabet."""

from __future__ import annotations

import numpy as np

from pfa_ext.core.arrays import Ints
from pfa_ext.core.compiled import inline, wide


def empty_keys(entries: int) -> Ints:
    """Return the keys of a table with room for that many entries. A free slot holds 0."""
    return np.zeros(1 << (entries + entries // 2).bit_length(), np.int64)


@inline
def key_of(row: int, symbol: int, width: int) -> int:
    """Return the positive key of a cell."""
    return wide(row) * width + symbol + 1


@inline
def slot_of(keys: Ints, key: int) -> int:
    """Return the slot that holds a key, or the free one where it belongs.

    The first try is the key itself: a table that is large enough is then a plain matrix.
    """
    mask = len(keys) - 1
    slot = key & mask
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + ((key * 0x2545F4914F6CDD1D) >> 32 | 1)) & mask
    return slot
