"""The three kinds of weight (exact, float, symbolic): reading, comparing and writing them."""

from __future__ import annotations

import enum
import math
import re
import reprlib
import sys
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, Union

from pfa_ext.core.errors import WeightError

if TYPE_CHECKING:
    import sympy

Weight: TypeAlias = Union[Fraction, float, "sympy.Expr"]
WeightLike: TypeAlias = Union[int, Fraction, Decimal, str, float, "sympy.Expr"]

ROW_TOLERANCE = 1e-9
"""How far a row of floats may be from summing to one."""

MAX_DIGITS = 10_000_000
"""The longest text of a weight."""

MAX_EXPONENT = 10_000
"""The largest power of ten in the text of a weight."""

_PYTHON_DIGITS = 600  # below the lowest limit that `sys.set_int_max_str_digits` accepts
_NUMBER = re.compile(
    r"([-+]?)(?:(\d+)\s*/\s*(\d+)|(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d+))?)", re.ASCII
)


class Kind(enum.IntEnum):
    """The arithmetic of a model. Mixing two kinds gives the larger."""

    EXACT = 0
    FLOAT = 1
    SYMBOLIC = 2

    def convert(self, weight: Weight | int) -> Weight:
        """Return a weight in this arithmetic. A float becomes exactly its binary value."""
        if self is Kind.FLOAT:
            return float(weight)
        if self is Kind.EXACT:
            return weight if type(weight) is Fraction else Fraction(weight)
        import sympy

        return sympy.S.One * weight

    @property
    def zero(self) -> Weight:
        """The weight of a missing arc."""
        return self.convert(0)

    @property
    def one(self) -> Weight:
        """The weight of the empty path."""
        return self.convert(1)


def kind_of(weights: Iterable[Weight]) -> Kind:
    """Return the least arithmetic that holds all the weights."""
    types = set(map(type, weights)) - {Fraction, int}
    if not types:
        return Kind.EXACT
    return Kind.FLOAT if all(issubclass(each, float) for each in types) else Kind.SYMBOLIC


def as_weight(value: object, place: str = "the weight") -> Weight:
    """Check a user's weight, and return it as a `Fraction`, a float or a sympy expression.

    >>> as_weight("0.1"), as_weight(0.1)
    (Fraction(1, 10), 0.1)
    """
    weight = _as_number(value, place)
    if isinstance(weight, Fraction):
        if weight.numerator < 0:
            raise WeightError(f"{place} is {brief(weight)}; a weight cannot be negative")
    elif isinstance(weight, float):
        if not 0 <= weight < math.inf:
            raise WeightError(f"{place} is {weight}; a weight must be finite and not negative")
    elif weight.is_negative or weight.is_real is False or not _is_finite_expression(weight):
        raise WeightError(f"{place} is {weight}; a weight must be real, finite and not negative")
    elif same_weight(weight, 0):  # however it is written, it has to make no arc
        return weight * 0
    return weight


def _as_number(value: object, place: str) -> Weight:
    if type(value) is Fraction or type(value) is float:
        return value
    if isinstance(value, str | Decimal):
        return parse_fraction(str(value), place)
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Real):
        return float(value)
    sympy = sys.modules.get("sympy")  # whoever holds an expression has imported it
    if sympy is not None and isinstance(value, sympy.Expr):
        return value
    raise WeightError(
        f"{place} is {reprlib.repr(value)}, which is not a number; "
        "write an int, a Fraction, a float, a sympy expression or text such as '1/3'"
    )


def _is_finite_expression(weight: sympy.Expr) -> bool:
    import sympy

    return not weight.has(sympy.nan, sympy.oo, -sympy.oo, sympy.zoo)


def parse_fraction(text: str, place: str = "the weight") -> Fraction:
    """Read "1/3", "0.1" or "1e-05" exactly, however many digits it has."""
    if len(text) > MAX_DIGITS:
        raise WeightError(f"{place} has {len(text):,} digits; the limit is {MAX_DIGITS:,}")
    match = _NUMBER.fullmatch(text.strip())
    if match is None:
        raise WeightError(
            f"{place} is {reprlib.repr(text)}, which is not a finite number; "
            "write it like 1/3, 0.25 or 1e-05"
        )
    sign, numerator, denominator, whole, decimals, exponent = match.groups("")
    if denominator:
        if not denominator.strip("0"):
            raise WeightError(f"{place} is {reprlib.repr(text)}, which divides by zero")
        value = _ratio(numerator, denominator)
    else:
        power = float(exponent or 0)
        if abs(power) > MAX_EXPONENT:
            raise WeightError(
                f"{place} is {reprlib.repr(text)}; the limit on an exponent is {MAX_EXPONENT:,}"
            )
        shift = int(power) - len(decimals)
        value = _ratio(whole + decimals + "0" * shift, "1" + "0" * -shift)
    return -value if sign == "-" else value


