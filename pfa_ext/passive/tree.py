"""The prefix tree that state merging works on, and the fold of one subtree into a red state.

A node is both a prefix and the arc that leads to it; a stop is a leaf. Red states are the nodes
that are final in the automaton, and blue ones are their children that are not yet decided.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Codes, Floats, Ints
from pfa_ext.core.compiled import inline, kernel, wide
from pfa_ext.passive.counts import Counts, rows_of
from pfa_ext.passive.slots import empty_keys, key_of, slot_of
from pfa_ext.passive.stream import Stream

UNDECIDED = -1
JOURNAL_WIDTH = 8
_ROOT = 2  # the column of `Tree.branches` after those for the bits 0 and 1


class Tree(NamedTuple):
    """Node 0 is the root, so as a link 0 means none. A *place* is a red state, or minus a node."""

    symbols: Codes
    counts: Floats
    children: Codes
    """The first child of each node."""
    siblings: Codes
    branches: Codes
    """The children of a node that is not red also form a digital search tree, on the bits of their
    symbols. A node has three links: its two branches there, and the root of its own children."""
    reds: Codes
    """The red state that each node has become or joined, or `UNDECIDED`."""
    homes: Codes
    """The node whose children are each red state's arcs."""
    totals: Floats
    """The traffic through each red state."""
    keys: Ints
    arcs: Codes
    """With `keys`, a hash table from (red state, symbol) to a node."""
    stop: int


def grow_tree(stream: Stream) -> Tree:
    """Build the tree of a stream's sorted words, numbering the nodes in lexicographic order."""
    room = len(stream.events) + 1
    symbols, children, siblings, homes = (np.zeros(room, np.int32) for _ in range(4))
    keys = empty_keys(room)
    links = children, siblings, np.zeros((room, 3), np.int32)
    reds, red_arcs = np.full(room, UNDECIDED, np.int32), np.zeros(len(keys), np.int32)
    tree = Tree(
        symbols, np.zeros(room), *links, reds, homes, np.zeros(room), keys, red_arcs, stream.stop
    )
    _insert_words(tree, stream, np.zeros(np.diff(stream.offsets).max() + 1, np.int32))
    return tree


def red_counts(tree: Tree, size: int) -> Counts:
    """Read off the automaton, once no blue node is left."""
    width = tree.stop + 2
    used = tree.keys[: size * width + 1]  # all keys lie here, unless they have wrapped round
    nodes = tree.arcs[: len(used)]
    rows, slots = rows_of(used, tree.counts[nodes], size, width)
    return Counts(rows, np.maximum(tree.reds[nodes[slots]], 0))


@kernel
def _insert_words(tree: Tree, stream: Stream, path: Codes) -> None:
    """Each word shares a prefix with the one before, whose nodes are on `path`."""
    used = 1
    tree.symbols[0] = stream.stop
    for word, weight in enumerate(stream.weights):
        tree.counts[0] += weight
        is_shared = word > 0
        for depth, symbol in enumerate(
            stream.events[stream.offsets[word] : stream.offsets[word + 1]]
        ):
            if not is_shared or tree.symbols[path[depth + 1]] != symbol:
                tree.symbols[used] = symbol
                if is_shared:
                    tree.siblings[path[depth + 1]] = used
                else:
                    tree.children[path[depth]] = used
                _set_branch(tree, path[depth], symbol, used)
                is_shared, path[depth + 1] = False, used
                used += 1
            tree.counts[path[depth + 1]] += weight


@inline
def place_of(tree: Tree, node: int) -> int:
    """Return where a node's arc leads."""
    return tree.reds[node] if tree.reds[node] != UNDECIDED else -node


@inline
def node_at(tree: Tree, place: int) -> int:
    """Return the node whose children are a place's arcs."""
    return tree.homes[place] if place >= 0 else -place


@inline
def total_at(tree: Tree, place: int) -> float:
    """Return the traffic through a place."""
    return float(tree.totals[place] if place >= 0 else tree.counts[-place])


@inline
def child_at(tree: Tree, place: int, symbol: int) -> int:
    """Return a place's arc on a symbol, or 0."""
    if place >= 0:
        return wide(tree.arcs[slot_of(tree.keys, key_of(place, symbol, tree.stop + 2))])
    above, side = _find_branch(tree, -place, symbol)
    return wide(tree.branches[above, side])


@inline
def _find_branch(tree: Tree, parent: int, symbol: int) -> tuple[int, int]:
    """Return the link that leads to a parent's child on a symbol, or the free one for it."""
    above, side, bits = wide(parent), wide(_ROOT), wide(symbol)
    while tree.branches[above, side] and tree.symbols[tree.branches[above, side]] != symbol:
        above, side, bits = wide(tree.branches[above, side]), bits & 1, bits >> 1
    return above, side


@inline
def _set_branch(tree: Tree, parent: int, symbol: int, leaf: int) -> None:
    above, side = _find_branch(tree, parent, symbol)
    tree.branches[above, side] = leaf


