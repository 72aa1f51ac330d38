"""What Graphviz can write on this machine. Its wheel has no fonts, and draws a box for a lack."""

from __future__ import annotations

import ctypes
import functools
import sys
from pathlib import Path

from pfa_ext.drawing.dot import quoted
from pfa_ext.drawing.style import FONT


def can_write(text: str) -> bool:
    """Tell whether the fonts have every character: glyphs are filled, and only a box is stroked."""
    from pygraphviz import AGraph

    if sys.platform == "darwin":  # there Graphviz has no cairo, and writes with the system's fonts
        return True
    node = f"shape=plain, fontname={quoted(FONT)}, label={quoted(text)}"
    probe = AGraph().from_string(f"digraph {{ bgcolor=transparent; probe [{node}] }}")
    return b"stroke-width" not in probe.draw(format="svg:cairo", prog="dot")


@functools.cache
def has_fonts() -> bool:
    """Load the fonts, and tell whether there are any."""
    _configure_bundled_fontconfig()
    return can_write("a")


def _configure_bundled_fontconfig() -> None:
    """Give the wheel's private fontconfig the system's settings.

    Left to itself it also reads the samples that are not in use, and remarks on standard error
    on each that is newer than itself.
    """
    import pygraphviz

    for path in Path(pygraphviz.__file__).parents[1].glob("pygraphviz.libs/libfontconfig*"):
        fontconfig = ctypes.CDLL(str(path))
        fontconfig.FcConfigCreate.restype = ctypes.c_void_p
        settings = ctypes.c_void_p(fontconfig.FcConfigCreate())
        if fontconfig.FcConfigParseAndLoad(settings, None, False):
            fontconfig.FcConfigSetCurrent(settings)
