"""FlexFringe's JSON (Verwer and Hammerschmidt), as the relative frequencies of its counts."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from pfa_ext.automaton.construction import Arc
from pfa_ext.automaton.table import State
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.errors import FormatError
from pfa_ext.core.weights import Weight
from pfa_ext.formats.exchange import automaton_of, read_number, read_state
from pfa_ext.formats.native_values import field
from pfa_ext.formats.notes import Tell


def detect(document: Any) -> bool:
    """Tell whether parsed JSON is laid out as FlexFringe's."""
    return isinstance(document, dict) and "format" not in document and "edges" in document


def from_document(document: Any, tell: Tell) -> WeightedDFA:
    """Return the automaton of a probabilistic heuristic such as Alergia. The first node starts."""
    nodes = field(document, "nodes", list)
    states = [read_state(field(node, "id"), "a node's id") for node in nodes]
    if not states or len(set(states)) < len(states):
        raise FormatError("there must be at least one node, and each must have its own id")
    targets = _targets(field(document, "edges", list), set(states))
    arcs: list[Arc] = []
    finals: dict[State, Weight] = {}
    lost = 0
    for state, node in zip(states, nodes, strict=True):
        stops, counts = _counts(field(node, "data", dict), state)
        total = (stops + sum(counts.values())) or 1
        finals[state] = stops / total
        for symbol, count in counts.items():
            if (state, symbol) in targets:
                arcs.append((state, symbol, targets[state, symbol], count / total))
            elif count:
                lost += 1
    if lost:
        tell(
            f"{lost:,} of its transitions lead to states that FlexFringe did not print, so words "
            "through them have weight 0; its options printblue and printwhite print them"
        )
    return automaton_of(arcs, finals, states[0])


def _targets(edges: list[Any], states: set[int]) -> dict[tuple[int, str], int]:
    targets: dict[tuple[int, str], int] = {}
    for number, edge in enumerate(edges, 1):
        source, target = (
            read_state(field(edge, e), f"edge {number}") for e in ("source", "target")
        )
        symbol = field(edge, "name", str)
        if targets.setdefault((source, symbol), target) != target:
            raise FormatError(
                f"state {source} has two arcs on {symbol!r}; a model with guards on attributes "
                "is not a deterministic automaton"
            )
    return {arc: target for arc, target in targets.items() if target in states}


def _counts(data: dict[str, Any], state: int) -> tuple[Fraction, dict[str, Fraction]]:
    """Return how many runs stopped at a node, and how many left by each symbol."""
    if "trans_counts" not in data and data.get("total_paths"):
        raise FormatError(
            f"node {state} has no trans_counts, so the model has no probabilities; "
            "learn it with a probabilistic heuristic such as alergia"
        )

    def count(value: object) -> Fraction:
        return read_number(str(value), f"a count at node {state}")[0]

    leaving = field(data, "trans_counts", dict) if data.get("trans_counts") else {}
    return count(field(data, "total_final")), {a: count(n) for a, n in leaving.items()}
