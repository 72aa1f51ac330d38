"""The likeliest words: Dijkstra's algorithm (1959) backwards, then a best-first search."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from pfa_ext.automaton.reachability import Steps, incoming_arcs
from pfa_ext.automaton.table import Table
from pfa_ext.core.weights import Kind, Weight

_STOP = -1


class BestSuffixes(NamedTuple):
    """For each live state, its likeliest suffix, and among those a shortest."""

    weights: list[Weight]
    lengths: list[int]
    steps: Steps


def descending(weight: Weight) -> tuple[float, Weight]:
    """Return a heap key that puts large weights first. The float settles most comparisons."""
    return -float(weight), -weight


def best_suffixes(table: Table) -> BestSuffixes:
    """Find the likeliest suffix from each state. No weight may be above one."""
    best = BestSuffixes([table.kind.zero] * len(table), [0] * len(table), {})
    incoming = incoming_arcs(table)
    queue = [(*descending(w), 0, _STOP, state, state) for state, w in enumerate(table.finals) if w]
    heapq.heapify(queue)
    while queue:
        _, negated, length, symbol, state, target = heapq.heappop(queue)
        if state in best.steps:
            continue
        best.weights[state], best.lengths[state] = -negated, length
        best.steps[state] = None if symbol == _STOP else (symbol, target)
        for symbol, source in incoming[state]:
            if source not in best.steps:
                weight = table.rows[source][symbol][1] * best.weights[state]
                heapq.heappush(queue, (*descending(weight), length + 1, symbol, source, state))
    return best


def likeliest_words(table: Table, count: int) -> Iterator[list[int]]:
    """Yield the `count` likeliest words, ties in shortlex order.

    A prefix is ranked by its best completion, so every step of the search leads to a word
    that is yielded, however many words tie. Floats are taken as fractions: they would underflow.
    """
    table.require_numbers("ranking words")
    if table.kind is not Kind.EXACT:
        table = table.mapped(lambda weight: Kind.EXACT.convert(min(float(weight), 1)), Kind.EXACT)
    best = best_suffixes(table)
    queue = [(0.0, table.kind.zero, 0, "", table.initial, table.kind.one)]
    while queue and count:
        *_, prefix, state, weight = heapq.heappop(queue)  # a prefix has one character a code
        if state == _STOP:
            yield list(map(ord, prefix))
            count -= 1
            continue
        if table.finals[state]:
            rank = descending(weight * table.finals[state])
            heapq.heappush(queue, (*rank, len(prefix), prefix, _STOP, weight))
        for symbol, (target, arc) in table.rows[state].items():
            reach, length = weight * arc, len(prefix) + 1 + best.lengths[target]
            rank = descending(reach * best.weights[target])
            heapq.heappush(queue, (*rank, length, prefix + chr(symbol), target, reach))
        if len(queue) > 2 * count + 64:
            queue = heapq.nsmallest(count, queue)
