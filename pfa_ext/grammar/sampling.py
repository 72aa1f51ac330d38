"""Random words: by expanding rules, or at a given length by the masses of the parts."""

from __future__ import annotations

import functools
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate, chain, repeat

import numpy as np

from pfa_ext.core.arrays import offsets_of
from pfa_ext.core.errors import ArgumentError, LimitError
from pfa_ext.core.sample import Sample
from pfa_ext.grammar.chart_form import Weighting
from pfa_ext.grammar.scoring.lengths import log_length_masses, log_rule_weights
from pfa_ext.grammar.table import RuleTable

MAX_LENGTH = 1_000_000
"""The default limit on the length of a sampled word."""

_RULES_A_SYMBOL = 20  # with empty rules, a derivation can grow while its word does not
_CACHED_CHOICES = 2**24


def sample_words(table: RuleTable, n: int, max_length: int, rng: np.random.Generator) -> Sample:
    """Draw words from a grammar that surely stops."""
    uniform = _uniforms(rng)
    bodies = [[table.bodies[rule][::-1] for rule in row] for row in table.rows]
    bounds = [list(accumulate(float(table.weights[r]) for r in row[:-1])) for row in table.rows]
    budget = _RULES_A_SYMBOL * max(max_length, MAX_LENGTH)

    def draw() -> list[int]:
        word: list[int] = []
        pending = [table.start]
        for _ in range(budget):
            if not pending:
                return word
            symbol = pending.pop()
            if symbol >= 0:
                pending += bodies[symbol][bisect_right(bounds[symbol], uniform())]
            elif len(word) < max_length:
                word.append(~symbol)
            else:
                break
        raise LimitError(
            f"a word grew past the limit of {max_length:,} symbols or {budget:,} steps; "
            "raise max_length, or draw words of one length with length="
        )

    return _as_sample(table, [draw() for _ in range(n)])


def sample_of_length(
    table: RuleTable, weighting: Weighting, n: int, length: int, rng: np.random.Generator
) -> Sample:
    """Draw words from the grammar conditioned on their length."""
    rules, uniform = table.form.rules, _uniforms(rng)
    masses = log_length_masses(rules, weighting, length)
    if masses[length, rules.start] == -np.inf:
        raise ArgumentError(f"the grammar derives no word of length {length}; choose another")
    lexical, binary, unary = log_rule_weights(rules, weighting)

    @functools.lru_cache(_CACHED_CHOICES * rules.size // ((len(rules) + 1) * (length + 1)))
    def chooser(symbol: int, size: int) -> Callable[[], list[tuple[int, int]]]:
        """Return what draws the parts of a span, last first, as (symbol or ~terminal, size)."""
        is_own = rules.unary[:, 0] == symbol
        children = rules.unary[is_own, 1].tolist()
        whole = unary[is_own] + masses[size, children]
        others, logs = (rules.lexical, lexical) if size == 1 else (rules.binary, binary)
        own, logs = others[others[:, 0] == symbol, 1:], logs[others[:, 0] == symbol]
        if size > 1:
            logs = logs + masses[1:size, own[:, 0]] + masses[size - 1 : 0 : -1, own[:, 1]]
        bounds = np.exp(np.append(whole, logs) - masses[size, symbol]).cumsum()
        parts = own.tolist()

        def choose() -> list[tuple[int, int]]:
            choice = int(bounds.searchsorted(uniform() * bounds[-1], "right"))
            if choice < len(children):
                return [(children[choice], size)]
            split, rule = divmod(choice - len(children), len(parts))
            if size == 1:
                return [(~parts[rule][0], 1)]
            return [(parts[rule][1], size - split - 1), (parts[rule][0], split + 1)]

        return choose

    def draw() -> list[int]:
        word, pending = [], [(rules.start, length)] if length else []
        while pending:
            symbol, size = pending.pop()
            if symbol < 0:
                word.append(~symbol)
            else:
                pending += chooser(symbol, size)()
        return word

    return _as_sample(table, [draw() for _ in range(n)])


def _uniforms(rng: np.random.Generator) -> Callable[[], float]:
    """Return a source of uniform numbers that draws them in blocks."""
    return chain.from_iterable(rng.random(size).tolist() for size in repeat(1024)).__next__


def _as_sample(table: RuleTable, words: list[list[int]]) -> Sample:
    codes = np.fromiter(chain.from_iterable(words), np.int32)
    offsets, alphabet = offsets_of(list(map(len, words))), table.alphabet
    return Sample.from_codes(alphabet.symbols, codes, offsets, text=alphabet.is_characters)
