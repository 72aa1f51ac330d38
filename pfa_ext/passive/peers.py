"""The states that one symbol enters, among which similar states are sought."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Codes, Floats, Ints, offsets_of
from pfa_ext.core.compiled import kernel
from pfa_ext.passive.backoff import Backoff, step
from pfa_ext.passive.counts import Counts
from pfa_ext.passive.evidence import offer


class Peers(NamedTuple):
    """Lists of states, busiest first, each with a log prior."""

    starts: Ints
    states: Codes
    log_priors: Floats
    ranks: Codes
    """The place of every state in the order of traffic."""


class Entrances(NamedTuple):
    """The ways into the states, one a (symbol, state), by symbol and then busiest state first."""

    starts: Ints
    symbols: Ints
    states: Codes
    arcs: Ints
    """How many arcs enter so."""
    traffic: Floats
    of_arc: Ints
    """The entrance that each arc uses."""
    order: Codes
    """All states, busiest first."""
    ranks: Codes

    @classmethod
    def of(cls, counts: Counts, width: int) -> Entrances:
        """Group an automaton's arcs; the stops are the entrance of the initial state."""
        rows = counts.rows
        order = np.argsort(-rows.totals, kind="stable").astype(np.int32)
        ranks = np.argsort(order).astype(np.int32)
        keys = rows.symbols.astype(np.int64) * rows.size + ranks[counts.targets]
        keys, of_arc, arcs = np.unique(keys, return_inverse=True, return_counts=True)
        symbols, places = np.divmod(keys, rows.size)
        starts = offsets_of(np.bincount(symbols, minlength=width))
        traffic = np.asarray(np.bincount(of_arc, rows.counts), dtype=float)
        return cls(starts, symbols, order[places], arcs, traffic, of_arc, order, ranks)

    def peers(self, log_priors: Floats) -> Peers:
        """Return one list a symbol, with one prior an entrance."""
        return Peers(self.starts, self.states, log_priors, self.ranks)

    def everyone(self) -> Peers:
        """Return a single list of all states."""
        size = len(self.order)
        return Peers(np.array([0, size]), self.order, np.zeros(size), self.ranks)

    def main_symbols(self) -> Codes:
        """Return the symbol on which most traffic enters each state."""
        return _heaviest(self.states, self.symbols, self.traffic, np.zeros_like(self.order))


def usual_targets(counts: Counts, groups: Codes | Ints, defaults: Codes) -> Codes:
    """Return the state that each group of arcs most widely leads to; rare arcs count for more.

    An arc of group -1 has no vote, and a group without arcs keeps its default.
    """
    voters, size = np.flatnonzero(groups >= 0), counts.rows.size
    keys = groups[voters].astype(np.int64) * size + counts.targets[voters]
    keys, of_voter = np.unique(keys, return_inverse=True)
    votes = np.asarray(np.bincount(of_voter, np.sqrt(counts.rows.counts[voters])), dtype=float)
    return _heaviest(keys // size, keys % size, votes, defaults)


def _heaviest(
    groups: Codes | Ints, values: Codes | Ints, weights: Floats, defaults: Codes
) -> Codes:
    """Return the value of greatest weight in each group, or the default of an empty group."""
    order = np.lexsort((-weights, groups))
    present, first = np.unique(groups[order], return_index=True)
    best = defaults.copy()
    best[present.astype(int)] = values[order[first]]
    return best


@kernel
def shortlist(
    model: Backoff,
    symbols: Codes,
    counts: Floats,
    peers: Peers,
    group: int,
    rank_limit: int,
    choices: Codes,
    scores: Floats,
) -> None:
    """List the entries of one group of peers that best predict a row; -1 where too few do.

    Only states ranked before the limit are tried, and no more than the row's traffic pays for.
    """
    choices[:], scores[:] = -1, -np.inf
    total = 0.0
    for count in counts:
        total += count
    first = peers.starts[group]
    for entry in range(
        first, int(min(peers.starts[group + 1], first + 64 + 4 * total / max(1, len(counts))))
    ):
        state = peers.states[entry]
        if peers.ranks[state] >= rank_limit:
            break
        score = peers.log_priors[entry]
        for cell, symbol in enumerate(symbols):
            score += counts[cell] * step(model, state, symbol)[0]
            if score < scores[-1]:
                break
        offer(choices, scores, entry, score)
