"""The prior over the targets of an automaton's arcs: two partitions under Ewens's formula.

Each symbol's arcs are grouped into entrances, and the entrances into states. Both concentrations
are fitted, so one state for all symbols and one state for each are both nearly free.
"""

from __future__ import annotations

import math

import numpy as np

from pfa_ext.core.arrays import Floats, Ints
from pfa_ext.passive.peers import Entrances

_CONCENTRATIONS = np.geomspace(1e-8, 1e12, 41)  # from all in one block to each in its own


def structure_cost(entrances: Entrances) -> float:
    """Return minus the log prior of the arcs' targets."""
    width = len(entrances.starts) - 1
    before_stop = entrances.starts[: width - 1]  # stops have no choice
    arcs = entrances.arcs[: before_stop[-1]]
    by_symbol = np.diff(np.cumsum(np.append(0, arcs))[before_stop])
    by_state = np.bincount(entrances.states)
    # Among many symbols, some pair recurs by chance: a second state has to earn more than that.
    second_state = 2 * math.log(width) if len(by_state) > 1 else 0.0
    states = _partition_cost(by_state.sum(keepdims=True), by_state)
    return second_state + _partition_cost(by_symbol, arcs) + states


def _partition_cost(sets: Ints, blocks: Ints) -> float:
    """Return minus the log chance that sets of these sizes fall into blocks of those sizes."""
    costs = _log_rising(_CONCENTRATIONS, sets) - len(blocks) * np.log(_CONCENTRATIONS)
    return float(costs.min() - _log_rising(np.ones(1), blocks - 1)[0])


def _log_rising(starts: Floats, counts: Ints) -> Floats:
    """Return for each start the sum over the counts of ln Γ(start + count) - ln Γ(start)."""
    reaching = len(counts) - np.cumsum(np.bincount(counts))  # how many counts have each factor
    return np.log(starts[:, None] + np.arange(len(reaching))) @ reaching
