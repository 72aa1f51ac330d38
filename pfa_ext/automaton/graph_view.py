"""An automaton as a networkx graph, and back.

Nodes are the states and edge keys are the symbols, as they are. Every attribute is a float, a
flag or text, so that networkx's algorithms and its GraphML writer take the graph.

| on | attribute | value |
|---|---|---|
| edge | `symbol` | the symbol, or its `repr` where it is neither text nor a number |
| edge, node | `weight`, `final_weight` | a float; absent where the weight holds an unknown |
| edge, node | `exact_weight`, `exact_final_weight` | text such as `1/3`; absent in a float model |
| edge, node | `traffic` | expected uses by one word; absent where there is no distribution |
| edge | `sign` | 0 or 1, on the edges that Theorem 3's reduction adds to a DFA |
| node | `initial` | whether words start here |
| graph | `kind`, `stochastic`, `alphabet` | "automaton"; whether it is an SDFA; a JSON list |
"""

from __future__ import annotations

import json
from typing import Any

import networkx as nx

from pfa_ext.automaton.construction import build_table
from pfa_ext.automaton.table import Table
from pfa_ext.automaton.traffic import traffic_of
from pfa_ext.core.alphabet import Symbol
from pfa_ext.core.errors import ModelError
from pfa_ext.core.weights import Kind, WeightLike, as_weight, same_weight
from pfa_ext.drawing.attributes import nearest_float, plain_value, weight_attributes

# What text cannot hold (expressions, symbols such as tuples) goes under this graph attribute:
# copies keep it, and the GraphML writer reads from it only the names of edge attributes.
_OBJECTS = "edge_default"


def graph_from_table(table: Table) -> nx.MultiDiGraph[Any]:
    """Return the graph of states and transitions, with the attributes listed above."""
    names, symbols = table.names, table.alphabet.symbols
    plain = [plain_value(symbol) for symbol in symbols]
    traffic, signs = traffic_of(table), _signs(table)
    graph: nx.MultiDiGraph[Any] = nx.MultiDiGraph(
        kind="automaton",
        stochastic=traffic is not None and traffic.is_stochastic,
        alphabet=json.dumps([symbol for symbol in symbols if plain_value(symbol) is symbol]),
    )
    for state, final in enumerate(table.finals):
        data = weight_attributes("final_weight", final)
        if traffic is not None:
            data["traffic"] = traffic.of_state(state)
        graph.add_node(names[state], initial=state == table.initial, **data)
    for source, code, target, weight in table.arcs():
        data = weight_attributes("weight", weight)
        if traffic is not None:
            data["traffic"] = traffic.of_arc(source, data["weight"], target)
        if code in signs:
            data["sign"] = signs.index(code)
        graph.add_edge(names[source], names[target], symbols[code], symbol=plain[code], **data)
    if objects := _objects(table):
        graph.graph[_OBJECTS] = objects
    return graph


def _objects(table: Table) -> dict[str, Any]:
    objects: dict[str, Any] = {}
    if symbols := [symbol for symbol in table.alphabet if plain_value(symbol) is not symbol]:
        objects["symbols"] = symbols
    if table.kind is Kind.SYMBOLIC:
        weights = (*table.finals, *(weight for *_, weight in table.arcs()))
        objects["expressions"] = {str(weight): weight for weight in weights}
    return objects


def _signs(table: Table) -> list[int]:
    """Return the signs' codes if the table has the shape of Theorem 3's reduction, else none.

    There, every state but the one that stops has each letter with chance 1/(2|Σ|), and one of
    two signs with chance 1/2 (de la Higuera and Oncina 2004).
    """
    stops = [state for state, weight in enumerate(table.finals) if weight]
    if len(stops) != 1 or table.rows[stops[0]] or table.has_unknowns:
        return []
    letters = {code for code, arc in table.rows[table.initial].items() if arc[0] != stops[0]}
    signs = [code for code in range(len(table.alphabet)) if code not in letters]
    if not letters or len(signs) != 2:
        return []
    for state, row in enumerate(table.rows):
        if state != stops[0] and not (len(row) == len(letters) + 1 and letters <= row.keys()):
            return []
        for code, (target, weight) in row.items():
            share = 2 * len(letters) if code in letters else 2
            if (target == stops[0]) == (code in letters) or not same_weight(
                weight * share, 1, 1e-9
            ):
                return []
    return signs


def table_from_graph(graph: nx.MultiDiGraph[Any]) -> Table:
    """Read a graph with those attributes: `symbol`, `weight` and one `initial` are enough."""
    if not isinstance(graph, nx.DiGraph):
        raise ModelError(f"an automaton needs a directed graph, not a {type(graph).__name__}")
    initial = [state for state, data in graph.nodes.items() if data.get("initial")]
    if len(initial) != 1:
        raise ModelError(f"{len(initial)} nodes have initial=True; set it on exactly one")
    objects = graph.graph.get(_OBJECTS, {})
    expressions = objects.get("expressions", {})
    arcs = []
    multigraph = graph if graph.is_multigraph() else nx.MultiDiGraph(graph)
    for source, target, key, data in multigraph.edges(keys=True, data=True):
        weight = _weight(data, "weight", expressions)
        if weight is None or "symbol" not in data:
            raise ModelError(
                f"the edge from {source!r} to {target!r} needs the attributes symbol and weight"
            )
        arcs.append((source, _symbol(key, data["symbol"]), target, weight))
    stops = {
        state: weight
        for state, data in graph.nodes(data=True)
        if (weight := _weight(data, "final_weight", expressions)) is not None
    }
    symbols = [*json.loads(graph.graph.get("alphabet", "[]")), *objects.get("symbols", ())]
    return build_table(arcs, stops, initial[0], graph.nodes, [*symbols, *(arc[1] for arc in arcs)])


def _symbol(key: Symbol, attribute: Symbol) -> Symbol:
    """The key is the symbol itself, unless it is one that networkx made up."""
    return key if isinstance(attribute, str) and plain_value(key) == attribute else attribute


def _weight(data: dict[str, Any], name: str, expressions: dict[str, Any]) -> WeightLike | None:
    """Take the exact weight, unless the float beside it has been given another value."""
    number: WeightLike | None = data.get(name)
    text = data.get(f"exact_{name}")
    if text is None:
        return number
    exact = expressions[text] if text in expressions else as_weight(text, f"exact_{name}")
    return exact if number is None or number == nearest_float(exact) else number
