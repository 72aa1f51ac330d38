"""The four kinds of query as protocols, and `Oracle`, which makes a teacher of any functions."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial
from typing import Any, Protocol, runtime_checkable

from pfa_ext.automaton.patterns import OtherSymbols, Pattern, pattern_dfa
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.alphabet import END, Alphabet, Symbol, Word
from pfa_ext.core.errors import ArgumentError, WeightError
from pfa_ext.core.seeds import Seed, generator
from pfa_ext.core.weights import ROW_TOLERANCE, Weight, WeightLike, as_weight
from pfa_ext.queries import simulation
from pfa_ext.queries.ledger import SYMBOLS_PER_ARC, Answers, Ledger, OracleError, Spelled, spell

_METHODS = {
    "membership": "probability",
    "prefix": "prefix_probability",
    "equivalence": "counterexample",
    "sampling": "sample",
}


class Teacher(Protocol):
    """Anything with an alphabet and some of the methods of the protocols below."""

    @property
    def alphabet(self) -> Iterable[Symbol]:
        """The symbols that words are made of."""


@runtime_checkable
class MembershipOracle(Teacher, Protocol):
    """Answers extended membership queries."""

    def probability(self, word: Word) -> WeightLike:
        """Return the probability of a word."""


@runtime_checkable
class PrefixOracle(Teacher, Protocol):
    """Answers extended prefix queries."""

    def prefix_probability(self, word: Word) -> WeightLike:
        """Return the probability that a word starts with the given one."""


@runtime_checkable
class EquivalenceOracle(Teacher, Protocol):
    """Answers equivalence queries, on hypotheses of any total mass."""

    def counterexample(self, hypothesis: WeightedDFA) -> Word | None:
        """Return a word whose weight is not its probability, or `None` to accept."""


@runtime_checkable
class SamplingOracle(Teacher, Protocol):
    """Answers specific-sampling queries."""

    def sample(self, pattern: Pattern | None = None) -> Word | None:
        """Draw a word that matches a pattern, or return `None` if no such word can occur."""


class Oracle:
    """A teacher made of functions, with a cache, counts and an optional budget.

    A missing kind of query is simulated where it can be: membership from prefix queries, and
    sampling from either. `counts` holds the calls of the given functions, by kind.

    >>> oracle = Oracle("a", prefix_probability=lambda word: Fraction(1, 3) ** len(word))
    >>> oracle.probability("a"), oracle.counts
    (Fraction(2, 9), Counter({'prefix': 2}))
    """

    def __init__(
        self,
        alphabet: Iterable[Symbol],
        *,
        probability: Callable[[Any], WeightLike] | None = None,
        prefix_probability: Callable[[Any], WeightLike] | None = None,
        counterexample: Callable[[WeightedDFA], Word | None] | None = None,
        sample: Callable[[Any], Word | None] | None = None,
        max_queries: int | None = None,
        seed: Seed = None,
    ) -> None:
        self.alphabet = Alphabet(alphabet)
        given = zip(
            _METHODS, (probability, prefix_probability, counterexample, sample), strict=True
        )
        self._functions: dict[str, Any] = {kind: ask for kind, ask in given if ask is not None}
        for kind, ask in self._functions.items():
            if not callable(ask):
                raise ArgumentError(f"{_METHODS[kind]} must be a function, not {reprlib.repr(ask)}")
        self._ledger, self._rng = Ledger(max_queries), generator(seed)
        self._answers: dict[str, Answers[Weight]] = {
            kind: Answers(partial(_checked_value, self._functions[kind]), kind, self._ledger)
            for kind in self.kinds & {"membership", "prefix"}
        }

    @staticmethod
    def wrap(
        teacher: Teacher | SDFA, *, max_queries: int | None = None, seed: Seed = None
    ) -> Oracle:
        """Put a new cache, counter and budget around any teacher."""
        source: Any = AutomatonOracle(teacher, seed=seed) if isinstance(teacher, SDFA) else teacher
        alphabet = getattr(source, "alphabet", getattr(source, "input_symbols", None))
        kinds = source.kinds if isinstance(source, Oracle) else _METHODS
        methods = {_METHODS[kind]: getattr(source, _METHODS[kind], None) for kind in kinds}
        if alphabet is None or not any(methods.values()):
            raise ArgumentError(
                f"a teacher has an alphabet and methods such as probability(word), which a "
                f"{type(teacher).__name__} lacks; write Oracle(alphabet, probability=function)"
            )
        return Oracle(alphabet, **methods, max_queries=max_queries, seed=seed)

    @property
    def kinds(self) -> frozenset[str]:
        """The kinds of query that are answered without simulation."""
        return frozenset(self._functions)

    @property
    def counts(self) -> Counter[str]:
        """The queries so far: "membership", "prefix", "equivalence" and "sampling"."""
        return self._ledger.counts

    def answers(self, kind: str, tolerance: float = ROW_TOLERANCE) -> Answers[Weight]:
        """Return the membership or prefix answers, as a mapping that asks for what it lacks."""
        if kind not in self._answers:
            if "prefix" not in self._answers:
                raise _unanswered(kind)
            prefix = self._answers["prefix"].__getitem__
            simulated = simulation.membership_from_prefixes(prefix, self.alphabet, tolerance)
            self._answers[kind] = Answers(simulated, kind, Ledger())
        return self._answers[kind]

    def probability(self, word: Word) -> Weight:
        """Return the probability of a word."""
        return self.answers("membership")[spell(self.alphabet, word)]

    def prefix_probability(self, word: Word) -> Weight:
        """Return the probability that a word starts with the given one."""
        return self.answers("prefix")[spell(self.alphabet, word)]

    def counterexample(self, hypothesis: WeightedDFA) -> Word | None:
        """Return a word whose weight is not its probability, or `None` to accept."""
        if "equivalence" not in self._functions:
            raise _unanswered("equivalence")
        if not isinstance(hypothesis, WeightedDFA):
            raise ArgumentError(f"a hypothesis is a WeightedDFA, not a {type(hypothesis).__name__}")
        arcs = sum(map(len, hypothesis.table.rows))
        return self._ask_for_word("equivalence", hypothesis, SYMBOLS_PER_ARC * arcs)

    def sample(
        self, pattern: Pattern | None = None, *, other_symbols: OtherSymbols | None = None
    ) -> Word | None:
        """Draw a word that matches a pattern, or return `None` if no such word can occur.

        `other_symbols` is as in `SDFA.probability_of`.
        """
        if pattern is not None and other_symbols is not None:
            pattern = pattern_dfa(pattern, self.alphabet, other_symbols)
        if "sampling" in self._functions:
            return self._ask_for_word("sampling", pattern)
        if not self._answers:
            raise _unanswered("sampling")
        return simulation.draw_matching(self._draw, pattern, self.alphabet)

    def _draw(self, start: Spelled) -> Spelled | None:
        if "prefix" in self._functions:
            prefix = self.prefix_probability
            return simulation.draw_from_prefixes(prefix, self.alphabet, self._rng, start)
        return simulation.draw_from_membership(self.probability, self.alphabet, self._rng)

    def _ask_for_word(self, kind: str, argument: object, symbols: int = 0) -> Word | None:
        self._ledger.charge(kind, symbols)
        return checked_word(self.alphabet, self._functions[kind](argument), kind)


def _unanswered(kind: str) -> OracleError:
    return OracleError(
        f"the oracle answers no {kind} queries, nor any that could simulate them; "
        f"give it {_METHODS[kind]}"
    )


def _checked_value(ask: Callable[[Spelled], WeightLike], word: Spelled) -> Weight:
    answer = ask(word)
    if type(answer) is Fraction and answer.numerator >= 0:
        return answer
    value = as_weight(answer, f"the oracle's answer for {reprlib.repr(word)}")
    if not isinstance(value, Fraction | float):
        raise WeightError(f"the oracle's answer for {word!r} is {value}; it must be a number")
    return value


def require_sdfa(target: SDFA) -> SDFA:
    """Refuse a target that is not a distribution with numbers for weights."""
    if not isinstance(target, SDFA):
        raise ArgumentError(
            f"expected an SDFA, not a {type(target).__name__}; "
            "use normalize() on a WeightedDFA, or reduce_dfa on a DFA"
        )
    target.table.require_numbers("a query")
    return target


def checked_word(alphabet: Alphabet, answer: Any, kind: str) -> Spelled | None:
    """Spell an oracle's answer, which has to be `None` or a word over the alphabet."""
    if answer is None:
        return None
    is_word = isinstance(answer, Iterable)
    word = spell(alphabet, answer) if is_word else None
    if word is None or not all(symbol in alphabet.index for symbol in word):
        raise OracleError(
            f"the {kind} oracle returned {reprlib.repr(answer)}; it must return None or a word "
            f"over {reprlib.repr(alphabet.symbols)}"
        )
    return word


