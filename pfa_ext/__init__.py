"""Probabilities for automata-lib's `DFA`: stochastic automata and grammars, and their learners.

Each name is imported when it is first used, so that `import pfa_ext` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pfa_ext.automaton.distance import distance as distance
    from pfa_ext.automaton.estimation import estimate as estimate
    from pfa_ext.automaton.estimation import prefix_tree as prefix_tree
    from pfa_ext.automaton.information import kl_divergence as kl_divergence
    from pfa_ext.automaton.sdfa import SDFA as SDFA
    from pfa_ext.automaton.weighted import WeightedDFA as WeightedDFA
    from pfa_ext.core.alphabet import END as END
    from pfa_ext.core.alphabet import UNKNOWN as UNKNOWN
    from pfa_ext.core.errors import ArgumentError as ArgumentError
    from pfa_ext.core.errors import ConvergenceError as ConvergenceError
    from pfa_ext.core.errors import FormatError as FormatError
    from pfa_ext.core.errors import LimitError as LimitError
    from pfa_ext.core.errors import ModelError as ModelError
    from pfa_ext.core.errors import PfaError as PfaError
    from pfa_ext.core.errors import WeightError as WeightError
    from pfa_ext.core.errors import WordError as WordError
    from pfa_ext.core.sample import Sample as Sample
    from pfa_ext.drawing import draw as draw
    from pfa_ext.formats import load as load
    from pfa_ext.formats import read_sample as read_sample
    from pfa_ext.formats import save as save
    from pfa_ext.formats.trees import read_trees as read_trees
    from pfa_ext.grammar import Grammar as Grammar
    from pfa_ext.grammar import Tree as Tree
    from pfa_ext.grammar import learn_grammar as learn_grammar
    from pfa_ext.grammar import select_grammar as select_grammar
    from pfa_ext.passive.learn import learn as learn
    from pfa_ext.passive.model import LearnedModel as LearnedModel
    from pfa_ext.queries import learn_dfa as learn_dfa
    from pfa_ext.queries import recover_dfa as recover_dfa
    from pfa_ext.queries import reduce_dfa as reduce_dfa
    from pfa_ext.queries import sdfa_from_membership as sdfa_from_membership
    from pfa_ext.queries import verify_reduction as verify_reduction

__version__ = "0.1.0"

_NAMES = {
    "automaton.distance": "distance",
    "automaton.estimation": "estimate prefix_tree",
    "automaton.information": "kl_divergence",
    "automaton.sdfa": "SDFA",
    "automaton.weighted": "WeightedDFA",
    "core.alphabet": "END UNKNOWN",
    "core.errors": "ArgumentError ConvergenceError FormatError LimitError ModelError "
    "PfaError WeightError WordError",
    "core.sample": "Sample",
    "drawing": "draw",
    "formats": "load read_sample save",
    "formats.trees": "read_trees",
    "grammar": "Grammar Tree learn_grammar select_grammar",
    "passive.learn": "learn",
    "passive.model": "LearnedModel",
    "queries": "learn_dfa recover_dfa reduce_dfa sdfa_from_membership verify_reduction",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
_FOLDERS = ("drawing", "formats", "grammar", "queries", "theory")

if not TYPE_CHECKING:  # a type checker reads the imports above instead
    __all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _FOLDERS:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*_HOMES, *_FOLDERS]
