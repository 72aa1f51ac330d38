"""Telling the user how a file differs from what was read from it or written to it."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import TypeAlias

from pfa_ext.core.files import PathLike

Tell: TypeAlias = Callable[[str], None]
"""Takes one remark."""


class FormatWarning(UserWarning):
    """A file and its model or sample differ, in a way that the format cannot avoid."""


def report(changes: list[str], path: PathLike, on_note: Tell | None) -> None:
    """Pass on each change, or with nobody to take it, warn the caller of the public function."""
    for change in changes:
        if on_note is None:
            warnings.warn(f"{path}: {change}", FormatWarning, stacklevel=3)
        else:
            on_note(f"{path}: {change}")
