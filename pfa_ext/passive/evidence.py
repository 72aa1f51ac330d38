"""The Dirichlet-multinomial evidence, one cell at a time, and a shortlist of the best scores."""

from __future__ import annotations

import math

from pfa_ext.core.arrays import Codes, Floats
from pfa_ext.core.compiled import kernel


@kernel
def log_rising(start: float, count: float) -> float:
    """Return ln Γ(start + count) - ln Γ(start): the log of `count` rising factors."""
    if count == 1:
        return math.log(start)
    if count == 2:
        return math.log(start * (start + 1))
    return math.lgamma(start + count) - math.lgamma(start)


@kernel
def log_evidence(counts: Floats, centre: Floats, strength: float) -> float:
    """Return the log probability of a row's counts under a Dirichlet prior.

    The prior is `strength` times `centre`, which gives a chance to each of the counted symbols.
    """
    total, evidence = 0.0, 0.0
    for cell, count in enumerate(counts):
        evidence += log_rising(strength * centre[cell], count)
        total += count
    return evidence - log_rising(strength, total)


@kernel
def offer(choices: Codes, scores: Floats, choice: int, score: float) -> None:
    """Put a choice in its place on a shortlist that descends by score, if it makes the list."""
    at = len(scores)
    while at and scores[at - 1] < score:
        at -= 1
        if at + 1 < len(scores):
            choices[at + 1], scores[at + 1] = choices[at], scores[at]
        choices[at], scores[at] = choice, score
