"""A discrimination tree (Kearns and Vazirani 1994) that sorts prefixes by proportional rows.

Two prefixes reach the same state when their values on all suffixes are proportional. On the way
down, a prefix's first non-zero value becomes its scale, and each later value is read relative to
that, so one query a level is enough. The path of zeros ends in the dead leaf.
"""

from __future__ import annotations

from bisect import bisect_left, insort
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from pfa_ext.core.alphabet import Alphabet
from pfa_ext.core.errors import LimitError
from pfa_ext.core.weights import Weight, same_weight
from pfa_ext.queries.ledger import OracleError, Spelled, letters

_ZERO, _ONE = Fraction(0), Fraction(1)


@dataclass(slots=True, eq=False)
class Node:
    """A suffix and a child for each value on it, or a leaf with the edges that end there."""

    parent: Node | None = None
    suffix: Spelled | None = None
    children: dict[Weight, Node] = field(default_factory=dict)
    labels: list[Weight] = field(default_factory=list)  # sorted, for inexact values
    state: State | None = None
    edges: list[Edge] = field(default_factory=list)

    def suffixes(self) -> list[Spelled]:
        """Return the suffixes on the way from the root to this node."""
        found, node = [], self.parent
        while node is not None:
            found.append(node.suffix)
            node = node.parent
        return found[::-1]


@dataclass(slots=True, eq=False)
class Edge:
    """A state's access word and one more symbol, and how far down the tree that word has come."""

    word: Spelled
    source: State | None
    node: Node
    scale: Weight = 0
    target: State | None = None
    weight: Weight = _ZERO


@dataclass(slots=True, eq=False)
class State:
    """A class of prefixes, named by the first edge that was found to lead there."""

    number: int
    access: Edge
    edges: list[Edge] = field(default_factory=list)


class DiscriminationTree:
    """The states found so far, and the weighted automaton that they form.

    A split moves only the edges that ended at that leaf, and `changed` collects their sources.
    """

    def __init__(
        self,
        alphabet: Alphabet,
        values: Mapping[Spelled, Weight],
        suffixes: Sequence[Spelled],
        tolerance: float,
        max_states: int,
    ) -> None:
        self.alphabet, self.values, self.tolerance = alphabet, values, tolerance
        self.letters = letters(alphabet)
        self.states: list[State] = []
        self.changed: set[State | None] = set()
        self._max_states = max_states
        root = node = Node()
        for suffix in suffixes:
            node.suffix = suffix
            node = self._child(node, _ZERO)
        self.start = Edge(alphabet.decode([]), None, root)
        self._sift(deque([self.start]))

    def split(self, edge: Edge, suffix: Spelled) -> None:
        """Make a state of an edge that a suffix tells apart from its present target."""
        leaf, size = edge.node, len(self.states)
        moved, state = leaf.edges, leaf.state
        leaf.suffix, leaf.state, leaf.edges = suffix, None, []
        if state is not None:
            self._child(leaf, self._label(state.access, suffix), exactly=True).state = state
            self._child(leaf, self._label(edge, suffix), exactly=True)
        self._sift(deque([edge, *(other for other in moved if other is not edge)]))
        if len(self.states) == size:
            raise OracleError(
                f"the values around {edge.word + suffix!r} differ by rounding alone; "
                "raise the tolerance, or answer with fractions"
            )

    def path(self, word: Spelled) -> list[Edge]:
        """Return the edges that a word follows from the start, up to the first dead one."""
        index, edge = self.alphabet.index, self.start
        edges = [edge]
        for symbol in word:
            if edge.target is None:
                break
            edge = edge.target.edges[index[symbol]]
            edges.append(edge)
        return edges

    def predict(self, word: Spelled) -> Weight:
        """Return the hypothesis's value for a word."""
        edges = self.path(word)
        state = edges[-1].target
        value = _ZERO if state is None else self.values[state.access.word]
        if value:
            for edge in edges:
                if edge.weight is not _ONE:
                    value *= edge.weight
        return value

    def _sift(self, pending: deque[Edge]) -> None:
        while pending:
            edge = pending.popleft()
            node = edge.node
            while node.suffix is not None:
                node = self._child(node, self._label(edge, node.suffix))
            if node.state is None and edge.scale:
                node.state = self._new_state(edge)
                pending.extend(node.state.edges)
            self._land(edge, node)

    def _label(self, edge: Edge, suffix: Spelled) -> Weight:
        value = self.values[edge.word + suffix]
        if not value:
            return 0
        edge.scale = edge.scale or value
        return value / edge.scale

    def _child(self, node: Node, label: Weight, *, exactly: bool = False) -> Node:
        child = node.children.get(label)
        if child is None and isinstance(label, float) and not exactly:
            at = bisect_left(node.labels, label)
            around = node.labels[max(at - 1, 0) : at + 1]
            nearest = min(around, key=lambda other: abs(other - label), default=0)
            if same_weight(nearest, label, self.tolerance):
                child = node.children[nearest]
        if child is None:
            child = node.children[label] = Node(node)
            insort(node.labels, label)
        return child

    def _new_state(self, access: Edge) -> State:
        if len(self.states) >= self._max_states:
            raise TooManyStates(self._max_states)
        root = access.node
        while root.parent is not None:
            root = root.parent
        state = State(len(self.states), access)
        state.edges = [Edge(access.word + letter, state, root) for letter in self.letters]
        self.states.append(state)
        self.changed.add(state)
        return state

    def _land(self, edge: Edge, leaf: Node) -> None:
        leaf.edges.append(edge)
        edge.node, state = leaf, leaf.state
        if state is not edge.target:
            edge.target = state
            self.changed.add(edge.source)
            if state is not None:
                edge.weight = _ONE if state.access is edge else edge.scale / state.access.scale


class TooManyStates(LimitError):
    """The answers prove that the target has more states than it was allowed."""

    def __init__(self, max_states: int) -> None:
        super().__init__(
            f"the answers show more than {max_states:,} states, so the target is larger than that "
            "or has no finite automaton; raise max_states (or the tolerance, for noisy floats)"
        )
