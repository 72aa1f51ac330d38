"""The equations as one matrix over the states for each symbol, solved by Gauss-Seidel sweeps.

A step `A -> B C` adds the product of its children's matrices to its parent's. Nothing is
subtracted, so a small entry keeps its relative accuracy, and an impossible one is exactly 0.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from pfa_ext.core.arrays import Flags, Floats, Ints
from pfa_ext.core.errors import ConvergenceError, LimitError
from pfa_ext.grammar.binarisation import NONE, Steps

MAX_TRIPLES = 1_500_000_000
"""The most steps times the cube of the DFA's states, which is the work of one sweep."""

_SWEEPS = 1_000  # enough where each leaves 97% of the error
_SETTLED = 1e-14


class Matrices:
    """The inside matrices of weighted steps, under the moves of a complete DFA."""

    def __init__(self, steps: Steps, weights: Floats, moves: Ints, initial: int) -> None:
        states = len(moves)
        require_within(len(weights) * states**3, MAX_TRIPLES, "triples of states")
        self._steps, self._weights, self._initial = steps, weights[:, None, None], initial
        self._terminals, self._lexical = moves.shape[1], np.flatnonzero(steps.terminal != NONE)
        reading = self._lexical[:, None]
        self._reads = (
            steps.parent[reading],
            np.arange(states),
            moves.T[steps.terminal[self._lexical]],
        )
        emitted = np.zeros((steps.size + 1, states, states))
        np.add.at(emitted, self._reads, weights[reading])
        emitted[NONE] = np.eye(states)
        self._inside = inside = emitted.copy()
        by_parent = self._steps_by(steps.parent)

        def image(symbol: int) -> Floats:
            own = by_parent[symbol]
            lefts, rights = inside[steps.left[own]], inside[steps.right[own]]
            return np.asarray(emitted[symbol] + self._products(own, lefts, rights))

        self._order = list(dict.fromkeys(steps.parent.tolist()))  # a helper precedes its users
        _settle(inside, image, self._order, _SWEEPS)
        self.endings: Floats = inside[steps.start, initial]
        """The probability that a word ends in each state."""

    def arc_counts(self, is_final: Flags) -> Floats:
        """Return how often the accepted words read each terminal in each state, on average."""
        steps, mirrored = self._steps, self._inside.transpose(0, 2, 1)
        by_left, by_right = self._steps_by(steps.left), self._steps_by(steps.right)
        outside = np.zeros_like(self._inside)

        def image(symbol: int) -> Floats:
            first, second = by_left[symbol], by_right[symbol]
            total = self._products(
                first, outside[steps.parent[first]], mirrored[steps.right[first]]
            )
            total += self._products(
                second, mirrored[steps.left[second]], outside[steps.parent[second]]
            )
            total[self._initial] += is_final * (symbol == steps.start)
            return np.where(self._inside[symbol] > 0, total, 0.0)

        _settle(outside, image, self._order[::-1], 10 * _SWEEPS)
        counts = np.zeros((self._terminals, len(is_final)))
        flows = self._weights[self._lexical, 0] * outside[self._reads]
        np.add.at(counts, steps.terminal[self._lexical], flows)
        return counts.T

    def _products(self, steps: Ints, lefts: Floats, rights: Floats) -> Floats:
        return np.asarray((self._weights[steps] * (lefts @ rights)).sum(axis=0))

    def _steps_by(self, symbols: Ints) -> list[Ints]:
        """Group the steps that read no terminal by their parent, or by one of their children."""
        silent = np.flatnonzero((self._steps.terminal == NONE) & (symbols != NONE))
        ends = np.bincount(symbols[silent], minlength=self._steps.size).cumsum()
        return np.split(silent[np.argsort(symbols[silent], kind="stable")], ends[:-1])


def _settle(
    values: Floats, image: Callable[[int], Floats], order: Sequence[int], sweeps: int
) -> None:
    """Replace each matrix by its image in turn, until no entry rises any more."""
    for _ in range(sweeps):
        is_settled = True
        for symbol in order:
            new = image(symbol)
            is_settled = is_settled and bool(np.all(new * (1 - _SETTLED) <= values[symbol]))
            values[symbol] = new
        if is_settled:
            return
    raise ConvergenceError("the grammar is too close to critical for this DFA; use fewer states")


def require_within(work: int, limit: int, unit: str) -> None:
    """Refuse a grammar and a DFA that need too much work."""
    if work > limit:
        raise LimitError(
            f"this grammar and DFA need over {limit:,} {unit}, the limit; use a DFA of fewer "
            "states, or estimate from a sample of the grammar"
        )
