"""Printing results so that a user's text stays text, in a terminal and in a spreadsheet."""

from __future__ import annotations

import csv
import sys
from collections.abc import Iterable, Mapping, Sequence

from pfa_ext.core.printable import plain
from pfa_ext.core.progress import note

__all__ = ["cell", "plain", "print_fields", "print_table", "remark", "write_csv"]

_FORMULA_STARTS = ("=", "+", "-", "@")


def remark(text: str) -> None:
    """Write a note that may quote a user's text."""
    note(plain(text))


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print CSV. Pass numbers as numbers: text that a spreadsheet would run gets a `'` before it.

    >>> write_csv(["id", "score"], [("=1+1", -0.5)])
    id,score
    '=1+1,-0.5
    """
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(cell, header))
    writer.writerows(map(cell, row) for row in rows)


def cell(value: object) -> object:
    """Return a value as `write_csv` writes it."""
    if not isinstance(value, str):
        return value
    text = plain(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns for a person to read. No cell is cut, and none is read as markup."""
    from rich.cells import cell_len

    lines = [list(map(plain, row)) for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        cells = zip(line, widths, strict=True)
        print("  ".join(text + " " * (width - cell_len(text)) for text, width in cells).rstrip())


def print_fields(fields: Mapping[str, object]) -> None:
    """Print one `name: value` a line."""
    for name, value in fields.items():
        print(f"{name}: {plain(value)}")
