"""OpenFst's AT&T text: `source target label -ln(weight)` and `state -ln(weight)`, with symbols."""

from __future__ import annotations

import math
import re

from pfa_ext.automaton.construction import Arc
from pfa_ext.automaton.table import State, Table
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.errors import FormatError
from pfa_ext.core.weights import Kind, Weight, log_weight
from pfa_ext.formats import att_symbols
from pfa_ext.formats.att_symbols import EPSILON
from pfa_ext.formats.exchange import automaton_of, numbered, read_state, symbol_texts
from pfa_ext.formats.notes import Tell

# How OpenFst, Kaldi, foma, HFST and people spell the empty word, where no table says.
_EMPTY = re.compile(r"<(?:eps|epsilon|e|ε)>|eps|epsilon|[εϵ]|@0@|@_EPSILON_SYMBOL_@", re.IGNORECASE)
_LARGEST_COST = 744.0  # e to the minus this is the least float
_LEAST_COST = -709.0


def render(table: Table, tell: Tell) -> tuple[str, str]:
    """Return the text of an acceptor, and that of its symbol table."""
    table = numbered(table, tell)
    symbols = symbol_texts(table, tell)
    for symbol in symbols:
        if symbol == EPSILON or not re.fullmatch(r"[^ \t\r\n\0]+", symbol):
            raise FormatError(
                f"OpenFst's text cannot hold the symbol {symbol!r}, as spaces part its fields and "
                f"{EPSILON} is the empty word; rename the symbol, or save as .json or .sdfa"
            )
    if table.kind is Kind.EXACT:
        tell("exact weights are rounded, since the format holds their logarithms")
    lines = []
    for state in sorted(range(len(table)), key=lambda state: state != table.initial):
        row, final = table.rows[state], table.finals[state]
        lines += [f"{state}\t{to}\t{symbols[a]}\t{_cost(w)}\n" for a, (to, w) in row.items()]
        if final or not row:
            lines.append(f"{state}\t{_cost(final)}\n")
    return "".join(lines), att_symbols.render(symbols)


def _cost(weight: Weight) -> str:
    return repr(0.0 - log_weight(weight)) if weight else "Infinity"


def parse(text: str, names: dict[str, str] | None, *, acceptor: bool = False) -> WeightedDFA:
    """Read an acceptor, or a transducer that writes what it reads, over the log semiring.

    `names` is the symbol table by number. With `acceptor`, a fourth field is always a cost.
    """
    rows = att_symbols.rows(text)
    if not rows:
        raise FormatError("there is no state; the first line's source is the initial one")
    arc_rows = [(place, fields) for place, fields in rows if len(fields) > 2]
    spelling = _spelling({fields[2] for _, fields in arc_rows}, names)
    labels = 1 if acceptor or _is_acceptor(arc_rows, names) else 2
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
            mend = "" if names else ", or give the label a number above 0 in a symbol table"
            raise FormatError(
                f"{place}: the label {fields[2]} reads no symbol; apply fstrmepsilon first{mend}"
            )
        else:
            target, weight = read_state(fields[1], place), _weight(fields[2 + labels :], place)
            arcs.append((source, spelling[fields[2]], target, weight))
    symbols = None if names is None else [name for number, name in names.items() if number != "0"]
    return automaton_of(arcs, finals, int(rows[0][1][0]), symbols)


def _spelling(labels: set[str], names: dict[str, str] | None) -> dict[str, str | None]:
    """Map each label, a name or a number in the table, to its symbol; `None` is the empty word."""
    if names is None:
        empty = re.compile("0+") if all(map(str.isdecimal, labels)) else _EMPTY
        return {label: None if empty.fullmatch(label) else label for label in labels}
    by_number = {number: None if number == "0" else name for number, name in names.items()}
    by_name = {name: by_number[number] for number, name in names.items()}
    for spelling in (by_name, by_number):
        if labels <= spelling.keys():
            return spelling
    raise FormatError(f"the label {min(labels - by_name.keys())!r} is not in the symbol table")


def _is_acceptor(arcs: list[tuple[str, list[str]]], names: dict[str, str] | None) -> bool:
    """Tell whether a fourth field is a cost or an output label, and ask where it may be either."""
    widths = {len(fields) for _, fields in arcs}
    if widths != {4}:
        return max(widths, default=0) <= 4
    pairs = {(fields[2], fields[3]) for _, fields in arcs}
    if all(read == fourth and not re.fullmatch(r"-?\d+\.\d+", read) for read, fourth in pairs):
        return False
    known = set(names.values()) if names else set()
    if all((read + fourth).isdecimal() for read, fourth in pairs) or all(
        fourth in known and fourth.isdecimal() for _, fourth in pairs
    ):
        place, fields = next(arc for arc in arcs if arc[1][2] != arc[1][3])
        raise FormatError(
            f"{place}: {fields[3][:30]} may be a cost or an output label; if these are costs, pass "
            "acceptor=True (pfa-ext convert --acceptor), and otherwise apply fstproject first"
        )
    return any(re.match(r"[-+.\d]|inf|nan", fourth, re.IGNORECASE) for _, fourth in pairs)


def _weight(fields: list[str], place: str) -> float:
    try:
        cost = float(fields[0]) if fields else 0.0
    except ValueError:
        raise FormatError(f"{place}: the weight {fields[0][:30]!r} is not a number") from None
    if not (_LEAST_COST <= cost <= _LARGEST_COST or fields[0].lower() in ("inf", "infinity")):
        raise FormatError(f"{place}: e to the minus {fields[0][:30]} is not in the range of floats")
    return math.exp(-cost)
