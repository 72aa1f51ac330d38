"""A grammar as a JSON document. A rule is [parent, children, weight, prior]."""

from __future__ import annotations

from typing import Any

from pfa_ext.core.errors import FormatError
from pfa_ext.formats.native_values import (
    checked,
    decode_label,
    decode_weight,
    encode_label,
    encode_weight,
    field,
    records,
)
from pfa_ext.grammar.model import Grammar
from pfa_ext.grammar.rule import Child, Rule, Terminal


def to_document(grammar: Grammar) -> dict[str, Any]:
    """Return the fields of a grammar."""
    rules = [
        [parent, list(map(_encode_child, children)), encode_weight(weight), prior]
        for parent, children, weight, prior in grammar.rules
    ]
    return {"start": grammar.start, "symbols": grammar.symbols, "rules": rules}


def from_document(document: dict[str, Any]) -> Grammar:
    """Return the grammar that `to_document` wrote, checked as any other is."""
    rows = enumerate(records(document, "rules", 4), 1)
    rules = [_decode_rule(f"rule {number}", *row) for number, row in rows]
    return Grammar(rules, field(document, "start", str), symbols=field(document, "symbols"))


def _encode_child(child: Child) -> Any:
    return {"terminal": encode_label(child.symbol)} if isinstance(child, Terminal) else child


def _decode_rule(place: str, parent: Any, children: Any, weight: Any, prior: Any) -> Rule:
    return Rule(
        checked(parent, str, f"the parent of {place}"),
        tuple(_decode_child(c, place) for c in checked(children, list, f"the children of {place}")),
        decode_weight(weight, f"the weight of {place}"),
        None if prior is None else checked(prior, float, f"the prior of {place}"),
    )


def _decode_child(value: Any, place: str) -> Child:
    match value:
        case str():
            return value
        case {"terminal": symbol}:
            return Terminal(decode_label(symbol))
    raise FormatError(f'a child in {place} must be a name, or {{"terminal": symbol}}')
