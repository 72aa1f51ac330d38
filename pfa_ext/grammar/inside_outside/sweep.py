"""The inside and the outside pass over batches of words, one word in each lane.

Plain floats are kept in range at no cost for a split point. Every leaf of a word is multiplied by
the word's *tilt*, which scales a span of width w by its w-th power; the tilt is corrected at widths
8, 16, 32, ... where the values are heading out of range. An entry that is still too small is raised
to the floor. That can only add weight, and what it adds is at most the posterior of the raised
entries, which the outside pass sums: the word's *doubt*. The caller redoes a doubtful word in logs.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numba.extending import overload

from pfa_ext.core.arrays import Codes, Flags, Floats, Ints
from pfa_ext.core.compiled import kernel, wide
from pfa_ext.grammar.inside_outside import dense, sparse
from pfa_ext.grammar.inside_outside.arithmetic import CEILING, FLOOR, Kind
from pfa_ext.grammar.inside_outside.chart import Layout, Workspace, inside_at, outside_at
from pfa_ext.grammar.inside_outside.spans import (
    DOUBT,
    PEAK,
    RAISED,
    TILT,
    Program,
    clear_outside,
    close_spans,
    correct_tilts,
    count_leaves,
    open_spans,
    set_leaves,
)

Contraction: TypeAlias = dense.Dense | sparse.Sparse


class Words(NamedTuple):
    """Words, longest first, over terminals that the program has."""

    codes: Codes
    offsets: Ints
    weights: Floats


def _by_contraction(name: str) -> Callable[..., None]:
    """Stand for a kernel of the contraction in use, so that only that one is compiled."""

    def kernel_of(plan_class: type) -> Any:
        return getattr(dense if plan_class is dense.Dense else sparse, name)

    def interpreted(*arguments: Any) -> None:
        kernel_of(type(arguments[1]))(*arguments)

    def compiled(*arguments):  # type: ignore[no-untyped-def]
        target = kernel_of(arguments[1].instance_class)
        return lambda *arguments: target(*arguments)

    overload(interpreted)(compiled)
    return interpreted


_combine, _distribute = _by_contraction("combine"), _by_contraction("distribute")


@kernel
def sweep(
    kind: Kind,
    program: Program,
    plan: Contraction,
    weights: Floats,
    words: Words,
    work: Workspace,
    gradient: Floats,
    state: Floats,
    results: Floats,
    stop: Flags,
) -> None:
    """Write each word's log inside value and doubt in the two rows of `results`.

    Unless `gradient` is empty, add to it the derivative of the weighted sum of those logs.
    """
    for first in range(0, len(words.weights), kind.lanes):
        offsets = words.offsets[first : first + kind.lanes + 1]
        length, cell = offsets[1] - offsets[0], program.size * kind.lanes
        layout = Layout(length, cell, (length + 1) * cell)
        _inside(kind, program, plan, weights, words.codes, offsets, work, layout, state, stop)
        if stop[0]:
            return
        if len(gradient):
            clear_outside(kind, work.chart, layout)
        for lane in range(len(offsets) - 1):
            end = offsets[lane + 1] - offsets[lane]
            at = program.start * kind.lanes + lane
            root, weight = work.chart[inside_at(layout, 0, end) + at], words.weights[first + lane]
            tilt = end * math.log(state[TILT, lane]) if not kind.logs else 0.0
            results[0, first + lane] = (root if kind.logs else np.log(root)) - tilt
            results[1, first + lane] = 0.0
            if root == kind.zero:
                continue
            is_unchecked = len(gradient) == 0 or weight < math.sqrt(FLOOR)
            if not kind.logs and (
                state[PEAK, lane] == CEILING or (state[RAISED, lane] > 0 and is_unchecked)
            ):
                results[1, first + lane] = np.inf
            elif len(gradient):
                seed = np.log(weight) - root if kind.logs else weight / root
                work.chart[outside_at(layout, 0, end) + at] = seed
        if len(gradient):
            for width in range(length, 0, -1):
                if stop[0]:
                    return
                open_spans(kind, program, weights, work.chart, layout, width, gradient, state)
                if width > 1:
                    _distribute(kind, plan, weights, work, layout, width, gradient, stop)
            count_leaves(kind, program, words.codes, offsets, work.chart, layout, gradient, state)
            for lane in range(len(offsets) - 1):
                if state[DOUBT, lane] > 0:
                    results[1, first + lane] += state[DOUBT, lane] / words.weights[first + lane]


@kernel
def _inside(
    kind: Kind,
    program: Program,
    plan: Contraction,
    weights: Floats,
    codes: Codes,
    offsets: Ints,
    work: Workspace,
    layout: Layout,
    state: Floats,
    stop: Flags,
) -> None:
    """Fill the inside values, starting again whenever a tilt is corrected."""
    state[TILT] = 0.0 if kind.logs else 1.0
    width, checkpoint = wide(1), 8
    while width <= layout.length and not stop[0]:
        if width == 1:
            state[PEAK:] = kind.zero
            set_leaves(kind, program, weights, codes, offsets, work.chart, layout, state)
        else:
            _combine(kind, plan, weights, work, layout, width, stop)
        close_spans(kind, program, weights, work.chart, layout, width, state)
        if width == checkpoint and not kind.logs:
            checkpoint *= 2
            if correct_tilts(offsets, width, state):
                width = 0
        width += 1
