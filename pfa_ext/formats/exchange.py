"""What other tools' automaton formats share: what they cannot hold, and how numbers are read."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction

from pfa_ext.automaton.construction import Arc, build_table
from pfa_ext.automaton.mass import require_stochastic
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.table import State, Table
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.alphabet import Symbol
from pfa_ext.core.errors import FormatError, ModelError
from pfa_ext.core.weights import Kind, Weight, as_weight, brief
from pfa_ext.formats.notes import Tell


def numbered(table: Table, tell: Tell) -> Table:
    """Return a table of numbers for a format in which a state is its position."""
    table.require_numbers("this format")
    if list(table.names) != list(range(len(table))):
        tell("the states are numbered from 0, in place of their names")
    if table.kind is Kind.SYMBOLIC:
        tell("irrational weights are rounded to floats")
        return table.converted(Kind.FLOAT)
    return table


def exact_distribution(table: Table, tell: Tell) -> Table:
    """Return a numbered table whose rows sum to exactly one."""
    table = numbered(table, tell)
    require_stochastic(table)
    if table.kind is Kind.FLOAT:
        tell("floats are written as fractions, rescaled so that each state's sum is exactly 1")
    return SDFA.from_table(table).to_exact().table


def symbol_texts(table: Table, tell: Tell) -> list[str]:
    """Return the symbols as text, refusing two that would become one."""
    texts = list(map(str, table.alphabet))
    if len(set(texts)) < len(texts):
        ((text, _),) = Counter(texts).most_common(1)
        raise FormatError(f"two symbols are both written {text!r}; rename one, or save as .json")
    if others := [symbol for symbol in table.alphabet if not isinstance(symbol, str)]:
        tell(f"symbols such as {others[0]!r} become text")
    return texts


def as_float(weight: Weight | int) -> float:
    """Round a weight, refusing one that would become 0 or infinite."""
    if weight and not 5e-324 <= weight <= 1.7e308:
        shown = brief(Fraction(weight))
        raise FormatError(f"a weight of {shown} is outside the range of floats; keep it exact")
    return float(weight)


def read_number(text: str, place: str) -> tuple[Fraction, bool]:
    """Return a weight's exact value, and whether it is written as a decimal."""
    return Fraction(as_weight(text, place)), any(mark in text for mark in ".eE")


def read_state(value: object, place: str) -> int:
    """Return a state's number."""
    text = str(value)
    if not (text.isascii() and text.removeprefix("-").isdigit() and len(text) < 19):
        raise FormatError(f"{place}: {reprlib.repr(value)} is not the number of a state")
    return int(text)


def automaton_of(
    arcs: Iterable[Arc],
    finals: Mapping[State, Weight],
    initial: State,
    symbols: Iterable[Symbol] | None = None,
) -> WeightedDFA:
    """Return an `SDFA` where the weights make one, else a `WeightedDFA`."""
    table = build_table(arcs, finals, initial, symbols=symbols)
    try:
        require_stochastic(table)
    except ModelError:
        return WeightedDFA.from_table(table)
    return SDFA.from_table(table)
