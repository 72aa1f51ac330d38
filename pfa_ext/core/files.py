"""Writing a file so that a failure or an interruption leaves the old one whole."""

from __future__ import annotations

import os
import secrets
import shutil
from pathlib import Path
from typing import TypeAlias

from pfa_ext.core.errors import FormatError

PathLike: TypeAlias = str | os.PathLike[str]


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Write beside the target, then rename over it. Text is written as UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a pipe or a device has nothing to keep
            target.write_bytes(data)
        else:
            _replace(target.resolve(), data)
    except OSError as error:
        raise FormatError(f"cannot write {path}: {error.strerror}") from error


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
