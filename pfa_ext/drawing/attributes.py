"""Weights and labels as graph attributes: what the models' views write and the pictures read."""

from __future__ import annotations

from typing import Any

from pfa_ext.core.weights import Weight, saturated_float, weight_text


def plain_value(value: object) -> str | int | float:
    """Return a value that GraphML holds: text and numbers as they are, else their `repr`."""
    return value if type(value) in (str, int, float, bool) else repr(value)  # type: ignore[return-value]


def nearest_float(weight: Weight) -> float | None:
    """Return a weight as a float, or `None` where it holds an unknown."""
    try:
        return saturated_float(weight)
    except TypeError:
        return None


def weight_attributes(name: str, weight: Weight) -> dict[str, Any]:
    """Give a weight as a float under `name`, and unless it is one, as text under `exact_name`.

    >>> from fractions import Fraction
    >>> weight_attributes("weight", Fraction(1, 4))
    {'weight': 0.25, 'exact_weight': '1/4'}
    """
    if isinstance(weight, float):
        return {name: float(weight)}
    number, text = nearest_float(weight), weight_text(weight)
    return {f"exact_{name}": text} if number is None else {name: number, f"exact_{name}": text}
