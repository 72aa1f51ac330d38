"""`pfa-ext draw`: the picture of a saved model, or of the differences between two."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from pfa_ext.cli.inputs import ModelFile
from pfa_ext.cli.output import remark
from pfa_ext.cli.targets import require_targets


def command(
    model: ModelFile,
    other: Annotated[
        Path | None, typer.Argument(help="A second automaton, to show where the two differ.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .svg, .png or .pdf file. Default: print SVG."),
    ] = None,
    word: Annotated[
        str | None,
        typer.Option(
            "--word",
            help="Show this word's path, or for a grammar its best parse. "
            "Put commas or spaces between symbols.",
        ),
    ] = None,
    coverage: Annotated[
        float | None,
        typer.Option("--coverage", help="The share of the traffic to show; 1 is everything."),
    ] = None,
    horizontal: Annotated[
        bool | None,
        typer.Option("--horizontal/--vertical", help="Default: whichever fits a page better."),
    ] = None,
) -> None:
    """Draw a model, a word's path through it, or the differences between two."""
    from pfa_ext.drawing import draw
    from pfa_ext.formats import load
    from pfa_ext.grammar import Grammar

    require_targets([output], [model, other])
    subject: Any = load(model, on_note=remark)
    symbols = None if word is None else _split(word, subject)
    if isinstance(subject, Grammar) and symbols is not None:
        subject, symbols = subject.parse(symbols), None
    against = None if other is None else load(other, on_note=remark)
    layout = draw(
        subject, output, word=symbols, coverage=coverage, against=against, horizontal=horizontal
    )
    if output is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(layout.draw(format="svg"))


def _split(text: str, model: Any) -> list[Any]:
    """Read a word in the way that finds most of the model's symbols: whole, or in pieces."""
    known = {str(symbol): symbol for symbol in model.alphabet}
    readings = [text.split(), [piece.strip() for piece in text.split(",")]]
    if all(len(name) == 1 for name in known):
        readings.insert(0, list(text))

    def unknown(pieces: list[str]) -> int:
        return sum(len(piece) or 1 for piece in pieces if piece not in known)

    return [known.get(piece, piece) for piece in min(readings, key=unknown)]
