"""Deciding equality and signs of sympy expressions, which have no canonical form."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from typing import Any

import sympy

_DIGITS = 30


def fingerprint(expression: Any) -> complex | None:
    """Return the value at a fixed, arbitrary point. Equal expressions share it, and few others."""
    point = {
        unknown: sympy.Rational(zlib.crc32(str(unknown).encode()) + 1, 2**32 + 15)
        for unknown in expression.free_symbols
    }
    try:
        return complex(expression.subs(point).evalf(_DIGITS, strict=True))
    except sympy.PrecisionExhausted:  # every digit cancelled
        return 0
    except TypeError:  # an undefined function
        return None


def is_zero(expression: Any) -> bool:
    """Tell whether an expression is provably 0, as 1/(1 + √2) - √2 + 1 is."""
    if fingerprint(expression):
        return False
    numerator = expression.as_numer_denom()[0].expand()
    unknowns = list(numerator.free_symbols)
    if unknowns and numerator.is_polynomial(*unknowns):
        return all(
            each.equals(0) for each in sympy.Poly(numerator, *unknowns, domain="EX").coeffs()
        )
    return bool(numerator.equals(0))


def positive_unknowns(weights: Iterable[Any]) -> dict[Any, Any]:
    """Map unknowns to positive ones, but for those of a declared sign and the x of an exp(x)."""
    weights = set(weights)
    return {
        unknown: sympy.Dummy(positive=True)
        for unknown in set().union(*(weight.free_symbols for weight in weights))
        if unknown.is_positive is None and all(w.is_algebraic_expr(unknown) for w in weights)
    }


def lower_bound(weight: Any) -> Any:
    """Return a number that a weight cannot be below: 2 for 2 + p with a positive p, or else 0."""
    if weight.is_number:
        return weight
    constant, rest = weight.expand().as_independent(*weight.free_symbols, as_Add=True)
    return constant if rest.is_nonnegative and constant.is_positive else sympy.S.Zero
