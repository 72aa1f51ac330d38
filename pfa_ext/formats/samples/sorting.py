"""Sorting rows within their cases. An order is an array of rows, and keys hold a value a row."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pfa_ext.core.arrays import Flags, Ints
from pfa_ext.formats.samples.times import Keys


def by_case(order: Ints, cases: Ints, times: Sequence[Keys] = ()) -> Ints:
    """Sort stably by case, and then by each of the times."""
    is_grouped = (np.diff(cases[order]) >= 0).all()
    if is_grouped and not any(len(falls(order, each, [cases])) for each in times):
        return order
    for keys in reversed(times):
        numbers = keys.view(np.int64) if keys.dtype.kind in "Mm" else keys  # which sort faster
        order = _stably(order, np.unique(numbers[order], return_inverse=True)[1])
    return _stably(order, cases[order])


def _stably(order: Ints, ranks: Ints) -> Ints:
    """Sort by rank and position, packed in one number: several times faster than a stable sort."""
    packed = np.sort(ranks << 32 | np.arange(len(order)))
    return order.take(packed & (2**32 - 1))


def ties(order: Ints, columns: Sequence[Keys]) -> Flags:
    """Flag the neighbours that are equal in every column."""
    in_order = (each[order] for each in columns)
    is_tie: Flags = np.logical_and.reduce([each[1:] == each[:-1] for each in in_order])
    return is_tie


def falls(order: Ints, keys: Keys, within: Sequence[Keys]) -> Ints:
    """Return the rows whose key is below the one before, where they tie in other columns."""
    is_missing = np.isnan(keys)
    order = order[~is_missing[order]] if is_missing.any() else order
    keys = keys[order]
    return order[1:][(keys[1:] < keys[:-1]) & ties(order, within)]
