"""The options that subcommands share, and the reading of data."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

import typer

from pfa_ext.cli.output import remark

if TYPE_CHECKING:
    from pfa_ext.core.sample import Sample

Data = Annotated[
    Path,
    typer.Argument(help="Lines, an event table, XES, FASTA, Abbadingo or PAutomaC; - is stdin."),
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format", help="The data's format: lines, csv, tsv, xes, fasta, abbadingo or pautomac."
    ),
]
Symbols = Annotated[
    str | None, typer.Option("--symbols", help="What a line is made of: tokens or characters.")
]
Case = Annotated[str | None, typer.Option("--case", help="The column of case ids.")]
Activity = Annotated[str | None, typer.Option("--activity", help="The column of activities.")]
Time = Annotated[
    str | None, typer.Option("--time", help="The column of times, or 'none' for file order.")
]
Lifecycle = Annotated[
    str, typer.Option("--lifecycle", help="The events that count: complete or all.")
]
DayFirst = Annotated[
    bool | None,
    typer.Option("--day-first/--month-first", help="How to read a date such as 01/02/2024."),
]
Label = Annotated[
    str | None, typer.Option("--label", help="The words of an Abbadingo file: a label, or all.")
]
BlankLines = Annotated[
    str | None, typer.Option("--blank-lines", help="What to make of blank lines: words or skip.")
]
Lenient = Annotated[
    bool,
    typer.Option(
        "--lenient",
        help="Leave out events with an empty field, and ignore the counts in a header.",
    ),
]
Jobs = Annotated[int, typer.Option(help="Threads; -1 is all cores.")]
Rescale = Annotated[
    bool, typer.Option("--rescale", help="Scale each nonterminal's given weights to sum to 1.")
]


def _reading_options(
    *,
    format: Format = None,
    symbols: Symbols = None,
    case: Case = None,
    activity: Activity = None,
    time: Time = None,
    lifecycle: Lifecycle = "complete",
    day_first: DayFirst = None,
    label: Label = None,
    blank_lines: BlankLines = None,
    lenient: Lenient = False,
) -> None:
    """Only the signature is used."""


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every option that a reader's message may name, as its `**reading`."""
    shared = inspect.signature(_reading_options, eval_str=True).parameters.values()
    own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [*(each for each in own if each.kind is not each.VAR_KEYWORD), *shared]
    extended: Any = functools.wraps(command)(lambda **arguments: command(**arguments))
    extended.__signature__ = inspect.Signature(parameters)
    extended.__annotations__ = {each.name: each.annotation for each in parameters}
    return cast("Callable[..., None]", extended)


def read_data(path: Path, *, time: str | None = None, **options: Any) -> Sample:
    """Call `read_sample`, and say on standard error what was used and what was left out."""
    from pfa_ext.formats import read_sample

    order: str | Literal[False] | None = False if time and time.lower() == "none" else time
    source = "/dev/stdin" if str(path) == "-" else path
    return read_sample(source, time=order, on_note=remark, **options)
