"""Rational functions as JSON trees of sums, products and powers. No text is ever evaluated."""

from __future__ import annotations

import math
import reprlib
from fractions import Fraction
from typing import Any

import sympy

from pfa_ext.core.errors import FormatError, LimitError
from pfa_ext.core.weights import parse_fraction, weight_text
from pfa_ext.formats.native_values import require_shallow

MAX_DEGREE = 200
"""The highest degree of a symbolic weight."""

MAX_TERMS = 20_000
"""The most terms that a symbolic weight may have once it is multiplied out."""


def encode_expression(expression: sympy.Expr) -> Any:
    """Return a rational function as a JSON value."""
    tree = _tree(expression, 0)
    _require_small(expression)
    return tree


def decode_expression(tree: Any) -> sympy.Expr:
    """Return the rational function that `encode_expression` wrote."""
    expression = _expression(tree, 0)
    _require_small(expression)
    return expression


def _tree(node: sympy.Expr, depth: int) -> Any:
    require_shallow(depth)
    if node.is_Rational:
        return weight_text(Fraction(int(node.p), int(node.q)))
    if node.is_Float and sympy.Float(float(node)) == node:
        return float(node)
    if type(node) is sympy.Symbol:
        return {"unknown": node.name, "assumptions": dict(sorted(node.assumptions0.items()))}
    if node.is_Add or node.is_Mul:
        return {"sum" if node.is_Add else "product": [_tree(a, depth + 1) for a in node.args]}
    if node.is_Pow and node.exp.is_Integer:
        return {"base": _tree(node.base, depth + 1), "power": int(node.exp)}
    raise FormatError(
        f"cannot save a weight that holds {node}; a file holds rational functions of plain "
        "symbols, so give values with subs() or round with to_float()"
    )


def _expression(tree: Any, depth: int) -> sympy.Expr:
    require_shallow(depth)
    match tree:
        case str():
            return sympy.S.One * parse_fraction(tree, "a coefficient")
        case float() if math.isfinite(tree):
            return sympy.Float(tree)
        case {"unknown": str(name), "assumptions": dict(assumptions)}:
            return _unknown(name, assumptions)
        case {"sum": list(terms)}:
            return sympy.Add(*(_expression(term, depth + 1) for term in terms))
        case {"product": list(factors)}:
            return sympy.Mul(*(_expression(factor, depth + 1) for factor in factors))
        case {"base": inner, "power": int(power)}:
            base = _expression(inner, depth + 1)
            if base.is_Symbol or base.is_Add:  # sympy would work out a power of anything else
                return base**power
    raise FormatError(f"{reprlib.repr(tree)} is not part of a rational function")


def _unknown(name: str, assumptions: dict[str, Any]) -> sympy.Symbol:
    try:
        if assumptions.get("commutative", True):
            return sympy.Symbol(name, **assumptions)
    except (TypeError, ValueError):
        pass
    raise FormatError(f"the assumptions on the unknown {name!r} do not describe a number")


def _require_small(expression: sympy.Expr) -> None:
    """Refuse what would take too long to bring to lowest terms."""
    degree = max(_degrees(expression))
    if degree > MAX_DEGREE:
        raise LimitError(f"the degree of a symbolic weight is past the limit of {MAX_DEGREE}")
    monomials = math.comb(degree + len(expression.free_symbols), degree)
    if monomials > MAX_TERMS and max(_terms(expression)) > MAX_TERMS:
        raise LimitError(f"a symbolic weight multiplies out to over {MAX_TERMS:,} terms, the limit")


def _degrees(node: sympy.Expr) -> tuple[int, int]:
    """Bound the degrees of the numerator and the denominator."""
    if not node.args:
        return int(node.is_Symbol), 0
    if node.is_Pow:
        top, bottom = (abs(int(node.exp)) * degree for degree in _degrees(node.base))
        return (top, bottom) if node.exp > 0 else (bottom, top)
    tops, bottoms = zip(*map(_degrees, node.args), strict=True)
    return max(tops) + sum(bottoms) if node.is_Add else sum(tops), sum(bottoms)


def _terms(node: sympy.Expr) -> tuple[int, int]:
    """Bound the numbers of terms of the numerator and the denominator."""
    if not node.args:
        return 1, 1
    if node.is_Pow:
        power = abs(int(node.exp))
        top, bottom = (math.comb(terms + power - 1, power) for terms in _terms(node.base))
        return (top, bottom) if node.exp > 0 else (bottom, top)
    tops, bottoms = zip(*map(_terms, node.args), strict=True)
    top = sum(tops) * math.prod(bottoms) if node.is_Add else math.prod(tops)
    return min(top, MAX_TERMS + 1), min(math.prod(bottoms), MAX_TERMS + 1)
