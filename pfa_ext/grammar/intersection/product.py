"""A grammar run through a DFA: the probability of a pattern, and the nearest SDFA on the DFA.

An unknown (symbol, p, q) is the probability that the symbol derives a word that leads from state
p to state q (Bar-Hillel, Perles and Shamir 1961; Nederhof and Satta 2003).
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
from automata.fa.dfa import DFA

from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.core.alphabet import canonical_order
from pfa_ext.core.arrays import Flags, Floats, Ints
from pfa_ext.core.errors import LimitError, ModelError
from pfa_ext.grammar.binarisation import NONE, Steps
from pfa_ext.grammar.equations.newton import Polynomials
from pfa_ext.grammar.table import RuleTable

MAX_TRIPLES = 400_000_000
"""The most binary steps times the cube of the DFA's states."""

MAX_TERMS = 5_000_000
"""The most of those that derive some word."""


class Intersection:
    """The solved equations of a grammar and a DFA, which gets a last state for its dead ends."""

    def __init__(self, table: RuleTable, dfa: DFA) -> None:
        self.table, self.names = table, canonical_order(dfa.states)
        steps, states = table.steps, len(self.names) + 1
        _require_within(len(steps.parent) * states**3, MAX_TRIPLES, "triples of states")
        self.moves, self.initial = (
            _moves(dfa, self.names, table),
            self.names.index(dfa.initial_state),
        )
        self.is_final = np.array([name in dfa.final_states for name in self.names] + [False])

        step, source, middle, target = _terms(steps, self.moves)
        shape = (steps.size + 1, states, states)
        heads = np.ravel_multi_index((steps.parent[step], source, target), shape)
        lefts = np.ravel_multi_index((steps.left[step], source, middle), shape, mode="wrap")
        rights = np.ravel_multi_index((steps.right[step], middle, target), shape, mode="wrap")
        factors = np.column_stack([lefts, rights])
        roots = np.ravel_multi_index((steps.start, self.initial, np.arange(states)), shape)
        is_used = _reached(roots, heads, factors, int(np.prod(shape)))
        is_used[steps.size * states**2 :] = False
        number, kept = np.where(is_used, np.cumsum(is_used) - 1, NONE), is_used[heads]

        weights = np.append(table.vector.astype(float), 1)[steps.rule[step[kept]]]
        self._system = Polynomials(
            int(is_used.sum()), number[heads[kept]], weights, number[factors[kept]]
        )
        self._values = self._system.least_solution()
        self._roots, self._sources = number[roots], source[kept]
        self._terminals = steps.terminal[step[kept]]
        self.endings: Floats = self._values[self._roots]
        """The probability that a word ends in each state."""

    def accepted_share(self) -> float:
        """Return the probability of acceptance, given that the derivation stops."""
        accepted, rejected = self.endings[self.is_final].sum(), self.endings[~self.is_final].sum()
        return float(accepted and accepted / (accepted + rejected))

    def arc_counts(self) -> Floats:
        """Return how often the accepted words read each terminal in each state, on average."""
        system, seeds = self._system, np.zeros(self._system.size)
        seeds[self._roots[self.is_final]] = 1
        outside = system.propagate(self._values, seeds, back=True)
        reads = self._terminals != NONE
        counts = np.zeros(self.moves.shape)
        flows = outside[system.heads[reads]] * system.weights[reads]
        np.add.at(counts, (self._sources[reads], self._terminals[reads]), flows)
        # Rounding leaves traces on arcs that lead to no accepted word.
        is_live = np.zeros(self.moves.shape, bool)
        accepting = _reached(np.flatnonzero(seeds), system.heads, system.factors, system.size + 1)
        reads &= accepting[system.heads]
        is_live[self._sources[reads], self._terminals[reads]] = True
        return np.where(is_live, counts, 0)


def nearest_sdfa(table: RuleTable, dfa: DFA, *, conditional: bool) -> SDFA:
    """Weigh each arc by its expected count, which minimises the divergence (Nederhof 2005)."""
    product = Intersection(table, dfa)
    stops = np.where(product.is_final, product.endings, 0)
    if not stops.any():
        raise ModelError("the DFA accepts no word of the grammar; check its symbols")
    if product.endings[~product.is_final].any() and not conditional:
        raise ModelError(
            f"the DFA rejects words of total probability {(product.endings - stops).sum():.3g}, "
            "so every SDFA on it is infinitely far from the grammar; widen the DFA, or pass "
            "conditional=True to fit the words that it accepts"
        )
    counts, names, symbols = product.arc_counts(), product.names, table.alphabet.symbols
    visits = counts.sum(axis=1) + stops
    arcs = [
        (names[state], symbols[a], names[product.moves[state, a]], counts[state, a] / visits[state])
        for state, a in np.argwhere(counts > 0).tolist()
    ]
    finals = {names[state]: stops[state] / visits[state] for state in np.flatnonzero(stops)}
    initial = names[product.initial]
    return SDFA.from_arcs(arcs, final_weights=finals, initial_state=initial, input_symbols=symbols)


def _moves(dfa: DFA, names: list[Any], table: RuleTable) -> Ints:
    number = defaultdict(lambda: len(names), zip(names, range(len(names)), strict=True))
    rows = [*(dfa.transitions.get(name, {}) for name in names), {}]
    return np.array([[number[row.get(a)] for a in table.alphabet] for row in rows], dtype=np.int64)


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
        _require_within(int(paths.sum(dtype=float)), MAX_TERMS, "terms")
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


def _require_within(work: int, limit: int, unit: str) -> None:
    if work > limit:
        raise LimitError(
            f"this grammar and DFA need over {limit:,} {unit}, the limit; use a DFA of fewer "
            "states, or estimate from a sample of the grammar"
        )
