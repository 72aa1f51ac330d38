"""Grammars made from a grammar: its Chomsky normal form, and the grammar of its prefixes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pfa_ext.core.weights import ROW_TOLERANCE, Kind, Weight
from pfa_ext.grammar.chart_form import Weighting
from pfa_ext.grammar.equations.branching import mass_of
from pfa_ext.grammar.equations.fixed_point import require_rational
from pfa_ext.grammar.rule import Rule, Terminal
from pfa_ext.grammar.sources import fresh_name
from pfa_ext.grammar.table import Body, RuleTable


def prefix_table(table: RuleTable, chances: Sequence[Weight]) -> RuleTable:
    """Return rules that give a non-empty word the total probability of the words it starts.

    A twin of each nonterminal derives the part of its yield up to the prefix's last symbol, and
    what follows counts by its chance of stopping (Jelinek and Lafferty 1991).
    """
    rules: dict[tuple[int, Body], Weight] = defaultdict(int)
    for position in table.useful:
        parent, body = table.parents[position], table.bodies[position]
        weight = rules[parent, body] = table.weights[position]
        for at, child in reversed(list(enumerate(body))):
            last = child + table.size if child >= 0 else child
            rules[parent + table.size, (*body[:at], last)] += weight
            weight *= mass_of((child,), chances)
    require_rational(list(rules.values()), table.kind, "the probability of stopping")
    return replace(table.with_rules(rules), size=2 * table.size, start=table.start + table.size)


def chomsky_rules(
    table: RuleTable, weighting: Weighting, nonterminals: Sequence[str]
) -> list[Rule]:
    """Return rules in Chomsky form, the start's first, that give each word its probability.

    Each symbol is conditioned on not deriving the empty word, which only a new start may. What
    the grammar loses to derivations that never stop goes to a nonterminal that never does.
    """
    rows, solid = _without_unary(table, weighting), (1 - weighting.empty).tolist()
    taken = set(nonterminals)
    helpers = range(table.size, table.steps.size)
    names = [*nonterminals, *(fresh_name(f"X{s - table.size + 1}", taken) for s in helpers)]
    never, empty = fresh_name("NEVER", taken), weighting.empty.tolist()[table.start]
    heads = [(names[table.start], table.start, solid[table.start])]
    if empty:
        heads = [(fresh_name(f"{names[table.start]}0", taken), table.start, 1)]
    seen = set() if empty else {table.start}
    rules: list[Rule] = []
    for name, symbol, mass in heads:
        row = [Rule(name, (), empty)] if empty and not rules else []
        for body, weight in rows[symbol].items():
            spelled = [names[c] if c >= 0 else Terminal(table.alphabet.symbols[~c]) for c in body]
            row.append(Rule(name, tuple(spelled), weight * mass_of(body, solid) / mass))
            heads += [(names[c], c, solid[c]) for c in sorted(set(body) - seen) if c >= 0]
            seen.update(body)
        lost = table.kind.one - sum(rule.weight for rule in row)
        if lost > (ROW_TOLERANCE if table.kind is Kind.FLOAT else 0):
            row.append(Rule(name, (never, never), lost))
        rules += row
    if any(never in rule.children for rule in rules):
        rules.append(Rule(never, (never, never)))
    return rules


def _without_unary(table: RuleTable, weighting: Weighting) -> list[dict[Body, Weight]]:
    """Give each chart symbol the lexical and binary rules that its unary ones lead to."""
    rules, weights = table.form.rules, iter(weighting.chart.tolist())
    rows: list[dict[Body, Weight]] = [defaultdict(int) for _ in range(rules.size)]
    for parent, terminal in rules.lexical.tolist():
        rows[parent][~terminal,] += next(weights)
    for parent, left, right in rules.binary.tolist():
        rows[parent][left, right] += next(weights)
    for (parent, child), weight in zip(rules.unary.tolist(), weights, strict=True):
        for body, below in rows[child].items():
            rows[parent][body] += weight * below
    return rows
