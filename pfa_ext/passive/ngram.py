"""Interpolated Kneser-Ney n-grams (Kneser and Ney 1995; Chen and Goodman 1999)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Codes, Floats, offsets_of
from pfa_ext.passive.backoff import Backoff
from pfa_ext.passive.counts import Rows, arrivals, tally
from pfa_ext.passive.stream import Stream

DISCOUNT = 0.75


class Level(NamedTuple):
    """The contexts of one length. Each cell of a level is a context of the next.

    A context that reaches the start of its word grows no longer. That start is the cell of
    the stop in the empty context.
    """

    rows: Rows
    shorter: Codes
    """For each cell, the one with the same symbol and without the context's oldest symbol."""


def levels(stream: Stream) -> Iterator[Level]:
    """Count the n-grams of order 1, 2, 3 and so on."""
    rows, cell_at = tally(stream, np.zeros_like(stream.events), 1)
    yield Level(rows, np.zeros_like(rows.symbols))
    at_start = len(rows.symbols) - 1
    while True:
        rows, longer_at = tally(stream, arrivals(stream, cell_at, at_start), len(rows.symbols))
        shorter = np.zeros(len(rows.symbols) + 1, np.int32)  # events in no cell land on the last
        shorter[longer_at] = cell_at
        yield Level(rows, shorter[:-1])
        cell_at, at_start = longer_at, -1


def ngram(stream: Stream, order: int) -> Backoff:
    """Return the model that predicts from the last `order - 1` symbols."""
    return kneser_ney(list(islice(levels(stream), order)), stream.stop)


def kneser_ney(counted: Sequence[Level], stop: int, *, leave_out: float = 0) -> Backoff:
    """Smooth the levels into one automaton, whose states are their contexts, shortest first.

    With `leave_out=1`, each arc has the chance that it would have without one of its own counts.
    """
    firsts = offsets_of([level.rows.size for level in counted])
    initial = len(counted[0].rows.symbols) if len(counted) > 1 else 0
    lower = np.array([1 / (stop + 2)])
    targets, chances, fallbacks, rests = [], [], [np.array([-1])], []
    for length, (rows, shorter) in enumerate(counted):
        is_longest = length == len(counted) - 1
        counts = rows.counts if is_longest else _continuations(rows, counted[length + 1])
        lower, rest = _interpolated(rows, counts, lower[shorter], leave_out)
        following = firsts[length] + shorter
        if not is_longest:
            fallbacks.append(following)
            following = firsts[length + 1] + np.arange(len(shorter))
        targets.append(np.where(rows.symbols == stop, initial, following))
        chances.append(lower)
        rests.append(rest)
    arcs = (
        offsets_of(np.concatenate([np.diff(level.rows.starts) for level in counted])),
        np.concatenate([level.rows.symbols for level in counted]),
        np.concatenate(targets).astype(np.int32),
        np.log(np.concatenate(chances)),
    )
    links = np.concatenate(fallbacks).astype(np.int32)
    return Backoff.of(arcs, links, np.log(np.concatenate(rests)), initial, stop + 2)


def _interpolated(
    rows: Rows, counts: Floats, lower: Floats, leave_out: float
) -> tuple[Floats, Floats]:
    """Return the chance of each cell, and the share of each row that follows the lower order."""
    discounts = np.minimum(counts, DISCOUNT)
    totals, held_back = rows.sum_by_row(counts), rows.sum_by_row(discounts)
    kept = counts - np.minimum(counts, leave_out)
    kept_discounts = np.minimum(kept, DISCOUNT)
    other_counts, other_discounts = (
        totals[rows.sources] - counts,
        held_back[rows.sources] - discounts,
    )
    mass = kept - kept_discounts + (other_discounts + kept_discounts) * lower
    chances = np.divide(mass, other_counts + kept, lower.copy(), where=mass > 0)
    return chances, np.divide(held_back, totals, np.ones(rows.size), where=totals > 0)


def _continuations(rows: Rows, longer: Level) -> Floats:
    """Count the longer contexts that each cell follows; at a word's start there are none."""
    seen = np.bincount(longer.shorter, np.minimum(longer.rows.counts, 1), len(rows.counts))
    return np.where(seen > 0, seen, rows.counts)
