"""Theorem 3 put to work: a membership function as a stochastic teacher, and its DFA learned."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import islice
from typing import Any, TypeAlias

from automata.fa.dfa import DFA

from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.alphabet import Alphabet, Symbol, Word, as_set
from pfa_ext.core.errors import ArgumentError, require_count
from pfa_ext.core.seeds import Seed
from pfa_ext.queries.conformance import IndexedDFA, conformance_tests
from pfa_ext.queries.learner import MAX_STATES, Round, TreeLearner
from pfa_ext.queries.ledger import (
    MAX_QUERIES,
    SYMBOLS_PER_ARC,
    Answers,
    FalseCounterexample,
    Ledger,
    Spelled,
    spell,
)
from pfa_ext.queries.oracles import Oracle, checked_word
from pfa_ext.queries.random_test import Distribution, RandomTest
from pfa_ext.queries.reduction import (
    SIGNS,
    Signs,
    accepted_language,
    checked_signs,
    fresh_signs,
    reading_probability,
    reduce_dfa,
    signed_probability,
    verify_reduction,
)
from pfa_ext.queries.tree import TooManyStates

IsMember: TypeAlias = Callable[[Any], object]
Equivalence: TypeAlias = DFA | Callable[[DFA], Word | None]

_ZERO = Fraction(0)
_CHECKED_ROUNDS = 32  # after these, being a counterexample settles a word's verdict, unasked


class ReductionOracle(Oracle):
    """The teacher of a DFA's reduction, which needs only the DFA's membership function.

    A membership or prefix query costs at most one call of `is_member`, and none unless the word
    is letters and then one sign. `dfa_counts` holds the queries about the DFA, which
    `max_queries` bounds. For equivalence queries, see `learn_dfa`.

    >>> oracle = ReductionOracle(lambda word: word.count("a") % 2 == 0, "ab")
    >>> oracle.probability("aa+"), oracle.probability("aa-"), oracle.probability("a+a")
    (Fraction(1, 32), Fraction(0, 1), Fraction(0, 1))
    >>> oracle.dfa_counts
    Counter({'membership': 1})
    """

    def __init__(
        self,
        is_member: IsMember,
        alphabet: Iterable[Symbol],
        equivalence: Equivalence | None = None,
        *,
        signs: Signs = SIGNS,
        max_states: int | None = None,
        epsilon: float | None = None,
        delta: float | None = None,
        distribution: Distribution | None = None,
        max_queries: int | None = None,
        on_round: Callable[[Round[DFA]], object] | None = None,
        seed: Seed = None,
    ) -> None:
        if not callable(is_member):
            raise ArgumentError(
                f"is_member must be a function from a word to a truth value, not a "
                f"{type(is_member).__name__}; for a DFA, pass dfa.accepts_input"
            )
        self._letters = Alphabet(alphabet)
        self._is_letter = frozenset(self._letters)
        self.signs = checked_signs(signs, self._is_letter)
        self._dfa_ledger = Ledger(max_queries)
        self._verdicts = Answers(lambda word: bool(is_member(word)), "membership", self._dfa_ledger)
        self._accepted: DFA | None = None
        self._on_round = on_round

        self._equivalence: Callable[[DFA], Word | None] | None = None
        is_random = any(option is not None for option in (epsilon, delta, distribution))
        if equivalence is not None and is_random:
            raise ArgumentError("give either equivalence, or epsilon and delta, but not both")
        if equivalence is not None:
            self._equivalence = _as_function(equivalence, self._letters)
        elif is_random:
            test = RandomTest(self._letters, epsilon, delta, distribution, seed)
            self._equivalence = self._by_tests(lambda _: test.words())
        elif max_states is not None:
            bound = require_count("max_states", max_states, 1)
            limit = MAX_QUERIES if max_queries is None else max_queries
            self._equivalence = self._by_tests(lambda dfa: conformance_tests(dfa, bound, limit))

        super().__init__(
            (*self._letters, *self.signs),
            probability=self._signed_probability,
            prefix_probability=self._prefix_probability,
            counterexample=self._compare if self._equivalence else None,
            seed=seed,
        )

    @property
    def dfa_counts(self) -> Counter[str]:
        """The "membership" and "equivalence" queries about the DFA so far."""
        return self._dfa_ledger.counts

    def counterexample(self, hypothesis: WeightedDFA) -> Word | None:
        """Return a signed word whose weight is not its probability, or `None` to accept."""
        self.require_equivalence()
        return super().counterexample(hypothesis)

    def require_equivalence(self) -> None:
        """Refuse to go on with membership queries alone."""
        if self._equivalence is None:
            raise ArgumentError(
                "membership queries alone cannot identify an automaton (Theorem 3), so say what "
                "stands in for equivalence: equivalence= (the target DFA, or a function from a "
                "hypothesis to a counterexample or None), max_states= (a conformance test, exact "
                "under that bound), or epsilon= and delta= (random tests)"
            )

    def _signed_probability(self, word: Spelled) -> Fraction:
        body = word[:-1]
        if not (word and word[-1] in self.signs and self._is_letter.issuperset(body)):
            self.alphabet.encode(word)  # refuses a slip, such as integers for text
            return _ZERO
        if self._verdicts[spell(self._letters, body)] != (word[-1] == self.signs[0]):
            return _ZERO
        return signed_probability(len(self._letters), len(body))

    def _prefix_probability(self, word: Spelled) -> Fraction:
        if self._is_letter.issuperset(word):
            return reading_probability(len(self._letters), len(word))
        return self._signed_probability(word)

    def _by_tests(
        self, tests: Callable[[IndexedDFA], Iterable[Spelled]]
    ) -> Callable[[DFA], Word | None]:
        """Hold a hypothesis against new tests, and then against every answer that was given."""
        suspects: list[Spelled] = []  # one pass over the answers serves many rounds

        def counterexample(hypothesis: DFA) -> Word | None:
            dfa = IndexedDFA(hypothesis, self._letters)

            def is_wrong(word: Spelled) -> bool:
                return dfa.accepts(word) != self._verdicts[word]

            while suspects and not is_wrong(suspects[-1]):
                suspects.pop()
            if not suspects:
                suspects.extend(islice(filter(is_wrong, tests(dfa)), 1))
            if not suspects:
                suspects.extend(sorted(filter(is_wrong, self._verdicts), key=len, reverse=True))
            return suspects.pop() if suspects else None

        return counterexample

    def _compare(self, hypothesis: WeightedDFA) -> Word | None:
        """A fault of the DFA behind a hypothesis shows on w+. Any other shows without a query."""
        if self._accepted is None:
            dfa = accepted_language(hypothesis.table.over(self.alphabet), self.signs)
            word = self._dfa_counterexample(dfa)
            if word is not None:
                return [*word, self.signs[0]]
            self._accepted = dfa
        return verify_reduction(self._accepted, hypothesis, self.signs).word

    def _dfa_counterexample(self, dfa: DFA) -> Spelled | None:
        assert self._equivalence is not None
        self._dfa_ledger.charge(
            "equivalence", SYMBOLS_PER_ARC * len(dfa.states) * len(self._letters)
        )
        word = checked_word(self._letters, self._equivalence(dfa), "equivalence")
        if word is not None:
            verdict = not dfa.accepts_input(word)
            if self.dfa_counts["equivalence"] > _CHECKED_ROUNDS:
                self._verdicts.setdefault(word, verdict)
            if self._verdicts[word] != verdict:
                raise FalseCounterexample(word)
        if self._on_round is not None:
            self._on_round(Round(self.dfa_counts["equivalence"], dfa, word, self.dfa_counts.copy()))
        return word


def _as_function(equivalence: Any, alphabet: Alphabet) -> Callable[[DFA], Word | None]:
    if isinstance(equivalence, DFA):
        if equivalence.input_symbols != set(alphabet):
            raise ArgumentError(
                f"the target DFA reads {Alphabet(equivalence.input_symbols).symbols}, but the "
                f"alphabet is {alphabet.symbols}; pass its input_symbols"
            )
        target = IndexedDFA(equivalence, alphabet)
        return lambda hypothesis: target.difference(IndexedDFA(hypothesis, alphabet))
    function: Callable[[DFA], Word | None] = getattr(equivalence, "counterexample", equivalence)
    if not callable(function):
        raise ArgumentError(
            "equivalence must be the target DFA, or a function from a hypothesis to a "
            f"counterexample or None, not a {type(equivalence).__name__}"
        )
    return function


def learn_dfa(
    is_member: IsMember,
    alphabet: Iterable[Symbol],
    equivalence: Equivalence | None = None,
    *,
    max_states: int | None = None,
    epsilon: float | None = None,
    delta: float | None = None,
    distribution: Distribution | None = None,
    probes: int | None = None,
    max_queries: int | None = MAX_QUERIES,
    on_round: Callable[[Round[DFA]], object] | None = None,
    seed: Seed = 0,
) -> DFA:
    """Learn the minimal complete DFA of a language, by learning the distribution of its reduction.

    One of three things must stand in for equivalence. `equivalence` is the target DFA, or a
    function from a hypothesis to a counterexample or `None`. `epsilon` and `delta` test words
    from `distribution`, by default uniform ones of 0 to 32 symbols. Failing those, `max_states`
    runs a conformance test, exact if the minimal complete DFA is within that bound. In every case
    a target that proves larger than `max_states` (10,000 by default) is an error.

    >>> dfa = learn_dfa(lambda word: int("0" + word, 2) % 3 == 0, "01", max_states=5)
    >>> len(dfa.states), dfa.accepts_input("1001")
    (3, True)
    """
    symbols = as_set(alphabet, "symbols")
    bound = MAX_STATES if max_states is None else require_count("max_states", max_states, 1)
    oracle = ReductionOracle(
        is_member,
        symbols,
        equivalence,
        signs=fresh_signs(symbols),
        max_states=max_states,
        epsilon=epsilon,
        delta=delta,
        distribution=distribution,
        max_queries=max_queries,
        on_round=on_round,
        seed=seed,
    )
    oracle.require_equivalence()
    probes = None if probes is None else require_count("probes", probes)
    endings = [spell(oracle.alphabet, end) for end in (oracle.signs[:1], oracle.signs[1:], ())]
    try:
        learner = TreeLearner(oracle, max_states=bound + 1, probes=probes, suffixes=endings)
        hypothesis = learner.run(oracle.counterexample)
    except TooManyStates:
        raise TooManyStates(bound) from None  # the state after the sign is not the DFA's
    return _numbered(accepted_language(hypothesis.table, oracle.signs), Alphabet(symbols))


def _numbered(dfa: DFA, alphabet: Alphabet) -> DFA:
    """Name the states 0, 1, ... breadth-first, so that the result depends on the language alone."""
    indexed = IndexedDFA(dfa, alphabet)
    rows = [dict(zip(alphabet, row, strict=True)) for row in indexed.successors]
    return DFA(
        states=set(range(len(rows))),
        input_symbols=set(alphabet),
        transitions=dict(enumerate(rows)),
        initial_state=0,
        final_states={state for state, accepts in enumerate(indexed.accepting) if accepts},
    )


def sdfa_from_membership(
    is_member: IsMember,
    alphabet: Iterable[Symbol],
    equivalence: Equivalence | None = None,
    *,
    signs: Signs = SIGNS,
    max_states: int | None = None,
    epsilon: float | None = None,
    delta: float | None = None,
    distribution: Distribution | None = None,
    probes: int | None = None,
    max_queries: int | None = MAX_QUERIES,
    on_round: Callable[[Round[DFA]], object] | None = None,
    seed: Seed = 0,
) -> SDFA:
    """Build the reduction of a language that is known only as a black box.

    As for `learn_dfa`, one of three things must stand in for equivalence: `equivalence`,
    `max_states`, or `epsilon` and `delta`.

    >>> sdfa = sdfa_from_membership(lambda word: "ab" in word, "ab", max_states=8)
    >>> sdfa.probability("ab+"), sdfa.probability("ba-")
    (Fraction(1, 32), Fraction(1, 32))
    """
    symbols = as_set(alphabet, "symbols")
    signs = checked_signs(signs, symbols)
    dfa = learn_dfa(
        is_member,
        symbols,
        equivalence,
        max_states=max_states,
        epsilon=epsilon,
        delta=delta,
        distribution=distribution,
        probes=probes,
        max_queries=max_queries,
        on_round=on_round,
        seed=seed,
    )
    return reduce_dfa(dfa, signs)