def _ratio(numerator: str, denominator: str) -> Fraction:
    if len(numerator) + len(denominator) < _PYTHON_DIGITS:
        return Fraction(int(numerator), int(denominator))
    from flint import fmpq, fmpz

    return from_flint(fmpq(fmpz(numerator), fmpz(denominator)))


def weight_text(weight: Weight) -> str:
    """Write a weight in full, also past Python's limit on the digits of an integer."""
    if isinstance(weight, Fraction) and _bits(weight) > 3 * _PYTHON_DIGITS:
        return str(to_flint(weight))
    return str(weight)


def brief(weight: Weight) -> str:
    """Write a weight for a message: in full where it is short, else to twelve digits."""
    if isinstance(weight, Fraction) and _bits(weight) > 128:
        from mpmath import mpf, nstr

        return f"about {nstr(mpf(weight.numerator) / weight.denominator, 12)}"
    return str(weight)


def _bits(weight: Fraction) -> int:
    return weight.numerator.bit_length() + weight.denominator.bit_length()


def saturated_float(value: Weight) -> float:
    """Round a number, to an infinity where it is past the largest float."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def log_weight(weight: Weight) -> float:
    """Return the natural logarithm, also of a fraction far below the least float."""
    if weight == 0:
        return -math.inf
    if isinstance(weight, Fraction) and _bits(weight) > 1000:
        shift = weight.numerator.bit_length() - weight.denominator.bit_length()
        if abs(shift) > 1000:
            return math.log(weight.numerator) - math.log(weight.denominator)
    return math.log(weight)


def simplified(weight: Weight) -> Weight:
    """Return a symbolic weight in lowest terms, and any other as it is."""
    return weight if isinstance(weight, Fraction | float | int) else weight.factor()


def same_weight(first: Weight, second: Weight, tolerance: float = 0.0) -> bool:
    """Compare two weights: literally, within a relative tolerance, or as expressions."""
    if first == second:
        return True
    if kind_of((first, second)) is Kind.SYMBOLIC:
        from pfa_ext.core.expressions import is_zero

        return is_zero(first - second)
    low, high = (first, second) if first < second else (second, first)
    return bool(tolerance and (high - low) / high <= tolerance)


def product(weights: Iterable[Weight], kind: Kind) -> Weight:
    """Multiply the weights of a path. Exact ones go in pairs, which keeps long paths quick."""
    factors = list(weights)
    if kind is Kind.EXACT and len(factors) > 256:
        factors = [to_flint(factor) for factor in factors]
        while len(factors) > 1:
            factors = [math.prod(factors[at : at + 2]) for at in range(0, len(factors), 2)]
        return from_flint(factors[0])
    if kind is Kind.FLOAT and max(factors, default=0) > 1:  # a partial product may leave the range
        mantissa, exponent = 1.0, 0
        for part, shift in map(math.frexp, factors):
            mantissa, carry = math.frexp(mantissa * part)
            exponent += shift + carry
        return times_power_of_two(mantissa, exponent)
    return math.prod(factors, start=kind.one)


def times_power_of_two(value: float, exponent: int) -> float:
    """Scale a float. Past the largest one the result is infinite, as a product would be."""
    try:
        return math.ldexp(value, exponent)
    except OverflowError:
        return math.inf


class _LowestTerms(NamedTuple):
    """A ratio that `Fraction` takes on trust, skipping its slow greatest common divisor."""

    numerator: int
    denominator: int


Rational.register(_LowestTerms)


def to_flint(weight: Weight) -> Any:
    """Return an exact weight as flint's rational, whose arithmetic is faster on long numbers."""
    from flint import fmpq

    return fmpq(*weight.as_integer_ratio())


def from_flint(value: Any) -> Fraction:
    """Return flint's rational as a `Fraction`."""
    terms: Any = _LowestTerms(int(value.p), int(value.q))
    return Fraction(terms)
