"""Checked, read-only copies of a learned model's arrays, since kernels check no bounds."""

from __future__ import annotations

import numpy as np

from pfa_ext.core.arrays import Codes, Floats, Ints
from pfa_ext.core.errors import ModelError
from pfa_ext.core.indices import checked_indices, checked_offsets, checked_vector, frozen
from pfa_ext.passive.backoff import Backoff
from pfa_ext.passive.counts import Counts, Rows
from pfa_ext.passive.mixture import Mixture


def sealed(
    stop: int, traffic: Counts, mixture: Mixture, bigram: Backoff
) -> tuple[Counts, Mixture, Backoff]:
    """Return the parts of a model over `stop` symbols, in arrays that cannot be made writable."""
    rows = traffic.rows
    starts, symbols, targets, counts = _arcs(
        stop, rows.starts, rows.symbols, traffic.targets, rows.counts
    )
    parts = tuple(_predictor(stop, part) for part in mixture.parts)
    _require(0 < len(parts) == len(mixture.weights), "needs predictors, with one weight each")
    return (
        Counts(Rows(starts, symbols, counts), targets),
        Mixture(parts, tuple(mixture.weights)),
        _predictor(stop, bigram),
    )


def _predictor(stop: int, part: Backoff) -> Backoff:
    arcs = _arcs(stop, part.starts, part.symbols, part.targets, part.logs)
    size = len(arcs[0]) - 1
    initial = int(checked_indices("the initial state", part.initial, size))
    fallbacks = checked_indices("the fallbacks", part.fallbacks, size, least=-1, dtype=np.int32)
    _require(fallbacks.shape == (size,), "needs one fallback a state")
    _require(is_acyclic(fallbacks), "has fallbacks that form a cycle")
    part = Backoff.of(
        arcs, fallbacks, _floats("the rests", part.log_rests, size), initial, stop + 2
    )
    index = checked_indices("the index", part.arc_index, len(part.logs), least=-1, dtype=np.int32)
    return part._replace(arc_index=index)


def _arcs(
    stop: int, starts: Ints, symbols: Codes, targets: Codes, values: Floats
) -> tuple[Ints, Codes, Codes, Floats]:
    starts = checked_offsets(starts, np.size(symbols))
    symbols = checked_indices("the symbols", symbols, stop + 1, dtype=np.int32)
    targets = checked_indices("the targets", targets, len(starts) - 1, dtype=np.int32)
    is_whole = starts[0] == 0 and symbols.shape == targets.shape == (starts[-1],)
    _require(is_whole, "needs a source, a symbol and a target for each arc")
    return starts, symbols, targets, _floats("the arcs' values", values, len(symbols))


def _floats(name: str, values: Floats, size: int) -> Floats:
    return frozen(checked_vector(name, values, size))


def is_acyclic(fallbacks: Codes) -> bool:
    """Tell whether every chain ends in -1, by doubling the number of links that are followed."""
    reached = np.append(fallbacks, -1)
    for _ in range(len(fallbacks).bit_length()):
        reached = reached[reached]
    return bool((reached < 0).all())


def _require(holds: bool, complaint: str) -> None:
    if not holds:
        raise ModelError(f"a learned model {complaint}; get one from learn or load")