@inline
def _adopt(tree: Tree, place: int, node: int) -> None:
    """Give a place an arc that it lacks."""
    parent = node_at(tree, place)
    tree.siblings[node], tree.children[parent] = tree.children[parent], node
    if place >= 0:
        set_arc(tree, place, tree.symbols[node], node)
    else:
        tree.branches[node, 0] = tree.branches[node, 1] = 0
        _set_branch(tree, parent, tree.symbols[node], node)


@inline
def _disown(tree: Tree, place: int, node: int) -> None:
    """Take back the latest `_adopt`; no other key has yet probed past its slot."""
    tree.children[node_at(tree, place)] = tree.siblings[node]
    if place >= 0:
        slot = slot_of(tree.keys, key_of(place, tree.symbols[node], tree.stop + 2))
        tree.keys[slot], tree.arcs[slot] = 0, 0
    else:
        _set_branch(tree, -place, tree.symbols[node], 0)


@inline
def set_arc(tree: Tree, red: int, symbol: int, node: int) -> None:
    """Make a node a red state's arc on a symbol."""
    key = key_of(red, symbol, tree.stop + 2)
    slot = slot_of(tree.keys, key)
    tree.keys[slot], tree.arcs[slot] = key, node


@kernel
def promote(tree: Tree, blue: int, red: int, changed: Codes) -> int:
    """Make a blue node the next red state. List its children in `changed`; return how many."""
    tree.reds[blue], tree.homes[red], tree.totals[red] = red, blue, tree.counts[blue]
    listed = 0
    child = tree.children[blue]
    while child:
        set_arc(tree, red, tree.symbols[child], child)
        changed[listed] = child
        listed += 1
        child = tree.siblings[child]
    return listed


@kernel
def fold(
    tree: Tree, blue: int, red: int, stack: Codes, changed: Codes, journal: Floats | None
) -> int:
    """Send a blue node's arc to a red state, and add its subtree's counts to what lies there.

    List the blue nodes that are new or heavier in `changed`, and return how many. A trial
    instead lists each (place, node, twin, sibling, total, twin's count, two branches) in its
    `journal`, with the values from before the step, for `unfold`.
    """
    tree.reds[blue] = red
    stack[0, 0], stack[0, 1] = red, blue
    pending, listed = 1, 0
    while pending:
        pending -= 1
        place, node = stack[pending, 0], tree.children[stack[pending, 1]]
        while node:
            symbol, sibling = tree.symbols[node], tree.siblings[node]
            twin = child_at(tree, place, symbol)
            if journal is not None:
                entry = journal[listed]
                entry[0], entry[1], entry[2], entry[3] = place, node, twin, sibling
                entry[4], entry[5] = total_at(tree, place), tree.counts[twin]
                entry[6], entry[7] = tree.branches[node, 0], tree.branches[node, 1]
                listed += 1
            elif place >= 0 and (not twin or tree.reds[twin] == UNDECIDED):
                changed[listed] = twin if twin else node
                listed += 1
            if place >= 0:
                tree.totals[place] += tree.counts[node]
            if not twin:
                _adopt(tree, place, node)
            else:
                tree.counts[twin] += tree.counts[node]
                if symbol != tree.stop:
                    stack[pending, 0], stack[pending, 1] = place_of(tree, twin), node
                    pending += 1
            node = sibling
    return listed


@kernel
def unfold(tree: Tree, blue: int, journal: Floats) -> tuple[float, int]:
    """Undo a trial fold. Return the log-likelihood that it cost, and the states that it saved.

    Each state's log-likelihood is the sum of n ln n over its arcs, less that of its total.
    """
    cost, saved = 0.0, 1
    for at in range(len(journal) - 1, -1, -1):
        place, node, twin = int(journal[at, 0]), int(journal[at, 1]), int(journal[at, 2])
        if place >= 0:
            cost += _restore(tree.totals, place, journal[at, 4])
        if not twin:
            _disown(tree, place, node)
            tree.siblings[node] = int(journal[at, 3])
            tree.branches[node, 0] = int(journal[at, 6])
            tree.branches[node, 1] = int(journal[at, 7])
            continue
        growth = _restore(tree.counts, twin, journal[at, 5])
        if tree.symbols[node] == tree.stop:
            cost += _n_log_n(tree.counts[node]) - growth
        else:  # the node's own arc and total cancel, and so do those of a twin that is not red
            cost -= growth if tree.reds[twin] != UNDECIDED else 0.0
            saved += 1
    tree.reds[blue] = UNDECIDED
    return cost - _n_log_n(tree.counts[blue]), saved


@inline
def _n_log_n(count: float) -> float:
    return count * math.log(count) if count > 0 else 0.0


@inline
def _restore(counts: Floats, at: int, old: float) -> float:
    """Put a count back, and return by how much its n ln n falls."""
    fall = _n_log_n(counts[at]) - _n_log_n(old)
    counts[at] = old
    return fall
