"""The program: it finds the subcommand, runs it, and turns an error into one message."""

from __future__ import annotations

import gc
import io
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from pfa_ext import __version__
from pfa_ext.cli.output import remark
from pfa_ext.core import progress
from pfa_ext.core.errors import PfaError

_COMMANDS = ("learn", "score", "sample", "show", "draw", "convert", "compare", "verify")
_GRAMMAR_COMMANDS = ("learn", "select", "parse")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"pfa-ext {__version__}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Learn, use and draw stochastic automata and grammars."""


def _grammar() -> None:
    """Learn stochastic grammars, choose their size, and parse with them."""


def _add(group: typer.Typer, names: Sequence[str], prefix: str, wanted: Sequence[str]) -> None:
    """Register subcommands; only the wanted one is imported, which keeps start-up short."""
    for name in wanted if wanted and wanted[0] in names else names:
        group.command(name)(import_module(f"pfa_ext.cli.{prefix}{name}").command)


def _build(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_program,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    first = arguments[0] if arguments else None
    if first != "grammar":
        _add(app, _COMMANDS, "", arguments[:1])
    if first not in _COMMANDS:
        grammar = typer.Typer(callback=_grammar, no_args_is_help=True, rich_markup_mode=None)
        _add(grammar, _GRAMMAR_COMMANDS, "grammar_", arguments[1:2])
        app.add_typer(grammar, name="grammar")
    return app


def _own_process() -> None:
    """Make the process-wide settings, which only the program may."""
    progress.is_program = True
    gc.set_threshold(50_000)  # by default the collector takes a fifth of the start-up
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly before `head`, as filters do
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # results are read back as UTF-8


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line. Bad input ends in one message and exit status 2.

    Given `arguments`, it runs inside the caller's process, and changes none of its settings.
    """
    if arguments is None:
        _own_process()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        try:
            _build(arguments)(arguments, prog_name="pfa-ext")
        finally:
            sys.stdout.flush()
    except PfaError as error:
        _fail(str(error))
    except MemoryError:
        _fail("out of memory; give a smaller input, or ask for less at a time")
    except OSError as error:
        if error.filename is None and progress.is_program:
            sys.stdout = io.StringIO()  # Python would flush the failed stream again as it ends
        _fail(f"{error.filename or 'cannot write the results'}: {error.strerror or error}")


def _fail(message: str) -> NoReturn:
    remark(f"error: {message}")
    sys.exit(2)
