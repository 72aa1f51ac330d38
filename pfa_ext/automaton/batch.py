"""Scoring and drawing many words at once, with kernels over a flat copy of the table."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pfa_ext.automaton.table import Table
from pfa_ext.core.arrays import Codes, Flags, Floats, Ints, offsets_of, owners_of
from pfa_ext.core.compiled import inline, kernel, wide
from pfa_ext.core.errors import LimitError
from pfa_ext.core.indices import checked_indices, read_only
from pfa_ext.core.parallel import run_stoppable
from pfa_ext.core.sample import Sample
from pfa_ext.core.weights import log_weight

MAX_SAMPLED_SYMBOLS = 500_000_000
"""The most symbols in one call of `sample`, each word's end counted as one."""

_DENSE_CELLS = 1 << 22


def dense_index(starts: Ints, symbols: Codes, width: int) -> Codes:
    """Return the arc at each (state, symbol), or an empty index where that would be large."""
    states = len(starts) - 1
    if states * width > _DENSE_CELLS:
        return np.empty((0, 0), np.int32)
    index = np.full((states, width), -1, np.int32)
    index[owners_of(starts), symbols] = np.arange(len(symbols))
    return index


@inline
def find_arc(starts: Ints, symbols: Codes, index: Codes, state: int, symbol: int) -> int:
    """Return the position of a state's arc on a symbol, or -1."""
    if len(index):
        return wide(index[np.uint32(state), np.uint32(symbol)])
    low, high = starts[state], starts[state + 1]
    while low < high:
        middle = (low + high) >> 1
        if symbols[middle] < symbol:
            low = middle + 1
        else:
            high = middle
    return low if low < starts[state + 1] and symbols[low] == symbol else -1


