"""The equations as the list of triples (p, m, q) that derive a word, for Newton's method."""

from __future__ import annotations

import numpy as np

from pfa_ext.core.arrays import Flags, Floats, Ints
from pfa_ext.grammar.binarisation import NONE, Steps
from pfa_ext.grammar.equations.newton import Polynomials
from pfa_ext.grammar.intersection.matrices import require_within

MAX_TRIPLES = 400_000_000
"""The most steps times the cube of the DFA's states."""

MAX_TERMS = 5_000_000
"""The most of those that derive some word."""


class Triples:
    """The counterpart of `Matrices` that converges for a critical grammar too."""

    def __init__(self, steps: Steps, weights: Floats, moves: Ints, initial: int) -> None:
        self._shape, states = moves.shape, len(moves)
        require_within(len(weights) * states**3, MAX_TRIPLES, "triples of states")
        step, source, middle, target = _terms(steps, moves)
        shape = (steps.size + 1, states, states)
        heads = np.ravel_multi_index((steps.parent[step], source, target), shape)
        lefts = np.ravel_multi_index((steps.left[step], source, middle), shape, mode="wrap")
        rights = np.ravel_multi_index((steps.right[step], middle, target), shape, mode="wrap")
        factors = np.column_stack([lefts, rights])
        roots = np.ravel_multi_index((steps.start, initial, np.arange(states)), shape)
        is_used = _reached(roots, heads, factors, int(np.prod(shape)))
        is_used[steps.size * states**2 :] = False
        number, kept = np.where(is_used, np.cumsum(is_used) - 1, NONE), is_used[heads]

        self._system = Polynomials(
            int(is_used.sum()), number[heads[kept]], weights[step[kept]], number[factors[kept]]
        )
        self._values = self._system.least_solution()
        self._roots, self._sources = number[roots], source[kept]
        self._terminals = steps.terminal[step[kept]]
        self.endings: Floats = self._values[self._roots]
        """The probability that a word ends in each state."""

    def arc_counts(self, is_final: Flags) -> Floats:
        """Return how often the accepted words read each terminal in each state, on average."""
        system, seeds = self._system, np.zeros(self._system.size)
        seeds[self._roots[is_final]] = 1
        outside = system.propagate(self._values, seeds, back=True)
        reads = self._terminals != NONE
        counts = np.zeros(self._shape)
        flows = outside[system.heads[reads]] * system.weights[reads]
        np.add.at(counts, (self._sources[reads], self._terminals[reads]), flows)
        # Rounding leaves traces on arcs that lead to no accepted word.
        is_live = np.zeros(self._shape, bool)
        accepting = _reached(np.flatnonzero(seeds), system.heads, system.factors, system.size + 1)
        reads &= accepting[system.heads]
        is_live[self._sources[reads], self._terminals[reads]] = True
        return np.where(is_live, counts, 0)


def _terms(steps: Steps, moves: Ints) -> tuple[Ints, ...]:
    """Return (step, p, m, q) wherever a step's children can lead from p through m to q."""
    states = len(moves)
    lexical, others = np.flatnonzero(steps.terminal != NONE), np.flatnonzero(steps.terminal == NONE)
    reading, source = np.repeat(lexical, states), np.tile(np.arange(states), len(lexical))
    target = moves[source, steps.terminal[reading]]
    leads = np.zeros((steps.size + 1, states, states), np.float32)
    leads[NONE] = np.eye(states)
    leads[steps.parent[reading], source, target] = 1
    parent, left, right = steps.parent[others], steps.left[others], steps.right[others]
    while True:
        paths = leads[left] @ leads[right]
        require_within(int(paths.sum(dtype=float)), MAX_TERMS, "terms")
        step, p, q = np.nonzero((paths > 0) & (leads[parent] == 0))
        if not len(step):
            break
        leads[parent[step], p, q] = 1
    flags = leads > 0
    step, p, m, q = np.nonzero(flags[left][:, :, :, None] & flags[right][:, None])
    parts = (reading, others[step]), (source, p), (source, m), (target, q)
    return tuple(map(np.concatenate, parts))


def _reached(roots: Ints, heads: Ints, factors: Ints, size: int) -> Flags:
    """Flag the unknowns on which the roots depend."""
    flags = np.zeros(size, bool)
    flags[roots] = True
    while (fresh := flags[heads]).any():
        flags[factors[fresh]] = True
        heads, factors = heads[~fresh], factors[~fresh]
    return flags
