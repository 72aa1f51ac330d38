"""Giving values to the unknowns of symbolic weights."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pfa_ext.automaton.construction import build_table
from pfa_ext.automaton.table import Table
from pfa_ext.core.errors import ArgumentError
from pfa_ext.core.weights import Kind, WeightLike, as_weight


def substitute(table: Table, values: Mapping[Any, WeightLike]) -> Table:
    """Replace unknowns, matched by name, and check the weights that result."""
    table = table.converted(Kind.SYMBOLIC)
    weights: list[Any] = list(table.weights())
    unknowns = {str(symbol): symbol for weight in weights for symbol in weight.free_symbols}
    replacements = {}
    for key, value in values.items():
        if str(key) not in unknowns:
            raise ArgumentError(f"no weight holds {key}; the unknowns are {sorted(unknowns)}")
        weight = as_weight(value, f"the value of {key}")
        replacements[unknowns[str(key)]] = Kind.SYMBOLIC.convert(weight)

    def evaluated(weight: Any) -> Any:
        return weight.xreplace(replacements)

    names, symbols = table.names, table.alphabet.symbols
    arcs = [(names[q], symbols[a], names[r], evaluated(w)) for q, a, r, w in table.arcs()]
    finals = dict(zip(names, map(evaluated, table.finals), strict=True))
    return build_table(arcs, finals, names[table.initial], names, symbols)
