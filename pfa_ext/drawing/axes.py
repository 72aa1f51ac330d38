"""Drawing a picture on matplotlib axes with networkx's functions, where Graphviz placed it.

Data coordinates are the layout's points. Text, markers and lines are measured on the page
instead, so `_Zoom` resizes them whenever the figure is drawn.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.patches import BoxStyle
from matplotlib.path import Path

from pfa_ext.drawing.layout import Layout, Spline, lay_out, numbers
from pfa_ext.drawing.style import Attributes, Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS = 72  # in an inch
_MARGIN = 8
_RING = 8  # how much wider Graphviz draws a second outline
_TEXT = 0.9  # matplotlib's own font is wider than some that Graphviz measures with
_DASHES = {"dashed": (0, (4, 2.5)), "dotted": (0, (1, 2))}


class _Zoom(Artist):
    """An invisible artist, drawn first, that tells the others how large a layout point is."""

    zorder = -np.inf

    def __init__(self) -> None:
        super().__init__()
        self.resizers: list[Callable[[float], object]] = []
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        axes: Any = self.axes
        scale = abs(axes.transData.get_affine().get_matrix()[0, 0]) * _POINTS / axes.figure.dpi
        for resize in self.resizers:
            resize(scale)


def draw_on_axes(picture: Picture, ax: Axes) -> Layout:
    """Lay a picture out for the shape of the axes, and draw it so that it fills them."""
    width, height = (pixels * _POINTS / ax.figure.dpi for pixels in ax.bbox.size)
    picture, placed = layout = lay_out(picture, page=(width, height))
    canvas = _Canvas(picture, ax)
    for edge in layout.edges():
        canvas.edge(*edge)
    for node, data in picture.nodes(data=True):
        canvas.node(node, picture.graph["node"] | data, placed.get_node(node).attr)
    left, bottom, right, top = numbers(placed.graph_attr["bb"])
    if "label" in picture.graph["graph"]:
        width = float(placed.graph_attr["lwidth"]) * _POINTS
        canvas.text(picture.graph["graph"], numbers(placed.graph_attr["lp"]), width)
    ax.set(xlim=(left - _MARGIN, right + _MARGIN), ylim=(bottom - _MARGIN, top + _MARGIN))
    ax.set_aspect("equal")
    ax.set_axis_off()
    return layout


def _dashes(look: Attributes) -> Any:
    return next((dashes for name, dashes in _DASHES.items() if name in look.get("style", "")), "-")


class _Canvas:
    def __init__(self, picture: Picture, ax: Axes) -> None:
        self.picture, self.ax, zoom = picture, ax, _Zoom()
        ax.add_artist(zoom)
        self.on_zoom = zoom.resizers.append

    def node(self, node: str, look: Attributes, placed: Any) -> None:
        centre = numbers(placed["pos"])
        size = np.array([placed["width"], placed["height"]], dtype=float) * _POINTS
        rings = look.get("peripheries", 1)
        for ring in range(rings):
            fill = look["fillcolor"] if ring == rings - 1 else "none"
            self._outline(node, look, centre, size - ring * _RING, fill)
        self.text(look, centre, size[0] - 2 * _MARGIN)

    def _outline(self, node: str, look: Attributes, centre: Any, size: Any, fill: str) -> None:
        corner = min(10, size.min() / 3) if "rounded" in look["style"] else 0
        (x, y), (width, height) = -size / 2, size
        box = BoxStyle.Round(pad=0, rounding_size=corner)
        shape: Any = box(x, y, width, height, 1) if look["shape"] == "box" else "o"
        marker = nx.draw_networkx_nodes(
            self.picture,
            {node: centre},
            [node],
            node_shape=shape,
            node_color=fill,
            edgecolors=look["color"],
            ax=self.ax,
        )
        marker.set_linestyle(_dashes(look))
        self.on_zoom(lambda k: marker.set(sizes=[(k * size.max()) ** 2], lw=k * look["penwidth"]))

    def edge(self, source: str, target: str, look: Attributes, placed: Any) -> None:
        spline = Spline.parse(placed["pos"])
        curve = _curve(spline)
        arrows: Any = nx.draw_networkx_edges(
            nx.DiGraph([(source, target)]),
            {source: spline.points[0], target: spline.points[-1]},
            edge_color=look["color"],
            style=_dashes(look),
            arrowstyle="-" if spline.tip is None else "-|>",
            node_size=0,
            ax=self.ax,
        )
        [arrow] = arrows
        # networkx bends an edge by one arc; Graphviz's curve goes round the nodes and the labels.
        arrow.set_connectionstyle(lambda *_, **__: self.ax.transData.transform_path(curve))
        arrow.set_joinstyle("miter")
        head = 20 * look["arrowsize"] + look["penwidth"]
        self.on_zoom(lambda k: arrow.set(mutation_scale=k * head, lw=k * look["penwidth"]))
        if "label" in look:
            self.text(look, numbers(placed["lp"]), 0)

    def text(self, look: Attributes, centre: Any, width: float) -> None:
        is_flush_left = look["label"].endswith("\n")
        [text] = nx.draw_networkx_labels(
            nx.empty_graph(1),
            {0: centre - (is_flush_left * width / 2, 0)},
            {0: look["label"].removesuffix("\n")},
            font_color=look["fontcolor"],
            font_family=rcParams["font.family"],
            horizontalalignment="left" if is_flush_left else "center",
            ax=self.ax,
        ).values()
        text.set(parse_math=False, usetex=False, in_layout=False, zorder=3)
        self.on_zoom(lambda k: text.set_fontsize(k * _TEXT * look["fontsize"]))


def _curve(spline: Spline) -> Path:
    """Run the spline on to its arrow's tip."""
    tips = [] if spline.tip is None else [spline.tip]
    codes = [Path.MOVETO] + [Path.CURVE4] * (len(spline.points) - 1) + [Path.LINETO] * len(tips)
    return Path([*spline.points, *tips], codes)
