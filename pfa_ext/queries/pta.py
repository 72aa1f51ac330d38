"""RETURNPTA, from Proposition 2 of de la Higuera and Oncina (2004): the sample is the model."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Literal, TypeAlias

from pfa_ext.automaton.estimation import prefix_tree
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.core.bounds import Number, angluin_sample_size, dkw_sample_size, l2_sample_size
from pfa_ext.core.errors import ArgumentError, LimitError
from pfa_ext.core.seeds import Seed
from pfa_ext.queries.ledger import MAX_QUERIES, OracleError
from pfa_ext.queries.oracles import Oracle, Teacher

Bound: TypeAlias = Literal["dkw", "angluin", "l2"]

_SIZES: dict[str, Callable[[Number, Number], int]] = {
    "dkw": dkw_sample_size,
    "angluin": angluin_sample_size,
    "l2": l2_sample_size,
}


def pta_sample_size(epsilon: Number, delta: Number, bound: Bound = "dkw") -> int:
    """Return how many words RETURNPTA needs: "dkw" and "angluin" bound d∞, and "l2" bounds d₂.

    >>> [pta_sample_size(0.1, 0.05, bound) for bound in ("angluin", "dkw", "l2")]
    [16849, 738, 746]
    """
    if bound not in _SIZES:
        raise ArgumentError(f"bound must be one of {', '.join(map(repr, _SIZES))}, not {bound!r}")
    return _SIZES[bound](epsilon, delta)


def return_pta(
    teacher: Teacher | SDFA,
    *,
    epsilon: Number,
    delta: Number,
    bound: Bound = "dkw",
    max_queries: int | None = MAX_QUERIES,
    seed: Seed = 0,
) -> SDFA:
    """Return the prefix tree of enough draws to be within `epsilon`, but with chance `delta`."""
    size = pta_sample_size(epsilon, delta, bound)
    if max_queries is not None and size > max_queries:
        raise LimitError(
            f"that accuracy takes {size:,} words, past the budget of {max_queries:,} queries; "
            "raise epsilon or max_queries"
        )
    oracle = Oracle.wrap(teacher, max_queries=max_queries, seed=seed)
    words = Counter(oracle.sample() for _ in range(size))
    if None in words:
        raise OracleError("the oracle drew None with no pattern, but some word has to occur")
    return SDFA.from_table(prefix_tree(words).table.over(oracle.alphabet))
