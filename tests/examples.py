"""Small automata with known values, and brute force to hold algorithms against."""

import itertools
from fractions import Fraction

from pfa_ext import SDFA

G = SDFA.from_arcs(
    [(0, "a", 0, "1/2"), (0, "b", 1, "1/3")], final_weights={0: "1/6", 1: 1}, initial_state=0
)
E = SDFA.from_arcs(
    [(0, "a", 1, "1/3"), (0, "b", 0, "2/3"), (1, "a", 0, "1/2")],
    final_weights={1: "1/2"},
    initial_state=0,
)


def words_up_to(symbols, length):
    """Every word of at most `length` symbols, as tuples, shortest first."""
    return [w for n in range(length + 1) for w in itertools.product(sorted(symbols), repeat=n)]


def path_weight(automaton, word):
    """A word's weight from the public mappings alone."""
    state, weight = automaton.initial_state, Fraction(1)
    for symbol in word:
        if symbol not in automaton.transitions[state]:
            return 0
        weight *= automaton.transition_weights[state][symbol]
        state = automaton.transitions[state][symbol]
    return weight * automaton.final_weights.get(state, 0)
