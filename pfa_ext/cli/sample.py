"""`pfa-ext sample`: random sequences from a model, in a form that the other commands read."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from pfa_ext.cli.inputs import ModelFile, load_distribution
from pfa_ext.cli.output import plain, write_csv


def command(
    model: ModelFile,
    number: Annotated[int, typer.Option("--number", "-n", help="How many sequences.")] = 10,
    seed: Annotated[int | None, typer.Option(min=0, help="Draw the same ones each time.")] = None,
) -> None:
    """Print sequences drawn from a model, one a line.

    Where a token holds a space, a line would not show its ends, so they come as an event table.
    """
    source = load_distribution(model)
    words = source.sample(number, seed=seed)
    alphabet = source.alphabet
    texts = {symbol: plain(symbol) for symbol in alphabet}
    as_characters = alphabet.is_characters and getattr(source, "symbols", None) != "tokens"
    if as_characters or all(text.split() == [text] for text in texts.values()):
        join = ("" if as_characters else " ").join
        sys.stdout.writelines(join(map(texts.__getitem__, word)) + "\n" for word in words)
    else:
        events = ((case, texts.get(a, "")) for case, w in enumerate(words, 1) for a in w or [None])
        write_csv(["case", "activity"], events)
