"""`save` and `load`: tell a model file's format, and hand it to that format's module."""

from __future__ import annotations

import contextlib
import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pfa_ext.core.errors import ArgumentError, FormatError, PfaError
from pfa_ext.core.files import PathLike, write_atomically
from pfa_ext.formats import att, att_symbols, ebi, flexfringe, native, pautomac_model, prism
from pfa_ext.formats.json_text import parse_json
from pfa_ext.formats.kinds import Model, kind_of_model
from pfa_ext.formats.notes import Tell, report
from pfa_ext.formats.text import file_name, read_text

_ENDINGS = {
    "json": (".json",),
    "att": (".att",),
    "sdfa": (".sdfa",),
    "pautomac": (".pautomac_model.txt",),
    "flexfringe": (),
    "dot": (".dot", ".gv"),
    "graphml": (".graphml",),
    "prism": (".pm", ".prism"),
    "pcfg": (".pcfg",),
    "lt": (".lt",),
}
_OTHER_NAMES = {"native": "json", "openfst": "att", "ebi": "sdfa", "nltk": "pcfg", "johnson": "lt"}
_GRAMMAR_FORMATS = ("pcfg", "lt")
_WRITERS = {"sdfa": ebi.render, "pautomac": pautomac_model.render, "prism": prism.render}


def save(
    model: Model, path: PathLike, format: str | None = None, *, on_note: Tell | None = None
) -> None:
    """Write an automaton, a learned model or a grammar, in the format of the file's ending.

    Only `.json` holds everything. What another format has to change is a `FormatWarning`, or goes
    to `on_note`; what it cannot hold is refused. A failure leaves the old file whole.

    >>> from tempfile import TemporaryDirectory
    >>> from pfa_ext import SDFA
    >>> g = SDFA.from_distribution({"ab": "1/3", "b": "2/3"})
    >>> with TemporaryDirectory() as folder:
    ...     save(g, f"{folder}/g.json")
    ...     load(f"{folder}/g.json") == g
    True
    """
    kind = kind_of_model(model)
    format = format_to_save(kind, path, format)
    changes: list[str] = []
    with _naming(f"cannot write {path}"):
        text, *symbols = _render(model, kind, format, changes.append)
        files = {path: text}
        if symbols and (Path(path).is_file() or not Path(path).exists()):  # not beside a pipe
            files[att_symbols.place_beside(path, symbols[0], changes.append)] = symbols[0]
    report(changes, path, on_note)
    for place, content in files.items():
        _write(place, content)


def load(
    path: PathLike,
    format: str | None = None,
    *,
    exact: bool = False,
    rescale: bool = False,
    acceptor: bool = False,
    on_note: Tell | None = None,
) -> Any:
    """Read an automaton, a learned model or a grammar, in the format of the file's ending.

    Fractions are exact, and decimals are floats unless `exact`. With `rescale`, a grammar's rules
    need not sum to one. With `acceptor`, the fourth field of an AT&T arc is its cost. Another
    tool's automaton is an `SDFA` if its weights make one, and otherwise a `WeightedDFA`.
    """
    text = read_text(path)
    format = _format_of(path, format, default="json" if text.lstrip().startswith("{") else None)
    if format in _GRAMMAR_FORMATS:
        from pfa_ext.formats import grammar_text

        return grammar_text.parse(text, format, source=str(path), exact=exact, rescale=rescale)
    changes: list[str] = []
    with _naming(str(path)):
        if format == "att":
            model: Any = att.parse(text, att_symbols.read_beside(path), acceptor=acceptor)
        else:
            model = _parse(text, format, exact, changes.append)
    report(changes, path, on_note)
    return model.to_exact() if exact and not getattr(model, "is_exact", True) else model


def is_model_file(path: PathLike) -> bool:
    """Tell whether a file's ending is that of a model."""
    return any(f".{file_name(path)}".endswith(endings) for endings in _ENDINGS.values())


def format_to_save(kind: str, path: PathLike, format: str | None = None) -> str:
    """Return the format that `save` would write, refusing one that holds no model of this kind."""
    format = _format_of(path, format)
    with _naming(f"cannot write {path}"):
        if format == "flexfringe":
            raise FormatError("FlexFringe's format is only read; save as .json")
        if kind != "grammar" and format in _GRAMMAR_FORMATS:
            raise FormatError(
                "the format holds grammars; save an automaton as .json, or as Grammar.from_sdfa(it)"
            )
        if kind == "grammar" and format in ("att", *_WRITERS):
            raise FormatError("the format holds automata; save a grammar as .json, .pcfg or .lt")
    return format


def _format_of(path: PathLike, format: str | None, default: str | None = None) -> str:
    name = f".{file_name(path)}" if format is None else f".{format.lower().lstrip('.')}"
    for known, endings in _ENDINGS.items():
        if name.endswith(endings) or (format and known == _OTHER_NAMES.get(name[1:], name[1:])):
            return known
    if format is not None:
        raise ArgumentError(f"there is no format {format!r}; choose from {', '.join(_ENDINGS)}")
    if default is None:
        usual = ", ".join(endings[0] for endings in _ENDINGS.values() if endings)
        raise FormatError(f"the ending of {path} names no model format; use one of {usual}")
    return default


def _write(path: PathLike, text: str) -> None:
    data = text.encode(errors="backslashreplace")  # JSON's own escape of a lone surrogate
    is_packed = str(path).lower().endswith(".gz")
    write_atomically(path, gzip.compress(data, mtime=0) if is_packed else data)


def _render(model: Any, kind: str, format: str, tell: Tell) -> tuple[str, ...]:
    """Return the file's text, and after it that of its symbol table if it has one."""
    if format == "json":
        return (native.render(model),)
    if kind == "learned-model":
        tell("it holds the automaton without its counts and smoothing")
        model = model.automaton
    if format == "dot":
        from pfa_ext.formats import dot

        return (dot.render(model, tell),)
    if format == "graphml":
        from pfa_ext.formats import graphml

        return (graphml.render(model.to_networkx()),)
    if format in _GRAMMAR_FORMATS:
        from pfa_ext.formats import grammar_text

        return (grammar_text.render(model, format, tell),)
    if format == "att":
        return att.render(model.table, tell)
    return (_WRITERS[format](model.table, tell),)


def _parse(text: str, format: str, exact: bool, tell: Tell) -> Any:
    if format == "sdfa":
        return ebi.parse(text, exact=exact)
    if format == "pautomac":
        return pautomac_model.parse(text, exact=exact)
    if format not in ("json", "flexfringe"):
        raise FormatError(f"the format {format} is only written; load the model from its .json")
    document = parse_json(text)
    if format == "flexfringe" or flexfringe.detect(document):
        return flexfringe.from_document(document, tell)
    return native.from_document(document)


@contextlib.contextmanager
def _naming(place: str) -> Iterator[None]:
    """Start each error's message with the file that it is about."""
    try:
        yield
    except PfaError as error:
        error.args = (f"{place}: {error}",)
        raise
