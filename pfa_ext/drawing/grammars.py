"""Pictures of grammars and of parse trees."""

from __future__ import annotations

import itertools
import textwrap
from collections import Counter
from collections.abc import Hashable
from typing import Any

import networkx as nx

from pfa_ext.core.printable import counted
from pfa_ext.drawing import style
from pfa_ext.drawing.labels import decimal, name_text, percent, weight_label
from pfa_ext.drawing.selection import Budget, busiest_first, checked_coverage
from pfa_ext.drawing.steps import Graph, initial_state
from pfa_ext.drawing.style import Attributes, Picture

PAGE_RULES = 30
PAGE_NONTERMINALS = 12
PAGE_TREE_NODES = 150

_RULE_COLUMNS = 36


def grammar_picture(graph: Graph, coverage: float | None) -> Picture:
    """Draw a box of rules for each nonterminal, and arrows to the nonterminals that they use."""
    start, rules = initial_state(graph), _busy_rules(graph, coverage)
    rules_of: dict[Hashable, list[Hashable]] = {start: []}
    uses: dict[tuple[Hashable, Hashable], float] = {}
    for rule in rules:
        [parent] = graph.pred[rule]
        rules_of.setdefault(parent, []).append(rule)
        for _, child in graph.out_edges(rule):
            rules_of.setdefault(child, [])
            uses[parent, child] = uses.get((parent, child), 0.0) + _traffic(graph, rule)
    ids = {nonterminal: f"n{number}" for number, nonterminal in enumerate(rules_of)}
    picture = style.new_picture(ranksep=0.45)
    style.add_start(picture, ids[start])
    for nonterminal, shown in rules_of.items():
        picture.add_node(ids[nonterminal], **_rule_box(graph, nonterminal, shown))
    busiest = max(uses.values(), default=0.0)
    for (parent, child), traffic in uses.items():
        share = traffic / busiest if busiest else 0.1
        picture.add_edge(ids[parent], ids[child], **style.stroke(share))
    style.set_caption(picture, _rules_left_out(graph, rules))
    return picture


def _all_rules(graph: Graph) -> list[Hashable]:
    return [node for node, data in graph.nodes.items() if data["kind"] == "rule"]


def _traffic(graph: Graph, *rules: Hashable) -> float:
    return float(sum(graph.nodes[rule].get("traffic", 0.0) for rule in rules))


def _busy_rules(graph: Graph, coverage: float | None) -> list[Hashable]:
    rules = _all_rules(graph)
    budget = Budget.of(
        coverage, len(rules) <= PAGE_RULES, items=PAGE_RULES, nodes=PAGE_NONTERMINALS
    )
    if budget.coverage == 1:
        return rules
    total = _traffic(graph, *rules)

    def priority(rule: Hashable) -> float:
        return _traffic(graph, rule) if total else graph.nodes[rule].get("weight", 0.0)

    start, missing = initial_state(graph), budget.coverage * (total or len(rules))
    nonterminals, chosen = {start}, list[Hashable]()
    for rule in busiest_first(start, graph.successors, priority, graph.successors):
        nonterminals.update(graph.successors(rule))
        if missing <= 0 or len(chosen) >= budget.items:
            break
        if chosen and len(nonterminals) > budget.nodes:
            break
        chosen.append(rule)
        missing -= _traffic(graph, rule) if total else 1
    return chosen


def _rule_box(graph: Graph, nonterminal: Hashable, rules: list[Hashable]) -> Attributes:
    lines = [name_text(graph.nodes[nonterminal]["label"])]
    for rule in rules:
        body = name_text(graph.nodes[rule]["label"]).replace("\n", " ")
        text = f"→ {body} [{weight_label(graph.nodes[rule])}]"
        lines += textwrap.wrap(text, _RULE_COLUMNS, subsequent_indent="\xa0" * 4)
    if hidden := len(graph.adj[nonterminal]) - len(rules):
        lines.append(f"+ {counted(hidden, 'rule')}")
    return style.box("".join(f"{line}\n" for line in lines))


def _rules_left_out(graph: Graph, shown: list[Hashable]) -> list[str]:
    rules = _all_rules(graph)
    if len(shown) == len(rules):
        return []
    text = f"Shown: {len(shown):,} of {counted(len(rules), 'rule')}."
    if total := _traffic(graph, *rules):
        text += f" Left out: {percent(max(1 - _traffic(graph, *shown) / total, 0))} of all uses."
    return [text]


def tree_picture(graph: nx.DiGraph[Any], coverage: float | None) -> Picture:
    """Draw a parse tree from its root, level by level; `coverage` is the share of its nodes."""
    room = PAGE_TREE_NODES if coverage is None else round(checked_coverage(coverage) * len(graph))
    root = next(iter(graph))
    edges = list(itertools.islice(nx.bfs_edges(graph, root), max(room - 1, 0)))
    children = Counter(parent for parent, _ in edges)
    picture = style.new_picture(rankdir="TB", ordering="out", nodesep=0.12, splines="polyline")
    picture.graph["edge"] |= {"arrowhead": "none", "tailport": "s", "headport": "n"}
    for node in (root, *(child for _, child in edges)):
        data = graph.nodes[node]
        label = name_text(data["label"]) + " …" * (children[node] < len(graph.adj[node]))
        look = style.outline(style.BLUE, strong=True) if data["kind"] == "terminal" else {}
        picture.add_node(f"n{node}", **style.box(label), **look, width=0.35, height=0.3)
    depths = {root: 0}
    for parent, child in edges:
        depths[child] = depths[parent] + 1
    bottom = max(depths.values())
    for parent, child in edges:  # the word reads along the bottom line
        is_leaf = graph.nodes[child]["kind"] == "terminal"
        drop = {"minlen": bottom - depths[parent], "weight": 4} if is_leaf else {}
        picture.add_edge(f"n{parent}", f"n{child}", **drop)
    notes = []
    if "log_probability" in graph.graph:
        notes.append(_tree_probability(graph.graph))
    if len(picture) < len(graph):
        notes.append(f"Shown: the top {len(picture):,} of {counted(len(graph), 'node')}.")
    style.set_caption(picture, notes)
    return picture


def _tree_probability(data: dict[str, Any]) -> str:
    if data.get("probability"):
        return f"Probability {weight_label(data, 'probability')}"
    return f"Log probability -{decimal(-data['log_probability'])}"
