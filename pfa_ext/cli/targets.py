"""Checking the files that a command will write before it works, so that no work is lost."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from pfa_ext.core.errors import ArgumentError


def require_targets(targets: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse a file that cannot be written, that the command reads, or that is named twice."""
    taken = list(filter(None, inputs))
    for target in filter(None, targets):
        if fault := _fault(target, taken):
            raise ArgumentError(f"cannot write {target}: {fault}")
        taken.append(target)


def _fault(target: Path, taken: list[Path]) -> str | None:
    if target.is_dir():
        return "it is a folder; name a file in it"
    if target.exists() and not target.is_file():  # a pipe or a device
        return None
    place = os.path.realpath(target)
    if any(place == os.path.realpath(path) or _is_same(target, path) for path in taken):
        return "this command already reads or writes it; name another file"
    folder = Path(place).parent
    if not folder.is_dir():
        return f"there is no folder {folder}; create it first"
    if not os.access(folder, os.W_OK):
        return f"the folder {folder} is read-only; name a file elsewhere"
    return None


def _is_same(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)
