"""From counts to a model that gives every word a chance, with its free energy.

Each state's row has a Dirichlet prior, centred on a busier state that the same symbol enters, on
the bigram after that symbol, or on the unigram. The centre is the one of highest evidence, and the
strength is averaged over a grid, whose weights all states share (empirical Bayes).

The bigram is counted on the same words, and on a large alphabet it has most of them by heart. So
all evidence is taken with each event left out of the bigram; only `predictor` puts it back.
"""

from __future__ import annotations

import math
from itertools import islice
from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Codes, Floats
from pfa_ext.core.compiled import kernel, wide
from pfa_ext.passive.backoff import Backoff, step
from pfa_ext.passive.counts import Counts, Rows
from pfa_ext.passive.evidence import log_evidence
from pfa_ext.passive.ngram import kneser_ney, levels
from pfa_ext.passive.peers import Entrances, Peers, shortlist, usual_targets
from pfa_ext.passive.stream import Stream
from pfa_ext.passive.structure import structure_cost

_NGRAM_STRENGTHS = (1.0, 4, 16, 64, 256, 4096, 1e7)  # at the last, a row is the n-gram's own
STATE_STRENGTHS = np.array([16.0, 64, 256, 1024, 8192])
"""The grid of strengths around another state."""

_STRENGTHS = np.concatenate([_NGRAM_STRENGTHS, STATE_STRENGTHS])
_SPLIT = len(_NGRAM_STRENGTHS)
_EVEN_WEIGHTS = np.full(len(_STRENGTHS), -math.log(len(_STRENGTHS)))
_EM_STEPS = 200  # light rows tell little about their strength, so the weights move slowly
_PARENTS = 3  # busier states whose evidence is computed in full


class Prior(NamedTuple):
    """What the rows are smoothed towards."""

    bigram: Backoff
    ngrams: Backoff
    """The states of the bigram, and then that of the unigram."""
    left_out: Backoff
    """The n-grams, with each arc's chance estimated without one of its own counts."""
    contexts: Codes
    """The bigram's state after each symbol; after a stop, that is its initial state."""
    perplexity: float
    """Of `left_out` on the stream: the number of symbols that a typical row chooses among."""
    baselines: tuple[Counts, Counts]
    """The automata of the unigram and of the bigram."""
    log_weights: Floats = _EVEN_WEIGHTS
    """The log prior of each strength."""

    @classmethod
    def of(cls, stream: Stream) -> Prior:
        """Count the bigram of a stream."""
        singles, pairs = counted = list(islice(levels(stream), 2))
        bigram = kneser_ney(counted, stream.stop)
        left_out = kneser_ney(counted, stream.stop, leave_out=1)
        mean_log = np.average(left_out.logs[len(singles.shorter) :], weights=pairs.rows.counts)
        ngrams = bigram.beside(kneser_ney([singles], stream.stop))
        left_out = left_out.beside(kneser_ney([singles], stream.stop, leave_out=1))
        outcomes = np.arange(stream.width, dtype=np.int32)
        _, contexts = bigram.steps(np.zeros_like(outcomes), outcomes)
        start_first = np.roll(np.arange(pairs.rows.size), 1)
        baselines = Counts(*singles), Counts(*pairs).renumbered(start_first)
        return cls(bigram, ngrams, left_out, contexts, math.exp(-mean_log), baselines)


class Fit(NamedTuple):
    """An automaton and its smoothing. The model's first states and arcs are the automaton's."""

    counts: Counts
    entrances: Entrances
    model: Backoff
    """Backs off to the left-out bigram, so it serves for evidence and not for prediction."""
    shares: Floats
    """The probability that one more count would add to an arc, by state."""
    posteriors: Floats
    """The chance of each strength, by state."""
    free_energy: float
    prior: Prior
    """With the weights of the strengths that these counts suggest."""


def smooth(counts: Counts, prior: Prior) -> Fit:
    """Give each state its posterior mean row."""
    rows, entrances = counts.rows, Entrances.of(counts, prior.bigram.width)
    main_symbols = entrances.main_symbols()
    model = _stacked(counts, prior, main_symbols)
    portions = entrances.traffic / rows.totals[entrances.states]
    is_minor = entrances.symbols != main_symbols[entrances.states]
    parents = _Parents(
        entrances.peers(np.log(portions)),
        main_symbols,
        np.asarray(np.bincount(entrances.states, portions * is_minor), dtype=float),
        prior.log_weights,
    )
    shares, posteriors = np.empty(rows.size), np.zeros((rows.size, len(_STRENGTHS)))
    scratch = _Scratch(
        np.empty(_PARENTS, np.int32), np.empty(_PARENTS), np.empty(model.width), np.empty(_SPLIT)
    )
    evidence = _smooth_rows(model, rows, entrances.order, parents, scratch, shares, posteriors)
    updated = prior._replace(log_weights=np.log(_voted(posteriors.sum(axis=0))))
    free_energy = structure_cost(entrances) - evidence
    return Fit(counts, entrances, model, shares, posteriors, free_energy, updated)


