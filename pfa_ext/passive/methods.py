"""The five ways from a stream of words to an automaton and the mixture that predicts with it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from pfa_ext.core.parallel import run_jobs
from pfa_ext.passive import merging
from pfa_ext.passive.backoff import Backoff
from pfa_ext.passive.counts import Counts
from pfa_ext.passive.cross_validation import choose_ngram
from pfa_ext.passive.mixture import Mixture
from pfa_ext.passive.ngram import ngram
from pfa_ext.passive.refinement import extend, halvings, observed_counts, refine, shrink
from pfa_ext.passive.smoothing import Fit, Prior, final_fit, predictor, smooth
from pfa_ext.passive.stream import Stream, folds

_STRENGTHS = (4.0, 1.0, 16.0)  # of the prior under which states are first merged
_FEW_EVENTS = 50_000  # beyond which the prior hardly matters, and the first strength serves
_MANY_EVENTS = 2_000_000  # beyond which the prefix tree would outgrow the processor's caches
_FAR_BEHIND = 0.1  # of the bigram's free energy: a gap that refinement seldom closes
_FAINT = 0.02  # of the unigram's free energy: a gain under which fewer states are tried too
_MDI_PRICES = 10 * 0.8 ** np.arange(24)  # nats of the sample's likelihood, for each state saved
_MDI_CANDIDATES = 64  # trying all states at each of those prices would take quadratic time


class Settings(NamedTuple):
    """The options of `learn`, checked."""

    max_states: int | None
    alpha: float | None
    order: int | None
    n_jobs: int


class Learned(NamedTuple):
    """What a method finds."""

    counts: Counts
    mixture: Mixture
    bigram: Backoff
    free_energy: float


def bayes(stream: Stream, settings: Settings) -> Learned:
    """Merge states by their evidence, then revisit the merges; the lowest free energy wins.

    The search is greedy, so the automata of the unigram and of the bigram compete too.
    """
    prior = Prior.of(stream)
    automata = [*prior.baselines, *_searched(stream, prior, settings.n_jobs)]
    fits = [final_fit(counts, prior) for counts in automata]
    unigram, best = fits[0], _best(fits)
    # In words that are mostly noise, some states hold arcs that were sorted by chance. No single
    # move shows that, as each arc fits the state that it has helped to fill.
    if best is not unigram and best.free_energy > (1 - _FAINT) * unigram.free_energy:
        fits += [final_fit(counts, prior) for counts in halvings(stream, best)]
    return _finished(stream, fits, settings)


def _searched(stream: Stream, prior: Prior, n_jobs: int) -> list[Counts]:
    """Find automata on an even part of a long stream; the whole then only corrects them."""
    _, part = next(folds(stream, math.ceil(len(stream.events) / _MANY_EVENTS)), (None, stream))
    strengths = _STRENGTHS if len(stream.events) <= _FEW_EVENTS else _STRENGTHS[:1]
    merged = run_jobs(partial(merging.merge_by_evidence, part, prior), strengths, n_jobs)
    starts = [smooth(counts, prior) for counts in merged]
    bigram = smooth(observed_counts(part, prior.bigram)[0], prior)
    if bigram.free_energy < _best(starts).free_energy:  # each symbol is too rare to merge well
        smaller = (fit for fit in starts if fit.counts.rows.size < bigram.counts.rows.size)
        limit = (1 + _FAR_BEHIND) * bigram.free_energy
        starts = [bigram, *(fit for fit in smaller if fit.free_energy < limit)]
    fits = run_jobs(partial(refine, part), starts, n_jobs)
    return [(fit if part is stream else extend(stream, fit)).counts for fit in fits]


def alergia(stream: Stream, settings: Settings) -> Learned:
    """Run ALERGIA, by default at confidence 0.05."""
    counts = merging.alergia(stream, settings.alpha or 0.05)
    return _finished(stream, [final_fit(counts, Prior.of(stream))], settings)


def mdi(stream: Stream, settings: Settings) -> Learned:
    """Run MDI, by default lowering its threshold for as long as the free energy falls."""
    prior = Prior.of(stream)
    if settings.alpha:
        return _finished(stream, [final_fit(merging.mdi(stream, settings.alpha), prior)], settings)
    unigram, bigram = (final_fit(counts, prior) for counts in prior.baselines)
    fits = [unigram]  # which is what the highest thresholds give
    for price in _MDI_PRICES:
        limit = 100 + 4 * max((fit.counts.rows.size for fit in fits[1:]), default=stream.width)
        counts = merging.mdi(stream, price / stream.weights.sum(), limit, _MDI_CANDIDATES)
        if len(fits) > 1 and counts.rows.size == limit:  # past here, states and time explode
            break
        fits.append(final_fit(counts, prior))
        # Far past the best size, lower thresholds only lead back to the prefix tree.
        best = _best([bigram, *fits])
        size = best.counts.rows.size
        if counts.rows.size > (size + 100 if best is bigram else 3 * size + 10):
            break
    return _finished(stream, fits, settings)


def _best(fits: Iterable[Fit]) -> Fit:
    return min(fits, key=lambda fit: fit.free_energy)


def _finished(stream: Stream, fits: list[Fit], settings: Settings) -> Learned:
    """Take the best automaton. If that is too large, it is shrunk and has to compete again."""
    best, limit = _best(fits), settings.max_states
    if limit is not None and best.counts.rows.size > limit:
        shrunk = final_fit(shrink(stream, best, limit).counts, best.prior)
        best = _best(fit for fit in [*fits, shrunk] if fit.counts.rows.size <= limit)
    return Learned(best.counts, Mixture([predictor(best)]), best.prior.bigram, best.free_energy)


def best_ngram(stream: Stream, settings: Settings) -> Learned:
    """Take the Kneser-Ney n-gram of the order that predicts held-out words best."""
    order = settings.order or choose_ngram(stream, None, None, settings.n_jobs)[0]
    while True:
        model = ngram(stream, order)
        counts = observed_counts(stream, model)[0]
        if settings.max_states is None or counts.rows.size <= settings.max_states:
            fit = final_fit(counts, Prior.of(stream))
            return Learned(fit.counts, Mixture([model]), fit.prior.bigram, fit.free_energy)
        order -= 1


def blend(stream: Stream, settings: Settings) -> Learned:
    """Average the default model and an n-gram, as predicts held-out words best."""
    partner = partial(_default_mixture, settings)
    order, share = choose_ngram(stream, settings.order, partner, settings.n_jobs)
    learned = bayes(stream, settings)
    parts = [*learned.mixture.parts, ngram(stream, order)]
    return learned._replace(mixture=Mixture(parts, [1 - share, share]))


def _default_mixture(settings: Settings, stream: Stream) -> Mixture:
    return bayes(stream, settings._replace(n_jobs=1)).mixture


METHODS = {"bayes": bayes, "alergia": alergia, "mdi": mdi, "ngram": best_ngram, "blend": blend}
