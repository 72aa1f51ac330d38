"""Placing a picture with Graphviz, in the arrangement that reads best on a page."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from pfa_ext.core.arrays import Floats
from pfa_ext.core.errors import ArgumentError, LimitError
from pfa_ext.drawing.boxed import with_boxed_labels
from pfa_ext.drawing.dot import dot_text
from pfa_ext.drawing.fonts import has_fonts
from pfa_ext.drawing.style import Picture

if TYPE_CHECKING:
    from pygraphviz import AGraph

MAX_EDGES = 5_000
"""The most arrows in a picture that is laid out."""

PAGE = (640.0, 900.0)
"""The points that a picture may take, across and down, before it has to shrink."""

_PROGRAMS = ("dot", "neato", "twopi", "circo", "fdp", "sfdp")
_LAYERED_CYCLES = 100  # past this many edges more than nodes, layers can take minutes to untangle
_FONTLESS_SIZE = 10  # with no fonts, Graphviz leaves room for text of this size, whatever is asked
_GLYPH = np.array([0.55, 1.05])  # a character's usual width and a line's height, in font sizes
_T = np.linspace(0, 1, 40)[:, None]
_BERNSTEIN = np.hstack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


Page: TypeAlias = tuple[float, float]


class Spline(NamedTuple):
    """An edge's cubic curve from its tail to its head, and the arrow's tip beyond it, if any."""

    points: Floats
    tip: Floats | None

    @classmethod
    def parse(cls, text: str) -> Spline:
        """Read Graphviz's `pos`. An edge that is written backwards is turned round."""
        tips = [numbers(point[2:]) for point in text.split() if point[0] in "se"]
        points = np.array([numbers(point) for point in text.split() if point[0] not in "se"])
        return cls(points[::-1] if text[0] == "s" else points, tips[0] if tips else None)

    def trace(self) -> Floats:
        """Return points along the curve."""
        starts = range(0, len(self.points) - 1, 3)
        return np.concatenate([_BERNSTEIN @ self.points[at : at + 4] for at in starts])


class Layout(NamedTuple):
    """A picture, and Graphviz's graph of it with everything placed."""

    picture: Picture
    placed: AGraph

    @property
    def extent(self) -> Floats:
        """The width and the height, in points."""
        corners = numbers(self.placed.graph_attr["bb"])
        return corners[2:] - corners[:2]

    def scale_on(self, page: Page) -> float:
        """Return how far the picture shrinks to fit a page; 1 where it fits."""
        return min(1.0, float((page / np.maximum(self.extent, 1)).min()))

    def edges(self) -> list[tuple[str, str, dict[str, Any], Any]]:
        """Return each edge's ends, its look with the defaults filled in, and its placing."""
        places = {edge.attr["id"]: edge.attr for edge in self.placed.edges()}
        return [
            (source, target, self.picture.graph["edge"] | data, places[f"e{number}"])
            for number, (source, target, data) in enumerate(self.picture.edges(data=True))
        ]

    def is_clear(self) -> bool:
        """Tell whether no line runs through the label of an edge."""
        edges = self.edges()
        labelled = [(look, place) for *_, look, place in edges if "label" in look]
        if not labelled:
            return True
        ink = np.concatenate([Spline.parse(place["pos"]).trace() for *_, place in edges])
        for look, place in labelled:
            lines = look["label"].split("\n")
            size = _GLYPH * look["fontsize"] * (max(map(len, lines)), len(lines))
            if (abs(ink - numbers(place["lp"])) < size / 2).all(axis=1).any():
                return False
        return True


def numbers(text: str) -> Floats:
    """Read one of Graphviz's points or boxes."""
    return np.array(text.split(","), dtype=float)


def lay_out(picture: Picture, program: str | None = None, page: Page = PAGE) -> Layout:
    """Place everything: in layers, unless told otherwise or the picture is far too tangled."""
    edges = picture.number_of_edges()
    if edges > MAX_EDGES:
        raise LimitError(
            f"the picture would have {edges:,} arrows, and the limit is {MAX_EDGES:,}; "
            "lower the coverage, or save the whole model as .dot or .graphml"
        )
    if program not in (None, *_PROGRAMS):
        raise ArgumentError(f"the layout method is one of {', '.join(_PROGRAMS)}, not {program!r}")
    if program in (None, "dot") and edges - len(picture) > _LAYERED_CYCLES:
        program = "neato"
    if program not in (None, "dot"):
        return _placed(picture, program, overlap="scale", maxiter=200)
    if not picture.graph.get("is_process_map") and (plain := _layered(picture, page)).is_clear():
        return plain
    return _layered(with_boxed_labels(picture), page)


def _layered(picture: Picture, page: Page) -> Layout:
    """Keep the picture's direction, or else take the one that fits a page better."""
    if "rankdir" in picture.graph["graph"]:
        return _placed(picture, "dot")
    across = _placed(picture, "dot", rankdir="LR")
    if across.scale_on(page) == 1:
        return across
    return max(_placed(picture, "dot", rankdir="TB"), across, key=lambda each: each.scale_on(page))


def _placed(picture: Picture, program: str, **settings: object) -> Layout:
    from pygraphviz import AGraph

    placed = AGraph().from_string(dot_text(picture, padded=True))
    placed.graph_attr.update(settings)
    if not has_fonts():
        items = (item.attr for item in (*placed.nodes(), *placed.edges()))
        for attributes in (placed.graph_attr, *items):
            attributes["fontsize"] = _FONTLESS_SIZE
    placed.layout(prog=program)
    return Layout(picture, placed)
