"""Words dealt into shards of equal work. The deal does not depend on the number of workers."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Codes, Floats, Ints, row_positions
from pfa_ext.core.errors import LimitError
from pfa_ext.grammar.inside_outside.arithmetic import Eight, Kind, Single
from pfa_ext.grammar.inside_outside.sweep import Contraction

MAX_CHART_BYTES = 2**32
"""The memory that one worker may take for the chart of one word."""

_MAX_BATCH_BYTES = 2**30  # past this, words go one at a time
_SMALL_BATCH_BYTES = 2**25  # below this, empty lanes do no harm
_SHARD_STEPS = 5 * 10**5  # enough work to pay for handing it to another thread
_MIN_SHARDS = 8  # and enough shards to pay for starting the threads
_MAX_SHARDS = 16


class Shard(NamedTuple):
    """Some words, longest first, with their positions among all the words."""

    kind: Kind
    positions: Ints
    codes: Codes
    offsets: Ints

    @classmethod
    def of(cls, kind: Kind, positions: Ints, codes: Codes, offsets: Ints) -> Shard:
        """Copy out the words at the given positions."""
        places, packed = row_positions(offsets, positions)
        return cls(kind, positions, codes[places], packed)


def deal(plan: Contraction, positions: Ints, codes: Codes, offsets: Ints) -> list[Shard]:
    """Put words of similar length side by side, and refuse one that is too long for memory."""
    lengths = np.diff(offsets)
    positions = positions[np.argsort(-lengths[positions], kind="stable")]
    lengths = lengths[positions]
    if not len(lengths):
        return []
    _require_room(plan, int(lengths[0]))
    batch_bytes = (lengths + 1.0) ** 2 * _cell_bytes(plan, 8)
    has_company = np.append(lengths[2:], [0, 0])[: len(lengths)] >= 0.8 * lengths
    fits = (batch_bytes <= _SMALL_BATCH_BYTES) | (has_company & (batch_bytes <= _MAX_BATCH_BYTES))
    alone = int(np.argmax(np.append(fits, True)))
    return [
        Shard.of(kind, part, codes, offsets)
        for kind, words in ((Single(), slice(alone)), (Eight(), slice(alone, None)))
        for part in _equal_parts(plan, kind.lanes, positions[words], lengths[words])
    ]


def sweep_steps(plan: Contraction, lengths: Ints) -> Floats:
    """Return the rough cost of a batch whose longest word has each of these lengths."""
    (span, split), sizes = plan.steps(), lengths.astype(float)
    return np.asarray(sizes**2 / 2 * span + sizes**3 / 6 * split)


def _equal_parts(plan: Contraction, lanes: int, positions: Ints, lengths: Ints) -> Iterator[Ints]:
    if len(positions):
        done = np.cumsum(sweep_steps(plan, lengths[::lanes]))
        count = min(int(done[-1] // _SHARD_STEPS), _MAX_SHARDS)
        count = count if count >= _MIN_SHARDS else 1
        cuts = np.unique(np.searchsorted(done, done[-1] * np.arange(1, count) / count) + 1)
        yield from filter(len, np.split(positions, cuts * lanes))


def _cell_bytes(plan: Contraction, lanes: int) -> int:
    return 8 * lanes * plan.size + 4 * plan.listed()


def _require_room(plan: Contraction, length: int) -> None:
    limit = math.isqrt(MAX_CHART_BYTES // _cell_bytes(plan, 1)) - 1
    if length > limit:
        raise LimitError(
            f"a sequence of {length:,} symbols is too long for this grammar: the limit is "
            f"{limit:,} symbols, whose chart takes {MAX_CHART_BYTES // 2**30} GiB; "
            "cut the sequence into pieces, or use a smaller grammar"
        )
