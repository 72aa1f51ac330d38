"""`pfa-ext convert`: write a model in another format."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from pfa_ext.cli.options import Rescale
from pfa_ext.cli.output import remark
from pfa_ext.cli.targets import require_targets


def command(
    source: Annotated[Path, typer.Argument(help="The model to read.")],
    target: Annotated[Path, typer.Argument(help="The file to write; its ending is its format.")],
    source_format: Annotated[
        str | None, typer.Option("--from", help="The format to read, whatever the ending.")
    ] = None,
    target_format: Annotated[
        str | None, typer.Option("--to", help="The format to write, whatever the ending.")
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Read decimals as fractions.")] = False,
    rescale: Rescale = False,
    acceptor: Annotated[
        bool, typer.Option("--acceptor", help="Read an AT&T arc's fourth field as its cost.")
    ] = False,
) -> None:
    """Write a model in another format.

    In and out: .json, .att, .sdfa, .pautomac_model.txt, .pcfg, .lt.
    In: FlexFringe's JSON. Out: .dot, .graphml, .pm.
    """
    from pfa_ext.formats import load, save

    require_targets([target], [source])
    model = load(
        source, source_format, exact=exact, rescale=rescale, acceptor=acceptor, on_note=remark
    )
    save(model, target, target_format, on_note=remark)
