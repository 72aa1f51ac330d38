"""`pfa-ext grammar parse`: the best trees of each sequence under a saved grammar."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pfa_ext.cli import options
from pfa_ext.cli.inputs import load_grammar, read_to_judge
from pfa_ext.cli.output import plain, remark, write_csv
from pfa_ext.core.errors import require_count
from pfa_ext.core.progress import progress

if TYPE_CHECKING:
    from pfa_ext.core.sample import Sample
    from pfa_ext.grammar import Grammar, Parse, Tree

_NAMED_FAILURES = 20


@options.reads_data
def command(
    grammar: Annotated[Path, typer.Argument(help="A grammar: .json, .pcfg or .lt.")],
    data: options.Data,
    best: Annotated[int, typer.Option("--best", "-k", help="How many trees a sequence.")] = 1,
    dot_bracket: Annotated[
        bool, typer.Option("--dot-bracket", help="Give RNA structures in place of trees.")
    ] = False,
    bare: Annotated[
        bool, typer.Option("--bare", help="Print no CSV: a treebank, or FASTA with structures.")
    ] = False,
    rescale: options.Rescale = False,
    jobs: options.Jobs = -1,
    **reading: Any,
) -> None:
    """Print each sequence's best tree as CSV. One without a parse gets -inf and the reason."""
    require_count("--best", best, 1)
    model = load_grammar(grammar, rescale)
    sample = read_to_judge(model, data, **reading)
    results = _results(model, sample, model.parse_all(sample, n_jobs=jobs), best)

    def text(tree: Tree | None) -> str:
        return "" if tree is None else tree.dot_bracket() if dot_bracket else str(tree)

    if not bare:
        header = ["id", "log_probability", "structure" if dot_bracket else "tree", "reason"]
        write_csv(header, ((p.id, p.log_probability, text(p.tree), p.reason) for _, p in results))
        return
    for word, parse in results:
        heading = [f">{parse.id}", "".join(map(str, word))] if dot_bracket else []
        print(*map(plain, [*heading, text(parse.tree)]), sep="\n")


def _results(
    grammar: Grammar, sample: Sample, parses: Iterator[Parse], best: int
) -> Iterator[tuple[Any, Parse]]:
    """Yield each word with each of its trees, and name the failures on standard error."""
    failures = 0
    with progress("Parsing", len(sample)) as advance:
        for word, parse in zip(sample, parses, strict=True):
            failures += parse.log_probability == -math.inf
            if parse.tree is None and failures <= _NAMED_FAILURES:
                remark(f"sequence {parse.id}: {parse.reason}")
            if parse.tree is None or best == 1:
                yield word, parse
            else:
                for tree in grammar.parses(word, best):
                    yield word, parse._replace(tree=tree, log_probability=tree.log_probability or 0)
            advance()
    if failures:
        remark(f"no parse for {failures:,} of {len(sample):,} sequences")
