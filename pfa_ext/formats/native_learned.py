"""A learned model as the fields of a native JSON document.

Kernels trust their arrays, so everything that they index with is checked here.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pfa_ext.automaton.mass import require_stochastic
from pfa_ext.core.alphabet import Alphabet, Outcome
from pfa_ext.core.arrays import Codes, Floats, Ints, offsets_of, owners_of
from pfa_ext.core.errors import FormatError
from pfa_ext.formats.native_values import decode_label, encode_label, field, records
from pfa_ext.formats.samples.reading import checked
from pfa_ext.passive.backoff import Backoff
from pfa_ext.passive.counts import Counts, Rows
from pfa_ext.passive.mixture import Mixture
from pfa_ext.passive.model import LearnedModel
from pfa_ext.passive.sealing import is_acyclic

_TOLERANCE = 1e-9


def to_document(model: LearnedModel) -> dict[str, Any]:
    """Return the counts and the predictors. Outcomes are numbered: symbols, stopping, unknown."""
    (starts, symbols, counts), targets = model.traffic
    parts = zip(model.mixture.parts, model.mixture.weights, strict=True)
    return {
        "method": model.method,
        "spelling": model.symbols,
        **({"reading": dict(model.reading)} if model.reading else {}),
        "free_energy": model.free_energy,
        "symbols": list(map(encode_label, model.alphabet)),
        "counts": _arc_records(starts, symbols, targets, counts),
        "predictors": [{"weight": weight, **_predictor_fields(part)} for part, weight in parts],
        "bigram": _predictor_fields(model.bigram),
    }


def _predictor_fields(part: Backoff) -> dict[str, Any]:
    return {
        "initial_state": part.initial,
        "fallbacks": _zipped(part.fallbacks, part.log_rests),
        "arcs": _arc_records(part.starts, part.symbols, part.targets, part.logs),
    }


def _arc_records(starts: Ints, symbols: Codes, targets: Codes, values: Floats) -> list[Any]:
    return _zipped(owners_of(starts), symbols, targets, values)


def _zipped(*columns: Any) -> list[Any]:
    return list(map(list, zip(*(column.tolist() for column in columns), strict=True)))


def from_document(document: dict[str, Any]) -> LearnedModel:
    """Build the model again, refusing one whose parts do not fit together."""
    symbols = tuple(map(decode_label, field(document, "symbols", list)))
    alphabet = Alphabet(symbol for symbol in symbols if not isinstance(symbol, Outcome))
    _require(alphabet.symbols == symbols, "symbols", "must be distinct and in their saved order")
    spelling: Any = field(document, "spelling", str)
    _require(spelling in ("tokens", "characters"), "spelling", "must be tokens or characters")

    starts, codes, targets, counts = _arcs(document, "counts", len(symbols), None, 0)
    _require(np.all(counts > 0), "counts", "must be positive")
    parts = field(document, "predictors", list)
    weights = [field(part, "weight", float) for part in parts]
    is_mixture = all(w > 0 for w in weights) and math.isclose(sum(weights), 1, abs_tol=_TOLERANCE)
    _require(is_mixture, "predictors", "must have positive weights that sum to 1")
    model = LearnedModel(
        alphabet,
        Counts(Rows(starts, codes, counts), targets),
        Mixture([_predictor(part, len(symbols)) for part in parts], weights),
        _predictor(field(document, "bigram", dict), len(symbols)),
        field(document, "free_energy", float),
        field(document, "method", str),
        spelling,
        checked(field(document, "reading", dict)) if "reading" in document else {},
    )
    require_stochastic(model.automaton.table)
    return model


def _predictor(fields: dict[str, Any], stop: int) -> Backoff:
    (fallbacks,), log_rests = _columns(fields, "fallbacks", 2)
    size, initial = len(fallbacks), field(fields, "initial_state", int)
    _require(0 <= initial < size, "initial_state", "must be one of the predictor's states")
    _require(np.all((fallbacks >= -1) & (fallbacks < size)), "fallbacks", "name a missing state")
    _require(is_acyclic(fallbacks), "fallbacks", "must not form a cycle")
    arcs = _arcs(fields, "arcs", stop, size, initial)
    _require(
        np.all(log_rests <= _TOLERANCE) and np.all(arcs[3] <= _TOLERANCE),
        "arcs",
        "have a chance above 1",
    )
    part = Backoff.of(arcs, fallbacks, log_rests, initial, stop + 2)
    sums = part.row_sums()
    if (wrong := np.flatnonzero(np.abs(sums - 1) > _TOLERANCE)).size:
        raise FormatError(
            f"the chances at predictor state {wrong[0]} sum to {sums[wrong[0]]}, not 1"
        )
    return part


def _arcs(
    fields: dict[str, Any], name: str, stop: int, size: int | None, initial: int
) -> tuple[Ints, Codes, Codes, Floats]:
    (sources, symbols, targets), values = _columns(fields, name, 4)
    size = min(int(sources.max()) + 1, len(sources)) if size is None else size
    for what, numbers, end in (
        ("state", sources, size),
        ("outcome", symbols, stop + 1),
        ("target", targets, size),
    ):
        _require_each((numbers >= 0) & (numbers < end), name, f"names a {what} that does not exist")
    _require_each((symbols != stop) | (targets == initial), name, "is a stop with a wrong target")
    keys = sources.astype(np.int64) * (stop + 1) + symbols
    _require_each(np.diff(keys, prepend=-1) > 0, name, "repeats an arc, or is out of order")
    return offsets_of(np.bincount(sources, minlength=size)), symbols, targets, values


def _columns(fields: dict[str, Any], name: str, width: int) -> tuple[list[Codes], Floats]:
    """Read records of some small whole numbers and then one finite number."""
    rows = records(fields, name, width)
    _require(rows, name, "must not be empty")
    *integers, numbers = zip(*rows, strict=True)
    for column in integers:
        _require_each([type(n) is int and abs(n) < 2**31 for n in column], name, "has a bad index")
    _require_each(
        [type(n) in (int, float) and abs(n) < 1e300 for n in numbers], name, "has a bad number"
    )
    return [np.array(column, np.int32) for column in integers], np.array(numbers, float)


def _require(holds: Any, name: str, complaint: str) -> None:
    if not holds:
        raise FormatError(f"the field {name!r} {complaint}")


def _require_each(holds: Any, name: str, complaint: str) -> None:
    if not np.all(holds):
        raise FormatError(f"entry {np.argmin(holds) + 1} of {name!r} {complaint}")
