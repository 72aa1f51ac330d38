import math
from fractions import Fraction

import pytest

from pfa_ext import PfaError
from pfa_ext.theory.identification import (
    best_identification_probability,
    identification_bound,
    identification_limit,
    two_word_language,
)


def test_ten_languages_have_their_optimum_below_the_bound():
    assert [best_identification_probability(10, m) for m in (1, 2)] == [
        Fraction(2, 11),
        Fraction(26, 121),
    ]
    assert [identification_bound(10, m) for m in (1, 2)] == [Fraction(3, 10), Fraction(3, 5)]


@pytest.mark.parametrize("m", range(8))
@pytest.mark.parametrize("languages", [1, 2, 7, ["1/7", 1, "2/5", 0, "3/7"]])
def test_the_optimum_is_the_sum_of_the_largest_likelihoods(languages, m):
    if isinstance(languages, int):
        chances = [Fraction(i + 1, languages + 1) for i in range(languages)]
    else:
        chances = list(map(Fraction, languages))
    total = sum(
        math.comb(m, k) * max(p**k * (1 - p) ** (m - k) for p in chances) for k in range(m + 1)
    )
    assert best_identification_probability(languages, m) == total / len(chances)
    assert total <= m + 1


def test_the_corollary_s_step_holds_from_a_threshold_of_3_57():
    def is_safe(b):
        return identification_bound(1, math.ceil(b) - 1) <= b**2

    assert all(is_safe(Fraction(hundredths, 100)) for hundredths in range(357, 2000))
    assert not is_safe(Fraction(301, 100))


def test_one_example_tells_two_certainties_apart():
    assert best_identification_probability([0, 1], 1) == 1


@pytest.mark.parametrize("precision", [4, 5, 7])
def test_the_stated_size_is_the_largest_in_the_family(precision):
    n = 2**precision
    sizes = [two_word_language(Fraction(i, n + 1)).encoding_size() for i in range(1, n + 1)]
    assert identification_limit(precision).bits == max(sizes)


@pytest.mark.parametrize("degree", [1, 2, 5])
def test_no_polynomial_keeps_up_with_the_family(degree):
    assert identification_limit(256, degree).bound < Fraction(1, 10**40)


def test_bad_families_and_too_much_work_are_refused():
    for languages, m in ((["1/2", "1/2"], 1), ([], 1), ([2], 1), (0, 1), (10, 10**6)):
        with pytest.raises(PfaError):
            best_identification_probability(languages, m)
