"""The indexed table behind every automaton: states and symbols as integers, sparse rows."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from pfa_ext.core.alphabet import Alphabet
from pfa_ext.core.errors import ModelError
from pfa_ext.core.weights import Kind, Weight, product, simplified

State: TypeAlias = Hashable
Row: TypeAlias = dict[int, tuple[int, Weight]]
"""The arcs out of one state: symbol to (target, weight), by ascending symbol, none of weight 0."""


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A deterministic weighted automaton. Nothing changes a table once it is built."""

    alphabet: Alphabet
    rows: Sequence[Row]
    finals: Sequence[Weight]
    initial: int
    names: Sequence[State]
    """What the user calls each state, in canonical order. A `range` serves for new states."""
    kind: Kind

    def __len__(self) -> int:
        return len(self.rows)

    def arcs(self) -> Iterator[tuple[int, int, int, Weight]]:
        """Yield (source, symbol, target, weight) in canonical order."""
        for source, row in enumerate(self.rows):
            for symbol, (target, weight) in row.items():
                yield source, symbol, target, weight

    def weights(self) -> Iterator[Weight]:
        """Yield the final weights, then the weights of the arcs."""
        yield from self.finals
        yield from (weight for row in self.rows for _, weight in row.values())

    def rows_with_stops(self) -> list[Row]:
        """Return each row ending in its stop, of any weight, coded one past the last symbol.

        A stop leads back to the initial state, so that many words read as one run.
        """
        stop, pairs = len(self.alphabet), zip(self.rows, self.finals, strict=True)
        return [{**row, stop: (self.initial, final)} for row, final in pairs]

    def follow(
        self, codes: Iterable[int], start: int | None = None
    ) -> tuple[int | None, list[Weight]]:
        """Return the state after a coded word (`None` off the arcs) and the weights on the way."""
        state = self.initial if start is None else start
        weights: list[Weight] = []
        for symbol in codes:
            arc = self.rows[state].get(symbol)
            if arc is None:
                return None, weights
            state = arc[0]
            weights.append(arc[1])
        return state, weights

    def weight(self, codes: Iterable[int], start: int | None = None) -> Weight:
        """Return the weight of a coded word, from the initial state or another."""
        state, weights = self.follow(codes, start)
        if state is None:
            return self.kind.zero
        return simplified(product([*weights, self.finals[state]], self.kind))

    def path_weight(self, codes: Iterable[int]) -> Weight:
        """Return the product along a coded word's arcs, without the final weight."""
        state, weights = self.follow(codes)
        return self.kind.zero if state is None else simplified(product(weights, self.kind))

    def reweighted(
        self,
        arc: Callable[[int, Weight, int], Weight],
        final: Callable[[int, Weight], Weight],
        kind: Kind | None = None,
    ) -> Table:
        """Apply `arc(source, weight, target)` and `final(state, weight)`; zero arcs vanish."""
        rows = [
            {
                symbol: (target, new)
                for symbol, (target, weight) in row.items()
                if (new := arc(source, weight, target)) != 0
            }
            for source, row in enumerate(self.rows)
        ]
        finals = [final(state, weight) for state, weight in enumerate(self.finals)]
        return replace(self, rows=rows, finals=finals, kind=self.kind if kind is None else kind)

    def mapped(self, function: Callable[[Weight], Weight], kind: Kind | None = None) -> Table:
        """Apply one function to every weight."""
        return self.reweighted(
            lambda _source, weight, _target: function(weight),
            lambda _state, weight: function(weight),
            kind,
        )

    def converted(self, kind: Kind) -> Table:
        """Return the table in another arithmetic."""
        if kind is self.kind:
            return self
        self.require_numbers("changing the arithmetic")
        try:
            return self.mapped(kind.convert, kind)
        except OverflowError:
            raise ModelError("a weight is above the largest float; normalize() first") from None

    def over(self, alphabet: Alphabet) -> Table:
        """Return the table with its symbols renumbered in a larger alphabet."""
        if alphabet == self.alphabet:
            return self
        code = [alphabet.index[symbol] for symbol in self.alphabet]
        rows = [{code[symbol]: arc for symbol, arc in row.items()} for row in self.rows]
        return replace(self, alphabet=alphabet, rows=rows)

    def restricted(self, kept: Sequence[int]) -> Table:
        """Keep the given states, which are ascending and include the initial one."""
        if len(kept) == len(self):
            return self
        new = {state: position for position, state in enumerate(kept)}
        rows = [
            {symbol: (new[to], w) for symbol, (to, w) in self.rows[state].items() if to in new}
            for state in kept
        ]
        finals = [self.finals[state] for state in kept]
        names = [self.names[state] for state in kept]
        return Table(self.alphabet, rows, finals, new[self.initial], names, self.kind)

    @cached_property
    def has_unknowns(self) -> bool:
        """Whether some weight holds a free symbol."""
        return self.kind is Kind.SYMBOLIC and any(
            getattr(weight, "free_symbols", None) for weight in self.weights()
        )

    def require_numbers(self, operation: str) -> None:
        """Refuse a table with unknowns in its weights."""
        if self.has_unknowns:
            raise ModelError(f"{operation} needs numbers as weights; give values with subs()")


def aligned(first: Table, second: Table) -> tuple[Table, Table]:
    """Return two tables over the union of their alphabets, so that their codes agree."""
    alphabet = Alphabet((*first.alphabet, *second.alphabet))
    return first.over(alphabet), second.over(alphabet)
