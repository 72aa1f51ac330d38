"""The five ways from a stream of words to an automaton and the mixture that predicts with it."""

from __future__ import annotations

import math
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Floats
from pfa_ext.core.parallel import run_jobs
from pfa_ext.passive import merging
from pfa_ext.passive.backoff import Backoff
from pfa_ext.passive.counts import Counts
from pfa_ext.passive.mixture import Mixture
from pfa_ext.passive.ngram import kneser_ney, levels, ngram
from pfa_ext.passive.refinement import observed_counts, refine, shrink
from pfa_ext.passive.smoothing import Fit, Prior, smooth
from pfa_ext.passive.stream import Stream, folds

MAX_ORDER = 12
"""The longest n-gram that is chosen without being asked for."""

_STRENGTHS = (4.0, 1.0, 16.0)  # of the prior under which states are first merged
_FEW_EVENTS = 50_000  # beyond which the prior hardly matters, and the first strength serves
_MANY_EVENTS = 2_000_000
_MDI_PRICES = 10 * 0.8 ** np.arange(24)  # nats of the sample's likelihood, for each state saved
_FOLDS = 5
_ENOUGH_EVENTS = 100_000  # held out, beyond which further folds change no choice
_MANY_CELLS = 2_000_000  # of all orders, from which on the search ends when it stops gaining
_NEGLIGIBLE = 2e-3  # of the log-likelihood: a longer n-gram has to gain more
_NGRAM_SHARES = np.arange(1, 20) / 20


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
    """Merge states by their evidence, then revisit the merges; the lowest free energy wins."""
    strengths = _STRENGTHS if len(stream.events) <= _FEW_EVENTS else _STRENGTHS[:1]
    fits = run_jobs(partial(_merged, stream, Prior.of(stream)), strengths, settings.n_jobs)
    return _finished(stream, min(fits, key=lambda fit: fit.free_energy), settings)


def _merged(stream: Stream, prior: Prior, strength: float) -> Fit:
    """Find the automaton on an even part of a long stream; the whole then only corrects it."""
    parts = math.ceil(len(stream.events) / _MANY_EVENTS)
    _, part = next(folds(stream, parts), (None, stream))
    fit = refine(part, merging.merge_by_evidence(part, prior, strength), prior)
    return fit if part is stream else refine(stream, fit.counts, fit.prior, max_rounds=0)


def alergia(stream: Stream, settings: Settings) -> Learned:
    """Run ALERGIA, by default at confidence 0.05."""
    counts = merging.alergia(stream, settings.alpha or 0.05)
    return _finished(stream, smooth(counts, Prior.of(stream)), settings)


def mdi(stream: Stream, settings: Settings) -> Learned:
    """Run MDI, by default lowering its threshold for as long as the free energy falls."""
    prior = Prior.of(stream)
    if settings.alpha:
        return _finished(stream, smooth(merging.mdi(stream, settings.alpha), prior), settings)
    fits: list[Fit] = []
    for price in _MDI_PRICES:
        limit = 100 + 4 * max((fit.counts.rows.size for fit in fits), default=stream.width)
        counts = merging.mdi(stream, price / stream.weights.sum(), limit)
        if fits and counts.rows.size == limit:  # past here, states and time explode
            break
        fits.append(smooth(counts, prior))
        best = min(fits, key=lambda fit: fit.free_energy)
        if counts.rows.size > 3 * best.counts.rows.size + 10:
            break
    return _finished(stream, best, settings)


def _finished(stream: Stream, fit: Fit, settings: Settings) -> Learned:
    if settings.max_states is not None:
        fit = shrink(stream, fit, settings.max_states)
    fit = smooth(fit.counts.breadth_first(), fit.prior)
    return Learned(fit.counts, Mixture([fit.model]), fit.prior.bigram, fit.free_energy)


def best_ngram(stream: Stream, settings: Settings) -> Learned:
    """Take the Kneser-Ney n-gram of the order that predicts held-out words best."""
    order = settings.order or _held_out_choice(stream, settings, blended=False)[0]
    while True:
        model = ngram(stream, order)
        counts = observed_counts(stream, model)[0].breadth_first()
        if settings.max_states is None or counts.rows.size <= settings.max_states:
            fit = smooth(counts, Prior.of(stream))
            return Learned(counts, Mixture([model]), fit.prior.bigram, fit.free_energy)
        order -= 1


def blend(stream: Stream, settings: Settings) -> Learned:
    """Average the default model and an n-gram, as predicts held-out words best."""
    order, share = _held_out_choice(stream, settings, blended=True)
    learned = bayes(stream, settings)
    parts = [*learned.mixture.parts, ngram(stream, order)]
    return learned._replace(mixture=Mixture(parts, [1 - share, share]))


def _held_out_choice(stream: Stream, settings: Settings, *, blended: bool) -> tuple[int, float]:
    """Return the n-gram's order and its share of the prediction, by cross-validation."""
    wanted = math.ceil(_ENOUGH_EVENTS * _FOLDS / len(stream.events))
    pairs = list(islice(folds(stream, _FOLDS), wanted))
    if not pairs:
        return settings.order or 2, 0.5
    tables = run_jobs(partial(_held_out_scores, settings, blended), pairs, settings.n_jobs)
    scores = np.sum(tables, axis=0)
    index = int(np.argmax(scores.max(axis=1) >= scores.max() * (1 + _NEGLIGIBLE)))
    return index + 1, float(_NGRAM_SHARES[scores[index].argmax()])


def _held_out_scores(settings: Settings, blended: bool, pair: tuple[Stream, Stream]) -> Floats:
    """Return the held-out log-likelihood by order and share; -inf for an order not tried."""
    training, held_out = pair
    weights = np.repeat(held_out.weights, np.diff(held_out.offsets))
    if blended:
        default = bayes(training, settings._replace(n_jobs=1)).mixture
        others = np.exp(default.log_chances(held_out))
    scores = np.full((settings.order or MAX_ORDER, len(_NGRAM_SHARES)), -np.inf)
    counted = []
    for index, level in enumerate(islice(levels(training), len(scores))):
        counted.append(level)
        if settings.order and index + 1 < settings.order:
            continue
        logs = kneser_ney(counted, training.stop).log_chances(held_out)
        if blended:
            gap = np.exp(logs) - others
            scores[index] = [(weights * np.log(others + s * gap)).sum() for s in _NGRAM_SHARES]
        else:
            scores[index] = (weights * logs).sum()
        is_large = sum(len(each.shorter) for each in counted) > _MANY_CELLS
        if is_large and scores.max(axis=1).argmax() < index:
            break
    return scores


METHODS = {"bayes": bayes, "alergia": alergia, "mdi": mdi, "ngram": best_ngram, "blend": blend}
