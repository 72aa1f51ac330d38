"""Fits of several sizes, compared by their free energy."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from pfa_ext.core.errors import ArgumentError, require_count
from pfa_ext.core.parallel import run_jobs
from pfa_ext.core.sample import SampleLike, as_sample
from pfa_ext.core.seeds import Seed
from pfa_ext.grammar.training.all_rules import AllRules
from pfa_ext.grammar.training.descent import Run
from pfa_ext.grammar.training.fit import GrammarFit
from pfa_ext.grammar.training.learn import (
    DEFAULT_NONTERMINALS,
    best_fit,
    entropy_of,
    watched,
    weighted_words,
)
from pfa_ext.grammar.training.monitor import Monitor
from pfa_ext.grammar.training.search import search
from pfa_ext.grammar.training.settings import Settings


class Row(NamedTuple):
    """The figures of one size; each is the attribute of that name of its fit."""

    nonterminals: int
    nonterminals_used: int
    free_energy: float
    bic: float
    log_likelihood: float
    converged: bool


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """Every fit, smallest first. Printing it shows the table."""

    fits: tuple[GrammarFit, ...]

    @property
    def best(self) -> GrammarFit:
        """The fit of the lowest free energy, or for EM, which has none, of the lowest BIC."""
        return min(self.fits, key=lambda fit: fit.free_energy if fit.method == "vb" else fit.bic)

    @property
    def table(self) -> list[Row]:
        """One row a size, ready for `pandas.DataFrame`."""
        return [Row(*(getattr(fit, name) for name in Row._fields)) for fit in self.fits]

    def cells(self) -> tuple[list[str], list[list[str]]]:
        """Return the header and the rows of the table as text, with the best marked."""
        header = ["nonterminals", "used", "free energy", "BIC", "log-likelihood", "converged", ""]
        rows = [
            [f"{value:.2f}" if isinstance(value, float) else str(value) for value in row]
            + ["best" if fit is self.best else ""]
            for fit, row in zip(self.fits, self.table, strict=True)
        ]
        return header, rows

    def __repr__(self) -> str:
        header, rows = self.cells()
        widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
        return "\n".join("  ".join(map(str.rjust, row, widths)).rstrip() for row in (header, *rows))


def select_grammar(
    sample: SampleLike,
    nonterminals: Iterable[int] = range(1, DEFAULT_NONTERMINALS + 1),
    *,
    weights: ArrayLike | None = None,
    seed: Seed = 0,
    n_jobs: int = -1,
    **options: Any,
) -> Selection:
    """Fit each number of nonterminals, as `learn_grammar` does with the same seed and options.

    Ctrl-C returns the sizes that were begun, each with its best fit so far.

    >>> select_grammar({"ab": 50}, range(1, 5)).best.nonterminals
    3
    """
    known = [field.name for field in dataclasses.fields(Settings)]
    for name in options.keys() - set(known):
        raise ArgumentError(f"select_grammar has no option {name}; it has {', '.join(known)}")
    settings = Settings(**{name: value for name, value in options.items() if value is not None})
    given = nonterminals if isinstance(nonterminals, Iterable) else ()
    sizes = {require_count("a number of nonterminals", size, 1) for size in given}
    if not sizes:
        raise ArgumentError("nonterminals lists the sizes to compare, such as range(1, 9)")
    words, totals = weighted_words(as_sample(sample), weights)
    within = n_jobs if len(sizes) == 1 else 1
    # The largest goes first, so that no worker is left alone with it at the end.
    models = [AllRules(size, words, totals, settings, within) for size in sorted(sizes)[::-1]]
    with watched(len(models)) as monitors:
        jobs = list(zip(models, monitors, strict=True))
        runs = run_jobs(partial(_search, entropy_of(seed), within), jobs, n_jobs)
        for monitor, run in zip(monitors, runs, strict=True):
            monitor.finished = run
    begun = [(model, monitor) for model, monitor in jobs if monitor.finished or monitor.best]
    return Selection(tuple(best_fit(*job) for job in reversed(begun)))


def _search(entropy: int, n_jobs: int, job: tuple[AllRules, Monitor]) -> Run:
    return search(job[0], entropy, n_jobs, job[1])
