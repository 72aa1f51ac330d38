"""PAutomaC model files (Verwer, Eyraud and de la Higuera 2012), where they are deterministic.

A run starts in q with chance I[q], stops there with F[q], and otherwise reads a and moves to r
with chance S[q,a] T[q,a,r].
"""

from __future__ import annotations

import re
from fractions import Fraction
from typing import TypeAlias

from pfa_ext.automaton.construction import Arc
from pfa_ext.automaton.mass import require_stochastic
from pfa_ext.automaton.table import State, Table
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.errors import FormatError
from pfa_ext.core.weights import Kind, Weight
from pfa_ext.formats.exchange import (
    as_float,
    automaton_of,
    numbered,
    read_number,
    symbol_texts,
)
from pfa_ext.formats.notes import Tell
from pfa_ext.formats.text import split_lines

_Section: TypeAlias = dict[tuple[int, ...], Fraction]

_INDICES = {"I": "state", "F": "state", "S": "state,symbol", "T": "state,symbol,state"}
_ENTRY = re.compile(r"\((\d{1,18}(?:\s*,\s*\d{1,18})*)\)\s*(\S+)", re.ASCII)
_MEND = "only deterministic models can be loaded"


def render(table: Table, tell: Tell) -> str:
    """Return the text of a distribution whose symbols are whole numbers."""
    table = numbered(table, tell)
    require_stochastic(table)
    symbols = symbol_texts(table, tell)
    for symbol in symbols:
        if not re.fullmatch("0|[1-9][0-9]{0,17}", symbol):
            raise FormatError(
                f"PAutomaC's symbols are whole numbers, and {symbol!r} is not; "
                "number the symbols, or save as .json or .sdfa"
            )
    if table.kind is Kind.EXACT:
        tell("exact weights are rounded to floats")
    going = [sum(weight for _, weight in row.values()) for row in table.rows]
    entries: dict[str, list[tuple[object, Weight]]] = {
        "I": [(table.initial, 1.0)],
        "F": [(state, weight) for state, weight in enumerate(table.finals) if weight],
        "S": [(f"{q},{symbols[a]}", weight / going[q]) for q, a, _, weight in table.arcs()],
        "T": [(f"{q},{symbols[a]},{r}", 1.0) for q, a, r, _ in table.arcs()],
    }
    if any(going[state] and float(weight) == 1 for state, weight in enumerate(table.finals)):
        raise FormatError("a chance of stopping rounds to 1, which hides the rest; save as .json")
    return "".join(
        f"{name}: ({indices})\n"
        + "".join(f"\t({index}) {as_float(weight)!r}\n" for index, weight in entries[name])
        for name, indices in _INDICES.items()
    )


def parse(text: str, *, exact: bool) -> WeightedDFA:
    """Read a model. Decimals make a float model, unless `exact`."""
    sections, has_decimals = _sections(text)
    starts, stops, choices, moves = (sections[name] for name in _INDICES)
    if list(starts.values()) != [1]:
        raise FormatError(f"{len(starts)} states are initial, not one with chance 1; {_MEND}")
    targets: dict[tuple[int, ...], tuple[int, Fraction]] = {}
    for (state, symbol, target), chance in moves.items():
        if (state, symbol) in targets:
            raise FormatError(f"state {state} has two arcs on symbol {symbol}; {_MEND}")
        targets[state, symbol] = target, chance
    convert = as_float if has_decimals and not exact else Kind.EXACT.convert
    arcs: list[Arc] = []
    for (state, symbol), choice in choices.items():
        if (state, symbol) not in targets:
            raise FormatError(f"S has ({state},{symbol}), but T gives it no target; add one")
        target, chance = targets[state, symbol]
        weight = (1 - stops.get((state,), 0)) * choice * chance
        arcs.append((state, str(symbol), target, convert(weight)))
    finals: dict[State, Weight] = {state: convert(stop) for (state,), stop in stops.items()}
    ((initial,),) = starts
    return automaton_of(arcs, finals, initial)


def _sections(text: str) -> tuple[dict[str, _Section], bool]:
    """Return the positive entries of I, F, S and T, and whether any is written as a decimal."""
    sections: dict[str, _Section] = {name: {} for name in _INDICES}
    name, has_decimals = "", False
    for number, line in enumerate(map(str.strip, split_lines(text)), 1):
        if line[1:2] == ":" and line[0] in _INDICES:
            name = line[0]
        elif line:
            entry = _ENTRY.fullmatch(line)
            if not name or entry is None or entry[1].count(",") != _INDICES[name].count(","):
                wanted = f"({_INDICES[name]}) probability" if name else "I: (state)"
                raise FormatError(f"line {number}: expected {wanted}, not {line[:30]!r}")
            index = tuple(map(int, entry[1].split(",")))
            chance, is_decimal = read_number(entry[2], f"the probability on line {number}")
            if chance > 1 or index in sections[name]:
                raise FormatError(f"line {number}: ({entry[1]}) needs one probability, at most 1")
            sections[name][index] = chance
            has_decimals |= is_decimal
    return {n: {i: p for i, p in each.items() if p} for n, each in sections.items()}, has_decimals
