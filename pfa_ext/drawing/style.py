"""The look of every picture, written as Graphviz attributes on a networkx graph.

Both renderers read these attributes. The hues are from Okabe and Ito's palette for colour
blindness, and none carries a meaning that a label or a dash does not also give.
"""

from __future__ import annotations

import math
import textwrap
from typing import Any, TypeAlias

import networkx as nx

Picture: TypeAlias = "nx.MultiDiGraph[str]"
Attributes: TypeAlias = dict[str, Any]

INK, SLATE, GREY, PAPER = "#1f2933", "#3e5266", "#66727f", "#ffffff"
BLUE, VERMILION, GREEN, ORANGE, PURPLE = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7"
SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE)

START = "start"
FONT_SIZE = 14.0
FONT = "Helvetica,Arial,sans-serif"
_THINNEST = 0.8
_CAPTION_COLUMNS = 76
_SHORT_NAME = 4  # characters that fit in a circle


def new_picture(**graph: Any) -> Picture:
    """Return an empty picture. Its `graph`, `node` and `edge` attributes are the defaults.

    Labels are plain text. Lines are centred, or flush left where the last one ends in a newline.
    """
    text = {"fontname": FONT, "fontsize": FONT_SIZE, "fontcolor": INK}
    return nx.MultiDiGraph(
        graph={
            **text,
            **{"fontsize": FONT_SIZE - 2, "fontcolor": GREY, "labeljust": "l", "bgcolor": PAPER},
            **{"margin": 0, "pad": 0.2, "nodesep": 0.3, "ranksep": 0.25, **graph},
        },
        node={**text, **outline(SLATE), "shape": "circle", "style": "filled", "margin": 0.03},
        edge={**text, "color": SLATE, "penwidth": 1.2, "arrowsize": 0.65},
    )


def tint(colour: str, strength: float) -> str:
    """Mix a colour with white.

    >>> tint("#000000", 0.2)
    '#cccccc'
    """
    channels = bytes.fromhex(colour[1:])
    return "#" + bytes(round(255 - strength * (255 - value)) for value in channels).hex()


def stroke(share: float, colour: str = SLATE) -> Attributes:
    """Style an edge by its share of the busiest edge's traffic: wider and darker for more."""
    level = math.sqrt(min(share, 1.0))
    return {
        "penwidth": round(_THINNEST + 2.8 * level, 2),
        "color": tint(colour, 0.55 + 0.45 * level),
    }


def outline(colour: str, *, strong: bool = False) -> Attributes:
    """Style a node in one hue."""
    fill = tint(colour, 0.18 if strong else 0.07)
    return {"color": colour, "fillcolor": fill, "penwidth": 1.8 if strong else 1.2}


def state_node(name: str, stop: str = "", *, is_cut: bool = False) -> Attributes:
    """Style a state: doubled where words stop, dashed where much of what follows is left out."""
    label = f"{name}\nend {stop}" if stop else name
    node = {"label": label, "style": "filled"} if len(label) <= _SHORT_NAME else box(label)
    node["style"] += ",dashed" * is_cut
    return node | {"peripheries": 2} if stop else node


def box(label: str) -> Attributes:
    """Style a node that holds longer text."""
    return {"label": label, "shape": "box", "style": "filled,rounded", "margin": "0.11,0.05"}


def step_box(edge: Attributes) -> Attributes:
    """Style the box that holds an edge's label, in the edge's colour and shade."""
    look = {name: edge[name] for name in ("label", "color", "fontcolor", "fontsize")}
    size = {"margin": "0.07,0.03", "width": 0, "height": 0}
    fill = tint(edge["color"], 0.06 * (edge["penwidth"] - _THINNEST))
    return {"shape": "box", "style": "filled", "fillcolor": fill, **size, **look}


def edge_label(rows: list[tuple[str, str]], *, stacked: bool = False) -> str:
    """Stack (symbol, weight) rows. A long symbol on its own goes above its weight."""
    gap = "\n" if len(rows) == 1 and (stacked or len(rows[0][0]) > _SHORT_NAME) else ": "
    return "\n".join(gap.join(row) for row in rows)


def add_start(picture: Picture, node: str) -> None:
    """Point an arrow at the node where everything begins."""
    picture.add_node(START, label="", shape="point", width=0.1, fillcolor=SLATE)
    picture.add_edge(START, node, weight=10)


def set_caption(picture: Picture, sentences: list[str]) -> None:
    """Say under the picture how to read it, and what it leaves out."""
    lines = [line for text in sentences for line in textwrap.wrap(text, _CAPTION_COLUMNS)]
    if lines:
        picture.graph["graph"]["label"] = "".join(f"{line}\n" for line in ["", *lines])
