"""What Graphviz can write on this machine. Its wheel has no fonts, and draws a box for a lack."""

from __future__ import annotations

import functools
import os
import sys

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
    """Load the fonts, without the bundled fontconfig's remarks on the system's newer settings."""
    errors = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        return can_write("a")
    finally:
        os.dup2(errors, 2)
        os.close(errors)
