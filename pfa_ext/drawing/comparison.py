"""The picture of two automata read side by side, where their chances differ most.

A node is a pair of states that one prefix leads to. A step's gap is the difference of its two
chances, times the pair's expected visits (the mean over the two automata).
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Hashable, Iterator
from typing import NamedTuple, TypeAlias

from pfa_ext.core.alphabet import END
from pfa_ext.core.errors import ModelError
from pfa_ext.core.linear import solve
from pfa_ext.core.printable import counted
from pfa_ext.core.weights import Kind
from pfa_ext.drawing import style
from pfa_ext.drawing.labels import decimal, name_text, percent
from pfa_ext.drawing.selection import Budget
from pfa_ext.drawing.steps import Graph, Step, initial_state, steps_from
from pfa_ext.drawing.style import Attributes, Picture

MAX_PAIRS = 2_000
"""The most pairs of states that are compared: those with the likeliest prefixes."""

_PAGE_STEPS = 20
_PLAIN_FRACTION = len("1/12")
_ROUNDING = 1e-12

Pair: TypeAlias = tuple[Hashable, Hashable]


class _Move(NamedTuple):
    """One symbol, or the stop, at a pair of states. An automaton that lacks it has `None`."""

    source: Pair
    symbol: Hashable
    first: Step | None
    second: Step | None

    @property
    def chances(self) -> tuple[float, float]:
        first, second = (step.weight or 0.0 if step else 0.0 for step in (self.first, self.second))
        return first, second

    @property
    def target(self) -> Pair:
        return self.first and self.first.target, self.second and self.second.target

    @property
    def rise(self) -> float:
        first, second = self.chances
        return 0.0 if abs(second - first) <= _ROUNDING * max(first, second) else second - first

    @property
    def label(self) -> str:
        first, second = (step.label if step else "0" for step in (self.first, self.second))
        if max(len(first), len(second)) > _PLAIN_FRACTION:  # nobody compares 49/540 with 43/312
            first, second = map(decimal, self.chances)
        for digits in range(3, 14):
            if self.rise and first == second:
                first, second = (f"{chance:.{digits}g}" for chance in self.chances)
        return f"{first} → {second}" if self.rise else first

    @property
    def colour(self) -> str:
        return style.GREY if not self.rise else style.VERMILION if self.rise > 0 else style.BLUE


class _Product(NamedTuple):
    moves: dict[Pair, list[_Move]]
    entrances: dict[Pair, _Move | None]
    """The last move of each pair's likeliest prefix."""
    is_complete: bool


def comparison_picture(first: Graph, second: Graph, coverage: float | None) -> Picture:
    """Draw the steps with the widest gaps, and the likeliest way to each."""
    for place, graph in (("first", first), ("second", second)):
        if not graph.graph.get("stochastic"):
            raise ModelError(
                f"a comparison needs two stochastic automata with numbers as weights, and the "
                f"{place} model is not one; normalize() and subs() make one of a weighted automaton"
            )
    product = _explore(first, second)
    visits = _visits(product)
    moves = list(itertools.chain(*product.moves.values()))
    gaps = {move[:2]: visits[move.source] * abs(move.rise) for move in moves}
    moves.sort(key=lambda move: (-gaps[move[:2]], -visits[move.source] * sum(move.chances)))
    budget = Budget.of(coverage, len(moves) <= _PAGE_STEPS, items=_PAGE_STEPS, nodes=_PAGE_STEPS)
    shown = _widest(moves, gaps, product, budget)
    picture = _picture(next(iter(product.moves)), shown, gaps)
    style.set_caption(picture, list(_caption(shown, gaps, product)))
    return picture


def _explore(first: Graph, second: Graph) -> _Product:
    """Visit the pairs that both automata reach, in order of their likeliest prefix."""
    moves: dict[Pair, list[_Move]] = {}
    entrances: dict[Pair, _Move | None] = {}
    order = itertools.count(1)
    start = initial_state(first), initial_state(second)
    frontier: list[tuple[float, int, Pair, _Move | None]] = [(-1.0, 0, start, None)]
    while frontier and len(moves) < MAX_PAIRS:
        priority, _, pair, entrance = heapq.heappop(frontier)
        if pair in moves:
            continue
        left, right = steps_from(first, pair[0]), steps_from(second, pair[1])
        moves[pair] = [_Move(pair, a, left.get(a), right.get(a)) for a in left | right]
        entrances[pair] = entrance
        for move in moves[pair]:
            if None not in move.target:
                chance = sum(move.chances) / 2
                heapq.heappush(frontier, (priority * chance, next(order), move.target, move))
    return _Product(moves, entrances, all(pair in moves for _, _, pair, _ in frontier))


