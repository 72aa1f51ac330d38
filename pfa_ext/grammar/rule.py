"""Rules as people write them, and the checks that make a list of them a stochastic grammar."""

from __future__ import annotations

import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from pfa_ext.core.errors import LimitError, ModelError, WeightError
from pfa_ext.core.weights import ROW_TOLERANCE, Kind, Weight, as_weight, brief, kind_of, weight_text

MAX_RULES = 2_000_000
"""The most rules in one grammar."""


@dataclass(frozen=True, slots=True)
class Terminal:
    """A symbol of the words, among a rule's children. A bare string there is a nonterminal."""

    symbol: Any

    def __str__(self) -> str:
        return repr(self.symbol)


Child: TypeAlias = str | Terminal


class Rule(NamedTuple):
    """`parent -> children`, with its probability and, optionally, its own Dirichlet prior.

    >>> print(Rule("S", (Terminal("a"), "S"), 0.25))
    S -> 'a' S [0.25]
    """

    parent: str
    children: tuple[Child, ...]
    weight: Weight = 1
    prior: float | None = None

    @property
    def production(self) -> str:
        """The rule's text without its weight."""
        return " ".join([self.parent, "->", *map(str, self.children)])

    def __str__(self) -> str:
        return f"{self.production} [{weight_text(self.weight)}]"


def checked_rules(given: Iterable[Sequence[Any]], *, rescale: bool) -> tuple[Rule, ...]:
    """Return the rules in one arithmetic, with repeats added up and zeros left out."""
    if not isinstance(given, Iterable):
        raise ModelError(f"a grammar is made from a list of rules, not {given!r}")
    merged: dict[tuple[str, tuple[Child, ...]], Rule] = {}
    for rule in map(_checked, given):
        earlier = merged.get(rule[:2])
        if earlier is not None:
            prior = (earlier.prior or 0) + (rule.prior or 0)
            rule = rule._replace(weight=_added(earlier.weight, rule.weight), prior=prior or None)
        merged[rule[:2]] = rule
        require_rule_count(len(merged))
    kind = kind_of(rule.weight for rule in merged.values())
    if kind is Kind.SYMBOLIC:
        raise WeightError("a grammar's weights are exact numbers or floats, not expressions")
    totals = row_totals(merged.values())
    for parent, total in totals.items():
        if is_one(total, ROW_TOLERANCE if kind is Kind.FLOAT else 0):
            totals[parent] = 1
        elif not 0 < total < math.inf:
            raise ModelError(
                f"the weights of {parent} sum to {total}; make that finite and positive"
            )
        elif not rescale:
            raise ModelError(unbalanced_row(parent, total))
    return tuple(
        Rule(parent, children, share, prior)
        for parent, children, weight, prior in merged.values()
        if (share := kind.convert(weight / totals[parent]))
    )


def is_one(total: Weight, tolerance: float) -> bool:
    """Tell whether a row's sum is within a tolerance of one."""
    return bool(-tolerance <= total - 1 <= tolerance)


def require_rule_count(count: int) -> None:
    """Refuse a grammar of too many rules."""
    if count > MAX_RULES:
        raise LimitError(f"a grammar has at most {MAX_RULES:,} rules, and this one has more")


def row_totals(rules: Iterable[Rule]) -> dict[str, Weight]:
    """Return the sum of the weights of each nonterminal's rules."""
    totals: dict[str, Weight] = defaultdict(int)
    for rule in rules:
        totals[rule.parent] = _added(totals[rule.parent], rule.weight)
    return totals


def unbalanced_row(parent: str, total: Weight) -> str:
    """Word the refusal of a row that does not sum to one."""
    return (
        f"the weights of {parent} sum to {brief(total)}, not 1; "
        "correct them, or pass rescale=True to take them as relative"
    )


def without_dangling(rules: Sequence[Rule]) -> Sequence[Rule]:
    """Drop the rules that use a nonterminal with no rule, until there are none."""
    while True:
        parents = {rule.parent for rule in rules}
        kept = [
            rule
            for rule in rules
            if all(isinstance(child, Terminal) or child in parents for child in rule.children)
        ]
        if len(kept) == len(rules):
            return rules
        rules = kept


def as_prior(value: object) -> float | None:
    """Return a rule's prior as a float, or `None` for none or zero."""
    prior = 0 if value is None else as_weight(value, "the prior")
    if prior > sys.float_info.max:
        raise WeightError(f"the prior is {brief(prior)}, which is too large for a float")
    return float(prior) or None


def _added(first: Weight, second: Weight) -> Weight:
    try:
        return first + second
    except OverflowError:  # a float beside an integer that is too large for one
        return math.inf


def _checked(given: Sequence[Any]) -> Rule:
    if not isinstance(given, tuple | list) or not 2 <= len(given) <= 4:
        raise ModelError(
            f"a rule is (parent, children, weight), not {given!r}; "
            "for text, use Grammar.from_string"
        )
    parent, children, weight, prior = Rule(*given)
    if not isinstance(children, tuple | list):
        raise ModelError(f"the children of {parent} must be a tuple or a list, not {children!r}")
    for name in (parent, *(child for child in children if not isinstance(child, Terminal))):
        if not isinstance(name, str) or not name:
            raise ModelError(
                f"a nonterminal is a non-empty string, not {name!r}; "
                "write a terminal as Terminal(symbol)"
            )
    children = tuple(children)
    try:
        hash(children)
    except TypeError:
        raise ModelError(f"a terminal of {parent} is not hashable; use text, or a tuple") from None
    try:
        return Rule(parent, children, as_weight(weight), as_prior(prior))
    except WeightError as error:
        raise WeightError(f"{Rule(parent, children).production}: {error}") from None
