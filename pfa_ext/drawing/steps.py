"""Reading an automaton's graph as steps: its transitions and its stops, alike."""

from __future__ import annotations

import json
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, TypeAlias

import networkx as nx

from pfa_ext.core.alphabet import END, FOREIGN, Alphabet, Word
from pfa_ext.drawing.labels import weight_label

Graph: TypeAlias = "nx.MultiDiGraph[Any]"
Choice: TypeAlias = tuple[Hashable, Hashable]
"""A state and a symbol, or `END`."""


class Step(NamedTuple):
    """One choice at a state. A stop has the symbol `END` and no target."""

    source: Hashable
    symbol: Hashable
    target: Hashable
    weight: float | None
    traffic: float
    data: Mapping[str, Any]

    @property
    def choice(self) -> Choice:
        """What names this step within its automaton."""
        return self.source, self.symbol

    @property
    def label(self) -> str:
        """The weight as text."""
        return weight_label(self.data, "final_weight" if self.symbol is END else "weight")


def initial_state(graph: Graph) -> Hashable:
    """Return the state where words start."""
    initial: Hashable = next(state for state, data in graph.nodes.items() if data.get("initial"))
    return initial


def steps_from(graph: Graph, state: Hashable) -> dict[Hashable, Step]:
    """Return a state's choices of positive weight, by symbol."""
    steps: dict[Hashable, Step] = {
        symbol: Step(state, symbol, target, data.get("weight"), data.get("traffic", 0.0), data)
        for target, edges in graph.adj[state].items()
        for symbol, data in edges.items()
    }
    node = graph.nodes[state]
    weight = node.get("final_weight")
    if weight or node.get("exact_final_weight", "0") != "0":
        # Whoever comes to a state and takes no transition stops there.
        moving = sum(step.traffic for step in steps.values())
        steps[END] = Step(state, END, None, weight, max(node.get("traffic", 0) - moving, 0), node)
    return steps


def transitions_from(graph: Graph, state: Hashable) -> list[Step]:
    """Return a state's steps but for its stop."""
    return [step for step in steps_from(graph, state).values() if step.symbol is not END]


def alphabet_of(graph: Graph) -> Alphabet:
    """Return the symbols, used or not."""
    used = (symbol for _, _, symbol in graph.edges(keys=True))
    return Alphabet([*json.loads(graph.graph.get("alphabet", "[]")), *used])


class Route(NamedTuple):
    """A word's way through an automaton, as far as it goes."""

    positions: dict[Choice, list[int]]
    """Where the word makes each choice, counting from 1; the stop comes after the last symbol."""
    steps: dict[Choice, Step]
    surprise: Choice | None
    """The least likely choice. It is not among `steps` if the automaton lacks it."""


def route_of(graph: Graph, word: Word) -> Route:
    """Follow a word until it ends or has no way on."""
    alphabet = alphabet_of(graph)
    word = list(word) if hasattr(word, "__next__") else word
    codes = alphabet.encode(word)
    symbols = [s if c == FOREIGN else alphabet.symbols[c] for s, c in zip(word, codes, strict=True)]
    positions: dict[Choice, list[int]] = {}
    steps: dict[Choice, Step] = {}
    state = initial_state(graph)
    for position, symbol in enumerate([*symbols, END], 1):
        choice = state, symbol
        positions.setdefault(choice, []).append(position)
        step = steps.get(choice) or steps_from(graph, state).get(symbol)
        if step is None:
            return Route(positions, steps, choice)
        steps[choice], state = step, step.target
    weights = {choice: step.weight for choice, step in steps.items() if step.weight is not None}
    is_ranked = len(weights) == len(steps) and len(set(weights.values()) | {1.0}) > 1
    return Route(positions, steps, min(weights, key=weights.__getitem__) if is_ranked else None)
