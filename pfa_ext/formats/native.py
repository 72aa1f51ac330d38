"""The native format: versioned JSON that holds any model without loss, and never any code."""

from __future__ import annotations

from typing import Any

from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.errors import FormatError
from pfa_ext.formats import native_automaton
from pfa_ext.formats.json_text import render_json
from pfa_ext.formats.kinds import Model, kind_of_model
from pfa_ext.formats.native_values import field

FORMAT = "pfa-ext"
VERSION = 1

_AUTOMATA = {"sdfa": SDFA, "weighted-dfa": WeightedDFA}


def _coder(kind: str) -> Any:
    """Return the module for a kind of model; only that model's code is imported."""
    if kind in _AUTOMATA:
        return native_automaton
    if kind == "learned-model":
        from pfa_ext.formats import native_learned

        return native_learned
    if kind == "grammar":
        from pfa_ext.formats import native_grammar

        return native_grammar
    raise FormatError(f"there is no kind of model {kind!r}; a newer pfa-ext may know it")


def render(model: Model) -> str:
    """Return the text of a model's file."""
    kind = kind_of_model(model)
    fields = _coder(kind).to_document(model)
    return render_json({"format": FORMAT, "version": VERSION, "kind": kind, **fields})


def from_document(document: Any) -> Model:
    """Return the model in a parsed file."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise FormatError(f'this is not a model file, which has the field "format": "{FORMAT}"')
    if (version := field(document, "version", int)) != VERSION:
        raise FormatError(
            f"the file has format version {version}, and this pfa-ext reads version {VERSION}; "
            "upgrade pfa-ext"
        )
    kind = field(document, "kind", str)
    if kind in _AUTOMATA:
        return native_automaton.from_document(document, _AUTOMATA[kind])
    model: Model = _coder(kind).from_document(document)
    return model
