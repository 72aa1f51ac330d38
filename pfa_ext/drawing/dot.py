"""A picture as text in Graphviz's DOT language."""

from __future__ import annotations

import html
import re

from pfa_ext.drawing.style import Attributes, Picture

# Graphviz reads backslash codes and HTML entities even in quoted text.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_EMPTY_LINE = re.compile(r"^(?=\n)", re.MULTILINE)  # on which Graphviz 14 frees memory twice


def dot_text(picture: Picture, *, padded: bool = False) -> str:
    """Write a picture; each edge's `id` is its place in `picture.edges`.

    `padded` keeps the edges' labels off the lines, at the price of writing them as HTML tables.
    """
    lines = [f"{scope} {_listed(picture.graph[scope])}" for scope in ("graph", "node", "edge")]
    lines += [f"{node} {_listed(data)}" for node, data in picture.nodes(data=True)]
    lines += [
        f"{source} -> {target} {_listed({**data, 'id': f'e{number}'}, padded)}"
        for number, (source, target, data) in enumerate(picture.edges(data=True))
    ]
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def quoted(value: object) -> str:
    r"""Quote text so that Graphviz shows it as it is.

    >>> print(quoted('\\N "a"\n<s>'))
    "\\N \"a\"\n<s>"
    """
    text = _EMPTY_LINE.sub(" ", str(value).translate(_ESCAPES))
    return '"' + text.replace("\n", "\\l" if text.endswith("\n") else "\\n") + '"'


def _padded(label: str) -> str:
    text = html.escape(label).replace("\\", "\\\\").replace("\n", "<br/>")
    return f'<<table border="0" cellspacing="0" cellpadding="4"><tr><td>{text}</td></tr></table>>'


def _listed(attributes: Attributes, padded: bool = False) -> str:
    pairs = (
        f"{name}={_padded(value) if padded and name == 'label' else quoted(value)}"
        for name, value in attributes.items()
    )
    return f"[{', '.join(pairs)}]"
