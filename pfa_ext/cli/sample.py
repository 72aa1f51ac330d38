"""`pfa-ext sample`: random sequences from a model, in a form that the other commands read."""

from __future__ import annotations

import sys
from typing import Annotated, Any

import typer

from pfa_ext.cli.inputs import ModelFile, load_distribution
from pfa_ext.cli.output import cell, plain, remark, write_csv
from pfa_ext.core.alphabet import UNKNOWN


def command(
    model: ModelFile,
    number: Annotated[int, typer.Option("--number", "-n", help="How many sequences.")] = 10,
    seed: Annotated[int | None, typer.Option(min=0, help="Draw the same ones each time.")] = None,
) -> None:
    """Print sequences drawn from a model, one a line.

    Where a token holds a space, a line would not show its ends, so they come as an event table.
    """
    from pfa_ext.formats.samples.recall import spells_characters

    source = load_distribution(model)
    words: list[Any] = list(source.sample(number, seed=seed))
    texts = {symbol: plain(symbol) for symbol in source.alphabet}
    as_characters = spells_characters(source) and UNKNOWN not in texts
    if as_characters or not any(words) or all(text.split() == [text] for text in texts.values()):
        _write_lines(words, texts, "" if as_characters else " ")
    else:
        texts = {symbol: str(cell(text)) for symbol, text in texts.items()}
        _write_events(words, texts)
    if changed := [symbol for symbol, text in texts.items() if text != str(symbol)]:
        remark(f"symbols such as {changed[0]!r} are written like {texts[changed[0]]}, to stay text")


def _write_lines(words: list[Any], texts: dict[Any, str], gap: str) -> None:
    if all(words[: sum(map(bool, words))]):  # blank lines only at the end read as an editor's
        words = sorted(words, key=bool)
    sys.stdout.writelines(gap.join(map(texts.__getitem__, word)) + "\n" for word in words)


def _write_events(words: list[Any], texts: dict[Any, str]) -> None:
    """An empty word is a case whose one row completes no activity."""
    header = ["case", "activity"] if all(words) else ["case", "activity", "lifecycle"]
    rows = (
        (case, *event)[: len(header)]
        for case, word in enumerate(words, 1)
        for event in [(texts[symbol], "complete") for symbol in word] or [("", "none")]
    )
    write_csv(header, rows)
