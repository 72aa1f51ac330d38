"""Which red state a blue node should join: by Bayesian evidence, by ALERGIA, or by MDI."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Codes, Flags, Floats, Ints
from pfa_ext.core.compiled import inline, kernel, wide
from pfa_ext.passive.backoff import Backoff, step
from pfa_ext.passive.evidence import log_rising, offer
from pfa_ext.passive.slots import empty_keys, key_of, slot_of
from pfa_ext.passive.smoothing import Prior
from pfa_ext.passive.tree import (
    JOURNAL_WIDTH,
    Tree,
    child_at,
    fold,
    node_at,
    place_of,
    total_at,
    unfold,
)

PROMOTE = -1

_DECAY = 0.5  # agreement counts for less with depth; disagreement counts in full
_LEAST_TRAFFIC = 0.1  # after decay, below which a subtree is not compared
_HOPELESS = -6.0  # nats of evidence at which a comparison is given up
_PAIRS = 30  # the most state pairs in one comparison
_SHORTLIST = 32
_FEW_CHOICES = 8  # the perplexity up to which a strength serves as it is given
_FEW_SYMBOLS = 24  # up to which a new state is as likely as any one that exists

FRESH = 0.1
"""The prior weight of a target that no arc on the symbol has yet, beside 1 for each that does."""


class Bayes(NamedTuple):
    """The prior of the default criterion, what it has decided so far, and its scratch space."""

    strength: float
    new_state_odds: float
    """The log prior odds of a new state, against one that the symbol does not enter yet."""
    bigram: Backoff
    contexts: Codes
    """The bigram's state after each symbol."""
    keys: Ints
    arc_counts: Codes
    """With `keys`, a hash table from (red state, symbol) to the number of arcs that enter so."""
    entries: Codes
    """Lists, one a symbol, of the red states that it enters: rows of (red state, next row)."""
    last_entries: Codes
    """The last row of each symbol's list, whose head is the row numbered as the symbol."""
    choices: Codes
    scores: Floats
    decays: Floats

    @classmethod
    def of(cls, strength: float, prior: Prior, nodes: int) -> Bayes:
        """Prepare for a tree of that many nodes.

        A prior that is spread over more outcomes needs more strength. Otherwise it expects any
        row to repeat its first few symbols, and two samples of one row look like two rows.
        """
        bigram = prior.left_out
        strength *= max(1, prior.perplexity / _FEW_CHOICES) ** 1.5
        odds = -math.log(max(1, bigram.width / _FEW_SYMBOLS))
        keys = empty_keys(nodes)
        entries = np.zeros((bigram.width + nodes, 2), np.int32)
        last_entries = np.arange(bigram.width + 1, dtype=np.int32)
        last_entries[-1] = bigram.width  # one more, for the first free row
        scratch = np.empty(_SHORTLIST, np.int32), np.empty(_SHORTLIST), np.empty(_PAIRS)
        arc_counts = np.zeros(len(keys), np.int32)
        decided = keys, arc_counts, entries, last_entries
        return cls(strength, odds, bigram, prior.contexts, *decided, *scratch)


@inline
def _log_prior_odds(bayes: Bayes, red: int, symbol: int) -> float:
    """Favour a state by the arcs that already enter it on a symbol; 0 where none does."""
    arcs = bayes.arc_counts[slot_of(bayes.keys, key_of(red, symbol, bayes.bigram.width))]
    return math.log1p(arcs / FRESH) if arcs else 0.0


@kernel
def record_arc(bayes: Bayes, red: int, symbol: int) -> None:
    """Note that one more arc on a symbol enters a red state."""
    key = key_of(red, symbol, bayes.bigram.width)
    slot = slot_of(bayes.keys, key)
    if not bayes.keys[slot]:
        row = bayes.last_entries[-1]
        bayes.last_entries[-1] += 1
        bayes.entries[row, 0] = red
        bayes.entries[bayes.last_entries[symbol], 1] = row
        bayes.last_entries[symbol] = row
    bayes.keys[slot] = key
    bayes.arc_counts[slot] += 1


@kernel
def choose_by_evidence(tree: Tree, bayes: Bayes, blue: int, reds: int, pairs: Codes) -> int:
    """Return the red state of highest posterior odds against a new state, or `PROMOTE`."""
    best, best_odds = PROMOTE, bayes.new_state_odds
    for red in bayes.choices[: _shortlist(tree, bayes, blue, reds)]:
        odds = _log_prior_odds(bayes, red, tree.symbols[blue])
        odds += _log_bayes_factor(tree, bayes, blue, wide(red), pairs)
        if odds > best_odds:
            best, best_odds = red, odds
    return best


