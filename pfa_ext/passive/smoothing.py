"""From counts to a model that gives every word a chance, with its free energy.

Each state's row has a Dirichlet prior, centred on a busier state that the same symbol enters,
or else on the bigram after that symbol. The centre is the one of highest evidence, and the
strength is averaged over a grid, whose weights all states share (empirical Bayes).
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pfa_ext.core.arrays import Codes, Floats
from pfa_ext.core.compiled import kernel, wide
from pfa_ext.passive.backoff import Backoff, step
from pfa_ext.passive.counts import Counts, Rows
from pfa_ext.passive.criteria import FRESH
from pfa_ext.passive.evidence import log_evidence
from pfa_ext.passive.ngram import ngram
from pfa_ext.passive.peers import Entrances, Peers, shortlist
from pfa_ext.passive.stream import Stream

STRENGTHS = np.array([[1.0, 4, 16, 64, 256], [16, 64, 256, 1024, 8192]])
"""The grid of strengths: around the bigram, and around another state."""

_PARENTS = 3  # busier states whose evidence is computed in full


class Prior(NamedTuple):
    """What the rows are smoothed towards."""

    bigram: Backoff
    contexts: Codes
    """The bigram's state after each symbol; after a stop, that is its initial state."""
    log_weights: Floats
    """The log prior of each entry of `STRENGTHS`."""

    @classmethod
    def of(cls, stream: Stream) -> Prior:
        """Count the bigram of a stream."""
        bigram = ngram(stream, 2)
        outcomes = np.arange(stream.width, dtype=np.int32)
        _, contexts = bigram.steps(np.zeros_like(outcomes), outcomes)
        return cls(bigram, contexts, np.full(STRENGTHS.shape, -math.log(STRENGTHS.size)))


class Fit(NamedTuple):
    """An automaton and its smoothing. The model's first states and arcs are the automaton's."""

    counts: Counts
    entrances: Entrances
    model: Backoff
    shares: Floats
    """The probability that one more count would add to an arc, by state."""
    free_energy: float
    prior: Prior
    """With the weights of the strengths that these counts suggest."""


def smooth(counts: Counts, prior: Prior) -> Fit:
    """Give each state its posterior mean row."""
    rows, entrances = counts.rows, Entrances.of(counts, prior.bigram.width)
    main_symbols = entrances.main_symbols()
    model = _stacked(counts, prior, main_symbols, entrances.usual_targets(counts))
    peers = entrances.peers(np.log(entrances.traffic / rows.totals[entrances.states]))
    shares, votes = np.empty(rows.size), np.full(STRENGTHS.shape, 0.5)
    scratch = _Scratch(
        np.empty(_PARENTS, np.int32),
        np.empty(_PARENTS),
        np.empty(model.width),
        np.empty((2, STRENGTHS.shape[1])),
    )
    evidence = _smooth_rows(
        model, rows, peers, entrances.order, main_symbols, prior.log_weights, scratch, shares, votes
    )
    updated = prior._replace(log_weights=np.log(votes / votes.sum()))
    return Fit(counts, entrances, model, shares, _structure_cost(entrances) - evidence, updated)


def _stacked(counts: Counts, prior: Prior, main_symbols: Codes, usual_targets: Codes) -> Backoff:
    """Put the bigram's states after the automaton's, with arcs that lead back into those."""
    rows, bigram = counts.rows, prior.bigram
    arcs = (
        np.concatenate([rows.starts, rows.starts[-1] + bigram.starts[1:]]),
        np.concatenate([rows.symbols, bigram.symbols]),
        np.concatenate([counts.targets, usual_targets[bigram.symbols]]),
        np.concatenate([np.zeros(len(rows.symbols)), bigram.logs]),
    )
    fallbacks = np.concatenate([prior.contexts[main_symbols], bigram.fallbacks])
    fallbacks[fallbacks >= 0] += rows.size
    log_rests = np.concatenate([np.zeros(rows.size), bigram.log_rests])
    return Backoff.of(arcs, fallbacks, log_rests, 0, bigram.width)


