"""When a search over prefixes stops short of the exact answer."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from pfa_ext.core.weights import Weight

_BITS_A_STEP = 256
_QUADRATIC_BITS = 4_096  # reducing a fraction takes time in the square of its length


class Budget(NamedTuple):
    """A search ends once its bounds are `tolerance` apart, or after `steps`."""

    tolerance: float
    steps: float


def step_cost(*weights: Weight) -> int:
    """Return the steps that one prefix counts for. Long fractions count for more."""
    bits = sum(w.denominator.bit_length() for w in weights if isinstance(w, Fraction))
    return 1 + max(bits // _BITS_A_STEP, (bits // _QUADRATIC_BITS) ** 2)
