"""OpenFst's symbol tables: their text, and which file beside an automaton holds its own."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from pfa_ext.core.errors import FormatError
from pfa_ext.core.files import PathLike
from pfa_ext.formats.notes import Tell
from pfa_ext.formats.text import read_text, split_lines

EPSILON = "<eps>"

_SAVED_LINE = re.compile(r"\d+\t(?:\d+\t([^\t]+)\t)?(?:-?\d+[.e][\de+-]+|Infinity)")


def rows(text: str) -> list[tuple[str, list[str]]]:
    """Return the place and the fields of each line that has any."""
    lines = enumerate(split_lines(text), 1)
    return [(f"line {n}", fields) for n, line in lines if (fields := re.findall(r"[^ \t]+", line))]


def render(symbols: Iterable[str]) -> str:
    """Number the symbols from 1, since 0 is the empty word."""
    return "".join(f"{symbol}\t{number}\n" for number, symbol in enumerate([EPSILON, *symbols]))


def read_beside(path: PathLike) -> dict[str, str] | None:
    """Return the names in an automaton's table by their numbers, or `None` if it has no table."""
    table = next(filter(Path.exists, _places(path)), None)
    if table is None:
        return None
    names: dict[str, str] = {}
    for place, fields in rows(read_text(table)):
        if len(fields) != 2 or not fields[1].isdecimal() or fields[1] in names:
            raise FormatError(f"{place} of the table {table} must be a symbol and its own number")
        names[fields[1]] = fields[0]
    return names


def place_beside(path: PathLike, text: str, tell: Tell) -> Path:
    """Return where to write an automaton's table, without loss of a file that is the user's."""
    own, shared = _places(path)
    if own.exists():
        if _saved_symbols(own) is None:
            raise FormatError(f"its symbol table would replace {own}; move that, or use a new name")
        return own
    if not shared.exists():
        return shared
    symbols = _saved_symbols(shared)
    if symbols is not None and (render(symbols) == text or set(symbols) == _saved_labels(path)):
        return shared
    tell(f"its symbol table is {own.name}, since {shared.name} may serve other files")
    return own


def _places(path: PathLike) -> tuple[Path, Path]:
    """Return `m.att.syms`, which only `m.att` can mean, and the usual `m.syms`."""
    own, shared = Path(f"{path}.syms"), Path(str(path).removesuffix(".gz")).with_suffix(".syms")
    return own, own if shared == Path(path) else shared


def _saved_symbols(table: Path) -> list[str] | None:
    """Return the symbols of a table that is laid out as `save` writes one."""
    text = _text_of(table)
    symbols = [fields[0] for _, fields in rows(text)[1:]]
    return symbols if render(symbols) == text else None


def _saved_labels(path: PathLike) -> set[str] | None:
    """Return the labels of an automaton that is laid out as `save` writes one."""
    lines = list(map(_SAVED_LINE.fullmatch, split_lines(_text_of(Path(path)))))
    return {line[1] for line in lines if line and line[1]} if lines and all(lines) else None


def _text_of(path: Path) -> str:
    try:
        return read_text(path) if path.is_file() else ""
    except FormatError:  # `save` wrote no such file
        return ""