@kernel
def _shortlist(tree: Tree, bayes: Bayes, blue: int, reds: int) -> int:
    """List the red states whose rows are most like a blue node's, with work in step with its count.

    Those that its symbol already enters come first, then the oldest, which are the busiest.
    """
    symbol, count = tree.symbols[blue], tree.counts[blue]
    arcs, child = 0, tree.children[blue]
    while child:
        arcs, child = arcs + 1, tree.siblings[child]
    reach = int(min(reds, 16 + 16 * count / arcs))
    scores = bayes.scores[: int(min(_SHORTLIST, 4 + count / 16))]
    scores[:] = -np.inf
    row, listed = bayes.entries[symbol, 1], 0
    while row and listed < reach:
        red = wide(bayes.entries[row, 0])
        prior = _log_prior_odds(bayes, red, symbol)
        offer(bayes.choices, scores, red, prior + _likeness(tree, blue, red))
        row, listed = bayes.entries[row, 1], listed + 1
    for red in range(reach):
        if not _log_prior_odds(bayes, red, symbol):
            offer(bayes.choices, scores, red, _likeness(tree, blue, red))
            listed += 1
    return min(listed, len(scores))


@kernel
def _likeness(tree: Tree, blue: int, red: int) -> float:
    """Guess the log-likelihood of a node's row in a red state, by Bhattacharyya's overlap."""
    overlap, child = 0.0, tree.children[blue]
    while child:
        twin = child_at(tree, red, tree.symbols[child])
        if twin:
            overlap += math.sqrt(tree.counts[child] * tree.counts[twin])
        child = tree.siblings[child]
    count = float(tree.counts[blue])
    return count * math.log((overlap * overlap / count + FRESH) / (tree.totals[red] + FRESH))


@kernel
def _log_bayes_factor(tree: Tree, bayes: Bayes, blue: int, red: int, pairs: Codes) -> float:
    """Sum, over the pairs that a fold would join, the log odds that they share one row."""
    pairs[0, 0], pairs[0, 1], bayes.decays[0] = red, blue, 1.0
    done, listed, total = 0, 1, 0.0
    while done < listed:
        place, node, decay = pairs[done, 0], pairs[done, 1], bayes.decays[done]
        done += 1
        context, count = bayes.contexts[tree.symbols[node]], tree.counts[node]
        term = log_rising(bayes.strength, count) - log_rising(
            bayes.strength + total_at(tree, place), count
        )
        child = tree.children[node]
        while child:
            symbol, count = tree.symbols[child], tree.counts[child]
            twin = child_at(tree, place, symbol)
            if twin:
                prior = bayes.strength * math.exp(step(bayes.bigram, context, symbol)[0])
                term += log_rising(prior + tree.counts[twin], count) - log_rising(prior, count)
                if symbol != tree.stop and listed < _PAIRS and count * decay >= _LEAST_TRAFFIC:
                    pairs[listed, 0], pairs[listed, 1] = place_of(tree, twin), child
                    bayes.decays[listed] = decay * _DECAY
                    listed += 1
            child = tree.siblings[child]
        total += term * decay if term > 0 else term
        if min(term, total) < _HOPELESS:
            return -np.inf
    return total


class Hoeffding(NamedTuple):
    """ALERGIA's confidence, and for each node a list of the arcs that can break its bound.

    The bound on a frequency among n events is at least `scale` / √n. So only the few arcs with a
    count over `scale` √n are listed, and a comparison need not read a whole row.
    """

    scale: float
    first_heavy: Codes
    next_heavy: Codes
    listed_totals: Floats
    """The traffic through each node when its list was made."""

    @classmethod
    def of(cls, alpha: float, nodes: int) -> Hoeffding:
        """Prepare for a tree of that many nodes."""
        scale = math.sqrt((math.log(2) - math.log(alpha)) / 2)
        return cls(scale, np.zeros(nodes, np.int32), np.zeros(nodes, np.int32), np.zeros(nodes))


