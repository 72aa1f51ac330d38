"""A prefix-free code for automata, whose length is the size ‖A‖ that learning bounds speak of.

An automaton is a list of whole numbers, each in Elias's gamma code (1975): whether the weights
are floats, the numbers of symbols and of states, and then each state's final weight, its number
of arcs, and each arc's symbol, target and weight. A weight is its numerator and denominator.
The names of states and symbols are no part of it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction

from pfa_ext.automaton.construction import Arc, build_table
from pfa_ext.automaton.reachability import renumbered
from pfa_ext.automaton.table import Table
from pfa_ext.core.alphabet import Alphabet, Symbol
from pfa_ext.core.errors import FormatError, ModelError
from pfa_ext.core.weights import Kind, Weight


def _numbers(table: Table) -> Iterator[int]:
    if table.kind is Kind.SYMBOLIC:
        raise ModelError("only rational weights have an encoding; use subs() or to_exact()")
    table = renumbered(table)
    yield from (int(table.kind is Kind.FLOAT), len(table.alphabet), len(table) - 1)
    for row, final in zip(table.rows, table.finals, strict=True):
        yield from (*final.as_integer_ratio(), len(row))
        for symbol, (target, weight) in row.items():
            yield from (symbol, target, *weight.as_integer_ratio())


def encode(table: Table) -> str:
    """Return the code of the reachable states, as a string of 0 and 1."""
    return "".join(f"{n + 1:0{_width(n)}b}" for n in _numbers(table))


def encoding_size(table: Table) -> int:
    """Return the length of `encode(table)`."""
    return sum(map(_width, _numbers(table)))


def _width(number: int) -> int:
    """Return the length of the binary form of number + 1, after one 0 for each later digit."""
    return 2 * (number + 1).bit_length() - 1


class _Reader:
    """Reads the numbers of a code, one after another."""

    def __init__(self, bits: str) -> None:
        self.bits, self.position = bits, 0

    def number(self) -> int:
        start = self.bits.find("1", self.position)
        end = 2 * start - self.position + 1
        if start < 0 or end > len(self.bits):
            raise FormatError(f"the code stops inside the number at bit {self.position}")
        self.position = end
        return int(self.bits[start:end], 2) - 1

    def weight(self, kind: Kind) -> Weight:
        position = self.position
        try:
            return kind.convert(Fraction(self.number(), self.number()))
        except (ZeroDivisionError, OverflowError):
            raise FormatError(f"the weight at bit {position} is not finite") from None


def decode(bits: str, symbols: Iterable[Symbol]) -> Table:
    """Return the table that `encode` wrote, over the given symbols."""
    if not isinstance(bits, str) or bits.strip("01"):
        raise FormatError("a code is a string of 0 and 1, as to_bits() gives")
    reader, alphabet = _Reader(bits), Alphabet(symbols)
    kind = Kind.FLOAT if reader.number() else Kind.EXACT
    if reader.number() != len(alphabet):
        raise FormatError(f"the code is not over {len(alphabet)} symbols; pass its own alphabet")
    arcs: list[Arc] = []
    finals = {}
    for state in range(reader.number() + 1):
        finals[state] = reader.weight(kind)
        for _ in range(reader.number()):
            if (code := reader.number()) >= len(alphabet):
                raise FormatError(f"state {state} reads a symbol past the end of the alphabet")
            arcs.append((state, alphabet.symbols[code], reader.number(), reader.weight(kind)))
    if reader.position < len(bits):
        raise FormatError(f"the automaton ends at bit {reader.position}, but more bits follow")
    return build_table(arcs, finals, 0, finals, alphabet)
