"""Independent Dirichlet priors over rows of outcomes, and what counts do to them."""

from __future__ import annotations

import numpy as np
from scipy.special import digamma, gammaln

from pfa_ext.core.arrays import Floats, Ints


class DirichletRows:
    """Outcome `e` belongs to the distribution `rows[e]`, and has the pseudocount `priors[e]`.

    >>> coin = DirichletRows(np.array([0, 0]), np.ones(2))
    >>> round(float(np.exp(-coin.log_evidence(np.array([2.0, 1.0])))), 9)
    12.0
    """

    def __init__(self, rows: Ints, priors: Floats) -> None:
        self.rows: Ints = np.unique(rows, return_inverse=True)[1]
        self.priors = priors
        self._prior_log_beta = self._log_beta(priors)

    @property
    def dimension(self) -> int:
        """The number of free parameters."""
        return len(self.rows) - int(self.rows.max()) - 1

    def totals(self, values: Floats) -> Floats:
        """Return for each outcome the sum over its row."""
        return np.asarray(np.bincount(self.rows, values)[self.rows], float)

    def frequencies(self, counts: Floats) -> Floats:
        """Normalise each row. One with no counts stays 0."""
        totals = self.totals(counts)
        return counts / np.where(totals > 0, totals, 1.0)

    def expected_logs(self, counts: Floats) -> Floats:
        """Return the posterior mean of each log probability: ψ(n + h) - ψ(Σ(n + h))."""
        posterior = counts + self.priors
        return np.asarray(
            digamma(posterior) - digamma(np.bincount(self.rows, posterior))[self.rows]
        )

    def log_evidence(self, counts: Floats) -> float:
        """Return the log marginal likelihood of one sequence of outcomes with these counts."""
        return self._log_beta(counts + self.priors) - self._prior_log_beta

    def divergence(self, counts: Floats) -> float:
        """Return the Kullback-Leibler divergence of the posterior from the prior."""
        return float(np.sum(counts * self.expected_logs(counts))) - self.log_evidence(counts)

    def _log_beta(self, parameters: Floats) -> float:
        return float(gammaln(parameters).sum() - gammaln(np.bincount(self.rows, parameters)).sum())
