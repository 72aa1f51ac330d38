"""The Kullback-Leibler divergence between two distributions over words."""

from __future__ import annotations

from typing import Any

from pfa_ext.automaton.estimation import Distribution, distribution_tables
from pfa_ext.automaton.expectations import divergence


def kl_divergence(a: Distribution, b: Distribution, *, exact: bool = False) -> Any:
    """Return the sum of a(x) ln(a(x)/b(x)) over all words: infinite if b lacks a word of a's.

    Either side may be a sample. The result is a float, or a sympy closed form with `exact=True`
    or where the weights hold unknowns.

    >>> kl_divergence(["x"], ["x", "y"]), kl_divergence(["x"], ["x", "y"], exact=True)
    (0.693147..., log(2))
    """
    return divergence(*distribution_tables(a, b), exact=exact)
