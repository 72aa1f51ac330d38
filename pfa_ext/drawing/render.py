"""Laying a picture out with Graphviz, and writing it to a file."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pfa_ext.core.errors import ArgumentError, FormatError, LimitError
from pfa_ext.core.files import PathLike, write_atomically
from pfa_ext.drawing.dot import dot_text
from pfa_ext.drawing.fonts import can_write, has_fonts
from pfa_ext.drawing.style import Picture

if TYPE_CHECKING:
    from pygraphviz import AGraph

MAX_EDGES = 5_000
"""The most arrows in a picture that is laid out."""

_TEXT_FORMATS = ("svg", "dot", "gv")
_FORMATS = (*_TEXT_FORMATS, "png", "pdf", "jpg", "jpeg")
_PROGRAMS = ("dot", "neato", "twopi", "circo", "fdp", "sfdp", "nop")
_LAYERED_EDGES = 150  # past this, layers can take minutes to untangle
_PAGE = (620.0, 800.0)  # points that a picture may take before it has to shrink
_DPI, _MAX_PIXELS = 144, 8_000
_FONTLESS_SIZE = 10  # with no fonts, Graphviz leaves room for text of this size, whatever is asked


def format_of(path: PathLike, formats: Sequence[str] = _FORMATS) -> str:
    """Return the format that a file's ending names; SVG where it has none."""
    format = Path(path).suffix.lower().removeprefix(".") or "svg"
    if format not in formats:
        endings = ", ".join(f".{each}" for each in formats)
        raise FormatError(f"cannot draw to {path}: end the name in one of {endings}")
    return format


def lay_out(picture: Picture, program: str | None = None) -> AGraph:
    """Place everything. A picture without a direction gets the one that fits a page best."""
    edges, settings = picture.number_of_edges(), picture.graph["graph"]
    if edges > MAX_EDGES:
        raise LimitError(
            f"the picture would have {edges:,} arrows, and the limit is {MAX_EDGES:,}; "
            "lower the coverage, or save the whole model as .dot or .graphml"
        )
    if program not in (None, *_PROGRAMS):
        raise ArgumentError(f"the layout method is one of {', '.join(_PROGRAMS)}, not {program!r}")
    program = program or ("dot" if edges - len(picture) <= _LAYERED_EDGES else "neato")
    if program != "dot":
        return _placed(picture, program, overlap="scale", maxiter=200)
    if "rankdir" in settings:
        return _placed(picture, program)
    across = _placed(picture, program, rankdir="LR")
    if _page_scale(across) == 1:
        return across
    return max(across, _placed(picture, program, rankdir="TB"), key=_page_scale)


def _placed(picture: Picture, program: str, **settings: object) -> AGraph:
    from pygraphviz import AGraph

    layout = AGraph().from_string(dot_text(picture, padded=True))
    layout.graph_attr.update(settings)
    if not has_fonts():
        for defaults in (layout.graph_attr, layout.node_attr, layout.edge_attr):
            defaults["fontsize"] = _FONTLESS_SIZE
        for item in (*layout.nodes(), *layout.edges()):
            item.attr["fontsize"] = _FONTLESS_SIZE
    layout.layout(prog=program)
    return layout


def extent(layout: AGraph) -> tuple[float, float]:
    """Return the width and the height of a layout, in points."""
    left, bottom, right, top = map(float, layout.graph_attr["bb"].split(","))
    return right - left, top - bottom


def _page_scale(layout: AGraph) -> float:
    return min(1.0, *(room / size for room, size in zip(_PAGE, extent(layout), strict=True)))


def write_picture(picture: Picture, layout: AGraph, path: PathLike) -> None:
    """Write a picture in the format of the file's ending, and never one of missing glyphs."""
    format = format_of(path)
    if format not in _TEXT_FORMATS:
        _require_glyphs(picture, path)
    if format not in (*_TEXT_FORMATS, "pdf"):
        layout.graph_attr["dpi"] = min(_DPI, 72 * _MAX_PIXELS / max(extent(layout)))
    content = layout.draw(format=format)
    layout.graph_attr["dpi"] = ""
    write_atomically(path, content)


def _require_glyphs(picture: Picture, path: PathLike) -> None:
    labels = [
        picture.graph["graph"].get("label", ""),
        *(data.get("label", "") for _, data in picture.nodes(data=True)),
        *(data.get("label", "") for *_, data in picture.edges(data=True)),
    ]
    characters = sorted(c for c in set("".join(labels)) if not c.isspace())
    if not can_write("\n".join(characters)):
        missing = next(character for character in characters if not can_write(character))
        raise FormatError(
            f"cannot draw to {path}: no font on this machine has {missing!r} "
            f"(U+{ord(missing):04X}); draw to .svg, which keeps its text, or install a font "
            "that has it, such as DejaVu or Noto"
        )
