"""A training sample as the kernels read it: distinct words end to end, each closed by a stop."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Codes, Floats, Ints, row_positions
from pfa_ext.core.compiled import kernel
from pfa_ext.core.errors import ArgumentError
from pfa_ext.core.indices import checked_indices, checked_offsets


class Stream(NamedTuple):
    """Word `i` is `events[offsets[i]:offsets[i + 1]]`, and its last event is `stop`."""

    events: Codes
    offsets: Ints
    weights: Floats
    stop: int
    """The size of the alphabet. The code after it stands for `UNKNOWN`."""

    @classmethod
    def of(cls, codes: Codes, offsets: Ints, weights: Floats, stop: int) -> Stream:
        """Close each word of a flat sample with a stop."""
        codes = checked_indices("the codes", codes, stop + 2, dtype=np.int32)
        offsets = checked_offsets(offsets, len(codes))
        if (offsets[0], offsets[-1], len(offsets) - 1) != (0, len(codes), len(weights)):
            raise ArgumentError(
                "the offsets must span the codes, word by word; build the sample anew"
            )
        events = np.empty(len(codes) + len(weights), np.int32)
        _close_words(codes, offsets, stop, events)
        return cls(events, offsets + np.arange(len(offsets)), np.array(weights, float), stop)

    def reweighted(self, weights: Floats) -> Stream:
        """Return the words with other weights, without those of weight 0."""
        kept = np.flatnonzero(weights)
        if len(kept) == len(weights):
            return self._replace(weights=weights.copy())  # writable, as kernels were compiled for
        positions, offsets = row_positions(self.offsets, kept)
        return Stream(self.events[positions], offsets, weights[kept], self.stop)

    @property
    def width(self) -> int:
        """The number of outcomes: the symbols, stopping and `UNKNOWN`."""
        return self.stop + 2


@kernel
def _close_words(codes: Codes, offsets: Ints, stop: int, events: Codes) -> None:
    for word in range(len(offsets) - 1):
        for at in range(offsets[word], offsets[word + 1]):
            events[np.uint64(at + word)] = codes[np.uint64(at)]
        events[offsets[word + 1] + word] = stop


def folds(stream: Stream, number: int) -> Iterator[tuple[Stream, Stream]]:
    """Deal the copies of the words into (training, held-out) pairs, of which neither is empty.

    The deal is a fixed shuffle of the sorted words, so it ignores the sample's own order.
    """
    if number < 2:
        return
    copies = np.ceil(stream.weights).astype(np.int64)
    order = np.random.default_rng(0).permutation(len(copies))
    ends = np.empty_like(copies)
    ends[order] = np.cumsum(copies[order])
    each = stream.weights / copies
    for fold in range(number):
        held = (ends + fold) // number - (ends - copies + fold) // number
        if 0 < held.sum() < copies.sum():
            yield stream.reweighted(each * (copies - held)), stream.reweighted(each * held)
