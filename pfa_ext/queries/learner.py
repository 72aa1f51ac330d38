"""Theorems 6 and 8 of de la Higuera and Oncina (2004): learning with equivalence queries.

One learner serves both, over word probabilities or prefix probabilities. Its hypotheses are
weighted automata of any mass: if they had to be distributions, both theorems would be false.
"""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np

from pfa_ext.automaton.reachability import exits, witness
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.table import Row, Table
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.alphabet import Word
from pfa_ext.core.errors import ArgumentError, ModelError, require_count, require_tolerance
from pfa_ext.core.linear import is_infinite
from pfa_ext.core.seeds import Seed, generator
from pfa_ext.core.weights import ROW_TOLERANCE, Kind, Weight, brief, kind_of
from pfa_ext.queries.ledger import MAX_QUERIES, FalseCounterexample, OracleError, Spelled
from pfa_ext.queries.oracles import Oracle, Teacher
from pfa_ext.queries.random_test import Distribution, RandomTest
from pfa_ext.queries.refinement import SelfTest, differ, is_wrong, refine
from pfa_ext.queries.simulation import short_words, stopping
from pfa_ext.queries.tree import DiscriminationTree, State

MAX_STATES = 10_000
"""The default limit on the size of a hypothesis."""

_SHORT_WORDS = 20_000  # searched for lost mass, where random tests have found no fault
_BLIND_PROBES = 100  # walks reach the rare states that random tests miss

H = TypeVar("H")


class Round(NamedTuple, Generic[H]):
    """One equivalence query: the hypothesis, the answer (`None` accepts), and the cost so far."""

    number: int
    hypothesis: H
    counterexample: Word | None
    counts: Counter[str]


class TreeLearner:
    """The loop of hypothesis, counterexample and refinement, over word probabilities."""

    kind = "membership"

    def __init__(
        self,
        oracle: Oracle,
        *,
        tolerance: float = ROW_TOLERANCE,
        max_states: int = MAX_STATES,
        probes: int | None = None,
        suffixes: Sequence[Spelled] = (),
    ) -> None:
        self.oracle, self.tolerance = oracle, tolerance
        values = oracle.answers(self.kind, tolerance)
        if values[empty := oracle.alphabet.decode([])]:
            suffixes = [*suffixes, empty]
        self.tree = DiscriminationTree(oracle.alphabet, values, suffixes, tolerance, max_states)
        self._self_test = SelfTest(self.tree, probes)
        self._rows: list[Row] = []
        self._finals: list[Weight] = []
        self._arithmetic = Kind.EXACT

    def run(
        self,
        counterexample: Callable[[WeightedDFA], Word | None],
        on_round: Callable[[Round[WeightedDFA]], object] | None = None,
    ) -> WeightedDFA:
        """Return the first hypothesis that is accepted."""
        for number in count(1):
            self._self_test.run()
            hypothesis = self._hypothesis()
            word = counterexample(hypothesis)
            if on_round is not None:
                on_round(Round(number, hypothesis, word, self.oracle.counts.copy()))
            if word is None:
                break
            word = self._exposed(word)
            refine(self.tree, word)
            self._self_test.remember(word)
        return hypothesis

    def first_fault(self, words: Iterable[Spelled]) -> Spelled | None:
        """Return the first of some words on which the hypothesis is wrong."""
        tests = (test for word in words for test in self._tests(word))
        return next((test for test in tests if is_wrong(self.tree, test)), None)

    def _exposed(self, word: Spelled) -> Spelled:
        """Turn a counterexample into a word whose value the tree gets wrong."""
        tree = self.tree
        for test in self._tests(word):
            if differ(tree.predict(test), tree.values[test], self.tolerance / 2):
                return test
        if self._arithmetic is Kind.FLOAT:
            raise OracleError(
                f"the hypothesis agrees with the oracle's floats on the counterexample "
                f"{reprlib.repr(word)}, so underflow or the tolerance hides the difference, or "
                "there is none; answer with fractions (to_exact() gives them)"
            )
        raise FalseCounterexample(word)

    def _tests(self, word: Spelled) -> list[Spelled]:
        return [word]

    def _choices(self, state: State) -> tuple[Row, Weight]:
        edges = enumerate(state.edges)
        row = {code: (edge.target.number, edge.weight) for code, edge in edges if edge.target}
        return row, self.tree.values[state.access.word]

    def _hypothesis(self) -> WeightedDFA:
        """Copy out the automaton, building only the rows that have changed."""
        tree, rows, finals = self.tree, self._rows, self._finals
        size = max(len(tree.states), 1)  # with no live state, it is the zero automaton
        missing = size - len(rows)
        rows += [{}] * missing
        finals += [Kind.EXACT.zero] * missing
        for state in filter(None, tree.changed):
            row, final = rows[state.number], finals[state.number] = self._choices(state)
            weights = [final, *(weight for _, weight in row.values())]
            self._arithmetic = max(self._arithmetic, kind_of(weights))
        tree.changed.clear()
        table = Table(tree.alphabet, rows.copy(), finals.copy(), 0, range(len(rows)), Kind.EXACT)
        return WeightedDFA.from_table(table.converted(self._arithmetic))


