"""Revisiting the merges: re-route an arc, split a state off, or merge two states.

Red-blue merging decides each arc once, on the little evidence that it has then. Each round here
weighs every decision again on all the data, makes the moves that pay, and counts afresh.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Codes, Floats, Ints, row_positions
from pfa_ext.passive.backoff import Backoff
from pfa_ext.passive.counts import Counts, arrivals, relabel, tally
from pfa_ext.passive.criteria import FRESH
from pfa_ext.passive.moves import FEW, Groups, best_moves, split_gains
from pfa_ext.passive.peers import Entrances, Peers
from pfa_ext.passive.smoothing import Fit, smooth
from pfa_ext.passive.stream import Stream

_STATE_COST = 2.0  # nats that a state has to earn, and each rare arc with a target of its own
_HOPELESS = 4.0
_MAX_ROUNDS = 8
_WORTHWHILE = 2e-3  # the fall in free energy, relative, that earns another round


class _Run(NamedTuple):
    """A fit, with the arc that each event of the stream takes."""

    fit: Fit
    cell_at: Codes


def refine(stream: Stream, fit: Fit) -> Fit:
    """Improve an automaton until its free energy stops falling."""
    run = _recount(stream, fit)
    for _ in range(_MAX_ROUNDS):
        before = run.fit.free_energy
        run = _merge(stream, _reroute(stream, run, room=math.inf), any_symbol=False)
        if run.fit.free_energy > before * (1 - _WORTHWHILE):
            break
    run = _settle(stream, _reroute(stream, run, room=math.inf))
    return _settle(stream, run).fit  # a merge can show that the states before were twins too


def extend(stream: Stream, fit: Fit) -> Fit:
    """Carry the fit of a part of a stream over to the whole, in one round."""
    return _settle(stream, _reroute(stream, _recount(stream, fit), room=math.inf)).fit


def _settle(stream: Stream, run: _Run) -> _Run:
    return _reroute(stream, _merge(stream, run, any_symbol=True), room=0)


def shrink(stream: Stream, fit: Fit, max_states: int) -> Fit:
    """Merge the states that are missed least until few enough are left, and settle the arcs."""
    run = _recount(stream, fit)
    while (excess := run.fit.counts.rows.size - max_states) > 0:
        run = _thinned(stream, run, math.ceil(min(excess / 3, run.fit.counts.rows.size / 6)))
    for _ in range(2):  # a merge may have cut off several states
        run = _reroute(stream, run, room=max_states - run.fit.counts.rows.size)
    return run.fit


def halvings(stream: Stream, fit: Fit) -> Iterator[Counts]:
    """Merge the half of the states that are missed least, again and again."""
    run = _recount(stream, fit)
    while run.fit.counts.rows.size > 2:
        run = _thinned(stream, run, run.fit.counts.rows.size // 2)
        yield run.fit.counts


def _thinned(stream: Stream, run: _Run, number: int) -> _Run:
    targets, gains = _merges(stream, run, run.fit.entrances.everyone(), math.inf)
    chosen = np.argsort(-gains, kind="stable")[:number]
    return _reroute(stream, _merged(stream, run, chosen, targets), room=0)


def observed_counts(stream: Stream, model: Backoff) -> tuple[Counts, Codes]:
    """Return the arcs that a stream takes through a model, and the one that each event takes."""
    rows, cell_at = tally(stream, model.states_at(stream), len(model.fallbacks))
    _, targets = model.steps(rows.sources.astype(np.int32), rows.symbols)
    visited = np.flatnonzero(np.diff(rows.starts))
    order = np.concatenate([[model.initial], visited[visited != model.initial]])
    if order[0] != visited[0]:
        relabel(cell_at, np.argsort(row_positions(rows.starts, order)[0]).astype(np.int32))
    return Counts(rows, targets).renumbered(order), cell_at


def _recount(stream: Stream, fit: Fit, model: Backoff | None = None) -> _Run:
    counts, cell_at = observed_counts(stream, fit.model if model is None else model)
    return _Run(smooth(counts, fit.prior), cell_at)


def _reroute(stream: Stream, run: _Run, *, room: float) -> _Run:
    """Send each arc to its best state, and give up to `room` arcs a new copy of that state."""
    fit, cell_at = run
    (rows, homes), entrances = fit.counts, fit.entrances
    group_at = arrivals(stream, cell_at, -1)
    groups = Groups(
        rows=tally(stream, group_at, len(homes))[0],
        group_at=group_at,
        homes=homes,
        home_priors=np.log(entrances.arcs[entrances.of_arc] - 1 + FRESH),
        lists=rows.symbols,
        rank_limits=np.full_like(homes, rows.size),
        peers=entrances.peers(np.log(entrances.arcs + FRESH)),
    )
    targets, gains = best_moves(stream, fit, cell_at, groups, tries=4, hopeless=_HOPELESS)
    targets = np.where(gains > 0, targets, homes)
    copied = np.empty(0, np.int32)
    if room:
        gains = split_gains(fit, groups, targets)
        worthy = int(min(room, int(np.count_nonzero(gains > _STATE_COST))))
        splitting = np.argsort(-gains, kind="stable")[:worthy]
        copied = targets[splitting]
        targets[splitting] = len(fit.model.fallbacks) + np.arange(worthy)
    if np.array_equal(targets, homes):
        return run
    return _recount(stream, fit, _rewired(fit.model, targets, copied))


def _rewired(model: Backoff, targets: Codes, copied: Codes) -> Backoff:
    """Give the first arcs new targets, and add states that have no arcs but their originals'."""
    starts = np.pad(model.starts, (0, len(copied)), mode="edge")
    targets = np.concatenate([targets, model.targets[len(targets) :]])
    arcs = starts, model.symbols, targets, model.logs
    fallbacks = np.concatenate([model.fallbacks, copied])
    return Backoff.of(arcs, fallbacks, np.pad(model.log_rests, (0, len(copied))), 0, model.width)