def _visits(product: _Product) -> dict[Pair, float]:
    index = {pair: number for number, pair in enumerate(product.moves)}
    visits = dict.fromkeys(index, 0.0)
    for side in (0, 1):
        columns: list[list[tuple[int, float]]] = [[] for _ in index]
        for move in itertools.chain(*product.moves.values()):
            if move.target in index and move.chances[side]:
                columns[index[move.target]].append((index[move.source], move.chances[side]))
        solution = solve(columns, [1.0] + [0.0] * (len(index) - 1), Kind.FLOAT)
        for pair, value in zip(index, solution, strict=True):
            visits[pair] += float(value) / 2
    return visits


_Gaps: TypeAlias = dict[tuple[Pair, Hashable], float]


def _widest(moves: list[_Move], gaps: _Gaps, product: _Product, budget: Budget) -> list[_Move]:
    """Take moves in order, each with the way to it; a way too long for the page is cut short."""
    shown: dict[tuple[Pair, Hashable], _Move] = {}
    total = sum(gaps.values())
    missing = budget.coverage * total
    for move in moves:
        if len(shown) >= budget.items or (total and missing <= 0 and budget.coverage < 1):
            break
        way: list[_Move] = []
        step: _Move | None = move
        while step is not None and step[:2] not in shown and len(way) < budget.items / 2:
            way.append(step)
            step = product.entrances[step.source]
        shown |= {each[:2]: each for each in reversed(way)}
        missing -= sum(gaps[each[:2]] for each in way)
    return list(shown.values())


def _picture(start: Pair, shown: list[_Move], gaps: _Gaps) -> Picture:
    picture = style.new_picture()
    stops = {move.source: move for move in shown if move.symbol is END}
    arcs = [move for move in shown if move.symbol is not END]
    pairs = dict.fromkeys([start, *(end for m in arcs for end in (m.source, m.target)), *stops])
    ids = {pair: f"q{number}" for number, pair in enumerate(pairs)}
    style.add_start(picture, ids[start])
    for pair, node in ids.items():
        picture.add_node(node, **_node(pair, stops.get(pair)))
    bundles: dict[tuple[Pair, Pair, str], list[_Move]] = {}
    for move in arcs:
        # A second loop at one state would run through the label of the first.
        side = "" if move.source == move.target else move.colour
        bundles.setdefault((move.source, move.target, side), []).append(move)
    widths = {key: sum(gaps[move[:2]] for move in moves) for key, moves in bundles.items()}
    widest = max(widths.values(), default=0.0) or 1.0
    for (source, target, side), moves in bundles.items():
        colour = moves[0].colour if len({move.colour for move in moves}) == 1 else style.INK
        names = [name_text(move.symbol) for move in moves]
        label = style.edge_label([(n, m.label) for n, m in zip(names, moves, strict=True)])
        look = style.stroke(widths[source, target, side] / widest, colour)
        picture.add_edge(ids[source], ids[target], label=label, fontcolor=colour, **look)
    return picture


def _node(pair: Pair, stop: _Move | None) -> Attributes:
    name = " | ".join(dict.fromkeys("–" if state is None else name_text(state) for state in pair))
    node = style.state_node(name, stop.label if stop else "")
    return node | style.outline(stop.colour, strong=True) if stop and stop.rise else node


def _caption(shown: list[_Move], gaps: _Gaps, product: _Product) -> Iterator[str]:
    total = sum(gaps.values())
    if total:
        yield (
            "States: first | second. Chances: first → second, orange where they rise and blue "
            "where they fall; wider where it matters more."
        )
    else:
        yield "States: first | second. No chance differs, to twelve digits."
    if len(shown) < len(gaps):
        hidden = total and max(1 - sum(gaps[move[:2]] for move in shown) / total, 0.0)
        text = f"Shown: {len(shown):,} of {counted(len(gaps), 'step')}."
        yield text + f" Left out: {percent(hidden)} of the difference." * bool(total)
    if not product.is_complete:
        yield f"Only the {MAX_PAIRS:,} likeliest pairs of states were compared."
