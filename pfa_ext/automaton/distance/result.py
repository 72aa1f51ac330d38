"""What is known of a distance: always bounds, and where possible the exact number."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from pfa_ext.core.alphabet import Word
from pfa_ext.core.weights import Weight

_ROOT_BITS = 51  # so that the ends of the interval, and its middle, are floats
_PRINTED_BITS = 64
_SIMPLIFIED_BITS = 1_000  # sympy factors a radicand, which takes long on a larger one


@dataclass(frozen=True, repr=False)
class Distance:
    """A distance that lies between `lower` and `upper`; `float()` gives their middle.

    The bounds are fractions where both models are exact, and floats otherwise.
    """

    order: float
    lower: Weight
    upper: Weight
    power: Fraction | None = None
    """The distance to the power of its order (for infinity, itself), where known exactly."""
    witness: Word | None = None
    """For infinity, a word whose two probabilities differ by `lower`; `None` if none differs."""

    @classmethod
    def from_powers(cls, order: int, lower: Weight, upper: Weight) -> Distance:
        """Take the roots of bounds on the sum of powers, rounding outwards."""
        if isinstance(lower, float) or isinstance(upper, float):
            return cls(order, lower ** (1 / order), upper ** (1 / order))
        power = lower if lower == upper else None
        return cls(order, _root(lower, order)[0], _root(upper, order)[1], power)

    @cached_property
    def exact(self) -> Any:
        """The distance as a sympy number, or `None` where only the bounds are known."""
        if self.power is None:
            return None
        import sympy

        if self.lower == self.upper:
            return sympy.Rational(self.lower)
        is_short = self.power.denominator.bit_length() < _SIMPLIFIED_BITS
        return sympy.root(sympy.Rational(self.power), self.order, evaluate=is_short)

    @property
    def formula(self) -> str | None:
        """The exact distance as text, where it is known and fits on a line."""
        if self.power is None or self.power.denominator.bit_length() > _PRINTED_BITS:
            return None
        return str(self.lower) if self.lower == self.upper else f"({self.power})^(1/{self.order})"

    def __float__(self) -> float:
        return float((self.lower + self.upper) / 2)

    def __str__(self) -> str:
        ends = [f"{float(end):.10g}" for end in (self.lower, self.upper)]
        if ends[0] != ends[1] and self.power is None:
            return f"between {ends[0]} and {ends[1]}"
        return self.formula or f"{float(self):.10g}"

    def __repr__(self) -> str:
        where = "" if self.witness is None else f", at {self.witness!r}"
        order = "infinity" if self.order == math.inf else self.order
        return f"<Distance of order {order}: {self}{where}>"


def _root(value: Fraction, order: int) -> tuple[Fraction, Fraction]:
    """Return rational bounds on a root, which are equal where the root is rational."""
    if order == 1:
        return value, value
    from flint import fmpz

    top, bottom = value.as_integer_ratio()
    guess = Fraction(int(fmpz(top).root(order)), int(fmpz(bottom).root(order)))
    if guess**order == value:
        return guess, guess
    shift = _ROOT_BITS + (bottom.bit_length() - top.bit_length()) // order
    floor = int(fmpz((top << shift * order) // bottom).root(order))
    return Fraction(floor, 1 << shift), Fraction(floor + 1, 1 << shift)
