"""The probability of each length, for every symbol, in logarithms."""

from __future__ import annotations

import math

import numpy as np

from pfa_ext.core.arrays import Floats
from pfa_ext.core.errors import LimitError
from pfa_ext.grammar.chart_form import Weighting
from pfa_ext.grammar.chart_rules import ChartRules

MAX_LENGTH_WORK = 2_000_000_000
"""The most pairs of children times splits in the table of lengths."""


def log_rule_weights(rules: ChartRules, weighting: Weighting) -> list[Floats]:
    """Return the log weights of the lexical, the binary and the unary rules."""
    with np.errstate(divide="ignore"):
        logs = np.log(weighting.chart)
    return np.split(logs, np.cumsum([len(rules.lexical), len(rules.binary)]))


def log_length_masses(rules: ChartRules, weighting: Weighting, longest: int) -> Floats:
    """Return `masses[length, symbol]`. Row 0 is filled in for the start alone."""
    pairs, pair_of = np.unique(rules.binary[:, 1:], axis=0, return_inverse=True)
    limit = math.isqrt(2 * MAX_LENGTH_WORK // max(len(pairs), 1))
    if longest > limit:
        raise LimitError(f"with this grammar, a given length is at most {limit:,}, not {longest:,}")
    lexical, binary, unary = log_rule_weights(rules, weighting)
    masses = np.full((longest + 1, rules.size), -np.inf)
    if weighting.empty[rules.start]:
        masses[0, rules.start] = math.log(weighting.empty[rules.start])
    for length, row in enumerate(masses[1:], 1):
        if length == 1:
            np.logaddexp.at(row, rules.lexical[:, 0], lexical)
        else:
            splits = masses[1:length, pairs[:, 0]] + masses[length - 1 : 0 : -1, pairs[:, 1]]
            np.logaddexp.at(row, rules.binary[:, 0], binary + np.logaddexp.reduce(splits)[pair_of])
        for (parent, child), weight in zip(rules.unary.tolist(), unary, strict=True):
            row[parent] = np.logaddexp(row[parent], weight + row[child])
    return masses
