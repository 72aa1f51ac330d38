"""A grammar as NLTK prints it, which is not the syntax that NLTK reads.

Names are printed bare whatever they hold, as the tags `#` and `''` or the label `S|<B-C>` are,
and terminals as Python writes strings. So a piece of text is a name if some rule has that parent.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

_HEADING = re.compile(r"^ *Grammar with \d+ productions \(start state = (\S*)\) *$", re.MULTILINE)
_RULE = re.compile(r"\s*(?:(?P<parent>\S+)\s+)?->(?P<body>\s.*|)")
_NEXT = re.compile(r"\s*(\S+)")
_PIECE = re.compile(
    r"""(?P<terminal>'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")
      | (?P<weight>\[[^\[\]]*\]) | (?P<bar>\|) | (?P<name>\S+)""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"""\\(?:[\\'"nrt]|(?:x|(?:u|U00(?:0[\da-f]|10))[\da-f]{2})[\da-f]{2})""")
_SYNTAX = re.compile(r"""['"|\[\];#\\]|->""")  # what no name in a file may hold
_UNLABELLED = "ROOT"  # as `read_trees` calls a treebank's outer bracket


class Token(NamedTuple):
    """A piece of a rule in either syntax. A terminal's text is its symbol between two quotes."""

    kind: str
    text: str
    line: int


def is_printed(text: str) -> bool:
    """Tell by NLTK's heading, or by a child that has rules and a name that only printing gives."""
    if _HEADING.search(text):
        return True
    rules = [_RULE.fullmatch(line) for line in text.split("\n") if line.strip()]
    odd = {name for name in _parents(rules) if _SYNTAX.search(name)}
    return all(rules) and any(odd.intersection(rule["body"].split()) for rule in rules if rule)


def printed_statements(text: str) -> Iterator[list[Token]]:
    """Yield the tokens of each line. The heading is a `%start`."""
    lines = text.split("\n")
    rules = list(map(_RULE.fullmatch, lines))
    parents = _parents(rules)
    for number, (line, rule) in enumerate(zip(lines, rules, strict=True), 1):
        if rule:
            head = [("name", rule["parent"] or _UNLABELLED), ("arrow", "->")]
            pieces = [*head, *_pieces(rule["body"], parents)]
        elif heading := _HEADING.match(line):
            pieces = [("name", "%start"), ("name", heading[1] or _UNLABELLED)]
        else:
            pieces = [] if line.lstrip().startswith("#") else list(_pieces(line, parents))
        if pieces:
            yield [Token(kind, piece, number) for kind, piece in pieces]


def _parents(rules: list[re.Match[str] | None]) -> set[str]:
    return {rule["parent"] for rule in rules if rule and rule["parent"]}


def _pieces(body: str, parents: set[str]) -> Iterator[tuple[str, str]]:
    end = 0
    while chunk := _NEXT.match(body, end):
        piece = None if chunk[1] in parents else _PIECE.match(body, chunk.start(1))
        kind, text = (str(piece.lastgroup), piece[0]) if piece else ("name", chunk[1])
        end = chunk.start(1) + len(text)
        yield kind, _unescaped(text) if kind == "terminal" else text


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: ast.literal_eval(f"'{escape[0]}'"), text)
