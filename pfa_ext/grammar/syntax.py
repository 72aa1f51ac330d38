"""NLTK's syntax for stochastic grammars, read and written.

The reader also takes fractions, exponents, rows without weights, comments after a rule,
`;` between rules, a line that goes on with `|`, and a grammar as NLTK prints it.
"""

from __future__ import annotations

import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pfa_ext.core.errors import FormatError, WeightError
from pfa_ext.core.sample import Spelling
from pfa_ext.core.weights import Weight, as_weight, parse_fraction, weight_text
from pfa_ext.grammar.printed_syntax import Token, is_printed, printed_statements
from pfa_ext.grammar.rule import (
    Child,
    Rule,
    Terminal,
    is_one,
    require_rule_count,
    row_totals,
    unbalanced_row,
)

_SLACK = 0.01 + 1e-12  # how far from one NLTK lets a row be, and room for rounding
_TOKEN = re.compile(
    r"""(?P<skip>[^\S\n]+|\#.*|\\[^\S\n]*(?:\n|\Z))
      | (?P<end>[\n;])
      | (?P<arrow>-+>|→)
      | (?P<bar>\|)
      | (?P<weight>\[[^\[\]\n]*\])
      | (?P<terminal>'[^'\n]*'|"[^"\n]*")
      | (?P<name>(?:[^\s'"|\[\];\#\\→-]|-(?!-?>))+)
      | (?P<other>.)""",
    re.VERBOSE,
)
_SPELLING = re.compile(r"^# symbols: (tokens|characters)\s*$", re.MULTILINE)
# What NLTK does not take in a name is written as in XML: PRP$ is PRP_x0024_.
_UNSAFE = re.compile(r"^[^\w/]|[^\w/^<>-]|(?<=-)>|_(?=x[0-9A-F]{4})")
_CODED = re.compile(r"_x((?:10|[1-9A-F])?[0-9A-F]{4})_")


class GrammarText(NamedTuple):
    """What a text says: rules with relative weights, the start, and how words are spelled."""

    rules: list[Rule]
    start: str
    symbols: Spelling | None


@dataclass
class _Draft:
    parent: str
    line: int
    children: list[Child] = field(default_factory=list)
    weight: Weight | None = None


class _Refusal(Exception):
    """A line number, and what is wrong there."""


