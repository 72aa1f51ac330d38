"""From the surprise at each step to a verdict on a word: its score, and a threshold for scores."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import chain, compress, repeat
from typing import Any, NamedTuple

import numpy as np

from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.core.alphabet import END
from pfa_ext.core.arrays import Codes, Flags, Floats, Ints
from pfa_ext.core.errors import ArgumentError, require_threshold
from pfa_ext.core.sample import Sample
from pfa_ext.core.weights import log_weight
from pfa_ext.passive.likeliest import likeliest_outcomes
from pfa_ext.passive.mixture import Mixture

_EXPECTED = 3  # outcomes that a finding lists


class Finding(NamedTuple):
    """How strange a word is, and its most surprising step."""

    id: str
    log_probability: float
    score: float
    position: int
    """Counted from 0; the word's length if the surprise is that it ends."""
    symbol: Any
    """What happened there, or `END`."""
    expected: dict[Any, float]
    """The likeliest outcomes there, with their chances, likeliest first."""


class Steps(NamedTuple):
    """What a model makes of each symbol and stop of a sample's entries, end to end."""

    surprises: Floats
    scores: Floats
    """The anomaly score of each entry."""
    offsets: Ints
    expected_at: Callable[[Ints], list[dict[Any, float]]]
    """Gives the likeliest outcomes at the given steps."""


def smoothed_scores(
    surprises: Floats, is_unseen: Flags, pair_surprises: Floats, offsets: Ints
) -> Floats:
    """Score each word by its strangest step, or by its unseen steps together if they weigh more.

    An unseen step adds its surprise after the previous symbol alone, so a familiar pair in a new
    place counts for less than a new pair. Together they count half, as one slip often causes two.
    """
    strangest = np.maximum.reduceat(surprises + is_unseen * pair_surprises, offsets[:-1])
    return np.maximum(strangest, np.add.reduceat(is_unseen * surprises, offsets[:-1]) / 2)


def findings(sample: Sample, steps: Steps, threshold: float = -math.inf) -> list[Finding]:
    """Explain each word whose score is strictly above the threshold, in the sample's order."""
    is_flagged = steps.scores > require_threshold(threshold)
    firsts = steps.offsets[:-1]
    worst = _worst_steps(steps.surprises, steps.offsets)[is_flagged]
    codes = np.insert(sample.codes, sample.offsets[1:], len(sample.alphabet))[worst]
    outcomes = (*sample.alphabet, END)
    entries = zip(
        (-np.add.reduceat(steps.surprises, firsts))[is_flagged].tolist(),
        steps.scores[is_flagged].tolist(),
        (worst - firsts[is_flagged]).tolist(),
        [outcomes[code] for code in codes.tolist()],
        steps.expected_at(worst),
        strict=True,
    )
    words = chain.from_iterable(map(repeat, entries, sample.counts[is_flagged].tolist()))
    names = compress(sample.ids, np.repeat(is_flagged, sample.counts).tolist())
    return [Finding(name, *fields) for name, fields in zip(names, words, strict=True)]


def likeliest(outcomes: Sequence[Any], chances: Floats) -> dict[Any, float]:
    """Return the few outcomes that a reader would call expected, likeliest first."""
    best = np.argsort(-chances, kind="stable")[:_EXPECTED].tolist()
    return {outcomes[at]: float(chances[at]) for at in best if chances[at] >= chances[best[0]] / 20}


def expectations(
    mixture: Mixture, outcomes: Sequence[Any], states: Codes
) -> list[dict[Any, float]]:
    """Return the expected outcomes in each of the given states of a learned model."""
    states, kinds = np.unique(states, axis=0, return_inverse=True)
    codes, chances = likeliest_outcomes(mixture, states, _EXPECTED)
    named = ([outcomes[code] for code in row] for row in codes.tolist())
    expected = list(map(likeliest, named, chances))
    return [dict(expected[kind]) for kind in kinds.ravel().tolist()]


def automaton_steps(sdfa: SDFA, sample: Sample) -> Steps:
    """Follow words through an automaton without smoothing: off its arcs, surprise is infinite."""
    table, stop = sdfa.table, len(sdfa.table.alphabet)
    table.require_numbers("scoring")
    rows = table.rows_with_stops()
    costs = [{a: (to, -log_weight(w)) for a, (to, w) in row.items()} for row in rows]
    state, states, surprises = table.initial, [], []
    for code in np.insert(sample.codes_in(table.alphabet), sample.offsets[1:], stop).tolist():
        states.append(state)
        state, surprise = costs[state].get(code, (state, math.inf))
        surprises.append(surprise)

    @functools.cache
    def expected(state: int) -> dict[Any, float]:
        outcomes = [END if code == stop else table.alphabet.symbols[code] for code in rows[state]]
        return likeliest(outcomes, np.array([weight for _, weight in rows[state].values()], float))

    values, offsets = np.array(surprises), sample.offsets + np.arange(len(sample.offsets))
    scores = np.maximum.reduceat(values, offsets[:-1])
    return Steps(values, scores, offsets, lambda steps: [expected(states[at]) for at in steps])


def _worst_steps(surprises: Floats, offsets: Ints) -> Ints:
    """Return where each word's first largest surprise is, in the flat array."""
    peaks = np.repeat(np.maximum.reduceat(surprises, offsets[:-1]), np.diff(offsets))
    at_peak = np.flatnonzero(surprises == peaks)
    return at_peak[np.searchsorted(at_peak, offsets[:-1])]


def calibrated_threshold(scores: Floats | Sequence[float], false_alarm_rate: float) -> float:
    """Return the least score that a new normal word exceeds with at most the given chance.

    This is the conformal quantile: among n + 1 exchangeable scores, each rank is as likely.
    """
    if not 0 < false_alarm_rate < 1:
        raise ArgumentError(f"the false-alarm rate must be between 0 and 1, not {false_alarm_rate}")
    rate = Fraction(str(false_alarm_rate))
    above = math.floor(rate * (len(scores) + 1))
    if not above:
        raise ArgumentError(
            f"a false-alarm rate of {false_alarm_rate} needs at least {math.ceil(1 / rate) - 1:,} "
            f"normal sequences, and there are {len(scores):,}; give more, or raise the rate"
        )
    return float(np.sort(scores)[-above])
