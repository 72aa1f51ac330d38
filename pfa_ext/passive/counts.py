"""Sparse rows of counts, and the tally of a stream into them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Codes, Floats, Ints, offsets_of, owners_of, row_positions
from pfa_ext.core.compiled import kernel
from pfa_ext.passive.slots import empty_keys, key_of, slot_of
from pfa_ext.passive.stream import Stream


class Rows(NamedTuple):
    """How often each symbol was seen in each row. The cells of a row ascend by symbol."""

    starts: Ints
    symbols: Codes
    counts: Floats

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.starts) - 1

    @property
    def sources(self) -> Ints:
        """The row of each cell."""
        return owners_of(self.starts)

    @property
    def totals(self) -> Floats:
        """The sum of each row."""
        return self.sum_by_row(self.counts)

    def sum_by_row(self, values: Floats) -> Floats:
        """Add up one value a cell."""
        return np.asarray(np.bincount(self.sources, values, self.size), dtype=float)


class Counts(NamedTuple):
    """An automaton with the traffic on its arcs. State 0 is initial, and every stop leads there."""

    rows: Rows
    targets: Codes

    def renumbered(self, order: Ints) -> Counts:
        """Keep the given states, which include every target, and number them in that order."""
        cells, starts = row_positions(self.rows.starts, order)
        place = np.zeros(self.rows.size, np.int32)
        place[order] = np.arange(len(order))
        rows = Rows(starts, self.rows.symbols[cells], self.rows.counts[cells])
        return Counts(rows, place[self.targets[cells]])

    def breadth_first(self) -> Counts:
        """Number the states by their shortest access words, as a reader would meet them."""
        starts, targets = self.rows.starts.tolist(), self.targets.tolist()
        order, seen = [0], {0}
        for state in order:
            for target in targets[starts[state] : starts[state + 1]]:
                if target not in seen:
                    seen.add(target)
                    order.append(target)
        return self.renumbered(np.array(order))


def rows_of(keys: Ints, counts: Floats, size: int, width: int) -> tuple[Rows, Ints]:
    """Sort the used slots of a hash table into rows, and return the slot of each cell too."""
    slots = np.flatnonzero(keys)
    slots = slots[np.argsort(keys[slots])]
    sources, symbols = np.divmod(keys[slots] - 1, width)
    starts = offsets_of(np.bincount(sources, minlength=size))
    return Rows(starts, symbols.astype(np.int32), counts[slots]), slots


def tally(stream: Stream, row_at: Codes, size: int) -> tuple[Rows, Codes]:
    """Count each event in its row, or nowhere for -1. Return the rows and each event's cell."""
    keys = empty_keys(min(size * stream.width, len(row_at)))
    counts, cell_at = np.zeros(len(keys)), np.empty_like(row_at)
    _tally(stream, row_at, keys, counts, cell_at)
    rows, slots = rows_of(keys, counts, size, stream.width)
    cell_of_slot = np.zeros(len(keys), np.int32)
    cell_of_slot[slots] = np.arange(len(slots))
    relabel(cell_at, cell_of_slot)
    return rows, cell_at


def arrivals(stream: Stream, cell_at: Codes, at_start: int) -> Codes:
    """Return for each event the cell of the one before it, and `at_start` for a word's first."""
    before = np.roll(cell_at, 1)
    before[stream.offsets[:-1]] = at_start
    return before


@kernel
def _tally(stream: Stream, row_at: Codes, keys: Ints, counts: Floats, slot_at: Codes) -> None:
    for word, weight in enumerate(stream.weights):
        for at in range(stream.offsets[word], stream.offsets[word + 1]):
            slot = -1
            if row_at[at] >= 0:
                key = key_of(row_at[at], stream.events[at], stream.stop + 2)
                slot = slot_of(keys, key)
                keys[slot] = key
                counts[slot] += weight
            slot_at[at] = slot


@kernel
def relabel(labels: Codes, new_label: Codes) -> None:
    """Replace each label in place, leaving -1 as it is."""
    for at, label in enumerate(labels):
        if label >= 0:
            labels[at] = new_label[label]
