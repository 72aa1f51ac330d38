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
    from pfa_ext.grammar import Grammar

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


def read_to_judge(model: Any, data: Any, *, label: str | None = None, **reading: Any) -> Sample:
    """Read sequences to score or parse: each gets its row, whatever its Abbadingo label."""
    return read_data(data, like=model, label=label or "all", **reading)
