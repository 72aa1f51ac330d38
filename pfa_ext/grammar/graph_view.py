"""Grammars and parse trees as networkx graphs, with attributes that GraphML can hold."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import networkx as nx

from pfa_ext.drawing.attributes import plain_value, weight_attributes
from pfa_ext.grammar.equations.branching import expected_uses
from pfa_ext.grammar.rule import Terminal
from pfa_ext.grammar.tree import Tree

if TYPE_CHECKING:
    from pfa_ext.grammar.model import Grammar


def graph_from_grammar(grammar: Grammar) -> nx.MultiDiGraph[Any]:
    """Join each nonterminal to its rules, and each rule to the nonterminals among its children.

    A node has a `kind` ("nonterminal" or "rule"), a `label` (its name, or its children) and, where
    that is finite, its `traffic`: the expected uses in one derivation. A rule has its `weight`.
    """
    graph: nx.MultiDiGraph[Any] = nx.MultiDiGraph(kind="grammar")
    uses = _expected_uses(grammar)
    for name in grammar.nonterminals:
        graph.add_node(name, kind="nonterminal", label=name, initial=name == grammar.start)
    nx.set_node_attributes(graph, uses, "traffic")
    for rule in grammar.rules:
        node, data = rule.production, weight_attributes("weight", rule.weight)
        if uses:
            data["traffic"] = uses[rule.parent] * data["weight"]
        label = " ".join(map(_child_text, rule.children)) or "ε"
        graph.add_node(node, kind="rule", label=label, **data)
        graph.add_edge(rule.parent, node, **data)
        for position, child in enumerate(rule.children):
            if not isinstance(child, Terminal):
                graph.add_edge(node, child, position=position)
    return graph


def _child_text(child: str | Terminal) -> str:
    return f"'{child.symbol}'" if isinstance(child, Terminal) else child


def _expected_uses(grammar: Grammar) -> dict[str, float]:
    """Return how often a derivation expands each nonterminal, or nothing if that diverges."""
    uses = dict.fromkeys(grammar.nonterminals, 0.0)
    floats = grammar.to_float()
    for rule, count in zip(floats.rules, expected_uses(floats.table), strict=True):
        uses[rule.parent] += count
    return {} if math.inf in uses.values() else uses


def graph_from_tree(tree: Tree) -> nx.DiGraph[int]:
    """Number the nodes from the root, parents first and from left to right.

    A node has a `kind` ("nonterminal" or "terminal") and a `label`. Where a grammar gave the
    tree, a nonterminal has its rule's `weight`, and the graph has the tree's `probability`.
    """
    graph: nx.DiGraph[int] = nx.DiGraph(kind="tree")
    if (probability := tree.probability) is not None:
        graph.graph |= weight_attributes("probability", probability)
        graph.graph["log_probability"] = tree.log_probability
    pending: list[tuple[int | None, Any]] = [(None, tree)]
    while pending:
        (parent, item), node = pending.pop(), len(graph)
        if isinstance(item, Tree):
            weight = {} if item.weight is None else weight_attributes("weight", item.weight)
            graph.add_node(node, kind="nonterminal", label=item.label, **weight)
            pending += [(node, child) for child in reversed(item.children)]
        else:
            graph.add_node(node, kind="terminal", label=plain_value(item))
        if parent is not None:
            graph.add_edge(parent, node)
    return graph
