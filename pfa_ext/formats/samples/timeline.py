"""The events in use, and sorting them within their cases. An order is an array of positions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pfa_ext.core.arrays import Flags, Ints
from pfa_ext.core.errors import FormatError
from pfa_ext.formats.samples.clocks import Clock
from pfa_ext.formats.samples.labels import Labels
from pfa_ext.formats.samples.rows import Rows
from pfa_ext.formats.samples.times import Keys


class Timeline:
    """The columns that may hold times, with the case and the step of each event.

    The leads are the clocks that sort the events. `in_file` is their order without any.
    """

    def __init__(self, rows: Rows, names: list[str], cases: Ints, steps: Labels) -> None:
        self.rows, self.reading, self.used = rows, rows.reading, np.flatnonzero(rows.is_used)
        frame = rows.table.frame[names]
        self.frame = frame if rows.is_used.all() else frame.iloc[self.used]
        self.cases, self.steps = cases[self.used], Labels(steps.codes[self.used], steps.values)
        self.in_file = self.sorted(np.arange(len(self.used)))

    def error(self, position: int | np.integer, message: str) -> FormatError:
        """Return the error for a fault at one event."""
        return self.rows.table.error(self.used[position], message)

    def sorted(self, order: Ints, leads: Sequence[Clock] = ()) -> Ints:
        """Sort stably by case, and then by each lead."""
        is_grouped = (np.diff(self.cases[order]) >= 0).all()
        if is_grouped and not any(len(self.falls(order, lead.keys)) for lead in leads):
            return order
        for keys in (lead.keys for lead in reversed(leads)):
            numbers = keys.view(np.int64) if keys.dtype.kind in "Mm" else keys  # which sort faster
            order = _stably(order, np.unique(numbers[order], return_inverse=True)[1])
        return _stably(order, self.cases[order])

    def ties(self, order: Ints, leads: Sequence[Clock] = ()) -> Flags:
        """Flag the neighbours that are in one case, at one time."""
        columns = [self.cases[order], *(lead.keys[order] for lead in leads)]
        is_tie: Flags = np.logical_and.reduce([each[1:] == each[:-1] for each in columns])
        return is_tie

    def falls(self, order: Ints, keys: Keys, leads: Sequence[Clock] = ()) -> Ints:
        """Return the events whose key is below the one before, in a case and the leads' ties."""
        is_missing = np.isnan(keys)
        order = order[~is_missing[order]] if is_missing.any() else order
        keys = keys[order]
        return order[1:][(keys[1:] < keys[:-1]) & self.ties(order, leads)]

    def varies(self, clock: Clock) -> bool:
        """Tell whether a clock moves within some case."""
        return bool((self.ties(self.in_file) != self.ties(self.in_file, [clock])).any())

    def counts(self, clock: Clock) -> bool:
        """Tell a column that is named as a sequence, and numbers each event of a case."""
        if clock.kind != "counter" or clock.is_missing.any():
            return False
        return not self.ties(self.sorted(self.in_file, [clock]), [clock]).any()


def _stably(order: Ints, ranks: Ints) -> Ints:
    """Sort by rank and position, packed in one number: several times faster than a stable sort."""
    packed = np.sort(ranks << 32 | np.arange(len(order)))
    return order.take(packed & (2**32 - 1))
