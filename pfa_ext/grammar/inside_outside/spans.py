"""The steps of a sweep besides the binary rules: leaves, unary rules, and the range of values."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Codes, Floats, Ints
from pfa_ext.core.compiled import kernel
from pfa_ext.grammar.inside_outside.arithmetic import CEILING, FLOOR, Kind
from pfa_ext.grammar.inside_outside.chart import Layout, inside_at, outside_at
from pfa_ext.grammar.inside_outside.lanes import (
    accumulate,
    accumulate_lanes,
    at_floor,
    broadcast,
    clamped,
    clear,
    fma,
    lanes_of,
    larger,
    load,
    significant,
    store,
    zero,
)

_DRIFT = 0.6 * math.log(CEILING)  # how far from 1 a whole word may be heading before it is tilted

TILT, PEAK, RAISED, DOUBT, LEVEL, WIDTH = STATE_ROWS = range(6)
"""The state of a batch has a column for each lane. `LEVEL` is the largest value among the widest
spans so far that are not all 0, and `WIDTH` is their width; `PEAK` is the largest of all."""


class Program(NamedTuple):
    """The rules besides the binary ones. Weights lie in the order binary, lexical, unary."""

    size: int
    start: int
    emissions: Ints
    """For each terminal, the first slot of its rules. The last entry is the first unary slot."""
    emitters: Codes
    """The parent of each lexical slot."""
    unary: Codes


@kernel
def correct_tilts(offsets: Ints, width: int, state: Floats) -> bool:
    """Cancel the growth for each symbol in the lanes where it is too fast, and say if any was."""
    changed = False
    for lane in range(len(offsets) - 1):
        length = offsets[lane + 1] - offsets[lane]
        rate = math.log(state[LEVEL, lane]) / state[WIDTH, lane] if state[WIDTH, lane] else 0.0
        if length > width and abs(rate) * length > _DRIFT:
            state[TILT, lane] = min(max(state[TILT, lane] * math.exp(-rate), FLOOR), CEILING)
            changed = True
    return changed


@kernel
def set_leaves(
    kind: Kind,
    program: Program,
    weights: Floats,
    codes: Codes,
    offsets: Ints,
    chart: Floats,
    layout: Layout,
    state: Floats,
) -> None:
    """Fill the spans of width 1. A lane is 0 past the end of its word."""
    emissions, emitters = program.emissions, program.emitters
    for position in range(layout.length):
        cell = inside_at(layout, position, position + 1)
        clear(kind, chart, cell, cell + layout.cell)
        for lane in range(len(offsets) - 1):
            if offsets[lane] + position < offsets[lane + 1]:
                terminal, tilt = codes[offsets[lane] + position], state[TILT, lane]
                for slot in range(emissions[terminal], emissions[terminal + 1]):
                    at = cell + emitters[slot - emissions[0]] * lanes_of(kind) + lane
                    chart[at] = weights[slot] if kind.logs else weights[slot] * tilt


@kernel
def count_leaves(
    kind: Kind,
    program: Program,
    codes: Codes,
    offsets: Ints,
    chart: Floats,
    layout: Layout,
    gradient: Floats,
    state: Floats,
) -> None:
    """Add the outside values of the spans of width 1 to the gradient of the lexical rules."""
    emissions, emitters = program.emissions, program.emitters
    for lane in range(len(offsets) - 1):
        for position in range(offsets[lane + 1] - offsets[lane]):
            cell = outside_at(layout, position, position + 1) + lane
            terminal = codes[offsets[lane] + position]
            for slot in range(emissions[terminal], emissions[terminal + 1]):
                outside = chart[cell + emitters[slot - emissions[0]] * lanes_of(kind)]
                if kind.logs:
                    gradient[slot] = np.logaddexp(gradient[slot], outside)
                else:
                    gradient[slot] += outside * state[TILT, lane]


@kernel
def close_spans(
    kind: Kind,
    program: Program,
    weights: Floats,
    chart: Floats,
    layout: Layout,
    width: int,
    state: Floats,
) -> None:
    """Apply the unary rules to the spans of one width, clamp them, and note their range."""
    lanes, unary, first_slot = lanes_of(kind), program.unary, program.emissions[-1]
    peak, raised = zero(kind), load(kind, state, RAISED * lanes)
    for start in range(layout.length - width + 1):
        cell = inside_at(layout, start, start + width)
        for rule in range(len(unary)):
            child = clamped(kind, load(kind, chart, cell + unary[rule, 1] * lanes))
            weight = broadcast(kind, weights, first_slot + rule)
            accumulate(kind, chart, cell + unary[rule, 0] * lanes, weight, child)
        for at in range(cell, cell + layout.cell, lanes):
            inside = clamped(kind, load(kind, chart, at))
            store(kind, chart, at, inside)
            peak, raised = larger(kind, peak, inside), larger(kind, raised, at_floor(kind, inside))
    store(kind, state, RAISED * lanes, raised)
    highest = larger(kind, peak, load(kind, state, PEAK * lanes))
    store(kind, state, PEAK * lanes, peak)
    for lane in range(lanes):
        if state[PEAK, lane] > 0:
            state[LEVEL, lane], state[WIDTH, lane] = state[PEAK, lane], width
    store(kind, state, PEAK * lanes, highest)


@kernel
def clear_outside(kind: Kind, chart: Floats, layout: Layout) -> None:
    """Set every outside value to 0."""
    for end in range(1, layout.length + 1):
        clear(kind, chart, outside_at(layout, 0, end), outside_at(layout, end, end))


@kernel
def open_spans(
    kind: Kind,
    program: Program,
    weights: Floats,
    chart: Floats,
    layout: Layout,
    width: int,
    gradient: Floats,
    state: Floats,
) -> None:
    """Pass outside values down the unary rules of the spans of one width, and sum the doubt."""
    lanes, unary, first_slot = lanes_of(kind), program.unary, program.emissions[-1]
    doubt = load(kind, state, DOUBT * lanes)
    for start in range(layout.length - width + 1):
        insides = inside_at(layout, start, start + width)
        outsides = outside_at(layout, start, start + width)
        for rule in range(len(unary) - 1, -1, -1):
            parent, child, slot = unary[rule, 0] * lanes, unary[rule, 1] * lanes, first_slot + rule
            inside = load(kind, chart, insides + parent)
            outside = significant(kind, load(kind, chart, outsides + parent), inside)
            accumulate_lanes(kind, gradient, slot, outside, load(kind, chart, insides + child))
            accumulate(kind, chart, outsides + child, outside, broadcast(kind, weights, slot))
        for at in range(0, layout.cell, lanes):
            inside = load(kind, chart, insides + at)
            outside = significant(kind, load(kind, chart, outsides + at), inside)
            store(kind, chart, outsides + at, outside)
            doubt = fma(kind, at_floor(kind, inside), outside, doubt)
    store(kind, state, DOUBT * lanes, doubt)
