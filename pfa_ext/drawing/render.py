"""Writing a laid-out picture to a file with Graphviz."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from pfa_ext.core.errors import FormatError
from pfa_ext.core.files import PathLike, write_atomically
from pfa_ext.drawing.fonts import can_write
from pfa_ext.drawing.layout import Layout
from pfa_ext.drawing.style import Picture

_TEXT_FORMATS = ("svg", "dot", "gv")
_FORMATS = (*_TEXT_FORMATS, "png", "pdf", "jpg", "jpeg")
_DPI, _MAX_PIXELS = 144, 8_000


def format_of(path: PathLike, formats: Sequence[str] = _FORMATS) -> str:
    """Return the format that a file's ending names; SVG where it has none."""
    format = Path(path).suffix.lower().removeprefix(".") or "svg"
    if format not in formats:
        endings = ", ".join(f".{each}" for each in formats)
        raise FormatError(f"cannot draw to {path}: end the name in one of {endings}")
    return format


def write_picture(layout: Layout, path: PathLike) -> None:
    """Write a picture in the format of the file's ending, and never one of missing glyphs."""
    format, placed = format_of(path), layout.placed
    if format not in _TEXT_FORMATS:
        _require_glyphs(layout.picture, path)
    if format not in (*_TEXT_FORMATS, "pdf"):
        placed.graph_attr["dpi"] = min(_DPI, 72 * _MAX_PIXELS / layout.extent.max())
    content = placed.draw(format=format)
    placed.graph_attr["dpi"] = ""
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
