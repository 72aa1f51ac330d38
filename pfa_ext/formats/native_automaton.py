"""A weighted automaton as the fields of a native JSON document."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from pfa_ext.automaton.construction import Arc
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.errors import FormatError
from pfa_ext.core.weights import Weight
from pfa_ext.formats.native_values import (
    decode_label,
    decode_weight,
    encode_label,
    encode_weight,
    field,
    records,
)


def to_document(automaton: WeightedDFA) -> dict[str, Any]:
    """Return the states, symbols, arcs and final weights, in canonical order."""
    table = automaton.table
    names, symbols = list(map(encode_label, table.names)), list(map(encode_label, table.alphabet))
    finals = [[name, encode_weight(w)] for name, w in zip(names, table.finals, strict=True) if w]
    return {
        "states": names,
        "symbols": symbols,
        "initial_state": names[table.initial],
        "arcs": [[names[q], symbols[a], names[r], encode_weight(w)] for q, a, r, w in table.arcs()],
        # With no stop at all, one zero still tells floats from fractions.
        "final_weights": finals or [[names[0], encode_weight(table.finals[0])]],
    }


def from_document(document: dict[str, Any], kind: type[WeightedDFA]) -> WeightedDFA:
    """Build an automaton of the given class, with every check of its constructor."""
    parsed: dict[str, Weight] = {}

    def weight(value: Any, state: Any) -> Weight:
        if type(value) is str and value in parsed:
            return parsed[value]
        result = decode_weight(value, f"a weight at state {state!r}")
        if type(value) is str:
            parsed[value] = result
        return result

    arcs: list[Arc] = [
        (decode_label(source), decode_label(symbol), decode_label(target), weight(value, source))
        for source, symbol, target, value in records(document, "arcs", 4)
    ]
    finals: dict[Hashable, Weight] = {}
    for state, value in records(document, "final_weights", 2):
        if decode_label(state) in finals:
            raise FormatError(f"state {state!r} has two final weights; keep one")
        finals[decode_label(state)] = weight(value, state)
    return kind.from_arcs(
        arcs,
        final_weights=finals,
        initial_state=decode_label(field(document, "initial_state")),
        states=map(decode_label, field(document, "states", list)),
        input_symbols=map(decode_label, field(document, "symbols", list)),
    )
