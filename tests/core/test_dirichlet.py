import math

import numpy as np
import pytest
from scipy import stats

from pfa_ext.core.dirichlet import DirichletRows

ROWS = DirichletRows(np.array([7, 2, 7, 2, 2]), np.array([1, 0.5, 1, 2, 0.25]))


def test_evidence_is_the_product_of_successive_predictions():
    first, second = 1 / 2 * 2 / 3 * 1 / 4, 0.5 / 2.75 * 2 / 3.75
    assert ROWS.log_evidence(np.array([2, 1, 1, 1, 0])) == pytest.approx(math.log(first * second))


def test_divergence_from_a_uniform_prior_is_minus_the_entropy():
    coin = DirichletRows(np.zeros(2, int), np.ones(2))
    assert coin.divergence(np.array([3.5, 0.25])) == pytest.approx(-stats.beta(4.5, 1.25).entropy())


def test_a_row_without_counts_has_no_frequencies():
    assert ROWS.frequencies(np.array([3.0, 0, 1, 0, 0])).tolist() == [0.75, 0, 0.25, 0, 0]
    assert ROWS.dimension == 3
