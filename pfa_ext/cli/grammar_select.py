"""`pfa-ext grammar select`: grammars of several sizes, compared by free energy and BIC."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from pfa_ext.cli import grammar_learn as learn
from pfa_ext.cli import options
from pfa_ext.cli.output import print_table, remark
from pfa_ext.cli.targets import require_targets
from pfa_ext.core.errors import ArgumentError


@options.reads_data
def command(
    data: options.Data,
    output: learn.Output = None,
    nonterminals: Annotated[
        str, typer.Option("--nonterminals", "-k", help="The sizes: 1-8, 2,4,8, or 5 for 1-5.")
    ] = "1-8",
    plot: Annotated[Path | None, typer.Option(help="Plot the free energy in this file.")] = None,
    method: learn.Method = "vb",
    model: learn.Model = "pcfg",
    rule_prior: learn.RulePrior = 0.02,
    terminal_prior: learn.TerminalPrior = 0.1,
    restarts: learn.Restarts = 8,
    max_iterations: learn.MaxIterations = None,
    tolerance: learn.Tolerance = 1e-7,
    seed: learn.Seed = 0,
    jobs: options.Jobs = -1,
    **reading: Any,
) -> None:
    """Fit each number of nonterminals, print a row for each, and save the best."""
    from pfa_ext.drawing.plots import plot_format, plot_selection
    from pfa_ext.formats.models import format_to_save
    from pfa_ext.grammar import select_grammar

    sizes = _sizes(nonterminals)
    require_targets([output, plot], data)
    if output is not None:
        format_to_save("grammar", output)
    if plot is not None:
        plot_format(plot)
    selection = select_grammar(
        options.read_data(data, **reading),
        sizes,
        method=method,
        model=model,
        rule_prior=rule_prior,
        terminal_prior=terminal_prior,
        restarts=restarts,
        max_iterations=max_iterations,
        tolerance=tolerance,
        seed=seed,
        n_jobs=jobs,
    )
    if any(fit.interrupted for fit in selection.fits):
        remark("Interrupted: keeping the best fits so far.")
    if output is not None:  # first, since a closed pipe ends the program
        learn.save_or_print(selection.best.grammar, output)
    if plot is not None:
        plot_selection(selection, plot)
    print_table(*selection.cells())


def _sizes(text: str) -> list[int]:
    parts = [re.fullmatch(r" *([1-9]\d{0,2})(?:-(\d{1,3}))? *", part) for part in text.split(",")]
    ranges = [range(int(part[1]), int(part[2] or part[1]) + 1) for part in parts if part]
    if len(ranges) < len(parts) or not all(ranges):
        raise ArgumentError(f"--nonterminals takes sizes such as 1-8 or 2,4,8, not {text!r}")
    if text.strip().isdigit():
        return list(range(1, int(text) + 1))
    return [size for sizes in ranges for size in sizes]
