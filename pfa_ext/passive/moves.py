"""What it would gain to send some traffic to another state, or to a new one.

A *group* is the traffic over one arc, or through one state. Its own events are scored as if
each were left out of the counts, so that staying has no unfair edge over moving.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Codes, Flags, Floats, Ints
from pfa_ext.core.compiled import kernel, wide
from pfa_ext.core.parallel import run_stoppable
from pfa_ext.passive.backoff import Backoff, step
from pfa_ext.passive.counts import Rows
from pfa_ext.passive.evidence import log_evidence
from pfa_ext.passive.peers import Peers, shortlist
from pfa_ext.passive.smoothing import STATE_STRENGTHS, Fit, centre_on, mixed_evidence
from pfa_ext.passive.stream import Stream

FEW = 4
"""Under this many events, an arc tells too little for a state of its own."""

_HORIZON = 6  # events after the first over which two runs are compared
_PROBES = 1000  # the most events of a group that are followed


class Groups(NamedTuple):
    """Sets of events, and where each may go."""

    rows: Rows
    """The counts of each group's events."""
    group_at: Codes
    """The group of each event, or -1."""
    homes: Codes
    """The state in which each group's events now happen."""
    home_priors: Floats
    lists: Codes
    """Which list of `peers` each group chooses from."""
    rank_limits: Codes
    peers: Peers


class _Paths(NamedTuple):
    """The present run over the stream."""

    cell_at: Codes
    sources: Ints
    left_out: Floats
    """The log probability of each arc without one of its own counts."""


class _Probes(NamedTuple):
    """An even choice among each group's events: one is followed whenever a credit reaches 1."""

    group_at: Codes
    rates: Floats
    credits: Floats
    followed: Floats


def best_moves(
    stream: Stream, fit: Fit, cell_at: Codes, groups: Groups, *, tries: int, hopeless: float
) -> tuple[Codes, Floats]:
    """Return each group's best other state and the log odds gained there, or -1 and -inf.

    The best `tries` states for the first event are followed further, but none where that event
    alone loses `hopeless` nats plus a twentieth of the group's count.
    """
    rows, size = fit.counts.rows, groups.rows.size
    chances, shares = np.exp(fit.model.logs[: len(rows.counts)]), fit.shares[rows.sources]
    own = shares * np.minimum(rows.counts, 1)
    without_own = np.maximum(chances - own, chances / 50)  # the prior was fitted with it in
    paths = _Paths(cell_at, rows.sources, np.log(without_own / (1 - own)))
    candidates, gains = np.empty((size, tries), np.int32), np.empty((size, tries))
    left_out = fit.model._replace(logs=np.concatenate([paths.left_out, fit.model.logs[len(own) :]]))
    steps = len(stream.events) * tries * _HORIZON
    run_stoppable(
        _first_gains, fit.model, left_out, groups, hopeless, candidates, gains, steps=steps
    )

    totals = groups.rows.totals
    rates = np.where(candidates[:, 0] >= 0, np.minimum(1, _PROBES / totals.clip(1)), 0.0)
    later, followed = np.zeros_like(gains), np.zeros(size)
    probes = _Probes(groups.group_at, rates, np.zeros(size), followed)
    run_stoppable(_later_gains, stream, fit.model, paths, probes, candidates, later, steps=steps)
    gains += later * np.divide(totals, followed, np.zeros(size), where=followed > 0)[:, None]
    best = gains.argmax(axis=1)
    return candidates[np.arange(size), best], gains[np.arange(size), best]


