"""The transitions of a large automaton that are worth a page.

The busiest come first, each with the busiest way to it and the way on from it, so that the
picture is made of routes and not of loose ends.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterator
from functools import partial

from pfa_ext.core.alphabet import END
from pfa_ext.drawing.selection import Budget, busiest_first
from pfa_ext.drawing.steps import Choice, Graph, Step, initial_state, steps_from, transitions_from

_CANDIDATES = 100  # for each transition that there is room for
_ONWARD = 0.3  # a route goes on while it keeps this share of its busiest step's traffic
_PLENTY = 0.9  # at this coverage, half a page is better than a full one


def busy_part(graph: Graph, budget: Budget, total: float) -> list[Step]:
    """Choose transitions within a budget; `total` is the traffic of all, or 0 if it is unknown."""
    if budget.coverage == 1:
        return [step for state in graph for step in transitions_from(graph, state)]
    chosen: dict[Choice, Step] = {}
    states, covered, size = {initial_state(graph)}, 0.0, total or graph.number_of_edges()
    for route in _routes(graph, states, budget):
        if covered >= (_PLENTY if len(chosen) >= budget.items / 2 else budget.coverage) * size:
            break
        for step in route:
            states.add(step.target)
            if len(chosen) >= budget.items or len(states) > budget.nodes:
                return list(chosen.values())
            if step.choice not in chosen:
                chosen[step.choice] = step
                covered += step.traffic if total else 1
    return list(chosen.values())


def _routes(graph: Graph, shown: set[Hashable], budget: Budget) -> Iterator[list[Step]]:
    """Yield a route through each transition, from and to the states that are shown by then."""
    start, leaving = initial_state(graph), partial(transitions_from, graph)
    walk = busiest_first(start, leaving, lambda step: step.traffic, lambda step: [step.target])
    limit = None if budget.items == math.inf else int(budget.items) * _CANDIDATES
    candidates = list(itertools.islice(walk, limit))
    entrances = {step.target: step for step in reversed(candidates)}
    for step in sorted(candidates, key=lambda step: -step.traffic):
        way = [step]
        while way[-1].source not in shown:
            way.append(entrances[way[-1].source])
        yield [*reversed(way), *_way_on(graph, way, shown)]


def _way_on(graph: Graph, way: list[Step], shown: set[Hashable]) -> Iterator[Step]:
    """Follow the busiest choices until words mostly end, or the route joins itself or the rest."""
    state, least, passed = way[0].target, _ONWARD * way[0].traffic, {step.source for step in way}
    while state not in shown and state not in passed:
        passed.add(state)
        step = max(steps_from(graph, state).values(), key=lambda step: step.traffic, default=None)
        if step is None or step.symbol is END or step.traffic <= least:
            return
        yield step
        state = step.target
