"""The linear representation in Theorem 5 of de la Higuera and Oncina (2004)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pfa_ext.automaton.table import State, Table
from pfa_ext.core.errors import LimitError
from pfa_ext.core.weights import Kind

MAX_MATRIX_CELLS = 100_000_000
"""The most entries in all the matrices of one automaton."""


@dataclass(frozen=True, eq=False)
class Matrices:
    """A word's weight is `initial @ transitions[a1] @ ... @ transitions[an] @ final`.

    It unpacks into those three. The arrays hold the automaton's own kind of weight.
    """

    initial: NDArray[Any]
    transitions: dict[Any, NDArray[Any]]
    final: NDArray[Any]
    states: list[State]
    """The state of each row and column: the initial one, then the rest in canonical order."""

    def __iter__(self) -> Iterator[Any]:
        return iter((self.initial, self.transitions, self.final))


def to_matrices(table: Table) -> Matrices:
    """Write a table as two vectors, and one dense matrix a symbol."""
    size, kind = len(table), table.kind
    if size**2 * len(table.alphabet) > MAX_MATRIX_CELLS:
        raise LimitError(
            f"{len(table.alphabet):,} matrices of {size:,} rows pass the limit of "
            f"{MAX_MATRIX_CELLS:,} entries; read transition_weights, which is sparse"
        )
    order = sorted(range(size), key=lambda state: state != table.initial)
    place = np.argsort(order)
    dtype = float if kind is Kind.FLOAT else object
    matrices = np.full((len(table.alphabet), size, size), kind.zero, dtype)
    for source, symbol, target, weight in table.arcs():
        matrices[symbol, place[source], place[target]] = weight
    return Matrices(
        initial=np.array([kind.one] + [kind.zero] * (size - 1), dtype),
        transitions=dict(zip(table.alphabet, matrices, strict=True)),
        final=np.array([table.finals[state] for state in order], dtype),
        states=[table.names[state] for state in order],
    )
