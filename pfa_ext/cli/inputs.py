"""A saved model, and data read in the way that the model spells its words."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pfa_ext.cli.options import read_data
from pfa_ext.cli.output import remark
from pfa_ext.core.alphabet import UNKNOWN, Alphabet
from pfa_ext.core.errors import ArgumentError

if TYPE_CHECKING:
    from pfa_ext.core.sample import Sample
    from pfa_ext.grammar import Grammar

_NUMBER = re.compile(r"-?[0-9]{1,100}")

ModelFile = Annotated[Path, typer.Argument(help="An automaton, a learned model or a grammar.")]


def load_distribution(path: Path) -> Any:
    """Load a model that gives words probabilities."""
    from pfa_ext.formats import load
    from pfa_ext.formats.kinds import kind_of_model

    model = load(path, on_note=remark)
    if kind_of_model(model) == "weighted-dfa":
        raise ArgumentError(
            f"the weights in {path} are not probabilities; save the automaton's normalize()"
        )
    return model


def load_grammar(path: Path, rescale: bool) -> Grammar:
    """Load a model that has to be a grammar."""
    from pfa_ext.formats import load
    from pfa_ext.grammar import Grammar

    grammar = load(path, rescale=rescale, on_note=remark)
    if not isinstance(grammar, Grammar):
        raise ArgumentError(f"{path} holds an automaton, not a grammar; pfa-ext score takes both")
    return grammar


def spells_characters(model: Any) -> bool:
    """Tell whether a model's words are written with no spaces between their symbols."""
    known = (symbol for symbol in model.alphabet if symbol is not UNKNOWN)
    return getattr(model, "symbols", None) != "tokens" and Alphabet(known).is_characters


def read_for_model(model: Any, path: Path, *, symbols: str | None = None, **reading: Any) -> Sample:
    """Read lines as the model's tokens or characters, and FASTA in the model's letter case."""
    from pfa_ext.core.sample import Sample
    from pfa_ext.formats.samples import format_by_name

    alphabet = model.alphabet
    spelling = symbols or getattr(model, "symbols", None)
    if spelling is None and " " in alphabet.index:
        spelling = "characters"
    sample = read_data(path, symbols=spelling or "tokens", **reading)
    if spelling is None and spells_characters(model) and sample.lengths.max() <= 1:
        sample = Sample(map("".join, sample), ids=sample.ids)  # lines without spaces
    if (reading.get("format") or format_by_name(path)) in ("fasta", "dbn"):
        from pfa_ext.grammar import match_case

        return match_case(sample, alphabet.symbols)
    if {type(symbol) for symbol in alphabet} == {int}:  # a file holds numbers as text
        named = [int(text) if _NUMBER.fullmatch(text) else text for text in sample.alphabet]
        return Sample.from_codes(named, sample.codes, sample.offsets, ids=sample.ids)
    return sample


def read_to_judge(model: Any, path: Path, *, label: str | None = None, **reading: Any) -> Sample:
    """Read sequences to score or parse: each gets its row, whatever its Abbadingo label."""
    return read_for_model(model, path, label=label or "all", **reading)
