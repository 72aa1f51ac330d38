import math
from fractions import Fraction

import pytest

from pfa_ext.core import bounds
from pfa_ext.core.errors import ArgumentError

SIZES = [bounds.angluin_sample_size, bounds.dkw_sample_size, bounds.l2_sample_size]


def test_the_radius_is_rational_and_rounded_to_the_safe_side():
    assert bounds.angluin_radius_squared(1024, 2) == Fraction(15, 128)
    assert all(
        bounds.angluin_radius_squared(n) >= 12 * math.log2(n) / n - 1e-12 for n in range(2, 99)
    )
    assert all(bounds.angluin_radius_squared(n) >= 1 for n in range(2, 75))


@pytest.mark.parametrize("accuracy", [(0.1, 0.05), (Fraction(1, 10), Fraction(1, 20))])
def test_the_three_sample_sizes(accuracy):
    assert [size(*accuracy) for size in SIZES] == [16849, 738, 746]


@pytest.mark.parametrize(("epsilon", "delta"), [(1, 0.5), (0.5, 1e-8), (3, 0.9)])
def test_the_lemma_s_size_is_the_least_that_suffices(epsilon, delta):
    least = next(
        n
        for n in range(2, 10**5)
        if 12 * math.log2(n) / n < epsilon**2 and delta * n**2 + 1e-12 >= 1
    )
    assert bounds.angluin_sample_size(epsilon, delta) == least


def test_a_grid_of_quarters_over_two_letters_takes_154_draws():
    assert bounds.hoeffding_sample_size(Fraction(1, 8), Fraction(1, 20), outcomes=3) == 154


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("accuracy", [(0, 0.1), (0.1, 0), (0.1, 1), (math.nan, 0.1), ("0.1", 0.1)])
def test_an_impossible_accuracy_is_refused(size, accuracy):
    with pytest.raises(ArgumentError):
        size(*accuracy)


def test_the_lemma_starts_at_two_words_and_an_exponent_above_one():
    for arguments in ((1, 2), (8, 1)):
        with pytest.raises(ArgumentError):
            bounds.angluin_radius_squared(*arguments)
