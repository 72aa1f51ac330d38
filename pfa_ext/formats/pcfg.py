"""Grammars in NLTK's syntax: `S -> NP 'runs' [0.5] | VP [0.5]`."""

from __future__ import annotations

from pfa_ext.core.errors import FormatError
from pfa_ext.grammar.model import Grammar
from pfa_ext.grammar.syntax import is_quotable


def parse(text: str, *, source: str, exact: bool = False, rescale: bool = False) -> Grammar:
    """Read a grammar, naming the source and the line in any refusal."""
    return Grammar.from_string(text, source=str(source), exact=exact, rescale=rescale)


def render(grammar: Grammar) -> str:
    """Write a rule a line. NLTK reads the result where the weights are floats."""
    for symbol in grammar.terminals:
        if not is_quotable(symbol):
            raise FormatError(
                f"NLTK's syntax cannot hold the terminal {symbol!r}, only text on one line with "
                "at most one kind of quote; save the grammar as .json"
            )
    spelling = f"# symbols: {grammar.symbols}\n" if grammar.symbols else ""
    return f"{spelling}{grammar}\n"
