"""The compiled Viterbi parser, over the chart that `best_costs` describes.

Only the rows in which a symbol derives some span are stored; the others all point to row 0,
which is infinite. Each symbol's shortest and longest such length bound the splits to try.
Indices are unsigned in the inner loops, which lets them vectorise.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pfa_ext.core.arrays import Codes, Flags, Floats, Ints
from pfa_ext.core.compiled import allocating_kernel, inline
from pfa_ext.grammar.parsing.best_costs import Costs


@inline
def _row(rows: Any, pool: Floats, reach: Any, used: Ints, symbol: int, length: int) -> Any:
    """Return where a row starts, making it if it is new."""
    if not rows[length, symbol]:
        rows[length, symbol] = used[0]
        for start in range(len(rows) - length):
            pool[np.uint64(used[0] + start)] = np.inf
        used[0] += len(rows) - length
        reach[symbol, 0], reach[symbol, 1] = min(reach[symbol, 0], length), length
    return np.uint64(rows[length, symbol])


@inline
def _splits(reach: Any, left: int, right: int, length: int) -> range:
    first = max(reach[left, 0], length - reach[right, 1])
    return range(first, min(reach[left, 1], length - reach[right, 0]) + 1)


@allocating_kernel
def fill_chart(costs: Costs, word: Codes, stop: Flags) -> tuple[Any, Floats, Any]:
    """Return the chart's rows and pool, and each symbol's shortest and longest length."""
    n, size = len(word), len(costs.empty)
    parent, cost, pairs, links = costs.parent, costs.cost, costs.pairs, costs.links
    by_pair, pair_offsets = costs.by_pair, costs.pair_offsets
    rows = np.zeros((n + 1, size), np.uint32)
    pool = np.empty((n + 1) + size * (n + 1) * (n + 2) // 2)
    pool[: n + 1] = np.inf
    used, best = np.full(1, n + 1), np.empty(n)
    reach = np.zeros((size, 2), np.int32)
    reach[:, 0] = n + 1

    for symbol in range(size):
        if costs.empty[symbol] < np.inf:
            at = _row(rows, pool, reach, used, symbol, 0)
            pool[at : at + np.uint64(n + 1)] = costs.empty[symbol]
    for start, code in enumerate(word):
        for entry in range(costs.terminal_offsets[code], costs.terminal_offsets[code + 1]):
            step = costs.by_terminal[entry]
            pool[_row(rows, pool, reach, used, parent[step], 1) + np.uint64(start)] = cost[step]

    for length in range(1, n + 1):
        width = np.uint64(n - length + 1)
        for pair in range(len(pairs) if length > 1 else 0):
            if stop[0]:
                return rows, pool, reach
            left, right, is_begun = pairs[pair, 0], pairs[pair, 1], False
            for split in _splits(reach, left, right, length):
                first, second = np.uint64(rows[split, left]), np.uint64(rows[length - split, right])
                if first and second and 0 < split < length:
                    second += np.uint64(split)
                    for i in range(width):
                        both = pool[first + i] + pool[second + i]
                        best[i] = best[i] if is_begun and best[i] < both else both
                    is_begun = True
            spans = 0
            for i in range(width if is_begun else np.uint64(0)):
                spans += best[i] < np.inf
            if spans:
                for entry in range(pair_offsets[pair], pair_offsets[pair + 1]):
                    own = cost[by_pair[entry]]
                    at = _row(rows, pool, reach, used, parent[by_pair[entry]], length)
                    for i in range(width):
                        offer = own + best[i]
                        pool[at + i] = offer if offer < pool[at + i] else pool[at + i]
        gains = 1
        while gains and not stop[0]:
            gains = 0
            for link in range(len(links)):
                below, own = np.uint64(rows[length, links[link, 1]]), costs.link_cost[link]
                if below:
                    at = _row(rows, pool, reach, used, links[link, 0], length)
                    for i in range(width):
                        offer = own + pool[below + i]
                        gains += offer < pool[at + i]
                        pool[at + i] = offer if offer < pool[at + i] else pool[at + i]
    return rows, pool, reach


@allocating_kernel
def best_steps(costs: Costs, word: Codes, stop: Flags) -> Ints:
    """Return the steps of the best leftmost derivation, or none where there is no parse.

    The chart keeps no back pointers: the few spans of the best tree are searched again.
    """
    rows, pool, reach = fill_chart(costs, word, stop)
    chosen = [0][:0]
    pending = [(costs.start, 0, len(word))]
    if pool[rows[len(word), costs.start]] == np.inf:
        pending.clear()
    while pending and not stop[0]:
        symbol, start, length = pending.pop()
        least, winner, cut = np.inf, 0, 0
        for entry in range(costs.parent_offsets[symbol], costs.parent_offsets[symbol + 1]):
            step = costs.by_parent[entry]
            left, right, own = costs.left[step], costs.right[step], costs.cost[step]
            if costs.terminal[step] >= 0:
                if length == 1 and costs.terminal[step] == word[start] and own < least:
                    least, winner = own, step
                continue
            for split in _splits(reach, left, right, length):
                before = pool[rows[split, left] + start]
                offer = own + (before + pool[rows[length - split, right] + start + split])
                if offer < least:
                    least, winner, cut = offer, step, split
        chosen.append(winner)
        if costs.right[winner] >= 0:
            pending.append((costs.right[winner], start + cut, length - cut))
        if costs.left[winner] >= 0:
            pending.append((costs.left[winner], start, cut))
    return np.array(chosen)
