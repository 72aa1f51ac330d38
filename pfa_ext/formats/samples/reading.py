"""What a reader of samples is told, and how its messages name a place and an option."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pfa_ext.core.errors import ArgumentError, FormatError, require_count

LENIENT = "lenient=True (--lenient)"
FILE_ORDER = "time=False (--time none)"

MEANING = (
    *("case", "activity", "time", "lifecycle", "lifecycle_column", "lenient", "as_text"),
    *("symbols", "delimiter", "comment", "blank_lines", "newest_first"),
)
"""The options that decide what the words are."""
FORM = ("format", "encoding", "columns", "sheet", "time_format", "day_first")
"""The options that tell how a file was saved."""

_OF_ONE_FILE = ("footer", "label")
_COLUMNS = ("case", "activity", "time", "lifecycle_column", "columns")
_FLAGS = ("day_first", "newest_first", "lenient", "as_text")
_CHOICES = {
    "symbols": ("tokens", "characters"),
    "blank_lines": ("words", "skip"),
} | dict.fromkeys(_FLAGS, (True, False))


@dataclass(frozen=True)
class Reading:
    """The options of `read_sample`, and what the readers have to say."""

    source: str
    format: str | None = None
    symbols: str | None = None
    case: list[str] | Literal[False] | None = None
    activity: list[str] | None = None
    time: list[str] | Literal[False] | None = None
    lifecycle: str | None = None
    lifecycle_column: list[str] | None = None
    time_format: str | None = None
    day_first: bool | None = None
    newest_first: bool | None = None
    encoding: str | None = None
    delimiter: str | None = None
    columns: list[str] | None = None
    footer: int | None = None
    sheet: str | None = None
    comment: str | None = None
    label: str | None = None
    blank_lines: str | None = None
    lenient: bool = False
    as_text: bool = True
    recalled: frozenset[str] = frozenset()
    """The options that come from a model, not from the caller."""
    vocabulary: str = ""
    """That model's symbols, joined."""
    found: dict[str, Any] = field(default_factory=dict)
    """The options that the data settled, for a model to remember."""
    notes: list[tuple[str, bool]] = field(default_factory=list)

    def note(self, remark: str, *, is_loss: bool = False) -> None:
        """Say what was used, or with `is_loss` what was left out, which every user is told."""
        self.notes.append((remark, is_loss))

    def error(self, line: int, message: str) -> FormatError:
        """Return the error for a fault on one line."""
        return FormatError(f"{self.source}, line {line}: {message}")


def checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that are set, in the form that `Reading` and a model's file hold."""
    plain: dict[str, Any] = {}
    for name, value in options.items():
        if name not in (*MEANING, *FORM, *_OF_ONE_FILE):
            raise ArgumentError(f"there is no option {name!r} for reading data")
        if value is None or (value in ("", [], ()) and name != "comment"):
            continue
        if name in _CHOICES and value not in _CHOICES[name]:
            raise ArgumentError(f"{name} must be one of {_CHOICES[name]}, not {value!r}")
        if name in _FLAGS or (value is False and name in ("case", "time")):
            plain[name] = bool(value)
        elif name in _COLUMNS:
            plain[name] = list(map(str, value if isinstance(value, list | tuple) else [value]))
        else:
            plain[name] = require_count(name, value) if name == "footer" else str(value)
    stage = plain.get("lifecycle", "all")
    if stage not in ("all", "complete") and "lifecycle_column" not in plain:
        raise ArgumentError(
            f"lifecycle={stage!r} is not 'all' or 'complete'; name a lifecycle_column"
        )
    return plain


def option(name: str, *values: object) -> str:
    """Spell an option for both Python and the command line.

    >>> print(option("time", "Log date", "Hour"))
    time=['Log date', 'Hour'] (--time 'Log date' --time Hour)
    """
    flags = " ".join(f"--{name.replace('_', '-')} {shlex.quote(str(value))}" for value in values)
    return f"{name}={values[0] if len(values) == 1 else list(values)!r} ({flags})"


def listed(names: Iterable[str], joint: str = ", ") -> str:
    """Quote names for a message, the first hundred of them."""
    quoted = [repr(name[:60]) for name in names]
    return joint.join(quoted[:100]) + ", ..." * (len(quoted) > 100)
