"""Relative frequencies: on a sample's own prefix tree, or on a DFA that is given."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, pairwise
from typing import TypeAlias

from automata.fa.dfa import DFA

from pfa_ext.automaton.mass import rescale_rows
from pfa_ext.automaton.reachability import reachable
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.sources import distinct_totals, indicator_table, tree_table
from pfa_ext.automaton.table import Table
from pfa_ext.core.errors import ArgumentError, WeightError, WordError
from pfa_ext.core.sample import Sample, SampleLike, as_sample
from pfa_ext.core.weights import Weight, WeightLike, as_weight, kind_of

Distribution: TypeAlias = SDFA | SampleLike


def prefix_tree(sample: SampleLike, *, weights: Iterable[WeightLike] | None = None) -> SDFA:
    """Return the empirical distribution: RETURNPTA of de la Higuera and Oncina (2004).

    `weights` gives each word of the sample a fractional count.

    >>> prefix_tree(["a", "a", "b"]).probability("a")
    Fraction(2, 3)
    """
    sample = as_sample(sample)
    return SDFA.from_table(tree_table(sample, _entry_weights(sample, weights)))


def estimate(dfa: DFA, sample: SampleLike, *, weights: Iterable[WeightLike] | None = None) -> SDFA:
    """Return the weights on a DFA under which a sample is most likely.

    States keep their names. Those that the sample never visits are left out.

    >>> g = estimate(DFA.universal_language({"a"}), {"": 8, "a": 4, "aa": 2, "aaa": 1})
    >>> g.probability("")
    Fraction(15, 26)
    """
    if not isinstance(dfa, DFA):
        raise ArgumentError(f"estimate needs a DFA first, not a {type(dfa).__name__}")
    sample, table = as_sample(sample), indicator_table(dfa)
    words, totals = distinct_totals(sample, _entry_weights(sample, weights))
    codes = words.codes_in(table.alphabet).tolist()
    uses: list[Counter[int]] = [Counter() for _ in table.rows]
    stops: list[Weight | int] = [0] * len(table)
    for entry, (start, end) in enumerate(pairwise(words.offsets.tolist())):
        if not (total := totals[entry]):
            continue
        state, _ = table.follow(codes[start:end])
        if state is None or not table.finals[state]:
            raise WordError(
                f"the DFA rejects the word {reprlib.repr(words.entry(entry))}, so no weights on "
                "it fit the sample; drop the word or widen the DFA"
            )
        stops[state] += total
        state = table.initial
        for symbol in codes[start:end]:
            uses[state][symbol] += total  # type: ignore[assignment]
            state = table.rows[state][symbol][0]
    kind = kind_of(totals)
    rows = [
        {a: (to, kind.convert(used[a])) for a, (to, _) in row.items() if used[a]}
        for row, used in zip(table.rows, uses, strict=True)
    ]
    counts = replace(table, rows=rows, finals=list(map(kind.convert, stops)), kind=kind)
    return SDFA.from_table(rescale_rows(reachable(counts)))


def distribution_tables(a: Distribution, b: Distribution) -> tuple[Table, Table]:
    """Return the reachable tables of two automata, learned models' automata, or samples."""
    sides = _automaton_or_sample(a), _automaton_or_sample(b)
    for side, other in (sides, sides[::-1]):
        if isinstance(side, Sample) and isinstance(other, SDFA):
            side.codes_in(other.table.alphabet)  # refuses a slip, which would look like a distance
    first, second = (
        tree_table(side) if isinstance(side, Sample) else reachable(side.table) for side in sides
    )
    return first, second


def _automaton_or_sample(source: Distribution) -> SDFA | Sample:
    source = getattr(source, "automaton", source)
    if isinstance(source, SDFA):
        return source
    if isinstance(source, DFA):
        raise ArgumentError(
            f"a {type(source).__name__} is not a distribution; "
            "call normalize() on a weighted automaton, or SDFA.from_dfa on a plain one"
        )
    return as_sample(source)


def _entry_weights(sample: Sample, weights: Iterable[WeightLike] | None) -> list[Weight] | None:
    """Add up the weights of each entry's repeats."""
    if weights is None:
        return None
    values = [
        as_weight(w, f"the weight of word {i}") for i, w in enumerate(sample.aligned(weights), 1)
    ]
    if len(values) != len(sample):
        raise WeightError(f"there are {len(values)} weights for {len(sample)} words")
    remaining = iter(values)
    return [sum(islice(remaining, count)) for count in sample.counts.tolist()]
