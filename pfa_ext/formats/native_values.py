"""States, symbols and weights as JSON values, and the checked reading of a document's fields."""

from __future__ import annotations

import reprlib
from collections.abc import Hashable
from fractions import Fraction
from numbers import Integral
from typing import Any, TypeVar

from pfa_ext.core.alphabet import Outcome, canonical_order
from pfa_ext.core.errors import FormatError, LimitError
from pfa_ext.core.weights import Weight, as_weight, parse_fraction, weight_text

T = TypeVar("T")

MAX_NESTING = 50
"""How deep a state, a symbol or a symbolic weight may nest."""

_TYPE_NAMES = {
    dict: "an object",
    list: "a list",
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
}


def checked(value: object, kind: type[T], place: str) -> T:
    """Return a JSON value that has to be of one type. A whole number will do for a float."""
    found: Any = float(value) if kind is float and type(value) is int and _fits(value) else value
    if type(found) is not kind:
        raise FormatError(f"{place} must be {_TYPE_NAMES[kind]}, not {reprlib.repr(value)}")
    return found


def field(document: object, name: str, kind: type[T] | None = None) -> T | Any:
    """Return a field that a JSON object has to have, of the given type if there is one."""
    fields = checked(document, dict, f"what holds the field {name!r}")
    if name not in fields:
        raise FormatError(f"the field {name!r} is missing")
    return fields[name] if kind is None else checked(fields[name], kind, f"the field {name!r}")


def records(document: object, name: str, width: int) -> list[list[Any]]:
    """Return a field that has to be a list of lists, each of `width` values."""
    rows: list[Any] = field(document, name, list)
    for number, row in enumerate(rows, 1):
        if type(row) is not list or len(row) != width:
            raise FormatError(
                f"entry {number} of {name!r} must be a list of {width} values, "
                f"not {reprlib.repr(row)}"
            )
    return rows


def require_shallow(depth: int) -> None:
    """Refuse a value that nests past the limit."""
    if depth > MAX_NESTING:
        raise LimitError(f"a value nests deeper than the limit of {MAX_NESTING} levels")


def _fits(integer: int) -> bool:
    """Tell whether every JSON reader keeps this integer exactly."""
    return abs(integer) <= 2**53


def encode_label(label: Hashable, depth: int = 0) -> Any:
    """Return a state or a symbol as a JSON value.

    >>> encode_label(("a", frozenset({2, 1})))
    ['a', {'set': [1, 2]}]
    """
    if isinstance(label, str):
        return label
    if isinstance(label, int | Integral) and not isinstance(label, bool):
        number = int(label)
        return number if _fits(number) else {"integer": weight_text(Fraction(number))}
    require_shallow(depth)
    if isinstance(label, tuple):
        return [encode_label(item, depth + 1) for item in label]
    if isinstance(label, frozenset):
        return {"set": [encode_label(item, depth + 1) for item in canonical_order(label)]}
    if isinstance(label, Outcome):
        return {"outcome": label.name}
    raise FormatError(
        f"cannot save the name {reprlib.repr(label)}, a {type(label).__name__}; name states and "
        "symbols with strings, integers, or tuples and frozensets of those"
    )


def decode_label(value: Any, depth: int = 0) -> Hashable:
    """Return the state or symbol that `encode_label` wrote."""
    if type(value) is str or type(value) is int:
        return value
    require_shallow(depth)
    match value:
        case list():
            return tuple(decode_label(item, depth + 1) for item in value)
        case {"set": list(items)}:
            return frozenset(decode_label(item, depth + 1) for item in items)
        case {"integer": str(digits)} if digits.removeprefix("-").isdecimal():
            return int(parse_fraction(digits, "an integer"))
        case {"outcome": str(name)} if name in Outcome.__members__:
            return Outcome[name]
    raise FormatError(f"{reprlib.repr(value)} is not the name of a state or a symbol")


def encode_weight(weight: Weight | int) -> Any:
    """Return a weight as a JSON value: text if exact, a number if a float, else an object.

    >>> encode_weight(Fraction(1, 3)), encode_weight(0.5)
    ('1/3', 0.5)
    """
    if isinstance(weight, float):
        return float(weight)
    if isinstance(weight, Fraction | int):
        return weight_text(weight if isinstance(weight, Fraction) else Fraction(weight))
    from pfa_ext.formats.native_expressions import encode_expression

    return encode_expression(weight)


def decode_weight(value: Any, place: str = "the weight") -> Weight:
    """Return the weight that `encode_weight` wrote, checked as any user's weight is."""
    if type(value) is dict:
        from pfa_ext.formats.native_expressions import decode_expression

        value = decode_expression(value)
    elif type(value) not in (str, float, int):
        raise FormatError(f'{place} is {reprlib.repr(value)}; write it like "1/3" or 0.25')
    return as_weight(value, place)
