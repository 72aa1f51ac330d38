"""A picture as text in Graphviz's DOT language."""

from __future__ import annotations

from pfa_ext.drawing.style import Attributes, Picture

# Graphviz reads backslash codes and HTML entities even in quoted text.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def dot_text(picture: Picture) -> str:
    """Write a picture; each edge's `id` is its place in `picture.edges`."""
    lines = [f"{scope} {_listed(picture.graph[scope])}" for scope in ("graph", "node", "edge")]
    lines += [f"{node} {_listed(data)}" for node, data in picture.nodes(data=True)]
    lines += [
        f"{source} -> {target} {_listed({**data, 'id': f'e{number}'})}"
        for number, (source, target, data) in enumerate(picture.edges(data=True))
    ]
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def quoted(value: object) -> str:
    r"""Quote text so that Graphviz shows it as it is.

    >>> print(quoted('\\N "a"\n<s>'))
    "\\N \"a\"\n<s>"
    """
    text = str(value).translate(_ESCAPES)
    return '"' + text.replace("\n", "\\l" if text.endswith("\n") else "\\n") + '"'


def _listed(attributes: Attributes) -> str:
    return "[" + ", ".join(f"{name}={quoted(value)}" for name, value in attributes.items()) + "]"
