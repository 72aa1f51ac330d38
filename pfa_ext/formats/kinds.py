"""The kinds of model that a file can hold."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias, Union

from pfa_ext.core.errors import ArgumentError

if TYPE_CHECKING:
    from pfa_ext.automaton.weighted import WeightedDFA
    from pfa_ext.grammar import Grammar
    from pfa_ext.passive.model import LearnedModel

Model: TypeAlias = Union["WeightedDFA", "LearnedModel", "Grammar"]

# By name, so that saving an automaton imports neither the learners nor the grammars.
_KINDS = {
    "SDFA": "sdfa",
    "WeightedDFA": "weighted-dfa",
    "LearnedModel": "learned-model",
    "Grammar": "grammar",
}


def kind_of_model(model: object) -> str:
    """Return the kind's name, as native files have it."""
    for base in type(model).__mro__:
        if base.__module__.startswith("pfa_ext.") and base.__name__ in _KINDS:
            return _KINDS[base.__name__]
    raise ArgumentError(
        f"cannot save a {type(model).__name__}; call save(model, path) with a weighted automaton, "
        "a learned model or a grammar, such as SDFA.from_dfa(dfa) or fit.grammar"
    )
