"""Graphviz's DOT: the picture of a whole model, not yet laid out."""

from __future__ import annotations

from pfa_ext.drawing import to_dot
from pfa_ext.drawing.labels import weight_label
from pfa_ext.formats.kinds import Model
from pfa_ext.formats.notes import Tell


def render(model: Model, tell: Tell) -> str:
    """Return the text of the picture."""
    graph = model.to_networkx()
    if any(
        weight_label(data, name) != data.get(f"exact_{name}", f"{data[name]:.15g}")
        for data in (*graph.nodes.values(), *graph.edges.values())
        for name in ("weight", "final_weight")
        if data.get(name)
    ):
        tell("weights are rounded, as in a picture; .graphml holds them in full")
    return to_dot(graph)
