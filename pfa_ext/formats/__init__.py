"""Files in and out, one module a format."""

from __future__ import annotations

from typing import Any

from pfa_ext.formats.models import load, save
from pfa_ext.formats.notes import FormatWarning
from pfa_ext.formats.samples import read_sample

__all__ = ["FormatWarning", "load", "read_sample", "read_trees", "save"]


def __getattr__(name: str) -> Any:
    if name != "read_trees":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pfa_ext.formats.trees import read_trees  # it brings the grammars with it

    return read_trees
