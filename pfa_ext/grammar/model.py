"""`Grammar`: a stochastic context-free grammar. Its algorithms are in the modules beside it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from automata.fa.dfa import DFA

from pfa_ext.automaton.patterns import OtherSymbols, Pattern, pattern_dfa
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.core.alphabet import Alphabet, Symbol, Word, require_word
from pfa_ext.core.arrays import Floats
from pfa_ext.core.errors import ArgumentError, ModelError, WordError, require_count
from pfa_ext.core.linear import is_infinite
from pfa_ext.core.sample import Sample, SampleLike, Spelling, as_sample
from pfa_ext.core.seeds import Seed, generator
from pfa_ext.core.weights import Kind, Weight, WeightLike
from pfa_ext.grammar import sources, syntax
from pfa_ext.grammar.equations import branching
from pfa_ext.grammar.equations.fixed_point import require_rational
from pfa_ext.grammar.intersection.product import accepted_share, nearest_sdfa
from pfa_ext.grammar.letter_case import require_own_case
from pfa_ext.grammar.parsing.parser import Parse, Parser
from pfa_ext.grammar.rewriting import chomsky_rules, prefix_table
from pfa_ext.grammar.rule import Rule, checked_rules, without_dangling
from pfa_ext.grammar.sampling import MAX_LENGTH, sample_of_length, sample_words
from pfa_ext.grammar.scoring.scorer import Scorer, reason_against
from pfa_ext.grammar.table import build_table
from pfa_ext.grammar.tree import Tree

if TYPE_CHECKING:
    import networkx as nx


class Grammar:
    """Rules of any shape, with one distribution a nonterminal, in fractions or in floats.

    The start is the first rule's parent unless given. With `rescale`, weights are relative.
    `symbols` records whether the words of files are "tokens" or "characters".

    >>> g = Grammar.from_string("S -> S S [1/3] | 'a' [2/3]")
    >>> g.probability("aaa"), str(g.parse("aa"))
    (Fraction(16, 243), '(S (S a) (S a))')
    """

    def __init__(
        self,
        rules: Iterable[Sequence[Any]],
        start: str | None = None,
        *,
        symbols: Spelling | None = None,
        rescale: bool = False,
    ) -> None:
        if symbols not in (None, "tokens", "characters"):
            raise ArgumentError(f"symbols is 'tokens', 'characters' or None, not {symbols!r}")
        self.rules: tuple[Rule, ...] = checked_rules(rules, rescale=rescale)
        if not self.rules:
            raise ModelError("a grammar needs at least one rule")
        self.start: str = self.rules[0].parent if start is None else start
        self.symbols = symbols
        self.nonterminals: tuple[str, ...] = tuple(dict.fromkeys(r.parent for r in self.rules))
        self.table = build_table(self.rules, self.nonterminals, self.start)

    @classmethod
    def from_string(
        cls, text: str, *, exact: bool = False, rescale: bool = False, source: str = "the grammar"
    ) -> Self:
        """Read NLTK's syntax. Fractions are exact, and so are decimals with `exact`.

        A row without weights is uniform. One within 0.01 of 1 is rescaled; any is with `rescale`.
        """
        if not isinstance(text, str):
            raise ArgumentError(f"expected text, not a {type(text).__name__}; use load for a file")
        rules, start, symbols = syntax.read_rules(text, source=source, exact=exact, rescale=rescale)
        return cls(rules, start, symbols=symbols, rescale=True)

    @classmethod
    def from_tensors(
        cls,
        a: Any,
        b: Any,
        *,
        branching: WeightLike = Fraction(1, 3),
        terminals: Sequence[Symbol] | None = None,
    ) -> Self:
        """Build the model of Hosino, Watanabe and Watanabe (2006), with the start N0.

        Ni branches into Nj Nk with probability `branching * a[i][j][k]`, and otherwise emits
        `terminals[m]` (by default the integer m) with probability `b[i][m]`.
        """
        return cls(sources.tensor_rules(a, b, branching, terminals), "N0")

    @classmethod
    def from_sdfa(cls, sdfa: SDFA) -> Self:
        """Build the right-linear grammar of the same distribution."""
        if not isinstance(sdfa, SDFA):
            raise ArgumentError(f"from_sdfa takes an SDFA, not a {type(sdfa).__name__}")
        rules = sources.automaton_rules(sdfa.table)
        return cls(rules, rules[0].parent)

    @classmethod
    def from_trees(cls, trees: Iterable[Tree | str]) -> Self:
        """Read a grammar off a treebank, with exact relative frequencies as its weights."""
        return cls(sources.treebank_rules(trees), rescale=True)

    @property
    def alphabet(self) -> Alphabet:
        """The terminals with their codes."""
        return self.table.alphabet

    @property
    def terminals(self) -> tuple[Any, ...]:
        """The terminals, in canonical order."""
        return self.alphabet.symbols

    @property
    def is_exact(self) -> bool:
        """Whether the weights are fractions."""
        return self.table.kind is Kind.EXACT

    def with_weights(self, weights: Iterable[WeightLike]) -> Self:
        """Return the grammar with new relative weights, in the order of `rules`.

        A rule of weight zero is dropped, as is one that uses a nonterminal left without rules.
        """
        values = list(weights)
        if len(values) != len(self.rules):
            raise ArgumentError(f"there are {len(values)} weights for {len(self.rules)} rules")
        rules = [r._replace(weight=w) for r, w in zip(self.rules, values, strict=True) if w != 0]
        return type(self)(without_dangling(rules), self.start, symbols=self.symbols, rescale=True)

    def with_symbols(self, symbols: Spelling | None) -> Self:
        """Return the grammar, remembering that words are "tokens" or "characters"."""
        return type(self)(self.rules, self.start, symbols=symbols)

    def to_float(self) -> Self:
        """Return the grammar with the nearest positive floats for weights."""
        floats = (float(weight) or math.ulp(0) for weight in self.table.weights)
        return self.with_weights(floats) if self.is_exact else self

    def to_exact(self) -> Self:
        """Return the grammar with fractions for floats, each row summing to exactly one."""
        return self if self.is_exact else self.with_weights(map(repr, self.table.weights))

    def probability(self, word: Word, *, given_length: bool = False) -> Weight:
        """Return the sum over a word's trees; with `given_length`, among words of its length."""
        scorer, codes = self._scorer, self.alphabet.encode(word)
        return scorer.conditional_probability(codes) if given_length else scorer.probability(codes)

    def log_probability(self, word: Word, *, given_length: bool = False) -> float:
        """Return the natural logarithm of a word's probability, without underflow."""
        require_word(word)
        return float(self.log_probabilities([word], given_length=given_length)[0])

    def log_probabilities(
        self, sample: SampleLike, *, given_length: bool = False, n_jobs: int = -1
    ) -> Floats:
        """Return the log probability of each word, in order; `why_not` explains a -inf."""
        sample = as_sample(sample, self)
        logs = self._scorer.log_probabilities(sample, given_length=given_length, n_jobs=n_jobs)
        return sample.per_word(logs)

    def why_not(self, word: Word) -> str | None:
        """Say why a word has probability 0, or return `None` where the grammar derives it."""
        word = _held(word)
        is_derived = self.log_probability(word) > -math.inf
        return None if is_derived else reason_against(self.table, word)

    def prefix_probability(self, word: Word) -> Weight:
        """Return the total probability of the words that start with the given one."""
        if codes := self.alphabet.encode(word):
            return self._prefix_scorer.probability(codes)
        chance = self._chances[self.table.start]
        require_rational([chance], self.table.kind, "the probability of stopping")
        return chance

    def probability_of(
        self, pattern: Pattern, *, other_symbols: OtherSymbols | None = None
    ) -> float:
        """Return the total probability of the words that match a pattern, as for an `SDFA`."""
        dfa = self._dfa_of(pattern, other_symbols).minify()
        return accepted_share(self.table, dfa) * self.termination_probability()

    def expected_counts(self, sample: SampleLike, *, n_jobs: int = -1) -> dict[Rule, Weight]:
        """Return how often each rule is used in a word's trees on average, summed over a sample."""
        counts = self._scorer.expected_counts(as_sample(sample, self), n_jobs)
        values = (
            math.inf if count == math.inf else self.table.kind.convert(count) for count in counts
        )
        return dict(zip(self.rules, values, strict=True))

    def parse(self, word: Word) -> Tree:
        """Return a word's most probable tree. A word that has none is refused, with the reason."""
        word = _held(word)
        for tree in self.parses(word, 1):
            return tree
        raise WordError(f"cannot parse {word!r:.80}: {reason_against(self.table, word)}")

    def parses(self, word: Word, k: int) -> list[Tree]:
        """Return a word's `k` most probable trees, best first, or all if it has fewer."""
        return self._parser.best_trees(self.alphabet.encode(word), require_count("k", k))

    def parse_all(self, sample: SampleLike, *, n_jobs: int = -1) -> Iterator[Parse]:
        """Yield (id, tree, log_probability, reason) for each word, going on past failures."""
        return self._parser.parse_all(as_sample(sample, self), n_jobs)

    def sample(
        self, n: int, *, length: int | None = None, max_length: int = MAX_LENGTH, seed: Seed = None
    ) -> Sample:
        """Draw `n` independent words, all of one `length` if that is given."""
        n, rng = require_count("n", n), generator(seed)
        if length is not None:
            length = require_count("length", length)
            return sample_of_length(self.table, self._scorer.floats, n, length, rng)
        self._require_stopping("sampling")
        return sample_words(self.table, n, require_count("max_length", max_length), rng)

    def termination_probability(self) -> float:
        """Return the total probability of all words. With exact weights, 1.0 means exactly one."""
        chance = self._chances[self.table.start]
        return branching.rounded_chance(chance, is_one=chance == 1)

    def normalize(self) -> Self:
        """Return the grammar conditioned on stopping: itself if it surely stops, else in floats."""
        if self.termination_probability() == 1:
            return self
        return self.with_weights(branching.conditioned_weights(self.table, self._chances))

    def expected_length(self) -> Weight:
        """Return the mean length of a word, which is `math.inf` if a derivation may not stop."""
        stops = self.termination_probability() == 1
        return branching.expected_length(self.table) if stops else math.inf

    def entropy(self, *, exact: bool = False) -> Any:
        """Return the entropy of the trees in nats: a float, or with `exact` a sympy closed form.

        It is that of the words where no word has two trees, and otherwise a bound from above.
        """
        return branching.entropy(self.table, exact=exact)

    def to_cnf(self) -> Self:
        """Return a grammar in Chomsky normal form that gives each word the same probability."""
        rules = chomsky_rules(self.table, self._scorer.own, self.nonterminals)
        return type(self)(rules, symbols=self.symbols, rescale=True)

    def approximate(
        self, dfa: Pattern, *, conditional: bool = False, other_symbols: OtherSymbols | None = None
    ) -> SDFA:
        """Return the SDFA on a DFA's arcs that is nearest to the grammar in KL divergence.

        The DFA has to accept every word, unless `conditional` asks to fit the accepted ones.
        """
        self._require_stopping("approximating")
        if is_infinite(self.expected_length()):
            raise ModelError("the grammar's expected length is infinite, which no SDFA's is")
        return nearest_sdfa(self.table, self._dfa_of(dfa, other_symbols), conditional=conditional)

    def _dfa_of(self, pattern: Pattern, other_symbols: OtherSymbols | None) -> DFA:
        require_own_case(getattr(pattern, "input_symbols", ()), self.alphabet)
        return pattern_dfa(pattern, self.alphabet, other_symbols)

    def _require_stopping(self, action: str) -> None:
        if (chance := self.termination_probability()) < 1:
            raise ModelError(
                f"{action} needs a grammar that surely stops, and this one stops with "
                f"probability {chance:.16g}; use normalize()"
            )

    @cached_property
    def _chances(self) -> list[Weight]:
        return branching.stopping_chances(self.table)

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.table)

    @cached_property
    def _prefix_scorer(self) -> Scorer:
        return Scorer(prefix_table(self.table, self._chances))

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self.table, self.rules)

    def to_networkx(self) -> nx.MultiDiGraph[Any]:
        """Return the graph of nonterminals and rules."""
        from pfa_ext.grammar.graph_view import graph_from_grammar

        return graph_from_grammar(self)

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        from pfa_ext.drawing.diagram import notebook_bundle

        return notebook_bundle(self)

    def __eq__(self, other: object) -> bool:
        """Compare the start and the rules, in any order; equal languages are undecidable."""
        if not isinstance(other, Grammar):
            return NotImplemented
        return self.start == other.start and set(self.rules) == set(other.rules)

    def __hash__(self) -> int:
        return hash((self.start, frozenset(self.rules)))

    def __getstate__(self) -> tuple[Any, ...]:
        return self.rules, self.start, self.symbols

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Grammar.__init__(self, state[0], state[1], symbols=state[2])

    def __str__(self) -> str:
        return syntax.grammar_text(self.rules, self.start)

    def __repr__(self) -> str:
        return (
            f"<Grammar of {len(self.rules):,} rules, {len(self.nonterminals):,} nonterminals "
            f"and {len(self.terminals):,} terminals>"
        )


def _held(word: Word) -> Word:
    """Return a word in a form that can be read twice, which an iterator cannot."""
    require_word(word)
    return word if isinstance(word, Sequence) else list(word)
