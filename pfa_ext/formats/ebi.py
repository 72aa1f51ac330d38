"""Ebi's `.sdfa`: transitions with probabilities in JSON; a state stops with what they leave."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from typing import Any

from pfa_ext.automaton.construction import Arc
from pfa_ext.automaton.table import State, Table
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.errors import FormatError
from pfa_ext.core.weights import ROW_TOLERANCE, Weight, brief, weight_text
from pfa_ext.formats.exchange import (
    as_float,
    automaton_of,
    exact_distribution,
    read_number,
    read_state,
    symbol_texts,
)
from pfa_ext.formats.json_text import parse_json, render_json
from pfa_ext.formats.native_values import field
from pfa_ext.formats.notes import Tell

_ROUNDING = 1e-15  # what printing floats in full can leave of a row that has no stop


def render(table: Table, tell: Tell) -> str:
    """Return the text of a distribution's file."""
    table = exact_distribution(table, tell)
    symbols = symbol_texts(table, tell)
    transitions = [
        {"from": source, "to": target, "label": symbols[symbol], "prob": weight_text(weight)}
        for source, symbol, target, weight in table.arcs()
    ]
    if len({transition["label"] for transition in transitions}) < len(symbols):
        tell("symbols that no transition reads are left out")
    return render_json({"initialState": table.initial, "transitions": transitions})


def parse(text: str, *, exact: bool) -> WeightedDFA:
    """Read a file. Decimals make a float model, unless `exact`."""
    document = parse_json(text, decimal=str)
    initial = read_state(field(document, "initialState"), "initialState")
    arcs: list[tuple[int, str, int, Fraction]] = []
    rests: defaultdict[State, Fraction] = defaultdict(lambda: Fraction(1))
    is_rounded = False
    for number, transition in enumerate(field(document, "transitions", list), 1):
        place = f"transition {number}"
        source, target = (read_state(field(transition, end), place) for end in ("from", "to"))
        weight, is_decimal = read_number(str(field(transition, "prob")), f"the prob of {place}")
        is_rounded |= is_decimal and not exact
        arcs.append((source, field(transition, "label", str), target, weight))
        rests[source] -= weight
    states = {initial, *rests, *(target for _, _, target, _ in arcs)}
    finals: dict[State, Any] = {q: _stop(q, rests[q], is_rounded) for q in states}
    weighted: list[Arc] = [(*arc[:3], as_float(arc[3])) if is_rounded else arc for arc in arcs]
    return automaton_of(weighted, finals, initial)


def _stop(state: State, rest: Fraction, is_rounded: bool) -> Weight:
    if is_rounded and -ROW_TOLERANCE <= rest <= _ROUNDING:
        return 0.0
    if rest < 0:
        raise FormatError(
            f"the transitions from state {state} sum to {brief(1 - rest)}, which is more than 1"
        )
    return float(rest) if is_rounded else rest
