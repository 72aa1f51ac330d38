"""`pfa-ext grammar learn`: a grammar from sequences or a treebank, or new weights for one."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pfa_ext.cli import options
from pfa_ext.cli.inputs import load_grammar
from pfa_ext.cli.output import plain, remark
from pfa_ext.cli.targets import require_targets
from pfa_ext.core.errors import PfaError
from pfa_ext.core.printable import counted

if TYPE_CHECKING:
    from pfa_ext.grammar import Grammar, GrammarFit

Method = Annotated[str, typer.Option(help="vb (variational Bayes) or em.")]
Model = Annotated[str, typer.Option(help="pcfg, or given-length for the paper's model.")]
RulePrior = Annotated[float, typer.Option(help="The pseudocount of a rule that branches.")]
TerminalPrior = Annotated[float, typer.Option(help="The pseudocount of a rule that emits.")]
Restarts = Annotated[int, typer.Option(help="The number of random starts.")]
MaxIterations = Annotated[int | None, typer.Option(help="The most updates.  [default: 2000]")]
Tolerance = Annotated[float, typer.Option(help="Stop at this relative gain in a round.")]
Seed = Annotated[int, typer.Option(help="The seed of the random starts.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Save the grammar: .json, .pcfg or .lt.")
]

_NAMED_SKIPS = 20


@options.reads_data
def command(
    data: options.Data,
    output: Output = None,
    nonterminals: Annotated[
        int | None, typer.Option("--nonterminals", "-k", help="At most this many.  [default: 8]")
    ] = None,
    start: Annotated[Path | None, typer.Option(help="Retrain the rules of this grammar.")] = None,
    rescale: options.Rescale = False,
    skip_underivable: Annotated[
        bool, typer.Option("--skip-underivable", help="Leave out what --start cannot derive.")
    ] = False,
    draw: Annotated[Path | None, typer.Option(help="Draw the grammar in this file.")] = None,
    method: Method = "vb",
    model: Model = "pcfg",
    rule_prior: RulePrior = 0.02,
    terminal_prior: TerminalPrior = 0.1,
    restarts: Restarts = 8,
    max_iterations: MaxIterations = None,
    tolerance: Tolerance = 1e-7,
    seed: Seed = 0,
    jobs: options.Jobs = -1,
    **reading: Any,
) -> None:
    """Learn a grammar, and print it or save it. Ctrl-C keeps the best fit so far.

    A treebank gives its own rules, unless --nonterminals or --start asks to learn from its words.
    """
    from pfa_ext.drawing.render import format_of
    from pfa_ext.formats.models import format_to_save
    from pfa_ext.formats.samples import format_by_name
    from pfa_ext.grammar import learn_grammar

    require_targets([output, draw], [*data, start])
    if output is not None:
        format_to_save("grammar", output)
    if draw is not None:
        format_of(draw)
    if (
        (reading["format"] or format_by_name(data[0])) == "trees"
        and start is None
        and nonterminals is None
    ):
        _deliver(_read_off(data, reading["encoding"]), output, draw)
        return
    given = None if start is None else load_grammar(start, rescale)
    fit = learn_grammar(
        options.read_data(data, like=given, **reading),
        nonterminals,
        start=given,
        method=method,  # type: ignore[arg-type]
        model=model,  # type: ignore[arg-type]
        rule_prior=rule_prior,
        terminal_prior=terminal_prior,
        restarts=restarts,
        max_iterations=max_iterations,
        tolerance=tolerance,
        skip_underivable=skip_underivable,
        seed=seed,
        n_jobs=jobs,
    )
    _describe(fit)
    _deliver(fit.grammar, output, draw)


def save_or_print(grammar: Grammar, output: Path | None) -> None:
    """Save a grammar. With no file, or one that cannot be written, print it, so it is not lost."""
    from pfa_ext.formats import save

    text = "\n".join(map(plain, str(grammar).splitlines()))
    if output is None:
        print(text)
        return
    try:
        save(grammar, output, on_note=remark)
    except PfaError:
        print(text)
        raise


def _deliver(grammar: Grammar, output: Path | None, picture: Path | None) -> None:
    save_or_print(grammar, output)
    if picture is not None:
        from pfa_ext.drawing import draw

        draw(grammar, picture)


def _read_off(treebank: list[Path], encoding: str | None) -> Grammar:
    from pfa_ext.formats.trees import read_trees
    from pfa_ext.grammar import Grammar

    trees = [tree for path in treebank for tree in read_trees(path, encoding)]
    grammar = Grammar.from_trees(trees).with_symbols("tokens")
    remark(f"read {counted(len(grammar.rules), 'rule')} off {counted(len(trees), 'tree')}")
    return grammar


def _describe(fit: GrammarFit) -> None:
    if fit.skipped:
        names = ", ".join(fit.skipped[:_NAMED_SKIPS]) + ", ..." * (len(fit.skipped) > _NAMED_SKIPS)
        remark(f"left out as underivable ({len(fit.skipped):,}): {names}")
    if fit.interrupted:  # the log-likelihood would take another E-step
        remark(f"Interrupted: keeping the best fit so far, from update {len(fit.history):,}.")
        return
    energy = f", free energy {fit.free_energy:.4f}" if fit.method == "vb" else ""
    remark(
        f"{fit.nonterminals_used} of {counted(fit.nonterminals, 'nonterminal')} and "
        f"{counted(len(fit.grammar.rules), 'rule')} in use; "
        f"log-likelihood {fit.log_likelihood:.4f}{energy}"
    )
    remark(f"{'converged' if fit.converged else 'not converged'} at update {len(fit.history):,}")