class PrefixLearner(TreeLearner):
    """The same loop over prefix probabilities, whose hypotheses sum to one at each state."""

    kind = "prefix"

    def _tests(self, word: Spelled) -> list[Spelled]:
        return [word, *(word + letter for letter in self.tree.letters)]

    def _choices(self, state: State) -> tuple[Row, Weight]:
        tree, whole = self.tree, state.access.scale
        edges = enumerate(state.edges)
        row = {
            code: (edge.target.number, edge.scale / whole) for code, edge in edges if edge.target
        }
        stop = stopping(tree.values.__getitem__, state.access.word, tree.letters, self.tolerance)
        return row, stop / whole


def learn_with_queries(
    teacher: Teacher | SDFA,
    kind: Literal["membership", "prefix"] = "membership",
    *,
    tolerance: float = ROW_TOLERANCE,
    epsilon: float | None = None,
    delta: float | None = None,
    distribution: Distribution | None = None,
    probes: int | None = None,
    max_queries: int | None = MAX_QUERIES,
    max_states: int = MAX_STATES,
    on_round: Callable[[Round[WeightedDFA]], object] | None = None,
    seed: Seed = 0,
) -> SDFA:
    """Learn the minimal automaton of a teacher's distribution, with n + 1 rounds at most.

    `kind` is the query that gives values. Fractions are learned exactly, and floats count as equal
    within a relative `tolerance`. With `epsilon` and `delta`, random tests stand in for
    equivalence queries. `probes` is how many of its own tests in a row a hypothesis must pass
    before it is submitted; by default it grows with the hypothesis, up to 24, and is 100 with
    random tests.

    >>> from pfa_ext.queries import AutomatonOracle
    >>> target = SDFA.random(20, "ab", seed=0)
    >>> learn_with_queries(AutomatonOracle(target)) == target
    True
    """
    if kind not in ("membership", "prefix"):
        raise ArgumentError(f"kind must be 'membership' or 'prefix', not {kind!r}")
    require_tolerance(tolerance)
    rng = generator(seed)
    oracle = Oracle.wrap(teacher, max_queries=max_queries, seed=rng)
    test = _random_test(oracle, epsilon, delta, distribution, rng)
    if kind == "prefix" and differ(whole := oracle.prefix_probability(()), 1, tolerance):
        raise OracleError(f"the empty prefix has probability {brief(whole)}; it must have 1")
    if probes is None and test is not None:
        probes = _BLIND_PROBES
    learner = (PrefixLearner if kind == "prefix" else TreeLearner)(
        oracle,
        tolerance=tolerance,
        max_states=require_count("max_states", max_states, 1),
        probes=None if probes is None else require_count("probes", probes),
    )
    if test is None:
        accepted = learner.run(oracle.counterexample, on_round)
    else:
        accepted = learner.run(lambda h: _tested(learner, test, h), on_round)
    return as_distribution(accepted, tolerance, slack=test.epsilon if test else 0.0)


def _random_test(
    oracle: Oracle,
    epsilon: float | None,
    delta: float | None,
    distribution: Distribution | None,
    rng: np.random.Generator,
) -> RandomTest | None:
    if epsilon is None and delta is None and distribution is None:
        if "equivalence" in oracle.kinds:
            return None
        raise ArgumentError(
            "values alone cannot identify a distribution (Theorems 3 and 7); give the teacher a "
            "counterexample method, or pass epsilon= and delta= to test at random"
        )
    if distribution is None and oracle.kinds & {"sampling", "prefix"}:
        distribution = lambda _: oracle.sample()  # noqa: E731
    return RandomTest(oracle.alphabet, epsilon, delta, distribution, rng)


def _tested(learner: TreeLearner, test: RandomTest, hypothesis: WeightedDFA) -> Spelled | None:
    """Stand in for an equivalence query. A mass other than one proves that there is a fault."""
    tree = learner.tree
    word = learner.first_fault(test.words())
    if word is None:
        word = next((known for known in list(tree.values) if is_wrong(tree, known)), None)
    if word is None and not _is_one(hypothesis.total_mass(), learner.tolerance):
        word = learner.first_fault(short_words(tree.alphabet, _SHORT_WORDS))
    return word


def _is_one(mass: Weight, tolerance: float) -> bool:
    """Allow floats the square root of their tolerance, as errors add up along long words."""
    return not is_infinite(mass) and not differ(mass, 1, max(tolerance, ROW_TOLERANCE) ** 0.5)


def as_distribution(hypothesis: WeightedDFA, tolerance: float, slack: float = 0.0) -> SDFA:
    """Normalise a final hypothesis, whose mass must already be within `slack` of one."""
    try:
        result = hypothesis.normalize()
    except ModelError:
        raise _not_a_distribution(hypothesis.total_mass()) from None
    table = result.table
    word = table.alphabet.decode(witness(exits(table), table.initial))
    probability = result.weight(word)  # the ratio on one word spares a second linear solve
    mass = hypothesis.weight(word) / probability if probability else hypothesis.total_mass()
    if not _is_one(mass, tolerance) and not 1 - slack <= mass <= 1 + slack:
        raise _not_a_distribution(mass)
    return result


def _not_a_distribution(mass: Weight) -> OracleError:
    return OracleError(
        f"the automaton that fits the answers has total mass {brief(mass)}, not 1; either the "
        "answers are not probabilities, or the words that were tried miss a part of the target"
    )
