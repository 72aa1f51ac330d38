"""The choice of a solver for a grammar and a DFA, and what is read off the solution."""

from __future__ import annotations

import contextlib
from collections import defaultdict

import numpy as np
from automata.fa.dfa import DFA

from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.core.alphabet import canonical_order
from pfa_ext.core.arrays import Ints
from pfa_ext.core.errors import ConvergenceError, ModelError
from pfa_ext.grammar.intersection.matrices import Matrices
from pfa_ext.grammar.intersection.triples import Triples
from pfa_ext.grammar.table import RuleTable

_FEW_STATES = 10  # with more, the factors of Newton's sparse systems fill in


class Product:
    """A grammar and a DFA, which gets a last state for its dead ends, with the equations solved."""

    def __init__(self, table: RuleTable, dfa: DFA) -> None:
        self.names = canonical_order(dfa.states)
        self.initial, dead = self.names.index(dfa.initial_state), len(self.names)
        number = defaultdict(lambda: dead, zip(self.names, range(dead), strict=True))
        rows = [*(dfa.transitions.get(name, {}) for name in self.names), {}]
        self.moves = np.array([[number[row.get(a)] for a in table.alphabet] for row in rows], int)
        self.is_final = np.array([name in dfa.final_states for name in self.names] + [False])
        self.solution = _solve(table, self.moves, self.initial)


def accepted_share(table: RuleTable, dfa: DFA) -> float:
    """Return the probability of acceptance, given that the derivation stops."""
    product = Product(table, dfa)
    endings, is_final = product.solution.endings, product.is_final
    accepted, rejected = endings[is_final].sum(), endings[~is_final].sum()
    return float(accepted and accepted / (accepted + rejected))


def nearest_sdfa(table: RuleTable, dfa: DFA, *, conditional: bool) -> SDFA:
    """Weigh each arc by its expected count, which minimises the divergence (Nederhof 2005)."""
    product = Product(table, dfa)
    stops = np.where(product.is_final, product.solution.endings, 0)
    rejected = (product.solution.endings - stops).sum()
    if not stops.any():
        raise ModelError("the DFA accepts no word of the grammar; check its symbols")
    if rejected and not conditional:
        raise ModelError(
            f"the DFA rejects words of total probability {rejected:.3g}, "
            "so every SDFA on it is infinitely far from the grammar; widen the DFA, or pass "
            "conditional=True to fit the words that it accepts"
        )
    counts = product.solution.arc_counts(product.is_final)
    visits, names, symbols = counts.sum(axis=1) + stops, product.names, table.alphabet.symbols
    arcs = [
        (names[state], symbols[a], names[product.moves[state, a]], counts[state, a] / visits[state])
        for state, a in np.argwhere(counts > 0).tolist()
    ]
    finals = {names[state]: stops[state] / visits[state] for state in np.flatnonzero(stops)}
    initial = names[product.initial]
    return SDFA.from_arcs(arcs, final_weights=finals, initial_state=initial, input_symbols=symbols)


def _solve(table: RuleTable, moves: Ints, initial: int) -> Matrices | Triples:
    weights = np.append(table.vector.astype(float), 1)[table.steps.rule]
    if len(moves) > _FEW_STATES:
        with contextlib.suppress(ConvergenceError):  # the grammar is close to critical
            return Matrices(table.steps, weights, moves, initial)
    return Triples(table.steps, weights, moves, initial)
