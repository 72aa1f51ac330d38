"""Best and k-best parses, as trees in the grammar's own rules."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from pfa_ext.core.arrays import Codes, Ints
from pfa_ext.core.errors import LimitError
from pfa_ext.core.parallel import run_jobs, run_stoppable
from pfa_ext.core.sample import Sample
from pfa_ext.core.weights import Kind, log_weight
from pfa_ext.grammar.binarisation import NONE
from pfa_ext.grammar.parsing.best_costs import Chart, fill_chart, step_costs
from pfa_ext.grammar.parsing.ranking import ranked_steps
from pfa_ext.grammar.rule import Rule
from pfa_ext.grammar.scoring.scorer import reason_against
from pfa_ext.grammar.table import RuleTable
from pfa_ext.grammar.tree import Tree, tree_of

MAX_CHART_BYTES = 2**32
"""The most memory that the chart of one word may need."""

_SMALL_WORK = 50_000_000  # sums that array operations do before a kernel could load
_SPLIT_WORK = 2_000  # what a call to numpy costs, in such sums
_SHARE, _BLOCK = 32, 512  # words in one job, and between two deliveries


class Parse(NamedTuple):
    """One sequence's best tree; or `None`, a log probability of -inf, and the reason."""

    id: str
    tree: Tree | None
    log_probability: float
    reason: str | None


class Parser:
    """A grammar indexed for parsing. Small exact problems are solved without the compiler."""

    def __init__(self, table: RuleTable, rules: Sequence[Rule]) -> None:
        self._table, self._rules, self._costs = table, rules, step_costs(table)
        self._logs = np.array(list(map(log_weight, table.weights)))
        self._longest = math.isqrt(MAX_CHART_BYTES // (4 * len(self._costs.empty))) - 2
        self._spent = 0.0

    def best_trees(self, codes: Sequence[int], k: int) -> list[Tree]:
        """Return the `k` most probable trees of a coded word, or all if there are fewer."""
        word = np.array(codes, dtype=np.int32)
        derivations = self._derivations(word, k, self._is_worth_compiling(np.array([len(word)])))
        trees = list(map(self._tree, derivations))
        if len(trees) > 1:  # rounding may have swapped neighbours
            is_exact = self._table.kind is Kind.EXACT
            trees.sort(key=lambda t: -((t.probability if is_exact else t.log_probability) or 0))
        return trees

    def parse_all(self, sample: Sample, n_jobs: int) -> Iterator[Parse]:
        """Check a whole sample at once, and then parse it block by block, in its order."""
        entries = np.repeat(np.arange(len(sample.counts)), sample.counts)
        if len(entries):
            longest = int(sample.lengths[entries].argmax())
            self._require_length(len(sample[longest]), f"sequence {sample.ids[longest]}")
        codes = sample.codes_in(self._table.alphabet)
        compiled = self._is_worth_compiling(sample.lengths)

        def derive(share: Sequence[int]) -> list[list[Ints]]:
            words = (codes[sample.offsets[entry] : sample.offsets[entry + 1]] for entry in share)
            return [self._derivations(word, 1, compiled) for word in words]

        def block(first: int) -> Iterator[Parse]:
            own = entries[first : first + _BLOCK].tolist()
            distinct = sorted(set(own))
            shares = [distinct[at : at + _SHARE] for at in range(0, len(distinct), _SHARE)]
            found = dict(zip(distinct, chain(*run_jobs(derive, shares, n_jobs)), strict=True))
            for name, entry in zip(sample.ids[first : first + _BLOCK], own, strict=True):
                if found[entry]:
                    (rules,) = found[entry]
                    yield Parse(name, self._tree(rules), float(self._logs[rules].sum()), None)
                else:
                    reason = reason_against(self._table, sample.entry(entry))
                    yield Parse(name, None, -math.inf, reason)

        return chain.from_iterable(map(block, range(0, len(entries), _BLOCK)))

    def _require_length(self, length: int, name: str) -> None:
        """Refuse a word whose chart may not fit in memory."""
        if length > self._longest:
            raise LimitError(
                f"{name} has {length:,} symbols, but with this grammar the limit is "
                f"{self._longest:,} (a chart of {MAX_CHART_BYTES >> 30} GiB); split it"
            )

    def _steps(self, length: Any) -> Any:
        """Return the most sums that the chart of a word takes, for one length or an array."""
        return len(self._costs.cost) * (length + 2.0) ** 3 / 6

    def _is_worth_compiling(self, lengths: Ints) -> bool:
        """Add up the work asked for so far, so that a loop of small words turns to the kernel."""
        self._spent += np.sum(self._steps(lengths) + _SPLIT_WORK * (lengths + 2.0) ** 2)
        return self._table.kind is Kind.FLOAT or self._spent > _SMALL_WORK

    def _derivations(self, word: Codes, k: int, compiled: bool) -> list[Ints]:
        """Return the positions of the rules of the best leftmost derivations."""
        word, terminals = np.array(word, np.int32), len(self._costs.terminal_offsets) - 1
        self._require_length(len(word), "the word")
        if (word.view(np.uint32) >= terminals).any():  # as is a foreign symbol's negative code
            return []
        if compiled:
            from pfa_ext.grammar.parsing import viterbi

            steps = self._steps(len(word))
            if k == 1:
                best = run_stoppable(viterbi.best_steps, self._costs, word, steps=steps)
                return [self._rules_of(best)] if len(best) else []
            chart = Chart(*run_stoppable(viterbi.fill_chart, self._costs, word, steps=steps)[:2])
        else:
            chart = fill_chart(self._costs, word)
        return list(map(self._rules_of, islice(ranked_steps(self._costs, chart, word), k)))

    def _rules_of(self, steps: Sequence[int] | Ints) -> Ints:
        rules = self._table.steps.rule[steps]
        return np.asarray(rules[rules != NONE])

    def _tree(self, rules: Ints) -> Tree:
        return tree_of([self._rules[position] for position in rules.tolist()])
