"""The options that subcommands share, and the reading of data."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from pfa_ext.cli.output import remark

if TYPE_CHECKING:
    from pfa_ext.core.sample import Sample

Data = Annotated[
    list[Path],
    typer.Argument(help="Files or a folder: lines, event tables, XES, FASTA and more; - is stdin."),
]
Jobs = Annotated[int, typer.Option(help="Threads; -1 is all cores.")]
Rescale = Annotated[
    bool, typer.Option("--rescale", help="Scale each nonterminal's given weights to sum to 1.")
]


_READING: dict[str, tuple[Any, str]] = {
    "--format": (str, "The data's format, such as lines, csv, xlsx, xes, fasta or pautomac."),
    "--encoding": (str, "The encoding of a text that is not UTF-8, such as cp1252."),
    "--symbols": (str, "What a line is made of: tokens or characters."),
    "--delimiter": (str, "What stands between the symbols of a line, or a table's cells."),
    "--comment": (str, "Leave out the lines that start with this."),
    "--blank-lines": (str, "What to make of blank lines: words or skip."),
    "--label": (str, "The words of an Abbadingo file: a label, or all."),
    "--case": (list[str], "The column of case ids, or 'none' for one long stream."),
    "--activity": (list[str], "The column of activities; repeat it to join several."),
    "--time": (list[str], "The column of times, or 'none' for file order; repeat it for several."),
    "--time-format": (str, "The times' format for strptime, such as '%y%m%d %H%M%S'."),
    "--day-first/--month-first": (bool, "How to read a date such as 01/02/2024."),
    "--newest-first/--oldest-first": (bool, "Which way the file runs, for events that tie."),
    "--lifecycle": (str, "The rows that are events: all, or only the complete ones."),
    "--lifecycle-column": (str, "The column that tells starts from ends."),
    "--columns": (list[str], "Name a column of a table with no header; repeat it for each."),
    "--footer": (int, "How many rows at a table's end are no events."),
    "--sheet": (str, "The sheet of a workbook."),
    "--lenient/--strict": (bool, "Leave out events with an empty field; ignore a header's counts."),
}


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every option that a reader's message may name, as its `**reading`."""
    shared = [
        inspect.Parameter(
            flag.split("/")[0].lstrip("-").replace("-", "_"),
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, typer.Option(flag, help=text, show_default=False)],
        )
        for flag, (kind, text) in _READING.items()
    ]
    own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [*(each for each in own if each.kind is not each.VAR_KEYWORD), *shared]
    extended: Any = functools.wraps(command)(lambda **arguments: command(**arguments))
    extended.__signature__ = inspect.Signature(parameters)
    extended.__annotations__ = {each.name: each.annotation for each in parameters}
    return cast("Callable[..., None]", extended)


def read_data(data: Path | list[Path], **options: Any) -> Sample:
    """Call `read_sample`, and say on standard error what was used and what was left out."""
    from pfa_ext.formats import read_sample

    for name in ("case", "time"):
        if [value.lower() for value in options.get(name) or ()] == ["none"]:
            options[name] = False
    if options.get("delimiter") == "\\t":
        options["delimiter"] = "\t"
    paths = data if isinstance(data, list) else [data]
    sources = ["/dev/stdin" if str(path) == "-" else path for path in paths]
    return read_sample(sources, on_note=remark, **options)
