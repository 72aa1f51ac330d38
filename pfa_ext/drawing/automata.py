"""The picture of an automaton: its busiest part, and the path of a word."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable
from typing import Any

from pfa_ext.core.alphabet import END, Word
from pfa_ext.core.printable import counted
from pfa_ext.drawing import style
from pfa_ext.drawing.busy_part import busy_part
from pfa_ext.drawing.labels import name_text, percent
from pfa_ext.drawing.selection import Budget
from pfa_ext.drawing.steps import (
    Choice,
    Graph,
    Route,
    Step,
    initial_state,
    route_of,
    steps_from,
    transitions_from,
)
from pfa_ext.drawing.style import Attributes, Picture

PAGE_TRANSITIONS = 40
PAGE_STATES = 30
ROUTE_STEPS = 40
"""The most distinct steps of a word that are drawn, besides its most surprising one."""

_SMALL_LEARNED = 20  # transitions; in a larger learned model, the rarest are noise
_RARE_END = 0.01  # in a learned model, nearly every state has seen a sequence end
_MUCH = 0.1  # a state is dashed when more than this share of what leaves it is not drawn
_SIGNS = (
    {"color": style.BLUE, "fontcolor": style.BLUE, "style": "dashed", "penwidth": 1.6},
    {"color": style.VERMILION, "fontcolor": style.VERMILION, "style": "dotted", "penwidth": 1.6},
)


def automaton_picture(graph: Graph, word: Word | None, coverage: float | None) -> Picture:
    """Draw the transitions that carry most of the traffic, and those that the word takes."""
    route = Route({}, {}, None) if word is None else route_of(graph, word)
    return _Sheet(graph, route, coverage).picture()


def _total_traffic(graph: Graph) -> float:
    """A word makes one transition fewer than it makes visits."""
    return max(sum(visits for _, visits in graph.nodes(data="traffic", default=0.0)) - 1, 0.0)


class _Sheet:
    """The states and transitions that are shown, and how each is written."""

    def __init__(self, graph: Graph, route: Route, coverage: float | None) -> None:
        self.graph, self.route = graph, route
        self.sequences: float | None = graph.graph.get("sequences")
        self.walked = [*itertools.islice(route.positions, ROUTE_STEPS)]
        if route.surprise is not None and route.surprise not in self.walked:
            self.walked.append(route.surprise)
        on_route = [route.steps[choice] for choice in self.walked if choice in route.steps]
        self.size, self.total = graph.number_of_edges(), _total_traffic(graph)
        is_small = self.size <= (PAGE_TRANSITIONS if self.sequences is None else _SMALL_LEARNED)
        budget = Budget.of(coverage, is_small, items=PAGE_TRANSITIONS, nodes=PAGE_STATES)
        steps = [*busy_part(graph, budget, self.total), *on_route]
        self.shown = {step.choice: step for step in steps if step.symbol is not END}
        self.is_whole = len(self.shown) == self.size
        ends = (end for step in self.shown.values() for end in (step.source, step.target))
        states = [initial_state(graph), *ends, *(state for state, _ in self.walked)]
        order = dict.fromkeys([*states, *graph] if self.is_whole else states)
        self.ids = {state: f"q{number}" for number, state in enumerate(order)}

    def picture(self) -> Picture:
        picture = style.new_picture()
        picture.graph["is_process_map"] = self.sequences is not None
        style.add_start(picture, self.ids[initial_state(self.graph)])
        for state, node in self.ids.items():
            picture.add_node(node, **self._state(state))
        bundles: dict[tuple[Any, ...], list[Step]] = {}
        for step in sorted(self.shown.values(), key=lambda step: -step.traffic):
            # A second loop at one state would run through the label of the first.
            colour = None if step.source == step.target else self._colour(step.choice)
            bundles.setdefault((step.source, step.target, colour), []).append(step)
        busiest = max((_traffic(steps) for steps in bundles.values()), default=0.0)
        for (source, target, _), steps in bundles.items():
            picture.add_edge(self.ids[source], self.ids[target], **self._edge(steps, busiest))
        self._add_dead_end(picture)
        style.set_caption(picture, [*self._key(), *self._route_notes(), *self._left_out()])
        return picture

    def _colour(self, choice: Choice) -> str | None:
        if choice == self.route.surprise:
            return style.VERMILION
        return style.BLUE if choice in self.walked else None

    def _positions(self, choice: Choice) -> str:
        positions = self.route.positions[choice] if choice in self.walked else []
        text = ", ".join(map(str, positions[:3])) + ", …" * (len(positions) > 3)
        return f"#{text}{' (!)' * (choice == self.route.surprise)}" if text else ""

    def _is_cut(self, state: Hashable) -> bool:
        hidden = [
            step for step in transitions_from(self.graph, state) if step.choice not in self.shown
        ]
        visits = self.graph.nodes[state].get("traffic")
        return _traffic(hidden) > _MUCH * visits if visits else bool(hidden)

    def _state(self, state: Hashable) -> Attributes:
        stop = steps_from(self.graph, state).get(END)
        is_marked = stop is not None and (
            self.sequences is None
            or self.is_whole
            or (stop.weight or 0) >= _RARE_END
            or stop.choice in self.walked
        )
        text = self._weight(stop) if stop and is_marked else ""
        if colour := self._colour((state, END)):
            text = f"{text or 0} {self._positions((state, END))}"
        node = style.state_node(name_text(state), text, is_cut=self._is_cut(state))
        if stop is None:
            node.pop("peripheries", None)
        return node | style.outline(colour, strong=True) if colour else node

    def _edge(self, steps: list[Step], busiest: float) -> Attributes:
        """Join the transitions between two states in one line, with a row of text for each."""
        share = _traffic(steps) / busiest if busiest else 0.1
        edge = style.stroke(share, style.SLATE if self.sequences is None else style.BLUE)
        if "sign" in steps[0].data:
            edge |= _SIGNS[steps[0].data["sign"]]
        if self.walked:  # the hues now belong to the word
            colours = [self._colour(step.choice) for step in steps]
            colour = next((hue for hue in (style.VERMILION, style.BLUE) if hue in colours), None)
            faded = {"color": style.tint(style.GREY, 0.5), "fontcolor": style.GREY}
            edge |= {"color": colour, "fontcolor": colour, "penwidth": 2.8} if colour else faded
        rows = [(name_text(step.symbol), self._figures(step)) for step in steps]
        label = style.edge_label(rows, stacked=self.sequences is not None)
        return edge | {"label": label, "weight": 1 + round(19 * share)}

    def _weight(self, step: Step) -> str:
        return step.label if self.sequences is None else percent(step.weight or 0)

    def _figures(self, step: Step) -> str:
        count = "" if self.sequences is None else f" ({step.traffic * self.sequences:,.0f})"
        return f"{self._weight(step)}{count} {self._positions(step.choice)}".rstrip()

    def _add_dead_end(self, picture: Picture) -> None:
        """Show the transition that the word needs and the automaton lacks."""
        choice = self.route.surprise
        if choice is not None and choice not in self.route.steps and choice[1] is not END:
            picture.add_node(
                "nowhere", **style.box("no such step"), **style.outline(style.VERMILION)
            )
            label = style.edge_label([(name_text(choice[1]), f"0 {self._positions(choice)}")])
            look = {"color": style.VERMILION, "fontcolor": style.VERMILION, "penwidth": 2.2}
            picture.add_edge(self.ids[choice[0]], "nowhere", label=label, style="dashed", **look)

    def _key(self) -> list[str]:
        if self.sequences is not None:
            source = f"Learned from {counted(round(self.sequences), 'sequence')}."
            ends = " Ends below 1% are not marked." * (not self.is_whole)
            return [f"{source} A step shows its chance and its count.{ends}"]
        if any("sign" in step.data for step in self.shown.values()):
            return ["Solid: the DFA. Broken: the signs that the reduction adds."]
        return []

    def _route_notes(self) -> list[str]:
        route = self.route
        notes = ["The word's path is in colour; # numbers its steps."] if self.walked else []
        if route.surprise is not None:
            symbol, position = route.surprise[1], route.positions[route.surprise][0]
            what = f"#{position}, {'the end' if symbol is END else name_text(symbol)}"
            if step := route.steps.get(route.surprise):
                notes.append(f"(!) The most surprising is {what}, at {self._weight(step)}.")
            elif self.sequences is not None:
                notes.append(f"(!) Training never saw {what}, at that point. The path ends there.")
            else:
                notes.append(f"(!) The model gives no chance to {what}.")
        if hidden := len(route.positions) - len(self.walked):
            notes.append(f"Not marked: {counted(hidden, 'later step')} of the word.")
        return notes

    def _left_out(self) -> list[str]:
        if self.is_whole:
            return []
        text = (
            f"Shown: {len(self.ids):,} of {counted(len(self.graph), 'state')} and "
            f"{len(self.shown):,} of {counted(self.size, 'transition')}."
        )
        if self.total:
            hidden = max(1 - _traffic(self.shown.values()) / self.total, 0.0)
            text += f" Left out: {percent(hidden)} of the traffic."
        if any(map(self._is_cut, self.ids)):
            text += " Dashed states have more ways on."
        return [text]


def _traffic(steps: Iterable[Step]) -> float:
    return sum(step.traffic for step in steps)
