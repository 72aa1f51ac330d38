"""Grammar files for other tools, which read decimals but no fractions."""

from __future__ import annotations

import contextlib

from pfa_ext.core.alphabet import normalized
from pfa_ext.core.errors import PfaError
from pfa_ext.formats import johnson, pcfg
from pfa_ext.formats.notes import Tell
from pfa_ext.formats.text import split_lines
from pfa_ext.grammar.model import Grammar

_EXACT = "#= "


def render(grammar: Grammar, format: str, tell: Tell) -> str:
    """Return a `.pcfg` or `.lt` file. For NLTK, fractions follow their decimals as a comment."""
    text = pcfg.render(grammar) if format == "pcfg" else johnson.render(grammar)
    if normalized(text) != text:
        tell("loading it will compose its accents and make its no-break spaces plain")
    if not grammar.is_exact:
        return text
    if format == "pcfg":
        comment = "".join(f"{_EXACT}{line}\n" for line in split_lines(text))
        return pcfg.render(grammar.to_float()) + comment
    if any(rule.weight != 1 for rule in grammar.rules):
        tell("it holds fractions, which Johnson's programs do not read; for them save to_float()")
    return text


def parse(text: str, format: str, *, source: str, exact: bool, rescale: bool) -> Grammar:
    """Read a file. The fractions in its comment count for as long as the decimals are theirs."""
    text = normalized(text)
    lines = split_lines(text)
    if comment := [line.removeprefix(_EXACT) for line in lines if line.startswith(_EXACT)]:
        with contextlib.suppress(PfaError):
            grammar = pcfg.parse("\n".join(comment), source=source, exact=True)
            if render(grammar, format, lambda _: None).split() == text.split():
                return grammar
    read = pcfg.parse if format == "pcfg" else johnson.parse
    return read(text, source=source, exact=exact, rescale=rescale)
