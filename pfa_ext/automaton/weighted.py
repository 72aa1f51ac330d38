"""`WeightedDFA`: a deterministic automaton with non-negative weights of any total mass."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from automata.fa.dfa import DFA
from frozendict import frozendict

from pfa_ext.automaton import encoding, equivalence, mass, matrices, reachability
from pfa_ext.automaton.construction import (
    Arc,
    FinalWeights,
    TransitionWeights,
    build_table,
    weighted_arcs,
)
from pfa_ext.automaton.host import SupportDFA
from pfa_ext.automaton.table import State, Table
from pfa_ext.core.alphabet import Alphabet, Symbol, Word, canonical_order
from pfa_ext.core.errors import ArgumentError
from pfa_ext.core.weights import Kind, Weight, WeightLike, weight_text
from pfa_ext.drawing import diagram

if TYPE_CHECKING:
    import networkx as nx

    from pfa_ext.automaton.sdfa import SDFA


class WeightedDFA(SupportDFA):
    """A `DFA` with a weight on each transition and each stop.

    A word's weight is the product along its path, times the final weight where it ends.
    As a `DFA`, it accepts the words of positive weight.

    >>> w = WeightedDFA.from_arcs([(0, "a", 0, "1/2")], final_weights={0: 3}, initial_state=0)
    >>> w.weight("aa"), w.total_mass()
    (Fraction(3, 4), Fraction(6, 1))
    """

    def __init__(
        self,
        *,
        states: Iterable[State],
        input_symbols: Iterable[Symbol],
        transitions: Mapping[Any, Mapping[Any, Any]],
        transition_weights: TransitionWeights,
        initial_state: State,
        final_weights: FinalWeights,
    ) -> None:
        arcs = weighted_arcs(transitions, transition_weights)
        self._adopt(build_table(arcs, final_weights, initial_state, states, input_symbols))
        self._check()

    def _check(self) -> None:
        """Refuse a table that this class cannot hold. Any weights will do here."""

    def validate(self) -> None:
        """Raise unless the automaton is well formed, as it is on construction."""
        super().validate()
        self._check()

    @classmethod
    def from_table(cls, table: Table) -> Self:
        """Wrap the result of an algorithm, without checking it."""
        automaton = cls.__new__(cls)
        automaton._adopt(table)
        return automaton

    @classmethod
    def _from_unchecked(cls, table: Table) -> Self:
        automaton = cls.from_table(table)
        automaton._check()
        return automaton

    @classmethod
    def from_arcs(
        cls,
        arcs: Iterable[Arc],
        *,
        final_weights: FinalWeights,
        initial_state: State,
        states: Iterable[State] | None = None,
        input_symbols: Iterable[Symbol] | None = None,
    ) -> Self:
        """Build from (source, symbol, target, weight) arcs."""
        table = build_table(arcs, final_weights, initial_state, states, input_symbols)
        return cls._from_unchecked(table)

    @classmethod
    def from_networkx(cls, graph: nx.MultiDiGraph[Any]) -> Self:
        """Take back the graph that `to_networkx` gives."""
        from pfa_ext.automaton.graph_view import table_from_graph

        return cls._from_unchecked(table_from_graph(graph))

    @classmethod
    def from_bits(cls, bits: str, input_symbols: Iterable[Symbol]) -> Self:
        """Decode what `to_bits` gives. The states are 0, 1, ..."""
        return cls._from_unchecked(encoding.decode(bits, input_symbols))

    @cached_property
    def transition_weights(self) -> Mapping[Any, Mapping[Any, Weight]]:
        """The positive weights of the transitions, as state to symbol to weight."""
        return self._by_arc(lambda _, weight: weight)

    @cached_property
    def final_weights(self) -> Mapping[Any, Weight]:
        """The positive final weights, by state."""
        pairs = zip(self.table.names, self.table.finals, strict=True)
        return frozendict({name: weight for name, weight in pairs if weight})

    @property
    def input_parameters(self) -> dict[str, Any]:
        """The arguments that build this automaton again."""
        names = ("states", "input_symbols", "transitions", "transition_weights")
        return {name: getattr(self, name) for name in (*names, "initial_state", "final_weights")}

    @property
    def alphabet(self) -> Alphabet:
        """The symbols in canonical order, with their codes."""
        return self.table.alphabet

    @property
    def is_exact(self) -> bool:
        """Whether results are free of rounding: no weight is a float."""
        return self.table.kind is not Kind.FLOAT

    def weight(self, word: Word) -> Weight:
        """Return the weight of a word."""
        return self.table.weight(self.table.alphabet.encode(word))

    def total_mass(self) -> Weight:
        """Return the sum of the weights of all words, which may be `math.inf`."""
        return mass.total_mass(self.table)

    def trim(self) -> Self:
        """Drop the states that no word of positive weight passes through."""
        return self.from_table(reachability.trim(self.table))

    def normalize(self) -> SDFA:
        """Return the distribution that is proportional to these weights."""
        from pfa_ext.automaton.sdfa import SDFA

        return SDFA.from_table(mass.normalize(self.table))

    def counterexample(self, other: WeightedDFA, *, tolerance: float = 0.0) -> Word | None:
        """Return a word whose two weights differ (by a relative `tolerance`), or `None`."""
        return equivalence.counterexample(self.table, _table_of(other), tolerance)

    def is_close(self, other: WeightedDFA, *, tolerance: float = 1e-9) -> bool:
        """Tell whether the masses, and each next step's chance after any prefix, nearly agree."""
        return equivalence.is_close(self.table, _table_of(other), tolerance)

    def to_exact(self) -> Self:
        """Return the automaton with fractions for floats: 0.1 becomes 1/10."""
        return self.from_table(mass.exact_table(self.table))

    def to_float(self) -> Self:
        """Return the automaton with floats for weights."""
        return self.from_table(mass.float_table(self.table))

    def subs(self, values: Mapping[Any, WeightLike]) -> Self:
        """Give values to the unknowns of symbolic weights, each by its symbol or its name."""
        from pfa_ext.automaton.symbolic import substitute

        return self._from_unchecked(substitute(self.table, values))

    def to_matrices(self) -> matrices.Matrices:
        """Return the initial vector, a matrix for each symbol, and the final vector.

        >>> w = WeightedDFA.from_arcs([(0, "a", 0, "1/2")], final_weights={0: 3}, initial_state=0)
        >>> initial, matrix, final = w.to_matrices()
        >>> initial @ matrix["a"] @ matrix["a"] @ final
        Fraction(3, 4)
        """
        return matrices.to_matrices(self.table)

    def to_bits(self) -> str:
        """Return a prefix-free code of the reachable states and their weights, without names."""
        return encoding.encode(self.table)

    def encoding_size(self) -> int:
        """Return the size ‖A‖ in bits: the length of `to_bits()`."""
        return encoding.encoding_size(self.table)

    def to_networkx(self) -> nx.MultiDiGraph[Any]:
        """Return the graph of states and transitions, with the weights as attributes."""
        from pfa_ext.automaton.graph_view import graph_from_table

        return graph_from_table(self.table)

    show_diagram = diagram.show_diagram

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return diagram.notebook_bundle(self)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, WeightedDFA):
            return self.counterexample(other) is None
        return False if isinstance(other, DFA) else NotImplemented

    def copy(self) -> Self:
        """Return an equal automaton. The two share their table, which never changes."""
        return self.from_table(self.table)

    def __getstate__(self) -> Any:
        return self.table

    def __setstate__(self, table: Any) -> None:
        self._adopt(table)

    def __repr__(self) -> str:
        parameters = self.input_parameters
        for name in ("states", "input_symbols"):
            parameters[name] = set(parameters[name])
        arguments = ", ".join(f"{name}={_literal(value)}" for name, value in parameters.items())
        return f"{type(self).__name__}({arguments})"


def _table_of(other: WeightedDFA) -> Table:
    if not isinstance(other, WeightedDFA):
        raise ArgumentError(
            f"cannot compare weights with a {type(other).__name__}; "
            "pass a weighted automaton, or compare .support with a plain DFA"
        )
    return other.table


def _literal(value: Any) -> str:
    """Write an argument as Python that builds it again; exact weights as text such as '1/3'."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, set) and value:
        return "{" + ", ".join(map(repr, canonical_order(value))) + "}"
    return repr(weight_text(value) if isinstance(value, Fraction) else value)
