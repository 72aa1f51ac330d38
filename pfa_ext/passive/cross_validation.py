"""Choosing an n-gram's order, and its share in a blend, on held-out words."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import TypeAlias

import numpy as np

from pfa_ext.core.arrays import Floats
from pfa_ext.core.parallel import run_jobs
from pfa_ext.passive.mixture import Mixture
from pfa_ext.passive.ngram import kneser_ney, levels
from pfa_ext.passive.stream import Stream, folds

Learner: TypeAlias = Callable[[Stream], Mixture]

MAX_ORDER = 12
"""The longest n-gram that is chosen without being asked for."""

_FOLDS = 5
_ENOUGH_EVENTS = 100_000  # held out, beyond which further folds change no choice
_MANY_CELLS = 2_000_000  # of all orders, from which on the search ends when it stops gaining
_NEGLIGIBLE = 2e-3  # of the log-likelihood: a longer n-gram has to gain more
_SHARES = np.arange(1, 20) / 20


def choose_ngram(
    stream: Stream, order: int | None, partner: Learner | None, n_jobs: int
) -> tuple[int, float]:
    """Return the order, unless it is given, and the n-gram's share beside a partner's model."""
    wanted = math.ceil(_ENOUGH_EVENTS * _FOLDS / len(stream.events))
    pairs = list(islice(folds(stream, _FOLDS), wanted))
    if not pairs:
        return order or 2, 0.5
    scores = np.sum(run_jobs(partial(_held_out_scores, order, partner), pairs, n_jobs), axis=0)
    index = int(np.argmax(scores.max(axis=1) >= scores.max() * (1 + _NEGLIGIBLE)))
    return index + 1, float(_SHARES[scores[index].argmax()])


def _held_out_scores(
    order: int | None, partner: Learner | None, pair: tuple[Stream, Stream]
) -> Floats:
    """Return the held-out log-likelihood by order and share; -inf for an order not tried."""
    training, held_out = pair
    weights = np.repeat(held_out.weights, np.diff(held_out.offsets))
    theirs = None if partner is None else np.exp(partner(training).log_chances(held_out))
    scores = np.full((order or MAX_ORDER, len(_SHARES)), -np.inf)
    counted = []
    for index, level in enumerate(islice(levels(training), len(scores))):
        counted.append(level)
        if order and index + 1 < order:
            continue
        logs = kneser_ney(counted, training.stop).log_chances(held_out)
        if theirs is None:
            scores[index] = (weights * logs).sum()
        else:
            gap = np.exp(logs) - theirs
            scores[index] = [(weights * np.log(theirs + share * gap)).sum() for share in _SHARES]
        is_large = sum(len(each.shorter) for each in counted) > _MANY_CELLS
        if is_large and scores.max(axis=1).argmax() < index:
            break
    return scores
