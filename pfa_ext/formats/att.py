"""OpenFst's AT&T text: `source target label -ln(weight)` and `state -ln(weight)`, with symbols."""

from __future__ import annotations

import math
import re

from pfa_ext.automaton.construction import Arc
from pfa_ext.automaton.table import State, Table
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.errors import FormatError
from pfa_ext.core.weights import Kind, Weight, log_weight
from pfa_ext.formats.exchange import automaton_of, numbered, read_state, symbol_texts
from pfa_ext.formats.notes import Tell
from pfa_ext.formats.text import split_lines

_EPSILON = "<eps>"
_LARGEST_COST = 744.0  # e to the minus this is the least float
_LEAST_COST = -709.0


def render(table: Table, tell: Tell) -> tuple[str, str]:
    """Return the text of an acceptor, and that of its symbol table."""
    table = numbered(table, tell)
    symbols = symbol_texts(table, tell)
    for symbol in symbols:
        if symbol == _EPSILON or not re.fullmatch(r"[^ \t\r\n\0]+", symbol):
            raise FormatError(
                f"OpenFst's text cannot hold the symbol {symbol!r}, as spaces part its fields and "
                f"{_EPSILON} is the empty word; rename the symbol, or save as .json or .sdfa"
            )
    if table.kind is Kind.EXACT:
        tell("exact weights are rounded, since the format holds their logarithms")
    lines = []
    for state in sorted(range(len(table)), key=lambda state: state != table.initial):
        row, final = table.rows[state], table.finals[state]
        lines += [f"{state}\t{to}\t{symbols[a]}\t{_cost(w)}\n" for a, (to, w) in row.items()]
        if final or not row:
            lines.append(f"{state}\t{_cost(final)}\n")
    numbers = (f"{symbol}\t{number}\n" for number, symbol in enumerate([_EPSILON, *symbols]))
    return "".join(lines), "".join(numbers)


def _cost(weight: Weight) -> str:
    return repr(0.0 - log_weight(weight)) if weight else "Infinity"


def parse(text: str, symbol_table: str | None) -> WeightedDFA:
    """Read an acceptor, or a transducer that writes what it reads, over the log semiring."""
    rows = _rows(text)
    if not rows:
        raise FormatError("there is no state; the first line's source is the initial one")
    names = None if symbol_table is None else _symbols(symbol_table)
    arc_rows = [fields for _, fields in rows if len(fields) > 2]
    spelling = _spelling({fields[2] for fields in arc_rows}, names)
    labels = 2 if _is_transducer(arc_rows) else 1
    arcs: list[Arc] = []
    finals: dict[State, Weight] = {}
    for place, fields in rows:
        source = read_state(fields[0], place)
        if len(fields) <= 2:
            if source in finals:
                raise FormatError(f"{place}: state {source} has two final weights; keep one")
            finals[source] = _weight(fields[1:], place)
        elif not 2 + labels <= len(fields) <= 3 + labels or fields[2] != fields[1 + labels]:
            raise FormatError(f"{place}: this is not an acceptor's arc; apply fstproject first")
        elif spelling[fields[2]] is None:
            raise FormatError(f"{place}: the arc reads no symbol; apply fstrmepsilon first")
        else:
            target, weight = read_state(fields[1], place), _weight(fields[2 + labels :], place)
            arcs.append((source, spelling[fields[2]], target, weight))
    symbols = None if names is None else [name for number, name in names.items() if number != "0"]
    return automaton_of(arcs, finals, int(rows[0][1][0]), symbols)


def _rows(text: str) -> list[tuple[str, list[str]]]:
    lines = enumerate(split_lines(text), 1)
    return [(f"line {n}", fields) for n, line in lines if (fields := re.findall(r"[^ \t]+", line))]


def _symbols(text: str) -> dict[str, str]:
    names: dict[str, str] = {}
    for place, fields in _rows(text):
        if len(fields) != 2 or not fields[1].isdecimal() or fields[1] in names:
            raise FormatError(f"{place} of the symbol table must be a symbol and its own number")
        names[fields[1]] = fields[0]
    return names


def _spelling(labels: set[str], names: dict[str, str] | None) -> dict[str, str | None]:
    """Map each label, a name or a number in the table, to its symbol; `None` is the empty word."""
    if names is None:
        empty = {_EPSILON, "0"} if all(map(str.isdecimal, labels)) else {_EPSILON}
        return {label: None if label in empty else label for label in labels}
    by_number = {number: None if number == "0" else name for number, name in names.items()}
    by_name = {name: by_number[number] for number, name in names.items()}
    for spelling in (by_name, by_number):
        if labels <= spelling.keys():
            return spelling
    raise FormatError(f"the label {min(labels - by_name.keys())!r} is not in the symbol table")


def _is_transducer(arcs: list[list[str]]) -> bool:
    """Tell whether a fourth field is an output label. It is one if it always repeats the third."""
    return any(len(fields) > 4 for fields in arcs) or all(
        fields[3:] == fields[2:3] and not re.fullmatch(r"-?\d+\.\d+", fields[2]) for fields in arcs
    )


def _weight(fields: list[str], place: str) -> float:
    try:
        cost = float(fields[0]) if fields else 0.0
    except ValueError:
        raise FormatError(f"{place}: the weight {fields[0][:30]!r} is not a number") from None
    if not (_LEAST_COST <= cost <= _LARGEST_COST or fields[0].lower() in ("inf", "infinity")):
        raise FormatError(f"{place}: e to the minus {fields[0][:30]} is not in the range of floats")
    return math.exp(-cost)