class AutomatonOracle(Oracle):
    """The teacher that knows an automaton, and answers all four kinds of query.

    Where either side holds floats, equivalence allows a relative `tolerance`.

    >>> teacher = AutomatonOracle(SDFA.from_distribution({"a": "1/4", "ab": "3/4"}))
    >>> teacher.probability("a"), teacher.sample([..., "b"]), teacher.sample(["b", ...])
    (Fraction(1, 4), 'ab', None)
    """

    def __init__(
        self,
        target: SDFA,
        *,
        tolerance: float = ROW_TOLERANCE,
        max_queries: int | None = None,
        seed: Seed = None,
    ) -> None:
        self.target, self._tolerance = require_sdfa(target), tolerance
        self._conditioned: tuple[Any, SDFA | None] = (None, target)
        super().__init__(
            target.input_symbols,
            probability=target.probability,
            prefix_probability=target.prefix_probability,
            counterexample=self._compare,
            sample=self._draw_matching,
            max_queries=max_queries,
            seed=seed,
        )

    def _compare(self, hypothesis: WeightedDFA) -> Word | None:
        is_exact = self.target.is_exact and hypothesis.is_exact
        return self.target.counterexample(hypothesis, tolerance=0 if is_exact else self._tolerance)

    def _draw_matching(self, pattern: Pattern | None) -> Word | None:
        source = self._given(tuple(pattern) if isinstance(pattern, list) else pattern)
        if source is None:
            return None
        table, codes = source.table, []
        row = table.rows[table.initial]
        while (code := simulation.pick({a: w for a, (_, w) in row.items()}, self._rng)) is not END:
            codes.append(code)
            row = table.rows[row[code][0]]
        return table.alphabet.decode(codes)

    def _given(self, pattern: Pattern | None) -> SDFA | None:
        """Condition the target, once for a run of queries with the same pattern."""
        if pattern is None:
            return self.target
        last = self._conditioned[0]
        if not (pattern is last or (isinstance(pattern, str | tuple) and pattern == last)):
            is_possible = self.target.probability_of(pattern)
            self._conditioned = (pattern, self.target.condition(pattern) if is_possible else None)
        return self._conditioned[1]
