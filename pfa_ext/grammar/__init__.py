"""Stochastic context-free grammars: building, scoring, parsing, sampling and learning them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pfa_ext.grammar.letter_case import match_case
from pfa_ext.grammar.model import Grammar
from pfa_ext.grammar.parsing.parser import Parse
from pfa_ext.grammar.rule import Rule, Terminal
from pfa_ext.grammar.tree import Tree

if TYPE_CHECKING:
    from pfa_ext.grammar.training import GrammarFit, Selection, learn_grammar, select_grammar

__all__ = [
    "Grammar",
    "GrammarFit",
    "Parse",
    "Rule",
    "Selection",
    "Terminal",
    "Tree",
    "learn_grammar",
    "match_case",
    "select_grammar",
]


def __getattr__(name: str) -> Any:
    """Import training when it is first used, since it loads the compiler."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.training"), name)
