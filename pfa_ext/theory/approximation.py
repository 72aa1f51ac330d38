"""How near a sample is to its distribution: section 4 of de la Higuera and Oncina (2004)."""

from __future__ import annotations

from pfa_ext.automaton.mass import total_mass
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.core.errors import require_count
from pfa_ext.core.weights import Weight, simplified


def expected_squared_l2_error(target: SDFA, n: int) -> Weight:
    """Return the mean of d₂² from a distribution to the prefix tree of n of its words.

    Each frequency has the variance p(1 - p)/n, so the sum is (1 - Σp²)/n: below 1/n always.

    >>> expected_squared_l2_error(SDFA.from_distribution({"a": "1/2", "b": "1/3", "c": "1/6"}), 4)
    Fraction(11, 72)
    """
    collision = total_mass(target.table.mapped(lambda weight: weight**2))
    return simplified((1 - collision) / require_count("n", n, 1))