def _merge(stream: Stream, run: _Run, *, any_symbol: bool) -> _Run:
    """Merge each state that does not earn its cost into a busier one: any, or one of its peers."""
    entrances = run.fit.entrances
    peers = entrances.everyone() if any_symbol else entrances.peers(np.zeros(len(entrances.arcs)))
    targets, gains = _merges(stream, run, peers, _HOPELESS)
    chosen = np.flatnonzero(gains > 0)
    return _merged(stream, run, chosen, targets) if len(chosen) else run


def _merges(stream: Stream, run: _Run, peers: Peers, hopeless: float) -> tuple[Codes, Floats]:
    fit, cell_at = run
    rows, entrances = fit.counts.rows, fit.entrances
    state_at = cell_at.copy()
    relabel(state_at, rows.sources.astype(np.int32))
    _, inherited = fit.model.steps(fit.model.fallbacks[rows.sources], rows.symbols)
    own_choices = rows.sum_by_row(1.0 * ((fit.counts.targets != inherited) & (rows.counts < FEW)))
    groups = Groups(
        rows=rows,
        group_at=state_at,
        homes=np.arange(rows.size, dtype=np.int32),
        home_priors=-_STATE_COST * (1 + own_choices) - _sorting_costs(entrances),
        lists=np.minimum(entrances.main_symbols(), len(peers.starts) - 2),  # or the only list
        rank_limits=entrances.ranks,
        peers=peers,
    )
    return best_moves(stream, fit, cell_at, groups, tries=12, hopeless=hopeless)


def _sorting_costs(entrances: Entrances) -> Floats:
    """Return the nats that it takes to name the rare symbols that enter each state.

    Such a symbol was sent wherever its few successors fit best, so they fit there even in noise.
    """
    is_rare = np.bincount(entrances.symbols, entrances.traffic)[entrances.symbols] < FEW
    ways = np.bincount(entrances.states)
    return np.asarray(np.bincount(entrances.states, is_rare) * np.log(ways.sum() / ways))


def _merged(stream: Stream, run: _Run, chosen: Ints, targets: Codes) -> _Run:
    """Send all traffic of the chosen states to their targets, or to where those go in turn."""
    model = run.fit.model
    heirs = np.arange(len(model.fallbacks), dtype=np.int32)
    heirs[chosen] = targets[chosen]
    while not np.array_equal(heirs[heirs], heirs):
        heirs = heirs[heirs]
    return _recount(
        stream, run.fit, model._replace(targets=heirs[model.targets], initial=int(heirs[0]))
    )
