"""Theorem 4 of de la Higuera and Oncina (2004): an automaton from a table of probabilities."""

from __future__ import annotations

import html
from functools import cached_property

from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.errors import ArgumentError, LimitError
from pfa_ext.core.sample import SampleLike
from pfa_ext.core.weights import ROW_TOLERANCE, Weight, brief
from pfa_ext.queries.complete_sets import are_proportional, spelled_words, suffixes_of
from pfa_ext.queries.learner import as_distribution
from pfa_ext.queries.ledger import MAX_QUERIES, Spelled, letters, shortlex
from pfa_ext.queries.oracles import Oracle, Teacher
from pfa_ext.queries.refinement import differ


class ObservationTable:
    """The probability of each prefix of some words, followed by each of their suffixes.

    Proportional rows are one state, and a row of zeros is none. Each state's first prefix also
    gets a row for each further symbol. The table prints as text, and as HTML in a notebook.

    >>> ObservationTable(SDFA.from_distribution({"": "1/4", "a": "3/4"}), ["a"])
        state    λ    a
     λ      0  1/4  3/4
     a      1  3/4    0
    aa      -    0    0
    """

    def __init__(
        self,
        teacher: Teacher | SDFA,
        words: SampleLike,
        *,
        tolerance: float = ROW_TOLERANCE,
        max_queries: int | None = MAX_QUERIES,
    ) -> None:
        oracle = Oracle.wrap(teacher, max_queries=max_queries)
        alphabet = self._alphabet = oracle.alphabet
        self._values, self._tolerance = oracle.answers("membership", tolerance), tolerance
        self._words = spelled_words(alphabet, words)
        prefixes = {word[: cut + 1] for word in self._words for cut in range(len(word))}
        self.suffixes = suffixes_of(alphabet, self._words)
        cells = (len(prefixes) + 1) * len(self.suffixes)
        if max_queries is not None and cells > max(max_queries, MAX_QUERIES):
            raise LimitError(
                f"the table has {cells:,} cells, past the budget of {max_queries:,} queries; "
                "raise max_queries, or use learn_with_queries, which asks far fewer"
            )
        self.rows: dict[Spelled, list[Weight]] = {}
        self.state_of: dict[Spelled, int | None] = {}
        self.access: list[Spelled] = []
        for prefix in (alphabet.decode([]), *sorted(prefixes, key=shortlex(alphabet))):
            self._add_row(prefix)
        self._size = len(self.access)
        for word in [access + letter for access in self.access for letter in letters(alphabet)]:
            self._add_row(word)

    def _add_row(self, prefix: Spelled) -> None:
        row = self.rows[prefix] = [self._values[prefix + suffix] for suffix in self.suffixes]
        alike = (
            state
            for state, access in enumerate(self.access)
            if are_proportional(row, self.rows[access], self._tolerance)
        )
        state = self.state_of[prefix] = next(alike, len(self.access)) if any(row) else None
        if state == len(self.access):
            self.access.append(prefix)

    @cached_property
    def hypothesis(self) -> WeightedDFA:
        """The automaton of Theorem 4. Its weights need not be probabilities, but its words' are."""
        if self.state_of[self.suffixes[0]] is None:
            raise _incomplete("none of their suffixes has a positive probability")
        if len(self.access) > self._size:
            raise _incomplete(f"none of their prefixes is like {self.access[self._size]!r}")
        arcs = []
        for state, access in enumerate(self.access):
            for symbol, letter in zip(self._alphabet, letters(self._alphabet), strict=True):
                target = self.state_of[access + letter]
                if target is not None:
                    cells = zip(
                        self.rows[access + letter], self.rows[self.access[target]], strict=True
                    )
                    arcs.append((state, symbol, target, next(x / y for x, y in cells if y)))
        return WeightedDFA.from_arcs(
            arcs,
            final_weights={state: self._values[word] for state, word in enumerate(self.access)},
            initial_state=0,
            input_symbols=self._alphabet,
        )

    def automaton(self) -> SDFA:
        """Return the hypothesis normalised by Theorem 5, after holding it against every cell."""
        for word, value in self._values.items():
            if differ(self.hypothesis.weight(word), value, self._tolerance * (len(word) + 1)):
                raise _incomplete(f"the automaton that they give is wrong on {word!r}")
        return as_distribution(self.hypothesis, self._tolerance)

    def _lines(self) -> list[list[str]]:
        lines = [["", "state", *map(_shown, self.suffixes)]]
        for prefix, row in self.rows.items():
            state = self.state_of[prefix]
            lines.append([_shown(prefix), "-" if state is None else str(state), *map(brief, row)])
        return lines

    def __repr__(self) -> str:
        lines = self._lines()
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.rjust, line, widths)) for line in lines)

    def _repr_html_(self) -> str:
        header, *body = [list(map(html.escape, line)) for line in self._lines()]
        rows = ["".join(f"<th>{cell}</th>" for cell in header)]
        rows += [f"<th>{name}</th>" + "".join(f"<td>{c}</td>" for c in row) for name, *row in body]
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def _shown(word: Spelled) -> str:
    text = word if isinstance(word, str) else " ".join(map(str, word))
    return (text if text.isprintable() else repr(text)) or "λ"


def _incomplete(cause: str) -> ArgumentError:
    return ArgumentError(
        f"the words are not a complete set, since {cause}; "
        "add words, or let learn_with_queries find them"
    )


def learn_from_complete_set(
    teacher: Teacher | SDFA,
    words: SampleLike,
    *,
    tolerance: float = ROW_TOLERANCE,
    max_queries: int | None = MAX_QUERIES,
) -> SDFA:
    """Learn the minimal automaton from membership queries and a complete set (Theorems 4 and 5).

    Words that the answers show to be incomplete are refused.

    >>> from pfa_ext.queries import AutomatonOracle, complete_set
    >>> target = SDFA.random(5, "ab", seed=0)
    >>> learn_from_complete_set(AutomatonOracle(target), complete_set(target)) == target
    True
    """
    table = ObservationTable(teacher, words, tolerance=tolerance, max_queries=max_queries)
    return table.automaton()
