"""The text on a picture: names as typed, and weights as fractions or short decimals."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping
from typing import Any

from pfa_ext.core.alphabet import canonical_order
from pfa_ext.core.printable import plain

_COLUMNS, _LINES = 30, 4
_SHORT_FRACTION = re.compile(r"\d{1,3}(/\d{1,3})?")


def name_text(value: object) -> str:
    r"""Write a state or a symbol. What would be invisible is quoted or escaped; long text wraps.

    >>> name_text("<s>"), name_text(" "), name_text("a\tb"), name_text(frozenset({2, 1}))
    ('<s>', "' '", 'a\\tb', '{1, 2}')
    """
    if isinstance(value, frozenset):
        text = "{" + ", ".join(map(name_text, canonical_order(value))) + "}"
    else:
        text = str(value)
    if not text or text != text.strip():
        text = repr(text)
    text = plain(text[: _COLUMNS * _LINES * 2])
    if len(text) <= _COLUMNS:
        return text
    lines = textwrap.wrap(text, _COLUMNS)
    return "\n".join(lines[:_LINES]) + "…" * (len(lines) > _LINES)


def weight_label(data: Mapping[str, Any], name: str = "weight") -> str:
    """Write the weight in a node's or an edge's attributes: exactly, where that is short."""
    exact, number = data.get(f"exact_{name}"), data.get(name)
    if number is None or (exact is not None and _SHORT_FRACTION.fullmatch(exact)):
        return name_text(exact)
    return "<1e-323" if exact is not None and not number else decimal(number)


def decimal(value: float) -> str:
    """Round to two digits, or to as many as it takes not to round a chance up to 1.

    >>> decimal(0.4567), decimal(0.99962), decimal(0.00001234), decimal(123.4)
    ('0.46', '0.9996', '1.2e-05', '123')
    """
    digits = 2 if value < 1 else 3
    while value < 1 and digits < 6 and f"{value:.{digits}g}" == "1":
        digits += 1
    return f"{value:.{digits}g}"


def percent(share: float) -> str:
    """Write a share, keeping 0% and 100% for none and all.

    >>> percent(0.456), percent(0.004), percent(0.998), percent(1)
    ('46%', '<1%', '>99%', '100%')
    """
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 - 1e-12 else f"{share:.0%}"
