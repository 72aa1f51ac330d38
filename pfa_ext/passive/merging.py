"""Red-blue state merging (Lang, Pearlmutter and Price 1998): one loop for every criterion."""

from __future__ import annotations

import heapq
import math

import numpy as np

from pfa_ext.core.arrays import Codes, Flags, Floats
from pfa_ext.core.compiled import allocating_kernel, kernel, wide
from pfa_ext.core.parallel import run_stoppable
from pfa_ext.passive.counts import Counts
from pfa_ext.passive.criteria import (
    PROMOTE,
    Bayes,
    Divergence,
    Hoeffding,
    choose_by_divergence,
    choose_by_evidence,
    choose_by_hoeffding,
    record_arc,
)
from pfa_ext.passive.smoothing import Prior
from pfa_ext.passive.stream import Stream
from pfa_ext.passive.tree import UNDECIDED, Tree, fold, grow_tree, promote, red_counts

_LEAST_STACK = 64


def merge_by_evidence(stream: Stream, prior: Prior, strength: float) -> Counts:
    """Decide the most frequent blue node first, by the Bayes factor of its future."""
    tree = grow_tree(stream)
    bayes = Bayes.of(strength, prior, len(tree.symbols))
    return _merged(tree, tree.counts, bayes=bayes)


def alergia(stream: Stream, alpha: float) -> Counts:
    """Merge where no frequency differs by Hoeffding's bound at confidence `alpha`."""
    tree = grow_tree(stream)
    return _merged(tree, _shallow_first(tree), hoeffding=Hoeffding.of(alpha, len(tree.symbols)))


def mdi(
    stream: Stream, alpha: float, max_states: float = math.inf, candidates: int | None = None
) -> Counts:
    """Merge where the divergence from the sample grows by less than `alpha` a state saved.

    Once there are `max_states`, every further node is merged. A number of `candidates` keeps the
    time linear: only so many of the first states are tried, and so many of the node's own symbol.
    """
    tree = grow_tree(stream)
    divergence = Divergence.of(tree, alpha * float(tree.counts[0]), max_states, candidates)
    return _merged(tree, _shallow_first(tree), divergence=divergence)


def _shallow_first(tree: Tree) -> Floats:
    """Rank the nodes by length; ties go by node number, which is lexicographic."""
    urgency = np.zeros(len(tree.symbols))
    _descend(tree, urgency)
    return urgency


def _merged(
    tree: Tree,
    urgency: Floats,
    bayes: Bayes | None = None,
    hoeffding: Hoeffding | None = None,
    divergence: Divergence | None = None,
) -> Counts:
    room = len(tree.symbols) + _LEAST_STACK
    stack, changed = np.empty((room, 2), np.int32), np.empty(room, np.int32)
    criteria = bayes, hoeffding, divergence
    reds = run_stoppable(_red_blue, tree, urgency, *criteria, stack, changed, steps=room**2)
    return red_counts(tree, reds)


@kernel
def _descend(tree: Tree, urgency: Floats) -> None:
    for node in range(len(urgency)):
        if tree.children[node]:
            urgency[tree.children[node]] = urgency[node] - 1
        if tree.siblings[node]:
            urgency[tree.siblings[node]] = urgency[node]


@allocating_kernel
def _red_blue(
    tree: Tree,
    urgency: Floats,
    bayes: Bayes | None,
    hoeffding: Hoeffding | None,
    divergence: Divergence | None,
    stack: Codes,
    changed: Codes,
    stop: Flags,
) -> int:
    """Decide blue nodes until none is left, and return the number of red states.

    Numba compiles only the criterion that is not `None`.
    """
    reds = wide(0)
    queue = [(0.0, 0)]
    while queue and not stop[0]:
        blue = heapq.heappop(queue)[1]
        if tree.reds[blue] != UNDECIDED:  # a node is queued again whenever it grows
            continue
        red = PROMOTE
        if bayes is not None:
            red = choose_by_evidence(tree, bayes, blue, reds, stack)
            record_arc(bayes, reds if red == PROMOTE else red, tree.symbols[blue])
        if hoeffding is not None:
            red = choose_by_hoeffding(tree, hoeffding, blue, reds, stack, stop)
        if divergence is not None:
            red = choose_by_divergence(tree, divergence, blue, reds, stack, stop)
        if red == PROMOTE:
            listed = promote(tree, blue, reds, changed)
            reds += 1
        else:
            listed = fold(tree, blue, red, stack, changed, None)
        for node in changed[:listed]:
            if tree.symbols[node] != tree.stop:
                heapq.heappush(queue, (-urgency[node], wide(node)))
    return reds
