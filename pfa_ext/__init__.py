"""Probabilities for automata-lib's `DFA`: stochastic automata and grammars, and their learners.

Each name is imported when it is first used, so that `import pfa_ext` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pfa_ext.automaton.sdfa import SDFA as SDFA

__version__ = "0.1.0"

_HOMES = {
    "SDFA": "automaton.sdfa",
    "WeightedDFA": "automaton.weighted",
    "distance": "automaton.distance",
    "kl_divergence": "automaton.information",
    "estimate": "automaton.estimation",
    "END": "core.alphabet",
    "UNKNOWN": "core.alphabet",
    "PfaError": "core.errors",
    "Sample": "core.sample",
    "draw": "drawing",
    "load": "formats",
    "save": "formats",
    "read_sample": "formats",
    "read_trees": "formats",
    "Grammar": "grammar",
    "learn_grammar": "grammar",
    "select_grammar": "grammar",
    "LearnedModel": "passive.model",
    "learn": "passive.learn",
    "prefix_tree": "automaton.estimation",
    "reduce_dfa": "queries",
    "recover_dfa": "queries",
    "verify_reduction": "queries",
}
_FOLDERS = ("drawing", "grammar", "queries", "theory")

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _FOLDERS:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, *_FOLDERS]
