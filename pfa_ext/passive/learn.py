"""`learn`: from a sample to a small automaton that explains it, and a model that predicts it."""

from __future__ import annotations

import math
from typing import Literal

from numpy.typing import ArrayLike

from pfa_ext.core.alphabet import END, UNKNOWN
from pfa_ext.core.errors import ArgumentError, WeightError, WordError, require_count
from pfa_ext.core.sample import SampleLike, as_sample
from pfa_ext.passive.methods import METHODS, Settings
from pfa_ext.passive.model import LearnedModel
from pfa_ext.passive.stream import Stream

Method = Literal["bayes", "alergia", "mdi", "ngram", "blend"]

_LONGEST_ORDER = 100
_LEAST_WEIGHT = 1e-100


def learn(
    sample: SampleLike,
    method: Method = "bayes",
    *,
    max_states: int | None = None,
    weights: ArrayLike | None = None,
    alpha: float | None = None,
    order: int | None = None,
    n_jobs: int = -1,
) -> LearnedModel:
    """Learn a stochastic automaton from words. The result does not depend on their order.

    Parameters
    ----------
    method
        "bayes" merges states by Bayesian evidence and revisits the merges; it needs no setting.
        "alergia" (Carrasco and Oncina 1994) and "mdi" (Thollard, Dupont and de la Higuera 2000)
        are as published. "ngram" is interpolated Kneser-Ney. "blend" has the automaton of
        "bayes", and predicts with that and an n-gram together.
    max_states
        The most states that the automaton may have.
    weights
        A fractional count for each word.
    alpha
        ALERGIA's confidence (0.05), or MDI's divergence a state (by the free energy, in a search
        that limits the states with which a node is compared).
    order
        The n of "ngram" and "blend", by default chosen on held-out words.

    Examples
    --------
    >>> model = learn({"": 400, "ab": 200, "abab": 100, "ababab": 50, "abababab": 25})
    >>> model.automaton.accepts_input("ab"), model.automaton.accepts_input("ba")
    (True, False)
    """
    settings = _checked(method, Settings(max_states, alpha, order, n_jobs))
    sample = as_sample(sample)
    for reserved in (END, UNKNOWN):
        if reserved in sample.alphabet.index:
            raise WordError(f"{reserved} is reserved for the model; rename that symbol")
    words, totals, _ = sample.distinct(weights)
    if not totals.any():
        raise WordError("there is nothing to learn from: give a word, of positive weight")
    if totals.sum() >= 2**53 or totals[totals > 0].min() < _LEAST_WEIGHT:
        raise WeightError(
            f"weights count words: keep each over {_LEAST_WEIGHT}, and their sum under 2**53"
        )
    stream = Stream.of(words.codes, words.offsets, totals, len(sample.alphabet)).reweighted(totals)
    learned = METHODS[method](stream, settings)
    return LearnedModel(sample.alphabet, *learned, method, sample.symbols, sample.reading)


def _checked(method: str, settings: Settings) -> Settings:
    if method not in METHODS:
        raise ArgumentError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    if settings.max_states is not None:
        require_count("max_states", settings.max_states, 1)
    if settings.alpha is not None:
        if method not in ("alergia", "mdi"):
            raise ArgumentError(f"alpha belongs to the methods alergia and mdi, not to {method}")
        limit = 1 if method == "alergia" else math.inf
        if not 0 < settings.alpha <= limit:
            raise ArgumentError(f"alpha must be above 0 and at most {limit}, not {settings.alpha}")
        settings = settings._replace(alpha=float(settings.alpha))
    if settings.order is not None:
        if method not in ("ngram", "blend"):
            raise ArgumentError(f"order belongs to the methods ngram and blend, not to {method}")
        if require_count("order", settings.order, 1) > _LONGEST_ORDER:
            raise ArgumentError(f"order must be at most {_LONGEST_ORDER}, not {settings.order}")
    return settings