def final_fit(counts: Counts, prior: Prior) -> Fit:
    """Smooth with the weights that suit these counts, whatever search has led to them.

    The free energy is then a function of the automaton and the words alone.
    """
    counts = counts.breadth_first()
    likelihoods = smooth(counts, prior._replace(log_weights=_EVEN_WEIGHTS)).posteriors
    weights = np.exp(_EVEN_WEIGHTS)
    for _ in range(_EM_STEPS):
        weights = _voted(weights * (1 / (likelihoods @ weights) @ likelihoods))
    return smooth(counts, prior._replace(log_weights=np.log(weights)))


def predictor(fit: Fit) -> Backoff:
    """Return the fit's model over the bigram of all the events."""
    rows = fit.counts.rows
    logs = np.concatenate([np.zeros(len(rows.counts)), fit.prior.ngrams.logs])
    model = fit.model._replace(logs=logs)
    _write_rows(model, rows, fit.entrances.order, fit.shares, np.empty(model.width), logs)
    return model


def _voted(votes: Floats) -> Floats:
    """Turn expected counts into weights, under Jeffreys's prior."""
    return np.asarray((votes + 0.5) / (votes + 0.5).sum())


def _stacked(counts: Counts, prior: Prior, main_symbols: Codes) -> Backoff:
    """Put the n-grams' states after the automaton's, with arcs that lead back into those.

    After a step that its state never saw, a run resumes where the last two symbols usually lead,
    or else the last one.
    """
    rows, ngrams, contexts = counts.rows, prior.left_out, prior.contexts[main_symbols]
    by_symbol = usual_targets(counts, rows.symbols, np.zeros(ngrams.width, np.int32))
    pairs = ngrams.arcs_of(contexts[rows.sources], rows.symbols)
    by_pair = usual_targets(counts, pairs, by_symbol[ngrams.symbols])
    arcs = (
        np.concatenate([rows.starts, rows.starts[-1] + ngrams.starts[1:]]),
        np.concatenate([rows.symbols, ngrams.symbols]),
        np.concatenate([counts.targets, by_pair]),
        np.concatenate([np.zeros(len(rows.symbols)), ngrams.logs]),
    )
    fallbacks = np.concatenate([contexts, ngrams.fallbacks])
    fallbacks[fallbacks >= 0] += rows.size
    log_rests = np.concatenate([np.zeros(rows.size), ngrams.log_rests])
    return Backoff.of(arcs, fallbacks, log_rests, 0, ngrams.width)


class _Parents(NamedTuple):
    """What each state's prior may be centred on."""

    peers: Peers
    main_symbols: Codes
    unigram_priors: Floats
    """The part of each state's traffic that enters on other symbols than its main one."""
    log_weights: Floats


class _Scratch(NamedTuple):
    choices: Codes
    scores: Floats
    centre: Floats
    posterior: Floats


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
    order: Codes,
    parents: _Parents,
    scratch: _Scratch,
    shares: Floats,
    posteriors: Floats,
) -> float:
    """Fill in the model's rows, busiest first, and return their log evidence."""
    peers, (choices, scores, centre, posterior) = parents.peers, scratch
    evidence, unigram = 0.0, len(model.fallbacks) - 1
    for at, state in enumerate(order):
        first, end = rows.starts[state], rows.starts[state + 1]
        symbols, counts = rows.symbols[first:end], rows.counts[first:end]
        group, rank = wide(parents.main_symbols[state]), wide(peers.ranks[state])
        shortlist(model, symbols, counts, peers, group, rank, choices, scores)
        rivals = max(1, min(rank, peers.starts[group + 1] - peers.starts[group] - 1))
        best = -np.inf
        for choice in range(-2, len(choices)):
            if choice == -2:  # the bigram
                parent, score = model.fallbacks[state], 0.0
            elif choice == -1 and parents.unigram_priors[state]:
                parent, score = unigram, math.log(parents.unigram_priors[state])
            elif choice >= 0 and choices[choice] >= 0:
                parent = peers.states[choices[choice]]
                score = peers.log_priors[choices[choice]] - math.log(rivals)
            else:
                continue
            low, high = (0, _SPLIT) if choice < 0 else (_SPLIT, len(_STRENGTHS))
            centre_on(model, wide(parent), symbols, centre)
            score += mixed_evidence(
                counts, centre, _STRENGTHS[low:high], parents.log_weights[low:high], posterior
            )
            if score > best:
                best, model.fallbacks[state] = score, parent
                for grid in range(len(_STRENGTHS)):
                    posteriors[state, grid] = posterior[grid - low] if low <= grid < high else 0.0
        evidence += best
        total, share, rest = 0.0, 0.0, 0.0
        for count in counts:
            total += count
        for grid, strength in enumerate(_STRENGTHS):
            share += posteriors[state, grid] / (total + strength)
            rest += posteriors[state, grid] * strength / (total + strength)
        shares[state], model.log_rests[state] = share, math.log(rest)
        _write_rows(model, rows, order[at : at + 1], shares, centre, model.logs)
    return evidence


@kernel
def _write_rows(
    model: Backoff, rows: Rows, states: Codes, shares: Floats, centre: Floats, logs: Floats
) -> None:
    """Write the posterior mean of each state's arcs to `logs`, which are the model's own."""
    for state in states:
        first, end = rows.starts[state], rows.starts[state + 1]
        centre_on(model, wide(model.fallbacks[state]), rows.symbols[first:end], centre)
        rest = math.exp(model.log_rests[state])
        for cell in range(first, end):
            logs[cell] = math.log(shares[state] * rows.counts[cell] + rest * centre[cell - first])
