"""Inside and outside weights in any arithmetic, with no compiler (Baker 1979).

Only the spans that some symbol derives are visited, so an unambiguous grammar takes far fewer
than cubically many products.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from pfa_ext.core.errors import LimitError
from pfa_ext.grammar.chart_rules import ChartRules

MAX_PRODUCTS = 30_000_000
"""The most products of spans in the chart of one word."""

Cell: TypeAlias = dict[int, Any]
"""The weight with which each symbol derives one span."""

Column: TypeAlias = dict[int, Cell]
"""The cells that end at one position, by descending start."""

Endings: TypeAlias = dict[int, list[tuple[int, Any]]]
"""The same by symbol, as (start, weight)."""

Uses: TypeAlias = list[tuple[int, int, Any]]
"""Rules with the same children, as (position, parent, weight)."""


class SparseChart:
    """Chart rules with their weights, indexed by their last child."""

    def __init__(self, rules: ChartRules, weights: Sequence[Any]) -> None:
        self._start, self._rule_count = rules.start, len(rules)
        numbered = enumerate(weights)
        self._lexical: dict[int, Uses] = {}
        self._binary: dict[int, dict[int, Uses]] = {}
        for (parent, terminal), (rule, w) in zip(rules.lexical.tolist(), numbered, strict=False):
            self._lexical.setdefault(terminal, []).append((rule, parent, w))
        for (parent, left, right), (rule, w) in zip(rules.binary.tolist(), numbered, strict=False):
            self._binary.setdefault(right, {}).setdefault(left, []).append((rule, parent, w))
        self._unary = [(*a, *b) for a, b in zip(rules.unary.tolist(), numbered, strict=True)]

    def inside(self, word: Sequence[int]) -> Any:
        """Return the total weight of a non-empty word, or `None` where it has no parse."""
        columns, _ = self._fill(word)
        return columns[-1].get(0, {}).get(self._start)

    def counts(self, word: Sequence[int]) -> list[Any] | None:
        """Return each rule's expected count in a non-empty word, by retracing the inside pass."""
        columns, endings = self._fill(word)
        total = columns[-1].get(0, {}).get(self._start)
        if total is None:
            return None
        counts = [0 * total] * self._rule_count
        outside: dict[tuple[int, int], Cell] = defaultdict(lambda: defaultdict(int))
        outside[0, len(word)][self._start] = 1 / total
        for end in range(len(word), 0, -1):
            for middle, cell in reversed(columns[end].items()):
                here = outside[middle, end]
                for start, left, before, right, uses in self._joins(cell, endings[middle]):
                    for rule, parent, weight in uses:
                        flow = outside[start, end][parent] * weight
                        outside[start, middle][left] += flow * cell[right]
                        here[right] += flow * before
                        counts[rule] += flow * before * cell[right]
                for parent, child, rule, weight in reversed(self._unary):
                    if child in cell:
                        here[child] += here[parent] * weight
                        counts[rule] += here[parent] * weight * cell[child]
            for rule, parent, weight in self._lexical[word[end - 1]]:
                counts[rule] += outside[end - 1, end][parent] * weight
        return counts

    def _fill(self, word: Sequence[int]) -> tuple[list[Column], list[Endings]]:
        columns: list[Column] = [{}]
        endings: list[Endings] = [{}]
        spent = 0
        for end, terminal in enumerate(word, 1):
            column, products = self._column(terminal, endings)
            if spent + products * (len(word) - end + 1) > MAX_PRODUCTS:
                raise LimitError(
                    f"exact arithmetic on this word of {len(word):,} symbols heads past the limit "
                    f"of {MAX_PRODUCTS:,} products; use log_probability, or to_float()"
                )
            spent += products
            columns.append(column)
            endings.append(defaultdict(list))
            for start, cell in column.items():
                for symbol, weight in cell.items():
                    endings[end][symbol].append((start, weight))
        return columns, endings

    def _column(self, terminal: int, endings: list[Endings]) -> tuple[Column, int]:
        """Complete the spans that end with a terminal, shortest first, and count the products."""
        last = len(endings) - 1
        cells = {last: {parent: weight for _, parent, weight in self._lexical.get(terminal, ())}}
        column, pending, products = {}, [-last], 0
        while pending:
            middle = -heapq.heappop(pending)
            cell = column[middle] = cells[middle]
            for parent, child, _, weight in self._unary:
                if child in cell:
                    cell[parent] = cell.get(parent, 0) + weight * cell[child]
            for start, _, before, right, uses in self._joins(cell, endings[middle]):
                if start not in cells:
                    cells[start] = {}
                    heapq.heappush(pending, -start)
                above, both = cells[start], before * cell[right]
                for _, parent, weight in uses:
                    above[parent] = above.get(parent, 0) + weight * both
                products += len(uses)
        return column, products

    def _joins(self, cell: Cell, earlier: Endings) -> Iterator[tuple[int, int, Any, int, Uses]]:
        """Yield (start, left, its weight, right, rules) for each span that joins on to a cell."""
        for right in cell:
            for left, uses in self._binary.get(right, {}).items():
                for start, before in earlier.get(left, ()):
                    yield start, left, before, right, uses
