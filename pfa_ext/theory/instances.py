"""The small automata on which the claims of the first paper are checked."""

from __future__ import annotations

import itertools
from fractions import Fraction

from pfa_ext.automaton.sdfa import SDFA


def running_example() -> SDFA:
    """Return two states over a and b, one of which cannot stop."""
    arcs = [(0, "a", 1, "1/3"), (0, "b", 0, "2/3"), (1, "a", 0, "1/2")]
    return SDFA.from_arcs(arcs, final_weights={1: "1/2"}, initial_state=0)


def geometric(stop: Fraction) -> SDFA:
    """Return one state with one letter, which stops with the given chance."""
    return SDFA.from_arcs([(0, "a", 0, 1 - stop)], final_weights={0: stop}, initial_state=0)


def words_up_to(symbols: str, length: int) -> list[str]:
    """Return every word of at most so many symbols, shortest first."""
    return ["".join(w) for n in range(length + 1) for w in itertools.product(symbols, repeat=n)]


def random_targets(count: int, states: int) -> list[SDFA]:
    """Return sparse targets over a and b, some of whose states cannot stop: the same each time."""
    return [SDFA.random(states, "ab", density=0.7, seed=seed) for seed in range(count)]
