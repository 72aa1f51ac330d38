"""GraphML: a model's networkx graph, with all its attributes."""

from __future__ import annotations

import io
import re
from typing import Any

import networkx as nx

from pfa_ext.core.errors import FormatError

_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def render(graph: nx.MultiDiGraph[Any]) -> str:
    """Return the text of a graph. Each node and each edge keeps an id of its own."""
    spell = str if len(set(map(str, graph))) == len(graph) else repr
    copy: nx.MultiDiGraph[str] = nx.MultiDiGraph(**graph.graph)
    copy.add_nodes_from((spell(node), data) for node, data in graph.nodes(data=True))
    for number, (source, target, data) in enumerate(graph.edges(data=True)):
        copy.add_edge(spell(source), spell(target), f"e{number}", **data)
    parts = (*copy.nodes.values(), *copy.edges.values())
    for value in (*copy, *(value for data in parts for value in data.values())):
        if isinstance(value, str) and _NOT_XML.search(value):
            raise FormatError(f"XML cannot hold the control character in {value!r}; rename it")
    file = io.BytesIO()
    nx.write_graphml_xml(copy, file)
    return file.getvalue().decode()
