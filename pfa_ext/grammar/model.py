"""`Grammar`: a stochastic context-free grammar. Its algorithms are in the modules beside it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from pfa_ext.core.alphabet import Alphabet, Symbol, Word
from pfa_ext.core.arrays import Floats, Seed
from pfa_ext.core.errors import ArgumentError, ModelError
from pfa_ext.core.sample import Sample, SampleLike, Spelling, as_sample
from pfa_ext.core.weights import Kind, Weight, WeightLike
from pfa_ext.grammar import sources, syntax
from pfa_ext.grammar.rule import Rule, checked_rules, without_dangling
from pfa_ext.grammar.table import build_table
from pfa_ext.grammar.tree import Tree

if TYPE_CHECKING:
    import networkx as nx

    from pfa_ext.automaton.sdfa import SDFA


class Grammar:
    """Rules of any shape, with one distribution a nonterminal, in fractions or in floats.

    The start is the first rule's parent unless given. With `rescale`, weights are relative.
    `symbols` records whether the words of files are "tokens" or "characters".

    >>> g = Grammar.from_string("S -> S S [1/3] | 'a' [2/3]")
    >>> g.rules[0].weight, g.terminals
    (Fraction(1, 3), ('a',))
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
        if not hasattr(sdfa, "next_symbol_distribution") or not hasattr(sdfa, "table"):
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
        """Return the grammar with floats for weights."""
        return self.with_weights(map(float, self.table.weights)) if self.is_exact else self

    def to_exact(self) -> Self:
        """Return the grammar with fractions for floats, each row summing to exactly one."""
        return self if self.is_exact else self.with_weights(map(repr, self.table.weights))

    # QUERIES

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
