"""The compiled inside-outside routine, spoken to in a grammar's own rules."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from pfa_ext.core.arrays import Floats, offsets_of
from pfa_ext.core.sample import Sample
from pfa_ext.grammar.chart_form import Weighting
from pfa_ext.grammar.inside_outside import InsideOutside
from pfa_ext.grammar.table import RuleTable

if TYPE_CHECKING:
    from pfa_ext.grammar.model import Grammar


class RuleExpectations:
    """Inside weights and expected counts of fixed words, under changing weights of fixed rules.

    Weights and counts are in the order of `grammar.rules`; the weights need not be normalised.
    Results come one an entry of `words`, which should be distinct, and may hold the empty word.
    """

    def __init__(self, grammar: Grammar | RuleTable, words: Sample, n_jobs: int = -1) -> None:
        table = grammar if isinstance(grammar, RuleTable) else grammar.table
        self._form = table.form
        self._is_full = words.lengths > 0
        offsets = offsets_of(words.lengths[self._is_full])
        self._charts = None
        if len(offsets) > 1 and len(self._form.rules):
            codes = words.codes_in(table.alphabet)
            self._charts = InsideOutside(self._form.rules, codes, offsets, n_jobs=n_jobs)

    def log_inside(self, weights: ArrayLike) -> Floats:
        """Return the log of each word's total weight, which is -inf where it has no parse."""
        weighting = self._form.weigh(np.asarray(weights, dtype=float))
        logs = self._of_empty_words(weighting)
        if self._charts is not None:
            logs[self._is_full] = self._charts.log_inside(weighting.chart)
        return logs

    def expectations(self, weights: ArrayLike, word_weights: ArrayLike) -> tuple[Floats, Floats]:
        """Return `log_inside`, and each rule's expected count summed over the weighted words."""
        weighting = self._form.weigh(np.asarray(weights, dtype=float))
        repeats = np.asarray(word_weights, dtype=float)
        logs, counts = self._of_empty_words(weighting), np.zeros(len(weighting.chart))
        empty_words = repeats[np.isfinite(logs)].sum()
        if self._charts is not None:
            full = self._is_full
            logs[full], counts = self._charts.expectations(weighting.chart, repeats[full])
        return logs, self._form.rule_counts(weighting, counts, empty_words)

    def _of_empty_words(self, weighting: Weighting) -> Floats:
        with np.errstate(divide="ignore"):
            return np.where(self._is_full, -np.inf, np.log(weighting.empty[self._form.rules.start]))
