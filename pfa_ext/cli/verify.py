"""`pfa-ext verify`: check the claims of the two papers by computation."""

from __future__ import annotations

import json
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated

import typer

from pfa_ext.cli.output import print_table
from pfa_ext.core.progress import note

if TYPE_CHECKING:
    from pfa_ext.theory.claims import Result

_LEAST_TEXT_WIDTH = 40


def command(
    claims: Annotated[
        list[str] | None,
        typer.Argument(help="Claims such as pfa/theorem-3, or a paper: pfa or scfg. Default: all."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the rows as JSON.")] = False,
    only_list: Annotated[bool, typer.Option("--list", help="Name the claims; run none.")] = False,
) -> None:
    """Check the papers' claims by computation. The exit status is 1 if one fails."""
    from pfa_ext.theory.claims import Verdict, all_claims, run_claims, select_claims

    named = (claim for name in claims or () for claim in select_claims(name))
    chosen = list(dict.fromkeys(named)) or all_claims()
    if only_list:
        print_table(["claim", "statement"], [(claim.name, claim.statement) for claim in chosen])
        return
    report = run_claims(chosen)
    if as_json:
        print(json.dumps([row._asdict() for row in report], indent=2))
    else:
        print_table(["claim", "verdict", "statement, and what was computed"], _wrapped(report))
    if not report.passed:
        note(f"failed: {', '.join(row.claim for row in report if row.verdict is Verdict.FAILED)}")
        raise typer.Exit(1)


def _wrapped(report: Sequence[Result]) -> Iterator[tuple[str, ...]]:
    """Spread each row's prose over the lines that fit the terminal."""
    used = max(len(row.claim) for row in report) + max(len(row.verdict) for row in report) + 4
    width = max(shutil.get_terminal_size((120, 0)).columns - used, _LEAST_TEXT_WIDTH)
    for row in report:
        computed = textwrap.wrap(row.computed, width, initial_indent="  ", subsequent_indent="  ")
        lines = [*textwrap.wrap(row.statement, width), *computed]
        yield from zip_longest([row.claim], [str(row.verdict)], lines, fillvalue="")
