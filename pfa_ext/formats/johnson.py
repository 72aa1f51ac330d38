"""Grammars in the syntax of Mark Johnson's programs: `[weight [pseudocount]] Parent --> children`.

Weights are relative, the first rule's parent is the start, and a name with no rule is a terminal.
"""

from __future__ import annotations

import math
import reprlib

from pfa_ext.core.errors import FormatError, WeightError
from pfa_ext.core.weights import parse_fraction, weight_text
from pfa_ext.formats.text import split_lines
from pfa_ext.grammar.model import Grammar
from pfa_ext.grammar.rule import Rule, Terminal, as_prior, require_rule_count, row_totals
from pfa_ext.grammar.syntax import read_number

_ARROW = "-->"
# Johnson's reader takes the start of a parent such as -LRB- for a pseudocount, if none precedes it.
_NUMBER_STARTS = "+-.0123456789"


def parse(text: str, *, source: str, exact: bool = False, rescale: bool = False) -> Grammar:
    """Read a grammar, whose rows are rescaled whatever `rescale` says.

    A positive pseudocount becomes its rule's prior.
    """
    rules: list[Rule] = []
    first_lines: dict[str, int] = {}
    for number, line in enumerate(split_lines(text), 1):
        fields = line.split()
        if not fields or (fields[0].startswith("#") and fields[:2] != ["#", _ARROW]):
            continue
        try:
            rules.append(_read_rule(fields, exact))
        except (FormatError, WeightError) as error:
            raise FormatError(f"{source}, line {number}: {error}") from None
        first_lines.setdefault(rules[-1].parent, number)
        require_rule_count(len(rules))
    if not rules:
        raise FormatError(f"{source}, line 1: there is no rule; write one such as 1 S --> a")
    for parent, total in row_totals(rules).items():
        if not 0 < total < math.inf:
            place = f"{source}, line {first_lines[parent]}"
            raise FormatError(f"{place}: the weights of {parent} need a finite, positive sum")
    for position, rule in enumerate(rules):
        children = tuple(name if name in first_lines else Terminal(name) for name in rule.children)
        rules[position] = rule._replace(children=children)
    return Grammar(rules, rules[0].parent, rescale=True)


def _read_rule(fields: list[str], exact: bool) -> Rule:
    if fields.count(_ARROW) != 1 or not 1 <= fields.index(_ARROW) <= 3:
        raise FormatError(
            f"{reprlib.repr(' '.join(fields))} is not a rule; write one a line, as "
            "[weight [pseudocount]] Parent --> children, with spaces around the arrow"
        )
    arrow = fields.index(_ARROW)
    *numbers, parent = fields[:arrow]
    if numbers[1:] and parse_fraction(numbers[1], "the pseudocount") < 0:
        raise FormatError(
            f"the pseudocount {numbers[1]} is negative, which no Dirichlet prior is; "
            "make it positive, or leave it out"
        )
    weight = read_number(numbers[0], exact=exact) if numbers else 1
    prior = read_number(numbers[1], exact=False, place="the pseudocount") if numbers[1:] else 0
    return Rule(parent, tuple(fields[arrow + 1 :]), weight, as_prior(prior))


def render(grammar: Grammar) -> str:
    """Write a rule a line, the start's first."""
    parents = set(grammar.nonterminals)
    for name in (*grammar.nonterminals, *grammar.terminals):
        if not isinstance(name, str) or name.split() != [name] or name == _ARROW:
            raise FormatError(
                f"Johnson's syntax cannot hold {name!r}, only text without spaces; "
                "save the grammar as .json"
            )
    for name in grammar.terminals:
        if name in parents:
            raise FormatError(
                f"Johnson's syntax cannot tell the terminal {name!r} from the nonterminal of "
                "that name; save the grammar as .pcfg or .json"
            )
    return "".join(map(_line, sorted(grammar.rules, key=lambda r: r.parent != grammar.start)))


def _line(rule: Rule) -> str:
    numbers = [weight_text(value) for value in (rule.weight, rule.prior) if value is not None]
    if rule.prior is None and rule.parent[0] in _NUMBER_STARTS:
        numbers.append("0")
    children = [child.symbol if isinstance(child, Terminal) else child for child in rule.children]
    return " ".join([*numbers, rule.parent, _ARROW, *children]) + "\n"