def _structure_cost(entrances: Entrances) -> float:
    """Return minus the log prior of the arcs' targets: one Pólya urn of states for each symbol."""
    from_urns = np.bincount(entrances.symbols, entrances.arcs)[:-1]  # stops have no choice
    into_states = entrances.arcs[entrances.symbols < len(from_urns)]
    return _sum_rising(FRESH * len(entrances.order), from_urns) - _sum_rising(FRESH, into_states)


def _sum_rising(start: float, counts: ArrayLike) -> float:
    values, repeats = np.unique(counts, return_counts=True)
    return float(repeats @ [math.lgamma(start + value) - math.lgamma(start) for value in values])


class _Scratch(NamedTuple):
    choices: Codes
    scores: Floats
    centre: Floats
    posteriors: Floats


@kernel
def centre_on(model: Backoff, state: int, symbols: Codes, centre: Floats) -> None:
    """Write a state's chances of the given symbols."""
    for cell, symbol in enumerate(symbols):
        centre[cell] = math.exp(step(model, state, symbol)[0])


@kernel
def mixed_evidence(
    counts: Floats, centre: Floats, strengths: Floats, log_weights: Floats, posterior: Floats
) -> float:
    """Return a row's log evidence over a grid of strengths, and write the grid's posterior."""
    peak, total = -np.inf, 0.0
    for at, strength in enumerate(strengths):
        posterior[at] = log_weights[at] + log_evidence(counts, centre, strength)
        peak = max(peak, posterior[at])
    for at in range(len(strengths)):
        posterior[at] = math.exp(posterior[at] - peak)
        total += posterior[at]
    for at in range(len(strengths)):
        posterior[at] /= total
    return peak + math.log(total)


@kernel
def _smooth_rows(
    model: Backoff,
    rows: Rows,
    peers: Peers,
    order: Codes,
    main_symbols: Codes,
    log_weights: Floats,
    scratch: _Scratch,
    shares: Floats,
    votes: Floats,
) -> float:
    """Fill in the model's rows, busiest first, and return their log evidence."""
    choices, scores, centre, posteriors = scratch
    evidence = 0.0
    for rank, state in enumerate(order):
        first, end = rows.starts[state], rows.starts[state + 1]
        symbols, counts = rows.symbols[first:end], rows.counts[first:end]
        group = wide(main_symbols[state])
        shortlist(model, symbols, counts, peers, group, rank, choices, scores)
        rivals = max(1, min(rank, peers.starts[group + 1] - peers.starts[group] - 1))
        best, best_grid, spare = -np.inf, 0, 0
        for at in range(-1, len(choices)):  # -1 is the bigram
            grid = int(at >= 0)
            if grid and choices[at] < 0:
                break
            parent = peers.states[choices[at]] if grid else model.fallbacks[state]
            centre_on(model, parent, symbols, centre)
            score = mixed_evidence(
                counts, centre, STRENGTHS[grid], log_weights[grid], posteriors[spare]
            )
            score += peers.log_priors[choices[at]] - math.log(rivals) if grid else 0.0
            if score > best:
                best, best_grid, spare, model.fallbacks[state] = score, grid, 1 - spare, parent
        evidence += best
        total, share, rest = 0.0, 0.0, 0.0
        for count in counts:
            total += count
        for at, chance in enumerate(posteriors[1 - spare]):
            votes[best_grid, at] += chance
            share += chance / (total + STRENGTHS[best_grid, at])
            rest += chance * STRENGTHS[best_grid, at] / (total + STRENGTHS[best_grid, at])
        centre_on(model, model.fallbacks[state], symbols, centre)
        for cell, count in enumerate(counts):
            model.logs[first + cell] = math.log(share * count + rest * centre[cell])
        shares[state], model.log_rests[state] = share, math.log(rest)
    return evidence
