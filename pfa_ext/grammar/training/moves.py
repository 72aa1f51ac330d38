"""Random starts, and the jumps that leave a local optimum: merge, delete and split.

Plain updates crawl where the likelihood is flat, as it is between two nonterminals that do the
same job. A move edits the expected counts; it is kept only if the objective then falls
(Ueda, Nakano, Ghahramani and Hinton 2000).
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.special import xlogy

from pfa_ext.core.arrays import Flags, Floats
from pfa_ext.grammar.inside_outside import logarithm
from pfa_ext.grammar.training.all_rules import AllRules, Tensors

_SPREAD = 1.5  # of the logs of random weights; near-uniform ones linger on a saddle
_SPLIT_SPREAD = 1.0
_BLUR = 0.02  # the share of random weights that is mixed in after a deletion or a split
_MERGES, _DELETIONS, _SPLITS = 3, 2, 8  # the most of each that are tried from one point


def random_counts(model: AllRules, rng: np.random.Generator) -> Floats:
    """Return the expected counts under random weights."""
    return model.expect(logarithm(_random_weights(model, rng)))[1]


def _random_weights(model: AllRules, rng: np.random.Generator) -> Floats:
    """Draw weights with which each nonterminal is as likely to branch as to emit."""
    lexical, binary, top = model.tensors(rng.lognormal(0, _SPREAD, len(model.shapes.parents)))
    lexical /= lexical.sum(1, keepdims=True)
    binary /= binary.sum((1, 2), keepdims=True)
    return model.dirichlet.frequencies(Tensors(lexical, binary, top).flat())


def proposals(model: AllRules, counts: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """Yield counts to try next, the most promising first."""
    tensors = model.tensors(counts)
    uses, is_used = tensors.uses(), _is_used(model, tensors)
    used = np.flatnonzero(is_used).tolist()
    pairs = sorted(combinations(used, 2), key=lambda pair: _merge_loss(tensors, *pair))
    merges = [(_merged(tensors, *pair), pair[1]) for pair in pairs[:_MERGES]]
    for merged, _ in merges:
        yield merged.flat()
    for symbol in sorted(used[1:], key=uses.__getitem__)[:_DELETIONS]:
        yield _blurred(model, _without(tensors, symbol), rng)
    spares = np.flatnonzero(~is_used[1:]) + 1
    # Where none is spare, a merge makes room for the split.
    for roomy, spare in [(tensors, int(spares[0]))] if len(spares) else merges[:1]:
        for symbol in sorted(set(used) - {spare}, key=uses.__getitem__, reverse=True)[:_SPLITS]:
            yield _blurred(model, _split(roomy, symbol, spare, rng), rng)


def _is_used(model: AllRules, tensors: Tensors) -> Flags:
    return np.asarray(tensors.uses() > 0.5 * min(1.0, model.weights.min()))


def _merged(tensors: Tensors, kept: int, dropped: int) -> Tensors:
    return tensors.relabelled(_merging(len(tensors.binary), kept, dropped))


def _merging(size: int, kept: int, dropped: int) -> Floats:
    shares = np.eye(size)
    shares[:, dropped] = shares[:, kept]
    return shares


def _merge_loss(tensors: Tensors, a: int, b: int) -> float:
    """Return how far two nonterminals differ, in their rules or in their places if that is less."""
    lexical, binary, both = tensors.lexical, tensors.binary, [a, b]
    shares = _merging(len(binary), a, b)
    as_parent = np.hstack([lexical[both], (shares @ binary[both] @ shares.T).reshape(2, -1)])
    as_child = np.hstack([np.moveaxis(binary, side, 0)[both].reshape(2, -1) for side in (1, 2)])
    return min(_information(as_parent), _information(as_child))


def _information(table: Floats) -> float:
    """Return the mutual information of the rows and columns of counts, times their total."""
    parts = (table, table.sum(), table.sum(0), table.sum(1))
    cells, whole, columns, rows = (float(np.sum(xlogy(part, part))) for part in parts)
    return cells + whole - columns - rows


def _without(tensors: Tensors, symbol: int) -> Tensors:
    return tensors.relabelled(np.diag(np.arange(len(tensors.binary)) != symbol).astype(float))


def _split(tensors: Tensors, symbol: int, spare: int, rng: np.random.Generator) -> Tensors:
    """Share a nonterminal's uses with a spare one, unevenly, so that they can drift apart."""
    shares = np.eye(len(tensors.binary))
    shares[[symbol, spare], symbol] = 0.5
    lexical, binary, top = tensors.relabelled(shares)
    lexical, binary = (
        part * rng.lognormal(0, _SPLIT_SPREAD, part.shape) for part in (lexical, binary)
    )
    return Tensors(lexical, binary, top)


def _blurred(model: AllRules, tensors: Tensors, rng: np.random.Generator) -> Floats:
    """Take an E-step in which every rule among the nonterminals in use has a chance again."""
    is_open = model.among(np.flatnonzero(_is_used(model, tensors)))
    weights = model.dirichlet.frequencies(tensors.flat())
    return model.expect(logarithm(weights + _BLUR * is_open * _random_weights(model, rng)))[1]
