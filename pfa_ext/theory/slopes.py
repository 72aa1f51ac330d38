"""The experiment behind Theorem 1 of Hosino, Watanabe and Watanabe (2006), and its Figure 1.

In place of a random sample, every word gets its expected count n·p(word). That leaves no noise,
so two values of n give the slope of the free energy against log n to three decimals.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pfa_ext.core.arrays import Floats
from pfa_ext.core.errors import ArgumentError, LimitError, require_count
from pfa_ext.core.files import PathLike
from pfa_ext.core.sample import Sample
from pfa_ext.core.weights import WeightLike, as_weight
from pfa_ext.theory.free_energy import learning_coefficient

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from pfa_ext.grammar.training.all_rules import AllRules, Tensors

__all__ = ["SlopePoint", "Truth", "figure_1", "figure_1_points", "measure_slope"]

_MAX_WORDS = 10**6
_UPDATES = 20
_SETTLED = 1e-5  # nats; far too little to show in a slope


class Truth(NamedTuple):
    """A true grammar: `a[i][j][k]` for i -> j k, and `b[i][m]` for i -> m, normalised apart."""

    a: ArrayLike
    b: ArrayLike

    def in_basis(self, matrix: ArrayLike) -> Truth:
        """Return other parameters that give every word the same probability.

        The matrix is invertible, its first row is (1, 0, ...), and each row sums to 1.
        """
        change = np.asarray(matrix, float)
        inverse = np.linalg.inv(change)
        a = np.einsum("ip,pqr,qj,rk->ijk", change, np.asarray(self.a, float), inverse, inverse)
        b = change @ np.asarray(self.b, float)
        return Truth(*(np.where(abs(part) < 1e-14, 0.0, part) for part in (a, b)))


T1 = Truth([[[1.0]]], [[0.5, 0.3, 0.2]])
T2 = Truth([[[0.1, 0.7], [0.1, 0.1]], [[0.1, 0.1], [0.2, 0.6]]], [[0.8, 0.1, 0.1], [0.1, 0.2, 0.7]])
_TEN_LETTERS = Truth(T2.a, [[0.18] * 5 + [0.02] * 5, [0.03] * 5 + [0.17] * 5])


class SlopePoint(NamedTuple):
    """One point of Figure 1."""

    phi0: float
    K: int
    predicted: float
    measured: float


def measure_slope(
    truth: Truth,
    K: int,
    phi0: WeightLike,
    xi0: WeightLike = 1,
    *,
    length: int = 4,
    sizes: tuple[float, float] = (1e5, 1e6),
    branching: float | None = None,
) -> float:
    """Return the slope of the variational free energy, less the entropy, against log n.

    The words have the given length. With `branching`, truth and learner are ordinary PCFGs,
    and the words are all those up to that length, which must hold nearly all the probability.

    >>> round(measure_slope(Truth(a=[[[1]]], b=[[0.5, 0.3, 0.2]]), K=3, phi0=0.1), 2)
    1.8
    """
    from pfa_ext.grammar.inside_outside import logarithm
    from pfa_ext.grammar.training.all_rules import AllRules
    from pfa_ext.grammar.training.settings import Settings

    tensors = _tensors(truth, branching)
    true_size, letters = tensors.lexical.shape
    require_count("K", K, true_size)
    if not 0 < sizes[0] < sizes[1] < math.inf:
        raise ArgumentError(f"sizes are two sample sizes, the smaller first, not {sizes}")
    settings = Settings(
        model="given-length" if branching is None else "pcfg",
        rule_prior=float(as_weight(phi0, "phi0")),
        terminal_prior=float(as_weight(xi0, "xi0")),
    )
    words = _all_words(letters, length, shorter_too=branching is not None)
    source = AllRules(true_size, words, np.ones(len(words)), settings)
    logs = source.expect(logarithm(tensors.flat()))[0]
    words, logs = words.select(np.flatnonzero(logs > -np.inf)), logs[logs > -np.inf]

    def excess(n: float) -> float:
        model = AllRules(K, words, n * np.exp(logs), settings)
        lowest = min(_relax(model, start) for start in _starts(tensors, K))
        return lowest + float(np.sum(model.weights * logs))

    return (excess(sizes[1]) - excess(sizes[0])) / math.log(sizes[1] / sizes[0])


def figure_1_points(
    nonterminals: Iterable[int] = range(2, 6), priors: Iterable[float] = (0.1, 4)
) -> list[SlopePoint]:
    """Predict and measure the coefficient for a truth of 2 nonterminals and 10 terminals."""
    return [
        SlopePoint(
            phi0,
            K,
            float(learning_coefficient(K, 2, 10, phi0)),
            measure_slope(_TEN_LETTERS, K, phi0, length=3, sizes=(1e8, 1e9)),
        )
        for phi0, K in product(priors, nonterminals)
    ]


def figure_1(path: PathLike | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the paper's Figure 1, with measured points over the predicted lines."""
    from pfa_ext.drawing.plots import plot_slopes

    predicted: dict[str, dict[int, Any]] = {}
    measured: dict[str, dict[int, Any]] = {}
    for point in figure_1_points(priors=(4, 0.1)):
        name = f"φ₀ = {point.phi0:g}"
        predicted.setdefault(name, {})[point.K] = point.predicted
        measured.setdefault(name, {})[point.K] = point.measured
    return plot_slopes(predicted, measured, path, ax=ax)


def _tensors(truth: Truth, branching: float | None) -> Tensors:
    from pfa_ext.grammar.sources import tensor_rules
    from pfa_ext.grammar.training.all_rules import Tensors

    tensor_rules(*truth, branching or 0.0, None)  # this refuses what is not a grammar
    a, b = (np.asarray(part, float) for part in truth)
    if branching is not None:
        a, b = a * branching, b * (1 - branching)
    return Tensors(b, a.reshape((len(b),) * 3), np.empty(0))


def _all_words(letters: int, length: int, *, shorter_too: bool) -> Sample:
    if require_count("length", length, 1) * math.log(max(letters, 2)) > math.log(_MAX_WORDS):
        raise LimitError(f"the experiment takes at most {_MAX_WORDS:,} words; lower the length")
    lengths = range(1 if shorter_too else length, length + 1)
    return Sample([word for n in lengths for word in product(range(letters), repeat=n)])


def _starts(truth: Tensors, size: int) -> list[Floats]:
    """Return the truth with the spare nonterminals empty, and with them clones of its own."""
    true_size = len(truth.binary)
    clones = np.eye(true_size)[np.arange(size) % true_size]
    ways = [np.eye(size, true_size), clones / clones.sum(0)]
    return [truth.relabelled(shares).flat() for shares in ways[: 1 + (size > true_size)]]


def _relax(model: AllRules, weights: Floats) -> float:
    from pfa_ext.grammar.inside_outside import logarithm

    point = model.at(model.expect(logarithm(model.dirichlet.frequencies(weights)))[1])
    for _ in range(_UPDATES - 1):
        before, point = point, model.at(point.following)
        if before.value - point.value < _SETTLED:
            break
    return point.value
