"""K-SDFAs, whose probabilities are multiples of 1/K (de la Higuera and Oncina 2004, section 6).

On such a grid, enough samples round to the exact probabilities. So specific sampling answers
prefix queries, and Theorem 8 learns the automaton exactly.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from pfa_ext.automaton.reachability import exits, reachable
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.table import Row
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.alphabet import END, Alphabet, Symbol
from pfa_ext.core.bounds import Number, hoeffding_sample_size
from pfa_ext.core.errors import ModelError, require_count
from pfa_ext.core.seeds import Seed
from pfa_ext.core.weights import Weight
from pfa_ext.queries.enumeration import common_denominator, grid_tables
from pfa_ext.queries.learner import MAX_STATES, Round, learn_with_queries
from pfa_ext.queries.ledger import MAX_QUERIES, FalseCounterexample, OracleError, Spelled, spell
from pfa_ext.queries.oracles import Oracle, Teacher, require_sdfa


def is_k_sdfa(sdfa: SDFA, k: int) -> bool:
    """Tell whether every probability of an automaton, stops included, is a multiple of 1/k."""
    k = require_count("k", k, 1)
    return k % common_denominator(require_sdfa(sdfa).to_exact().table) == 0


def k_sdfas(alphabet: Iterable[Symbol], k: int, *, max_states: int) -> Iterator[SDFA]:
    """Yield the minimal K-SDFAs of up to so many states, each once, smallest first.

    >>> [str(a.probability("")) for a in k_sdfas("a", 4, max_states=1)]
    ['1/4', '1/2', '3/4', '1']
    """
    symbols, k = Alphabet(alphabet), require_count("k", k, 1)
    sizes = range(1, require_count("max_states", max_states, 1) + 1)
    return (SDFA.from_table(table) for size in sizes for table in grid_tables(symbols, size, k))


def round_to_grid(sdfa: SDFA, k: int) -> SDFA:
    """Round each state's probabilities to multiples of 1/k, by largest remainders.

    >>> round_to_grid(SDFA.from_distribution({"a": "3/10", "b": "7/10"}), 4).probability("a")
    Fraction(1, 4)
    """
    k, table = require_count("k", k, 1), require_sdfa(sdfa).to_exact().table
    rows: list[Row] = []
    finals = []
    for row, final in zip(table.rows, table.finals, strict=True):
        stop, *weights = _rounded([final, *(weight for _, weight in row.values())], k)
        rows.append({a: (row[a][0], w) for a, w in zip(row, weights, strict=True) if w})
        finals.append(stop)
    table = reachable(replace(table, rows=rows, finals=finals))
    if trapped := set(range(len(table))) - exits(table).keys():
        raise ModelError(
            f"on a grid of 1/{k}, a run that reaches state {table.names[min(trapped)]!r} never "
            "stops, since every way out rounds to 0; use a larger k"
        )
    return SDFA.from_table(table)


def _rounded(shares: Sequence[Weight], k: int) -> list[Fraction]:
    """Round shares of one down, then give what is left to the largest remainders, in order."""
    units = [int(share * k) for share in shares]
    by_remainder = sorted(range(len(shares)), key=lambda i: units[i] - shares[i] * k)
    for position in by_remainder[: k - sum(units)]:
        units[position] += 1
    return [Fraction(unit, k) for unit in units]


def grid_sample_size(k: int, symbols: int, delta: Number) -> int:
    """Return how many draws round to one state's exact probabilities, but with chance `delta`.

    >>> grid_sample_size(4, 2, 0.05)
    154
    """
    step = Fraction(1, require_count("k", k, 1))
    return hoeffding_sample_size(step / 2, delta, require_count("symbols", symbols) + 1)


def prefixes_from_sampling(
    teacher: Teacher | SDFA, k: int, delta: Number
) -> Callable[[Any], Fraction]:
    """Answer a K-SDFA's prefix queries by specific sampling, exactly but with chance `delta`."""
    oracle = Oracle.wrap(teacher)
    outcomes = [END, *oracle.alphabet]
    grid_sample_size(k, len(oracle.alphabet), delta)  # refuses bad arguments before any query
    rows: dict[Spelled, dict[Symbol, Fraction]] = {}

    def measure(prefix: Spelled) -> dict[Symbol, Fraction]:
        turn = len(rows) + 1
        size = grid_sample_size(k, len(oracle.alphabet), delta / (turn * (turn + 1)))
        seen = Counter(_outcome(oracle.sample([*prefix, ...]), prefix) for _ in range(size))
        shares = _rounded([Fraction(seen[outcome], size) for outcome in outcomes], k)
        return dict(zip(outcomes, shares, strict=True))

    def prefix_probability(word: Any) -> Fraction:
        word, probability = spell(oracle.alphabet, word), Fraction(1)
        for length, symbol in enumerate(word):
            if word[:length] not in rows:
                rows[word[:length]] = measure(word[:length])
            probability *= rows[word[:length]].get(symbol, 0)
            if not probability:
                break
        return probability

    return prefix_probability


def _outcome(word: Spelled | None, prefix: Spelled) -> Symbol:
    if word is None or word[: len(prefix)] != prefix:
        raise OracleError(
            f"asked for a word that starts with {prefix!r}, which it had drawn before, the oracle "
            f"returned {word!r}; sample(pattern) must draw a word that matches"
        )
    return word[len(prefix)] if len(word) > len(prefix) else END


def learn_k_sdfa(
    teacher: Teacher | SDFA,
    k: int,
    *,
    delta: Number = 0.05,
    max_queries: int | None = MAX_QUERIES,
    max_states: int = MAX_STATES,
    on_round: Callable[[Round[WeightedDFA]], object] | None = None,
    seed: Seed = 0,
) -> SDFA:
    """Learn a K-SDFA exactly, from specific-sampling and equivalence queries.

    With chance at most `delta` some estimate rounds wrongly. That ends in an error, since the
    teacher accepts no wrong automaton.
    """
    oracle = Oracle.wrap(teacher, max_queries=max_queries, seed=seed)
    if "equivalence" not in oracle.kinds:
        raise OracleError("learning a K-SDFA takes equivalence queries; give it counterexample")

    def report(turn: Round[WeightedDFA]) -> None:
        if on_round is not None:
            on_round(turn._replace(counts=oracle.counts.copy()))

    rounded = Oracle(
        oracle.alphabet,
        prefix_probability=prefixes_from_sampling(oracle, k, delta),
        counterexample=oracle.counterexample,
    )
    try:
        return learn_with_queries(
            rounded,
            "prefix",
            probes=0,
            max_queries=max_queries,
            max_states=max_states,
            on_round=report,
        )
    except FalseCounterexample as error:
        raise OracleError(
            f"the samples, rounded to multiples of 1/{k}, contradict the teacher's counterexample; "
            "the target is off that grid or the draws were unlucky, so check k or lower delta"
        ) from error
