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
_MERGES, _DELETIONS, _SPLITS, _FAMILIES = 3, 2, 8, 4  # the most of each to try from one point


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
            yield _blurred(model, _split(roomy, [symbol], [spare], rng), rng)
    for family in _families(tensors, used)[:_FAMILIES] if len(spares) > 1 else ():
        copies = spares[:2].tolist()
        for crossed in (False, True):
            split = _split(tensors, family, copies, rng)
            yield _blurred(model, _tied(split, family, copies, crossed=crossed), rng)


def _families(tensors: Tensors, used: list[int]) -> list[list[int]]:
    """Return pairs of nonterminals, first those that are most often parent and child.

    Where two places in a word agree, as in a palindrome, neither split gains without the other.
    """
    below = tensors.binary.sum(1) + tensors.binary.sum(2)
    links = below + below.T
    return list(map(list, sorted(combinations(used[1:], 2), key=lambda pair: -links[pair])))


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


def _split(
    tensors: Tensors, symbols: list[int], spares: list[int], rng: np.random.Generator
) -> Tensors:
    """Share each symbol's uses with a spare one, unevenly, so that they can drift apart."""
    shares = np.eye(len(tensors.binary))
    shares[symbols, symbols] = shares[spares, symbols] = 0.5
    lexical, binary, top = tensors.relabelled(shares)
    lexical, binary = (
        part * rng.lognormal(0, _SPLIT_SPREAD, part.shape) for part in (lexical, binary)
    )
    return Tensors(lexical, binary, top)


def _tied(split: Tensors, family: list[int], copies: list[int], *, crossed: bool) -> Tensors:
    """Keep the rules whose members of a split family are all originals or all copies.

    With `crossed`, a parent outside the family takes one of each as its children instead.
    """
    places = np.indices(split.binary.shape)
    is_original, is_copy = np.isin(places, family), np.isin(places, copies)
    is_member = is_original | is_copy
    is_mixed = is_original.any(0) & is_copy.any(0)
    must_mix = crossed & ~is_member[0] & is_member[1] & is_member[2]
    return split._replace(binary=split.binary * (is_mixed == must_mix))


def _blurred(model: AllRules, tensors: Tensors, rng: np.random.Generator) -> Floats:
    """Take an E-step in which every rule among the nonterminals in use has a chance again."""
    is_open = model.among(np.flatnonzero(_is_used(model, tensors)))
    weights = model.dirichlet.frequencies(tensors.flat())
    return model.expect(logarithm(weights + _BLUR * is_open * _random_weights(model, rng)))[1]
