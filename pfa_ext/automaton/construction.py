"""From the mappings and arcs that a user writes to a checked `Table`."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from pfa_ext.automaton.table import Row, State, Table
from pfa_ext.core.alphabet import END, Alphabet, Symbol, as_set, canonical_order
from pfa_ext.core.errors import ModelError, WeightError
from pfa_ext.core.weights import Kind, Weight, WeightLike, as_weight, brief, kind_of

Arc: TypeAlias = tuple[State, Symbol, State, WeightLike]
TransitionWeights: TypeAlias = Mapping[Any, Mapping[Any, WeightLike]]
FinalWeights: TypeAlias = Mapping[Any, WeightLike]

_LEAST_FLOAT = 5e-324


def weighted_arcs(
    transitions: Mapping[Any, Mapping[Any, Any]], weights: TransitionWeights
) -> list[Arc]:
    """Pair each of automata-lib's transitions with its weight."""
    for source, row in weights.items():
        for symbol in row:
            if symbol not in transitions.get(source, ()):
                raise ModelError(
                    f"state {source!r} has a weight for {symbol!r} but no such transition; "
                    "add it to transitions"
                )
    arcs: list[Arc] = []
    for source, row in transitions.items():
        for symbol, target in row.items():
            if symbol not in weights.get(source, ()):
                raise ModelError(
                    f"the transition from state {source!r} on {symbol!r} has no weight; "
                    "add it to transition_weights (0 removes the transition)"
                )
            arcs.append((source, symbol, target, weights[source][symbol]))
    return arcs


def build_table(
    arcs: Iterable[Arc],
    final_weights: FinalWeights,
    initial_state: State,
    states: Iterable[State] | None = None,
    symbols: Iterable[Symbol] | None = None,
) -> Table:
    """Index and check an automaton. States and symbols default to those that it mentions."""
    arcs = list(arcs)
    for arc in arcs:
        if not isinstance(arc, tuple | list) or len(arc) != 4:
            raise ModelError(f"an arc is (source, symbol, target, weight), not {arc!r}")
    if not isinstance(final_weights, Mapping):
        raise ModelError("final_weights maps each state that may stop to a weight, as in {0: 1}")
    if states is None:
        states = [initial_state, *final_weights, *(end for arc in arcs for end in (arc[0], arc[2]))]
    names = canonical_order(as_set(states, "states"))
    index = _Index(zip(names, range(len(names)), strict=True))
    alphabet = Alphabet((arc[1] for arc in arcs) if symbols is None else symbols)
    if None in index:
        raise ModelError("None cannot name a state, since automata-lib uses it for the dead state")
    if END in alphabet.index:
        raise ModelError("END cannot be a symbol; give stopping its weight in final_weights")

    rows: list[Row] = [{} for _ in names]
    for source, symbol, target, value in arcs:
        row, code = rows[index[source]], alphabet.index.get(symbol)
        if code is None:
            raise ModelError(f"state {source!r} reads {symbol!r}, which is not in input_symbols")
        if code in row:
            raise ModelError(
                f"state {source!r} has two arcs on {symbol!r}; a deterministic automaton has one"
            )
        row[code] = (index[target], _weight(value, source, symbol))
    stops = {index[state]: _weight(value, state, END) for state, value in final_weights.items()}

    kind = kind_of([*stops.values(), *(weight for row in rows for _, weight in row.values())])
    convert = _as_float if kind is Kind.FLOAT else kind.convert
    finals = [kind.zero] * len(names)
    for state, weight in stops.items():
        finals[state] = convert(weight)
    rows = [{a: (to, convert(w)) for a, (to, w) in sorted(row.items()) if w} for row in rows]
    return Table(alphabet, rows, finals, index[initial_state], names, kind)


def _as_float(weight: Weight) -> float:
    if type(weight) is not float and weight and not _LEAST_FLOAT <= weight <= sys.float_info.max:
        raise WeightError(
            f"one float makes every weight a float, but {brief(weight)} is out of their range; "
            "write the floats exactly, as text such as '0.1'"
        )
    return float(weight)


class _Index(dict[State, int]):
    def __missing__(self, state: State) -> int:
        raise ModelError(f"state {state!r} is used but is not in states; add it there")


def _weight(value: WeightLike, state: State, symbol: Symbol) -> Weight:
    try:
        return as_weight(value)
    except WeightError as error:
        action = "stopping" if symbol is END else f"symbol {symbol!r}"
        raise WeightError(f"state {state!r}, {action}: {error}") from None