def read_rules(text: str, *, source: str, exact: bool, rescale: bool) -> GrammarText:
    """Read a grammar's text. Every refusal names its line."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    statements = printed_statements(text) if is_printed(text) else _statements(text)
    try:
        drafts, start = _read_drafts(statements, exact)
        rules = [
            Rule(each.parent, tuple(each.children), 1 if each.weight is None else each.weight)
            for each in drafts
        ]
        _check_rows(drafts, row_totals(rules), rescale)
    except _Refusal as refusal:
        raise FormatError("{}, line {}: {}".format(source, *refusal.args)) from None
    spelling = _SPELLING.search(text)
    if spelling is None:
        return GrammarText(rules, start, None)
    return GrammarText(rules, start, "tokens" if spelling[1] == "tokens" else "characters")


def read_number(text: str, *, exact: bool, place: str = "the weight") -> Weight:
    """Read a weight from a file: integers and fractions exactly, decimals as floats."""
    value = as_weight(parse_fraction(text, place), place)
    if exact or not set(text) & set(".eE"):
        return value
    if value and not 0 < float(text) < np.inf:
        raise WeightError(f"{place} {reprlib.repr(text)} is no float; read it with exact=True")
    return float(text)


def _statements(text: str) -> Iterator[list[Token]]:
    line, tokens = 1, []
    for match in _TOKEN.finditer(text + "\n\n"):
        kind = str(match.lastgroup)
        if kind == "other":
            raise _Refusal(line, f"a stray {match[0]}; quotes and brackets close on their line")
        if kind not in ("skip", "end"):
            tokens.append(Token(kind, match[0], line))
        elif kind == "end" and tokens:
            yield tokens
            tokens = []
        line += match[0].endswith("\n")


def _read_drafts(statements: Iterable[list[Token]], exact: bool) -> tuple[list[_Draft], str]:
    drafts: list[_Draft] = []
    start = None
    for tokens in statements:
        first, kinds = tokens[0], [token.kind for token in tokens[:3]]
        if set(kinds) == {"name"} and "".join(token.text for token in tokens[:-1]) == "%start":
            start = tokens[-1]
        elif kinds[:2] == ["name", "arrow"]:
            drafts.append(_Draft(_decoded(first.text), first.line))
            _read_alternatives(tokens[2:], drafts, exact)
        elif first.kind == "bar" and drafts:
            _read_alternatives(tokens, drafts, exact)
        else:
            raise _Refusal(first.line, "expected a rule such as S -> NP 'runs' [0.5]")
    if not drafts:
        raise _Refusal(1, "there is no rule; write one such as S -> 'a' [1]")
    if start is None:
        return drafts, drafts[0].parent
    if all(draft.parent != _decoded(start.text) for draft in drafts):
        raise _Refusal(start.line, f"the start {start.text} has no rule")
    return drafts, _decoded(start.text)


def _read_alternatives(tokens: Sequence[Token], drafts: list[_Draft], exact: bool) -> None:
    for kind, text, line in tokens:
        draft = drafts[-1]
        if kind == "bar":
            drafts.append(_Draft(draft.parent, line))
        elif kind == "arrow":
            raise _Refusal(line, "a second arrow; put each rule on its own line")
        elif draft.weight is not None:
            raise _Refusal(line, f"{text[:40]} follows a weight; put | between alternatives")
        elif kind == "weight":
            try:
                draft.weight = read_number(text[1:-1], exact=exact)
            except WeightError as error:
                raise _Refusal(line, str(error)) from None
        elif kind == "name":
            draft.children.append(_decoded(text))
        elif len(text) > 2:
            draft.children.append(Terminal(text[1:-1]))
        else:
            raise _Refusal(line, "an empty terminal; for the empty word, write S -> [0.5]")
    require_rule_count(len(drafts))


def _check_rows(drafts: Sequence[_Draft], totals: dict[str, Weight], rescale: bool) -> None:
    firsts: dict[str, _Draft] = {}
    for draft in drafts:
        if (firsts.setdefault(draft.parent, draft).weight is None) != (draft.weight is None):
            problem = f"only some rules of {draft.parent} have a weight; give all one, or none"
            raise _Refusal(draft.line, problem)
        for child in draft.children:
            if isinstance(child, str) and child not in totals:
                problem = f"{child[:40]} has no rule; add one, or put it in quotes as a terminal"
                raise _Refusal(draft.line, problem)
    for parent, first in firsts.items():
        total = totals[parent]
        if not 0 < total < np.inf:
            raise _Refusal(first.line, f"the weights of {parent} need a finite, positive sum")
        if first.weight is not None and not rescale and not is_one(total, _SLACK):
            raise _Refusal(first.line, unbalanced_row(parent, total))


def rule_text(rule: Rule) -> str:
    """Write one rule as NLTK reads it; only fractions are beyond NLTK."""
    children = [_quoted(c.symbol) if isinstance(c, Terminal) else _coded(c) for c in rule.children]
    weight = rule.weight
    number = np.format_float_positional(weight, trim="0") if isinstance(weight, float) else None
    return " ".join([_coded(rule.parent), "->", *children, f"[{number or weight_text(weight)}]"])


def grammar_text(rules: Sequence[Rule], start: str) -> str:
    """Write a rule a line, after the start where that is not the first rule's parent."""
    heading = [] if rules[0].parent == start else [f"%start {_coded(start)}"]
    return "\n".join([*heading, *map(rule_text, rules)])


def is_quotable(symbol: object) -> bool:
    """Tell whether a terminal can be written in this syntax, which has no escapes."""
    if not isinstance(symbol, str) or not symbol or "\n" in symbol or "\r" in symbol:
        return False
    return "'" not in symbol or '"' not in symbol


def _quoted(symbol: object) -> str:
    if not is_quotable(symbol):
        return repr(symbol)
    return f'"{symbol}"' if "'" in str(symbol) else f"'{symbol}'"


def _coded(name: str) -> str:
    return _UNSAFE.sub(lambda match: f"_x{ord(match[0]):04X}_", name)


def _decoded(name: str) -> str:
    return _CODED.sub(lambda match: chr(int(match[1], 16)), name) if "_x" in name else name
