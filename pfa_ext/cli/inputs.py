"""A saved model, and data read in the way that the model spells its words."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pfa_ext.cli.options import read_data
from pfa_ext.cli.output import remark
from pfa_ext.core.errors import ArgumentError

if TYPE_CHECKING:
    from pfa_ext.core.sample import Sample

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


def read_for_model(model: Any, path: Path, *, symbols: str | None = None, **reading: Any) -> Sample:
    """Read lines as the model's tokens or characters, and FASTA in the model's letter case."""
    from pfa_ext.core.sample import Sample
    from pfa_ext.formats.samples import format_by_name

    alphabet = model.alphabet if hasattr(model, "alphabet") else model.table.alphabet
    spelling = symbols or getattr(model, "symbols", None)
    if spelling is None and " " in alphabet.index:
        spelling = "characters"
    sample = read_data(path, symbols=spelling or "tokens", **reading)
    if spelling is None and alphabet.is_characters and sample.lengths.max() <= 1:
        sample = Sample(map("".join, sample), ids=sample.ids)  # lines without spaces
    if (reading.get("format") or format_by_name(path)) in ("fasta", "dbn"):
        from pfa_ext.grammar import match_case

        return match_case(sample, alphabet.symbols)
    if all(isinstance(symbol, int) for symbol in alphabet):  # a file holds numbers as text
        numbers = {str(symbol): symbol for symbol in alphabet}
        named = [numbers.get(text, (text,)) for text in sample.alphabet]
        return Sample.from_codes(named, sample.codes, sample.offsets, ids=sample.ids)
    return sample
