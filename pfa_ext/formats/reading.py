"""What a reader of samples is told, and how its messages name a place and an option."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pfa_ext.core.errors import ArgumentError, FormatError

LENIENT = "lenient=True (--lenient)"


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
    lenient: bool
    note: Callable[[str], None]

    def __post_init__(self) -> None:
        if self.symbols not in (None, "tokens", "characters"):
            raise ArgumentError(f"symbols must be 'tokens' or 'characters', not {self.symbols!r}")
        if self.lifecycle not in ("complete", "all"):
            raise ArgumentError(f"lifecycle must be 'complete' or 'all', not {self.lifecycle!r}")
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
    return f"{name}={value!r} (--{name} {value})"


def counted(count: int, noun: str) -> str:
    """Write "1 event" or "2,000 events"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