class FlatTable:
    """A stochastic table as arrays. Each row ends in a stop, coded one past the last symbol."""

    def __init__(self, table: Table) -> None:
        table.require_numbers("scoring or drawing words")
        self.alphabet, self.stop = table.alphabet, len(table.alphabet)
        rows = table.rows_with_stops()
        self.initial = int(checked_indices("the initial state", table.initial, len(rows)))
        self.starts = offsets_of([len(row) for row in rows])
        symbols = [symbol for row in rows for symbol in row]
        targets = [target for row in rows for target, _ in row.values()]
        self.symbols = checked_indices("the symbols", symbols, self.stop + 1, dtype=np.int32)
        self.targets = checked_indices("the targets", targets, len(rows), dtype=np.int32)
        self.logs = np.array([log_weight(weight) for row in rows for _, weight in row.values()])
        self.index = dense_index(self.starts, self.symbols, self.stop + 1)

    def log_probabilities(self, sample: Sample) -> Floats:
        """Return the log probability of each entry of a sample."""
        codes, offsets = read_only(sample.codes_in(self.alphabet)), read_only(sample.offsets)
        scores = np.empty(len(offsets) - 1)
        arcs = (self.starts, self.symbols, self.index, self.targets, self.logs)
        words = (self.initial, self.stop, codes, offsets, scores)
        run_stoppable(_score, *arcs, *words, steps=len(codes))
        return scores

    @cached_property
    def _columns(self) -> _Columns:
        shares = np.exp(self.logs)
        aliases = np.arange(len(shares), dtype=np.int32)
        _build_aliases(self.starts, shares, aliases, np.empty_like(aliases))
        options = np.stack([np.arange(len(aliases)), aliases], axis=1)
        firsts, widths = self.starts[self.targets], np.diff(self.starts)[self.targets]
        moves = np.stack([self.symbols, firsts, widths], axis=1)[options].astype(np.uint32)
        bits = 62 - int(np.diff(self.starts).max()).bit_length()
        return _Columns((shares.clip(0, 1) * 2.0**bits).astype(np.int64), moves, bits, self.stop)

    def sample(self, n: int, rng: np.random.Generator) -> Sample:
        """Draw `n` words as one long run, in which each stop leads back to the initial state."""
        _require_few(n, n)
        first, end = self.starts[self.initial : self.initial + 2]
        cursor = np.array([first, end - first, 0, 0])
        pieces, offsets = [np.empty(0, np.int32)], np.zeros(n + 1, np.int64)
        while (missing := n - cursor[2]) > 0:
            _require_few(n, n + cursor[3])
            size = min(max(64, missing, cursor[3] // 2), 1 << 15)
            draws = rng.integers(1 << self._columns.bits, size=size)
            piece = np.empty(len(draws), np.int32)
            pieces.append(piece[: _run(self._columns, cursor, draws, piece, offsets)])
        symbols, is_text = self.alphabet.symbols, self.alphabet.is_characters
        return Sample.from_codes(symbols, np.concatenate(pieces), offsets, text=is_text)


def _require_few(words: int, symbols: int) -> None:
    if symbols > MAX_SAMPLED_SYMBOLS:
        raise LimitError(
            f"{words:,} words take more than {MAX_SAMPLED_SYMBOLS:,} symbols; "
            "draw fewer at a time, and see expected_length()"
        )


class _Columns(NamedTuple):
    """Each row's alias table, in whole numbers, since a step has to wait for the one before."""

    thresholds: Ints
    """Of a draw's low `bits`, below which a column gives its own arc and not its alias."""
    moves: NDArray[np.uint32]
    """By column and side: the symbol, and the first column and the width of the next row."""
    bits: int
    stop: int


@kernel
def _score(
    starts: Ints,
    symbols: Codes,
    index: Codes,
    targets: Codes,
    logs: Floats,
    initial: int,
    alphabet_size: int,
    codes: Codes,
    offsets: Ints,
    scores: Floats,
    stop: Flags,
) -> None:
    for word in range(len(scores)):
        state, total = initial, 0.0
        for symbol in codes[offsets[word] : offsets[word + 1]]:
            if stop[0]:
                return
            is_known = 0 <= symbol < alphabet_size
            arc = find_arc(starts, symbols, index, state, symbol) if is_known else -1
            if arc < 0:
                total = -np.inf
                break
            state = targets[arc]
            total += logs[arc]
        scores[word] = total + logs[starts[state + 1] - 1]


@kernel
def _build_aliases(starts: Ints, thresholds: Floats, aliases: Codes, stack: Codes) -> None:
    """Turn each row of probabilities into Walker's alias table, by Vose's method (1991)."""
    for state in range(len(starts) - 1):
        first, end = starts[state], starts[state + 1]
        small, large = first, end  # two stacks that grow towards each other
        for arc in range(first, end):
            thresholds[arc] *= end - first
            if thresholds[arc] < 1:
                stack[small] = arc
                small += 1
            else:
                large -= 1
                stack[large] = arc
        while small > first and large < end:
            small -= 1
            poor, rich = stack[small], stack[large]
            aliases[poor] = rich
            thresholds[rich] -= 1 - thresholds[poor]
            if thresholds[rich] < 1:
                large += 1
                stack[small] = rich
                small += 1


@kernel
def _run(columns: _Columns, cursor: Ints, draws: Ints, piece: Codes, offsets: Ints) -> int:
    """Take one step a draw, until the draws or the words run out; return the symbols written.

    The cursor holds the row's first column and width, and the words and symbols drawn so far.
    """
    thresholds, moves, bits, stop = columns
    first, width, words, written = cursor[0], cursor[1], cursor[2], 0
    low_bits = (1 << bits) - 1
    for draw in draws:
        point = (draw & low_bits) * width  # in range, whatever a subclass of `Generator` draws
        column = np.uint64(first + (point >> bits))
        side = np.uint64(point & low_bits >= thresholds[column])
        symbol, first, width = (
            moves[column, side, 0],
            moves[column, side, 1],
            moves[column, side, 2],
        )
        piece[written] = symbol
        written += symbol != stop
        offsets[words + 1] = cursor[3] + written
        words += symbol == stop
        if words + 1 == len(offsets):
            break
    cursor[0], cursor[1], cursor[2], cursor[3] = first, width, words, cursor[3] + written
    return written