@kernel
def choose_by_hoeffding(
    tree: Tree, test: Hoeffding, blue: int, reds: int, stack: Codes, stop: Flags
) -> int:
    """Return the first red state that ALERGIA (Carrasco and Oncina 1994) finds compatible."""
    for red in range(reds):
        if stop[0] or _are_compatible(tree, test, blue, red, stack):
            return red
    return PROMOTE


@kernel
def _are_compatible(tree: Tree, test: Hoeffding, blue: int, red: int, stack: Codes) -> bool:
    scale = test.scale
    stack[0, 0], stack[0, 1] = red, blue
    pending = 1
    while pending:
        pending -= 1
        place, node = wide(stack[pending, 0]), wide(stack[pending, 1])
        bound = scale / math.sqrt(total_at(tree, place)) + scale / math.sqrt(tree.counts[node])
        if _differs(tree, test, place, -node, bound) or _differs(tree, test, -node, place, bound):
            return False
        child = tree.children[node]
        while child:
            twin = child_at(tree, place, tree.symbols[child])
            # At a count of scale² or less the bound is over 1, there and further down.
            if twin and tree.symbols[child] != tree.stop and tree.counts[child] > scale * scale:
                stack[pending, 0], stack[pending, 1] = place_of(tree, twin), child
                pending += 1
            child = tree.siblings[child]
    return True


@inline
def _differs(tree: Tree, test: Hoeffding, place: int, other: int, bound: float) -> bool:
    """Tell whether some arc's frequency is higher in one place by more than the bound."""
    node, total = wide(node_at(tree, place)), total_at(tree, place)
    listed_total = test.listed_totals[node]
    most_unlisted = test.scale * math.sqrt(listed_total) + (total - listed_total)
    if most_unlisted > bound * total:
        _list_heavy_arcs(tree, test, node, total)
    child = test.first_heavy[node]
    while child:
        twin = child_at(tree, other, tree.symbols[child])
        other_share = tree.counts[twin] / total_at(tree, other) if twin else 0.0
        if tree.counts[child] / total - other_share > bound:
            return True
        child = test.next_heavy[child]
    return False


@kernel
def _list_heavy_arcs(tree: Tree, test: Hoeffding, node: int, total: float) -> None:
    test.first_heavy[node], test.listed_totals[node] = 0, total
    child, least = tree.children[node], test.scale * math.sqrt(total)
    while child:
        if tree.counts[child] > least:
            test.next_heavy[child], test.first_heavy[node] = test.first_heavy[node], child
        child = tree.siblings[child]


class Divergence(NamedTuple):
    """MDI's threshold, as log-likelihood a state, its limits, and the room for its trial folds."""

    price: float
    max_states: float
    candidates: int
    """How many of the first red states are tried, and then how many later ones of one symbol."""
    first_later: Codes
    next_later: Codes
    """Lists, one a symbol, of the later red states that were made from a node of that symbol."""
    journal: Floats

    @classmethod
    def of(cls, tree: Tree, price: float, max_states: float, candidates: int | None) -> Divergence:
        """Prepare for a tree. With no number of candidates, all red states are tried."""
        nodes = len(tree.symbols)
        lists = np.zeros(tree.stop + 2, np.int32), np.zeros(nodes, np.int32)
        journal = np.empty((nodes, JOURNAL_WIDTH))
        return cls(price, float(max_states), candidates or nodes, *lists, journal)


@kernel
def choose_by_divergence(
    tree: Tree, mdi: Divergence, blue: int, reds: int, stack: Codes, stop: Flags
) -> int:
    """Return the first red state that MDI (Thollard, Dupont and de la Higuera 2000) accepts."""
    if reds >= mdi.max_states:
        return 0
    for red in range(min(reds, mdi.candidates)):
        if stop[0] or _is_worth_merging(tree, mdi, blue, red, stack):
            return red
    links, link = mdi.first_later, wide(tree.symbols[blue])
    for _ in range(mdi.candidates if reds >= mdi.candidates else 0):
        if not links[link]:
            links[link] = reds
            break
        links, link = mdi.next_later, wide(links[link])
        if stop[0] or _is_worth_merging(tree, mdi, blue, link, stack):
            return link
    return PROMOTE


@kernel
def _is_worth_merging(tree: Tree, mdi: Divergence, blue: int, red: int, stack: Codes) -> bool:
    entries = fold(tree, blue, red, stack, tree.homes[:0], mdi.journal)
    cost, saved = unfold(tree, blue, mdi.journal[:entries])
    return cost < mdi.price * saved
