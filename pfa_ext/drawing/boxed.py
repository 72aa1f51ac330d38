"""Labels as boxes on their arrows: the look of a process map, and the cure for a crowded picture.

Graphviz routes lines around nodes but may run them through an edge's label, most of all a loop's.
"""

from __future__ import annotations

import copy
from typing import Any

import networkx as nx

from pfa_ext.drawing import style
from pfa_ext.drawing.selection import busiest_first
from pfa_ext.drawing.style import Picture


def with_boxed_labels(picture: Picture) -> Picture:
    """Split each labelled edge in two at a new node that holds the label."""
    boxed: Picture = nx.MultiDiGraph(**copy.deepcopy(picture.graph))
    boxed.graph["graph"] |= {"ranksep": 0.32, "nodesep": 0.3}
    boxed.add_nodes_from(picture.nodes(data=True))
    backward = _backward_edges(picture)
    for number, (source, target, data) in enumerate(picture.edges(data=True)):
        if "label" not in data:
            boxed.add_edge(source, target, **data)
            continue
        line = {name: value for name, value in data.items() if name not in ("label", "fontcolor")}
        box = f"t{number}"
        boxed.add_node(box, **style.step_box(picture.graph["edge"] | data))
        # Graphviz ranks along edges, so one that leads back is written from its head.
        if (source, target) in backward:
            boxed.add_edge(target, box, dir="back", **line)
            boxed.add_edge(box, source, dir="none", **line)
        elif source == target:  # there and back, to a box beside the state
            boxed.add_edge(source, box, dir="none", minlen=0, **line)
            boxed.add_edge(source, box, dir="back", minlen=0, **line)
        else:
            boxed.add_edge(source, box, dir="none", **line)
            boxed.add_edge(box, target, **line)
    return boxed


def _backward_edges(picture: Picture) -> set[tuple[str, str]]:
    """Choose the edges that point against the flow, sparing the busiest."""

    def leaving(node: Any) -> Any:
        return picture.out_edges(node, data="weight", default=1)

    flow: nx.DiGraph[str] = nx.empty_graph(picture, nx.DiGraph)
    backward = set()
    edges = busiest_first(style.START, leaving, lambda edge: edge[2], lambda edge: [edge[1]])
    for source, target, _ in edges:
        if source != target:
            is_backward = nx.has_path(flow, target, source)
            flow.add_edge(*((target, source) if is_backward else (source, target)))
            if is_backward:
                backward.add((source, target))
    return backward
