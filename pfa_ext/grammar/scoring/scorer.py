"""Total weights of words and expected counts of rules: exact, or in floats without underflow."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from pfa_ext.core.alphabet import FOREIGN, Word
from pfa_ext.core.arrays import Floats, Ints
from pfa_ext.core.errors import WordError
from pfa_ext.core.sample import Sample
from pfa_ext.core.weights import Kind, Weight, from_flint, log_weight, to_flint
from pfa_ext.grammar.chart_form import Weighting
from pfa_ext.grammar.scoring.lengths import log_length_masses
from pfa_ext.grammar.scoring.sparse_chart import SparseChart
from pfa_ext.grammar.table import RuleTable, Vector

_SMALL_WORK = 200_000  # products that Python does before a kernel could load
_LEAST_FLOAT = Fraction(1, 10**150)  # an exact weight below this may vanish in a float product


class Scorer:
    """The inside algorithm for one table, with what it needs built on first use."""

    def __init__(self, table: RuleTable) -> None:
        self.table = table

    @cached_property
    def floats(self) -> Weighting:
        """The chart rules' weights as floats."""
        return self.table.form.weigh(self.table.vector.astype(float))

    @cached_property
    def own(self) -> Weighting:
        """The chart rules' weights in the table's arithmetic."""
        is_exact = self.table.kind is Kind.EXACT
        return self.table.form.weigh(self.table.vector) if is_exact else self.floats

    def probability(self, codes: Sequence[int]) -> Weight:
        """Return the total weight of a coded word's trees."""
        table = self.table
        if FOREIGN in codes:
            return table.kind.zero
        if not codes:
            return table.kind.convert(self.own.empty[table.start])
        if table.kind is Kind.EXACT:
            total = self._exact_chart.inside(codes)
            return table.kind.zero if total is None else from_flint(total)
        if self._is_small(np.array([len(codes)])):
            return float(self._wide_chart.inside(codes) or 0)
        return math.exp(self.log_probabilities(Sample([table.alphabet.decode(codes)]))[0])

    def conditional_probability(self, codes: Sequence[int]) -> Weight:
        """Return a coded word's probability among the words of its length."""
        if self.table.kind is Kind.FLOAT and FOREIGN not in codes:
            word = Sample([self.table.alphabet.decode(codes)])
            return math.exp(self.log_probabilities(word, given_length=True)[0])
        weight = self.probability(codes)
        return weight and weight / self._blind.probability([0] * len(codes))

    def log_probabilities(
        self, sample: Sample, *, given_length: bool = False, n_jobs: int = -1
    ) -> Floats:
        """Return a value for each entry of a sample, computing each different word once."""
        words, _, inverse = sample.distinct()
        if self._is_beyond_floats:
            exact = self.conditional_probability if given_length else self.probability
            return np.array([log_weight(exact(word)) for word in self._coded(words)])[inverse]
        if self._is_small(words.lengths):
            logs = np.array(list(map(self._log_inside, self._coded(words))))
        else:
            from pfa_ext.grammar.compiled_form import RuleExpectations

            logs = RuleExpectations(self.table, words, n_jobs).log_inside(self.table.vector)
        if given_length:
            found = np.isfinite(logs)
            lengths = words.lengths[found]
            masses = log_length_masses(self.table.form.rules, self.floats, lengths.max(initial=0))
            logs[found] = np.minimum(logs[found] - masses[lengths, self.table.start], 0)
        return logs[inverse]

    def expected_counts(self, sample: Sample, n_jobs: int = -1) -> Vector:
        """Return how often each rule is used on average, summed over a sample."""
        words, repeats, inverse = sample.distinct()
        if self.table.kind is Kind.EXACT:
            found, counts = self._exact_counts(words)
        else:
            from pfa_ext.grammar.compiled_form import RuleExpectations

            expectations = RuleExpectations(self.table, words, n_jobs).expectations
            logs, counts = expectations(self.table.vector, repeats)
            found = np.isfinite(logs)
        if not found.all():
            first = int(np.argmin(np.repeat(found[inverse], sample.counts)))
            raise WordError(
                f"sequence {sample.ids[first]}, {sample[first]!r:.80}, has no expected counts: "
                f"{reason_against(self.table, sample[first])}; leave it out"
            )
        return counts

    def _exact_counts(self, words: Sample) -> tuple[Any, Vector]:
        totals, empty_words, found = np.full(len(self.own.chart), Fraction(0)), 0, []
        for word, repeats in zip(self._coded(words), words.counts.tolist(), strict=True):
            counts = self._exact_chart.counts(word) if word else None
            found.append(counts is not None if word else self.probability(word) > 0)
            if counts is not None:
                totals += np.array([from_flint(count * repeats) for count in counts])
            elif not word:
                empty_words = repeats
        return np.array(found, bool), self.table.form.rule_counts(self.own, totals, empty_words)

    def _log_inside(self, codes: Sequence[int]) -> float:
        if not codes:
            return log_weight(self.floats.empty[self.table.start])
        total = self._wide_chart.inside(codes)
        return -math.inf if total is None or total.is_zero() else float(total.log())

    def _coded(self, words: Sample) -> list[list[int]]:
        codes, bounds = words.codes_in(self.table.alphabet).tolist(), words.offsets.tolist()
        return [codes[bounds[entry] : bounds[entry + 1]] for entry in range(len(bounds) - 1)]

    def _is_small(self, lengths: Ints) -> bool:
        return bool(len(self.table.form.rules) * np.sum((lengths + 1.0) ** 3) / 6 <= _SMALL_WORK)

    @cached_property
    def _is_beyond_floats(self) -> bool:
        return self.table.kind is Kind.EXACT and min(self.table.weights, default=1) < _LEAST_FLOAT

    @cached_property
    def _exact_chart(self) -> SparseChart:
        return SparseChart(self.table.form.rules, list(map(to_flint, self.own.chart)))

    @cached_property
    def _wide_chart(self) -> SparseChart:
        """The chart in flint's floats, whose exponent has no bound."""
        from flint import arb

        return SparseChart(self.table.form.rules, list(map(arb, self.floats.chart.tolist())))

    @cached_property
    def _blind(self) -> Scorer:
        """The scorer that cannot tell terminals apart, and so weighs lengths."""
        merged: dict[Any, Weight] = {}
        for parent, body, weight in self.table.rules():
            shape = (parent, tuple(max(child, ~0) for child in body))
            merged[shape] = merged.get(shape, 0) + weight
        return Scorer(self.table.with_rules(merged))


def reason_against(table: RuleTable, word: Word) -> str:
    """Say why a word that has no parse has none."""
    codes = table.alphabet.encode(word)
    if FOREIGN in codes:
        position = codes.index(FOREIGN)
        return f"symbol {position + 1}, {word[position]!r}, is not a terminal of the grammar"
    return f"the grammar does not derive {'this sequence' if codes else 'the empty word'}"
