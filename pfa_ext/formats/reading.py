"""What a reader of samples is told, and how its messages name a place and an option."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pfa_ext.core.errors import ArgumentError, FormatError
from pfa_ext.formats.notes import Tell

LENIENT = "lenient=True (--lenient)"

_CHOICES = {
    "symbols": ("tokens", "characters"),
    "lifecycle": ("complete", "all"),
    "blank_lines": ("words", "skip"),
}


@dataclass(frozen=True)
class Reading:
    """The file's name and the options of `read_sample`."""

    source: str
    symbols: str | None
    case: str | None
    activity: str | None
    time: str | Literal[False] | None
    lifecycle: str
    day_first: bool | None
    label: str | None
    blank_lines: str | None
    lenient: bool
    note: Tell
    """Takes what a user of the command line should see."""
    warn: Tell
    """Takes what every user should see: words that were left out by default."""

    def __post_init__(self) -> None:
        for setting, (first, second) in _CHOICES.items():
            if (value := getattr(self, setting)) not in (None, first, second):
                raise ArgumentError(f"{setting} must be {first!r} or {second!r}, not {value!r}")
        for name in (self.case, self.activity, self.time or None):
            if not isinstance(name, str | None):
                raise ArgumentError(f"a column is given by its name, not by {name!r}")

    def place(self, line: int) -> str:
        """Name a line of the file."""
        return f"{self.source}, line {line}"

    def error(self, line: int, message: str) -> FormatError:
        """Return the error for a fault on one line."""
        return FormatError(f"{self.place(line)}: {message}")


def option(name: str, value: str) -> str:
    """Spell an option for both Python and the command line."""
    return f"{name}={value!r} (--{name.replace('_', '-')} {value})"
