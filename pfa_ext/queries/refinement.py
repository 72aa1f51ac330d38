"""From a wrong prediction to a new state, and the search for wrong predictions without a teacher.

A counterexample is bisected as by Rivest and Schapire (1993), and its suffix is exchanged for a
short one that extends a suffix of the tree, much as in TTT (Isberner, Howar and Steffen 2014).
"""

from __future__ import annotations

import heapq
import operator
from collections import deque
from itertools import accumulate, takewhile
from random import Random

from pfa_ext.core.weights import Weight, same_weight
from pfa_ext.queries.ledger import Spelled
from pfa_ext.queries.tree import DiscriminationTree, Edge, State

_UNDERFLOW = 1e-290
_LONGEST_WALK = 32
_MOST_PROBES = 24
_RECALLED = 32
_target = operator.attrgetter("target")


def differ(first: Weight, second: Weight, tolerance: float) -> bool:
    """Compare two values: fractions exactly, floats within a relative tolerance."""
    if not isinstance(first, float) and not isinstance(second, float):
        return bool(first != second)
    return max(first, second) > _UNDERFLOW and not same_weight(first, second, tolerance)


def is_wrong(tree: DiscriminationTree, word: Spelled) -> bool:
    """Tell whether the hypothesis misses a word's value by more than its steps can drift."""
    return differ(tree.predict(word), tree.values[word], tree.tolerance * (len(word) + 1))


def refine(tree: DiscriminationTree, word: Spelled) -> None:
    """Add states until the hypothesis gives a counterexample its true value."""
    while True:
        edge, suffix = _faulty_edge(tree, word)
        tree.split(edge, _shortened(tree, edge, suffix))
        if not is_wrong(tree, word):
            return


def _faulty_edge(tree: DiscriminationTree, word: Spelled) -> tuple[Edge, Spelled]:
    """Find an edge on a counterexample's path, and a suffix on which it and its target disagree.

    Letting the hypothesis read a prefix and the target the rest gives the true value at one end
    and the prediction at the other, so it changes at some edge. It cannot at an access edge.
    """
    guesses = [
        (edge, word[position:])
        for position, edge in enumerate(tree.path(word))
        if edge.target is None or edge.target.access is not edge
    ]
    weights = list(accumulate((edge.weight for edge, _ in guesses), operator.mul))
    low, high = 0, len(guesses)
    while high - low > 1:
        middle = (low + high) // 2
        edge, rest = guesses[middle]
        mixed = weights[middle - 1] * tree.values[edge.word + rest]
        if differ(mixed, tree.values[word], tree.tolerance):
            high = middle
        else:
            low = middle
    return guesses[low]


def _shortened(tree: DiscriminationTree, edge: Edge, suffix: Spelled) -> Spelled:
    """Look for a shorter suffix that parts an edge from its target, one symbol further on.

    This wastes no query: the edge is about to be a state, whose own edges ask the same words.
    """
    if edge.target is None:
        return suffix
    access = edge.target.access.word
    extensions = [
        map(letter.__add__, onward.node.suffixes())
        for letter, onward in zip(tree.letters, edge.target.edges, strict=True)
    ]
    for short in takewhile(lambda v: len(v) <= len(suffix), heapq.merge(*extensions, key=len)):
        expected = tree.values[access + short]
        expected = expected and expected * edge.weight
        if differ(tree.values[edge.word + short], expected, 2 * tree.tolerance):
            return short
    return suffix


class SelfTest:
    """Looks for counterexamples before the teacher is troubled: in old ones, then by probing.

    A probe is a random walk through the hypothesis. Walks lengthen while they find nothing, so
    each passes about one faulty edge, and bisecting it is cheap.
    """

    def __init__(self, tree: DiscriminationTree, probes: int | None) -> None:
        self._tree, self._probes = tree, probes
        self._recent: deque[Spelled] = deque(maxlen=_RECALLED)
        self._random = Random(0)  # the same target always costs the same queries
        self._length = 1

    def remember(self, word: Spelled) -> None:
        """Keep a word whose value is known, since a later split may get it wrong again."""
        self._recent.append(word)

    def run(self) -> None:
        """Refine the tree until the remembered words are right and enough probes in a row pass."""
        while True:
            self._probe()
            wrong = next((word for word in self._recent if is_wrong(self._tree, word)), None)
            if wrong is None:
                return
            refine(self._tree, wrong)

    def _probe(self) -> None:
        tree, passed = self._tree, 0
        while tree.states and passed < self._patience():
            word = self._walk()
            if is_wrong(tree, word):
                refine(tree, word)
                self.remember(word)
                passed, self._length = 0, max(self._length * 2 // 3, 1)
            else:
                passed, self._length = passed + 1, min(self._length + 1, _LONGEST_WALK)

    def _patience(self) -> int:
        if self._probes is not None:
            return self._probes
        return min(len(self._tree.states) // 4, _MOST_PROBES)

    def _walk(self) -> Spelled:
        choice = self._random.choice
        state = choice(self._tree.states)
        word = state.access.word
        for _ in range(self._length):
            onward = [edge for edge in state.edges if _goes_on(edge.target)]
            if not onward:
                break
            edge = choice(onward)
            word, state = word + edge.word[-1:], edge.target or state
        return word + state.access.node.suffixes()[-1]


def _goes_on(state: State | None) -> bool:
    return state is not None and any(map(_target, state.edges))
