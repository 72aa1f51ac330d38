"""`SDFA`: a stochastic deterministic finite automaton, a distribution over words."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from automata.fa.dfa import DFA

from pfa_ext.automaton import expectations, likeliest, mass, minimization, pairs, sources
from pfa_ext.automaton.construction import FinalWeights, TransitionWeights
from pfa_ext.automaton.patterns import OtherSymbols, Pattern, pattern_dfa
from pfa_ext.automaton.precision import needs_fractions
from pfa_ext.automaton.reachability import reachable
from pfa_ext.automaton.table import Table
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.alphabet import END, Symbol, Word
from pfa_ext.core.arrays import Floats
from pfa_ext.core.errors import ArgumentError, ModelError, WordError, require_count
from pfa_ext.core.sample import Sample, SampleLike, as_sample
from pfa_ext.core.seeds import Seed, generator
from pfa_ext.core.weights import (
    ROW_TOLERANCE,
    Kind,
    Weight,
    WeightLike,
    as_weight,
    brief,
    log_weight,
    same_weight,
)

if TYPE_CHECKING:
    from pfa_ext.automaton.batch import FlatTable

_SMALL_BATCH = 2_000  # symbols that Python scores before a kernel could load


class SDFA(WeightedDFA):
    """A weighted automaton whose choices sum to one at each state, and that surely stops.

    >>> arcs = [(0, "a", 0, "1/2"), (0, "b", 1, "1/3")]
    >>> g = SDFA.from_arcs(arcs, final_weights={0: "1/6", 1: 1}, initial_state=0)
    >>> g.probability("ab"), g.prefix_probability("a")
    (Fraction(1, 6), Fraction(1, 2))
    """

    def _check(self) -> None:
        mass.require_stochastic(self.table)

    @classmethod
    def from_dfa(
        cls,
        dfa: DFA,
        *,
        transition_weights: TransitionWeights | None = None,
        final_weights: FinalWeights | None = None,
    ) -> Self:
        """Put weights on a DFA: the given ones, or equal chances for each live state's choices.

        A transition without a weight has weight 0, so a trap state needs no mention.
        """
        if not isinstance(dfa, DFA):
            raise ArgumentError(f"from_dfa takes a DFA, not a {type(dfa).__name__}")
        if transition_weights is None and final_weights is None:
            return cls.from_table(sources.uniform_table(dfa))
        if transition_weights is None or final_weights is None:
            raise ArgumentError("give both transition_weights and final_weights, or neither")
        for state, weight in final_weights.items():
            if state not in dfa.final_states and as_weight(weight, f"the stop at state {state!r}"):
                raise ModelError(f"state {state!r} has a final weight but is not final in the DFA")
        weights = {
            state: {**dict.fromkeys(dfa.transitions.get(state, ()), 0), **row}
            for state, row in {**{state: {} for state in dfa.states}, **transition_weights}.items()
        }
        whole = WeightedDFA(
            states=dfa.states,
            input_symbols=dfa.input_symbols,
            transitions=dfa.transitions,
            transition_weights=weights,
            initial_state=dfa.initial_state,
            final_weights=final_weights,
        )
        return cls._from_unchecked(reachable(whole.table))

    @classmethod
    def from_distribution(cls, probabilities: Mapping[Any, WeightLike]) -> Self:
        """Build the prefix tree of a finite distribution, given as word to probability."""
        if not isinstance(probabilities, Mapping):
            raise ArgumentError("give a mapping of word to probability, or use prefix_tree(words)")
        weights = [as_weight(p, f"the probability of {w!r}") for w, p in probabilities.items()]
        total = sum(weights)
        if not same_weight(total, 1, ROW_TOLERANCE if isinstance(total, float) else 0.0):
            raise ModelError(
                f"the probabilities sum to {brief(total)}, not 1; use prefix_tree for counts"
            )
        return cls.from_table(sources.tree_table(Sample(list(probabilities)), weights))

    @classmethod
    def random(
        cls, states: int, alphabet: Iterable[Symbol], *, density: float = 1.0, seed: Seed = None
    ) -> Self:
        """Draw an exact, trim automaton. A `density` below 1 leaves out some arcs and stops."""
        return cls.from_table(sources.random_table(states, alphabet, density, seed))

    def total_mass(self) -> Weight:
        """Return the sum of the probabilities of all words, which is one."""
        return self._rounded(mass.total_mass(self._solvable))

    def normalize(self) -> Self:
        """Return the same distribution, on the states that matter."""
        return self.from_table(mass.normalize(self._solvable).converted(self.table.kind))

    def probability(self, word: Word) -> Weight:
        """Return the probability of a word. For a long word of floats, use `log_probability`."""
        return self.weight(word)

    def log_probability(self, word: Word) -> float:
        """Return the natural logarithm of a word's probability, without underflow."""
        self.table.require_numbers("a logarithm")
        state, weights = self.table.follow(self.table.alphabet.encode(word))
        if state is None:
            return -math.inf
        return math.fsum(map(log_weight, [*weights, self.table.finals[state]]))

    def log_probabilities(self, sample: SampleLike) -> Floats:
        """Return the log probability of each word of a sample, in its order."""
        sample = as_sample(sample, self)
        if len(sample.codes) + len(sample.counts) <= _SMALL_BATCH:
            return sample.per_word(np.array(list(map(self.log_probability, sample.entries()))))
        return sample.per_word(self._flat.log_probabilities(sample))

    def prefix_probability(self, word: Word) -> Weight:
        """Return the probability that a word starts with the given one."""
        return self.table.path_weight(self.table.alphabet.encode(word))

    def next_symbol_distribution(self, prefix: Word = ()) -> dict[Any, Weight]:
        """Return the positive chances of what follows a prefix; the key `END` is stopping."""
        table = self.table
        state, weights = table.follow(table.alphabet.encode(prefix))
        if state is None:
            raise WordError(
                f"the prefix has probability 0, since {prefix[len(weights)]!r} cannot occur at "
                f"position {len(weights)}; nothing follows it"
            )
        choices = {table.alphabet.symbols[a]: w for a, (_, w) in table.rows[state].items()}
        return {**choices, END: table.finals[state]} if table.finals[state] else choices

    def probability_of(
        self, pattern: Pattern, *, other_symbols: OtherSymbols | None = None
    ) -> Weight:
        """Return the probability that a whole word matches a pattern.

        A pattern is a `DFA`, an `NFA`, a regex, or a list of symbols with `...` for any run. A
        symbol that the model lacks is refused, as is an automaton that lacks one of the model's.
        With `other_symbols="ignore"`, words are matched without the symbols that the pattern does
        not name; with "mismatch", a symbol that only one side has matches nothing.

        >>> arcs = [(0, "a", 0, "1/3"), (0, "b", 0, "1/3")]
        >>> g = SDFA.from_arcs(arcs, final_weights={0: "1/3"}, initial_state=0)
        >>> g.probability_of(["a", ..., "b"]), g.condition("a.*b").probability("ab")
        (Fraction(1, 9), Fraction(1, 3))
        """
        part = pairs.matching(self._solvable, pattern_dfa(pattern, self.alphabet, other_symbols))
        return self._rounded(mass.total_mass(part))

    def condition(self, pattern: Pattern, *, other_symbols: OtherSymbols | None = None) -> Self:
        """Return the distribution of the words that match a pattern, as in `probability_of`."""
        part = pairs.condition(self._solvable, pattern_dfa(pattern, self.alphabet, other_symbols))
        return self.from_table(part.converted(self.table.kind))

    def minimize(self, *, tolerance: float = minimization.ROUNDING) -> Self:
        """Return the automaton of fewest states for this distribution, with states 0, 1, ...

        Floats within a relative `tolerance` count as equal; other weights are compared exactly.
        """
        return self.from_table(minimization.minimize(self.table, tolerance))

    def most_probable(self, k: int = 1) -> list[tuple[Word, Weight]]:
        """Return the `k` likeliest words with their probabilities; shorter words win ties.

        >>> SDFA.from_distribution({"x": "1/4", "yy": "1/2", "": "1/4"}).most_probable(2)
        [('yy', Fraction(1, 2)), ('', Fraction(1, 4))]
        """
        words = likeliest.likeliest_words(self.table, require_count("k", k))
        return [(self.table.alphabet.decode(codes), self.table.weight(codes)) for codes in words]

    def entropy(self, *, exact: bool = False) -> Any:
        """Return the entropy in nats: a float, or with `exact` or unknowns a sympy closed form.

        >>> g = SDFA.from_arcs([(0, "a", 0, "1/2")], final_weights={0: "1/2"}, initial_state=0)
        >>> g.entropy(), g.entropy(exact=True)
        (1.386294..., 2*log(2))
        """
        return expectations.entropy(self.table if exact else self._solvable, exact=exact)

    def expected_length(self) -> Weight:
        """Return the mean number of symbols in a word."""
        return self._rounded(expectations.expected_length(self._solvable))

    def expected_counts(self, by: expectations.Grouping = "transition") -> dict[Any, Weight]:
        """Return one word's mean uses of each (state, symbol), or else by "symbol" or "state"."""
        counts = expectations.expected_counts(self._solvable, by)
        return {key: self._rounded(count) for key, count in counts.items()}

    def sample(self, n: int, *, seed: Seed = None) -> Sample:
        """Draw `n` independent words."""
        return self._flat.sample(require_count("n", n), generator(seed))

    def to_exact(self) -> Self:
        """Return the automaton with fractions for floats, each row summing to exactly one."""
        return self.from_table(mass.rescale_rows(mass.exact_table(self.table)))

    @cached_property
    def _solvable(self) -> Table:
        """The table for linear solves: in fractions, where its floats would lose their digits."""
        return mass.exact_rows(self.table) if needs_fractions(self.table) else self.table

    def _rounded(self, result: Weight) -> Weight:
        if self.table.kind is not Kind.FLOAT:
            return result
        return float(mass.require_finite([result])[0])

    @cached_property
    def _flat(self) -> FlatTable:
        from pfa_ext.automaton.batch import FlatTable

        return FlatTable(self.table)
