"""`learn_grammar`: the entrance to training."""

from __future__ import annotations

import contextlib
import reprlib
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from pfa_ext.core.alphabet import Word
from pfa_ext.core.arrays import Floats
from pfa_ext.core.errors import ArgumentError, WordError, require_count
from pfa_ext.core.progress import progress
from pfa_ext.core.sample import Sample, SampleLike, as_sample
from pfa_ext.core.seeds import Seed, generator
from pfa_ext.grammar.compiled_form import RuleExpectations
from pfa_ext.grammar.model import Grammar
from pfa_ext.grammar.scoring.scorer import reason_against
from pfa_ext.grammar.training.all_rules import AllRules
from pfa_ext.grammar.training.fit import GrammarFit, finish
from pfa_ext.grammar.training.given_rules import GivenRules
from pfa_ext.grammar.training.monitor import Monitor
from pfa_ext.grammar.training.objective import Objective
from pfa_ext.grammar.training.search import retrain, search
from pfa_ext.grammar.training.settings import Method, Model, Settings

DEFAULT_NONTERMINALS = 8


def learn_grammar(
    sample: SampleLike,
    nonterminals: int | None = None,
    *,
    start: Grammar | None = None,
    method: Method = Settings.method,
    model: Model = Settings.model,
    rule_prior: float = Settings.rule_prior,
    terminal_prior: float = Settings.terminal_prior,
    weights: ArrayLike | None = None,
    restarts: int = Settings.restarts,
    max_iterations: int | None = None,
    tolerance: float = Settings.tolerance,
    accelerate: bool | None = None,
    moves: bool = True,
    skip_underivable: bool = False,
    seed: Seed = 0,
    n_jobs: int = -1,
) -> GrammarFit:
    """Learn a grammar of at most `nonterminals` (8), or new weights for the rules of `start`.

    The default is variational Bayes (Hosino, Watanabe and Watanabe 2006), whose free energy drops
    the rules and nonterminals that the sample does not need. Ctrl-C returns the best fit so far.

    Parameters
    ----------
    method : "vb", or "em" for maximum likelihood.
    model : "pcfg", or "given-length", the paper's, which normalises branching and emission apart.
    rule_prior, terminal_prior : the paper's φ0 and ξ0, for rules without a prior of their own.
    weights : a fractional count for each word of the sample.
    restarts, moves : the number of random starts, and whether to merge, delete and split
        nonterminals. Neither applies to `start`.
    max_iterations, tolerance : stop after so many updates (2,000), or when a round lowers the
        objective by at most this share of it.
    accelerate : use SQUAREM. It is on unless both `start` and `max_iterations` are given, so
        that five iterations from a grammar are the textbook's five.
    skip_underivable : leave out the sequences that `start` cannot derive, instead of refusing.
    seed, n_jobs : the result depends on the seed, and not on the number of workers.

    >>> coin = Grammar.from_string("S -> 'a' | 'b'")
    >>> print(learn_grammar(["a", "a", "a", "b"], start=coin, method="em").grammar.rules[0])
    S -> 'a' [0.75]
    """
    if accelerate is None:
        accelerate = start is None or max_iterations is None
    settings = Settings(
        method,
        model,
        rule_prior,
        terminal_prior,
        restarts,
        max_iterations,
        tolerance,
        accelerate,
        moves,
    )
    sample = as_sample(sample)
    objective: Objective
    skipped: tuple[str, ...] = ()
    if start is None:
        size = DEFAULT_NONTERMINALS if nonterminals is None else nonterminals
        size = require_count("nonterminals", size, 1)
        objective = AllRules(size, *weighted_words(sample, weights), settings, n_jobs)
    elif nonterminals is not None:
        raise ArgumentError("start fixes the nonterminals; give either start or nonterminals")
    elif not isinstance(start, Grammar):
        raise ArgumentError(
            f"start is a Grammar, not a {type(start).__name__}; use Grammar.from_string or load"
        )
    else:
        words, totals, skipped = _derivable(start, sample, weights, skip_underivable, n_jobs)
        objective = GivenRules(start, words, totals, settings, n_jobs)
    with watched(1) as [monitor]:
        if isinstance(objective, AllRules):
            search(objective, entropy_of(seed), n_jobs, monitor)
        else:
            retrain(objective, monitor)
    return best_fit(objective, monitor, skipped)


def weighted_words(sample: Sample, weights: ArrayLike | None) -> tuple[Sample, Floats]:
    """Return the distinct words of positive weight, so that each is computed once."""
    words, totals, _ = sample.distinct(weights)
    if not totals.any():
        raise WordError("there is nothing to learn from: give at least one word of positive weight")
    return words.select(np.flatnonzero(totals)), totals[totals > 0]


def entropy_of(seed: Seed) -> int:
    """Return the number from which all the random streams of a search derive."""
    return int(generator(seed).integers(2**63))


@contextlib.contextmanager
def watched(searches: int) -> Iterator[Sequence[Monitor]]:
    """Show progress, and end the block quietly on Ctrl-C if there is a result to keep."""
    with progress("Learning the grammar") as advance:
        monitors = [Monitor(advance) for _ in range(searches)]
        try:
            yield monitors
        except KeyboardInterrupt:
            if all(monitor.best is None for monitor in monitors):
                raise


def best_fit(objective: Objective, monitor: Monitor, skipped: tuple[str, ...] = ()) -> GrammarFit:
    """Return the fit of a search that finished, or that got somewhere before an interrupt."""
    run = monitor.finished or monitor.best
    assert run is not None
    return finish(objective, run, interrupted=monitor.finished is None, skipped=skipped)


def _derivable(
    grammar: Grammar, sample: Sample, weights: ArrayLike | None, skip: bool, n_jobs: int
) -> tuple[Sample, Floats, tuple[str, ...]]:
    """Return the weighted words that the grammar derives, and the ids of the other sequences."""
    words, totals = weighted_words(sample, weights)
    logs = RuleExpectations(grammar, words, n_jobs).log_inside(grammar.table.vector)
    is_derived = logs > -np.inf
    if is_derived.all():
        return words, totals, ()
    failed = set(map(tuple, words.select(np.flatnonzero(~is_derived)).entries()))
    named = [(name, w) for name, w in zip(sample.ids, sample, strict=True) if tuple(w) in failed]
    if not skip or not is_derived.any():
        raise WordError(_refusal(grammar, named, can_skip=bool(is_derived.any())))
    ids = tuple(name for name, _ in named)
    return words.select(np.flatnonzero(is_derived)), totals[is_derived], ids


def _refusal(grammar: Grammar, named: Sequence[tuple[str, Word]], *, can_skip: bool) -> str:
    name, word = named[0]
    reason = reason_against(grammar.table, word)
    others = f", nor {len(named) - 1:,} more" if named[1:] else ""
    mend = ", or leave them out with skip_underivable=True (--skip-underivable)" if can_skip else ""
    return (
        f"the grammar cannot derive sequence {name}, {reprlib.repr(word)} ({reason}){others}; "
        f"add the rules that such sequences need{mend}"
    )
