import functools

import numpy as np
import pytest

from pfa_ext import SDFA
from tests.examples import path_weight, words_up_to


@pytest.mark.parametrize("seed", range(5))
def test_the_product_of_the_matrices_is_the_probability(seed):
    g = SDFA(
        **{**SDFA.random(4, "ab", density=0.8, seed=seed).input_parameters, "initial_state": 2}
    )
    initial, transitions, final = g.to_matrices()
    assert (initial.tolist(), g.to_matrices().states) == ([1, 0, 0, 0], [2, 0, 1, 3])
    for word in words_up_to("ab", 4):
        row = functools.reduce(np.matmul, map(transitions.get, word), initial)
        assert row @ final == path_weight(g, word)
    assert g.to_float().to_matrices().final.dtype == float