def split_gains(fit: Fit, groups: Groups, targets: Codes) -> Floats:
    """Return the log odds that each group has a row of its own, near that of its target."""
    gains = np.full(groups.rows.size, -np.inf)
    scratch = np.empty(fit.model.width), np.empty(len(STATE_STRENGTHS))
    log_weights = np.full(len(STATE_STRENGTHS), -math.log(len(STATE_STRENGTHS)))
    traffic, totals = fit.counts.rows.totals, groups.rows.totals
    is_home = targets == groups.homes
    others = traffic[targets] - totals * is_home
    shares = fit.shares[targets] * is_home
    # A group that is most of its state would only leave the rest behind: those split instead.
    tried = np.flatnonzero((totals >= FEW) & ~(is_home & (totals > 1.5 * others)))
    _split_gains(
        fit.model, groups.rows, tried, targets, shares, others, log_weights, *scratch, gains
    )
    return gains


@kernel
def _first_gains(
    model: Backoff,
    left_out: Backoff,
    groups: Groups,
    hopeless: float,
    candidates: Codes,
    gains: Floats,
    stop: Flags,
) -> None:
    """Shortlist states for each group by its events alone, not yet by what follows them."""
    rows, peers = groups.rows, groups.peers
    for group, home in enumerate(groups.homes):
        if stop[0]:
            return
        first, end = rows.starts[group], rows.starts[group + 1]
        symbols, counts = rows.symbols[first:end], rows.counts[first:end]
        choices, scores = candidates[group], gains[group]
        limit = wide(groups.rank_limits[group] if end > first else 0)
        shortlist(model, symbols, counts, peers, wide(groups.lists[group]), limit, choices, scores)
        staying, total = groups.home_priors[group], 0.0
        for cell, symbol in enumerate(symbols):
            staying += counts[cell] * step(left_out, home, symbol)[0]
            total += counts[cell]
        kept = 0
        for at in range(len(choices)):
            entry, gain = choices[at], scores[at] - staying
            choices[at], scores[at] = -1, -np.inf
            if entry >= 0 and peers.states[entry] != home and gain > -hopeless - total / 20:
                choices[kept], scores[kept] = peers.states[entry], gain
                kept += 1


@kernel
def _later_gains(
    stream: Stream,
    model: Backoff,
    paths: _Paths,
    probes: _Probes,
    candidates: Codes,
    gains: Floats,
    stop: Flags,
) -> None:
    """Run on from each candidate beside the present run, until the two meet."""
    events, (group_at, rates, credits, followed) = stream.events, probes
    for word, weight in enumerate(stream.weights):
        end = stream.offsets[word + 1]
        for start in range(stream.offsets[word], end):
            group = group_at[start]
            if stop[0]:
                return
            if group < 0:
                continue
            credits[group] += rates[group] * weight
            copies = weight if rates[group] == 1 else math.floor(credits[group])
            if not copies:
                continue
            credits[group] -= copies
            followed[group] += copies
            for choice, state in enumerate(candidates[group]):
                if state < 0:
                    break
                gain, state = 0.0, step(model, state, events[start])[1]
                for at in range(start + 1, min(start + 1 + _HORIZON, end)):
                    cell = paths.cell_at[at]
                    if state == paths.sources[cell]:
                        break
                    log_chance, state = step(model, state, events[at])
                    gain += log_chance - paths.left_out[cell]
                gains[group, choice] += copies * gain


@kernel
def _split_gains(
    model: Backoff,
    rows: Rows,
    tried: Ints,
    targets: Codes,
    shares: Floats,
    others: Floats,
    log_weights: Floats,
    centre: Floats,
    posterior: Floats,
    gains: Floats,
) -> None:
    for group in tried:
        first, end = rows.starts[group], rows.starts[group + 1]
        counts = rows.counts[first:end]
        centre_on(model, wide(targets[group]), rows.symbols[first:end], centre)
        remaining = 1.0  # of the target's row, without the group's own counts
        for cell, count in enumerate(counts):
            own = min(shares[group] * count, 0.95 * centre[cell])
            centre[cell] -= own
            remaining -= own
        for cell in range(len(counts)):
            centre[cell] /= remaining
        apart = mixed_evidence(counts, centre, STATE_STRENGTHS, log_weights, posterior)
        gains[group] = apart - log_evidence(counts, centre, others[group] + STATE_STRENGTHS[0])
