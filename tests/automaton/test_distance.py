import math
from fractions import Fraction

import pytest
import sympy
from automata.fa.dfa import DFA

from pfa_ext import SDFA, WeightedDFA, distance
from pfa_ext.automaton.distance import odd
from pfa_ext.automaton.distance.powers import PowerSums
from pfa_ext.core.errors import ArgumentError, ModelError, WordError
from pfa_ext.theory.instances import geometric
from tests.examples import E, G, path_weight, words_up_to

HALF, THIRD = geometric(Fraction(1, 2)), geometric(Fraction(1, 3))
ORDERS = [1, 2, 3, 4, math.inf]


def gaps(a, b, depth):
    return [abs(path_weight(a, w) - path_weight(b, w)) for w in words_up_to("ab", depth)]


def random_pair(seed, states=3, density=0.8):
    return (SDFA.random(states, "ab", density=density, seed=seed + shift) for shift in (0, 1000))


def test_two_geometric_distributions_have_their_closed_forms():
    largest = distance(HALF, THIRD, math.inf)
    assert (largest.exact, largest.witness, float(largest)) == (sympy.Rational(1, 6), "", 1 / 6)
    assert distance(HALF, THIRD, 1).exact == sympy.Rational(7, 18)
    assert distance(HALF, THIRD, 2).exact ** 2 == sympy.Rational(1, 30)
    assert distance(HALF, THIRD, 3).power == Fraction(217, 23328) - Fraction(3, 665)
    sums = PowerSums(HALF.table, THIRD.table, 3)
    assert sums.signed(sums.root) == Fraction(3, 665)
    assert distance(HALF, THIRD, 4).exact ** 4 == sympy.Rational(613, 789360)


def test_the_bounds_of_an_irrational_distance_enclose_it_and_its_float():
    d = distance(HALF, THIRD, 2)
    assert d.lower**2 < Fraction(1, 30) < d.upper**2
    assert d.lower <= float(d) <= d.upper
    assert float(d) == pytest.approx(30**-0.5, rel=1e-15)


@pytest.mark.parametrize(
    ("depth", "lower", "upper"), [(1, "1/3", "4/3"), (2, "7/18", "8/9"), (3, "7/18", "23/36")]
)
def test_the_plain_bounds_narrow_with_depth(monkeypatch, depth, lower, upper):
    monkeypatch.setattr(odd, "_ANALYSED_PAIRS", -2)
    d = distance(HALF, THIRD, 1, max_steps=depth)
    assert (d.lower, d.upper, d.exact) == (Fraction(lower), Fraction(upper), None)


def test_a_sample_on_either_side_is_its_frequencies():
    sample = {"": 3, "aa": 1}
    for sides in ((HALF, sample), (sample, HALF)):
        assert distance(*sides, math.inf, max_steps=0).exact == sympy.Rational(1, 4)
        assert distance(*sides, 1, max_steps=0).exact == sympy.Rational(3, 4)
        assert distance(*sides, 2).power == Fraction(1, 8) + Fraction(1, 64) + Fraction(1, 192)
    assert distance(["a", "b"], ["b", "c"], 1).exact == 1


@pytest.mark.parametrize("order", ORDERS)
def test_equal_infinite_languages_are_at_distance_zero(order):
    d = distance(E, E.condition(DFA.count_mod({"a", "b"}, 3, remainders={0, 1, 2})), order)
    assert (d.exact, d.upper, d.witness) == (0, 0, None)
    assert float(distance(E, E.to_float(), order)) == 0


@pytest.mark.parametrize("seed", range(15))
def test_finite_languages_agree_with_the_definition(seed):
    a, b = (g.condition(".{0,5}") for g in random_pair(seed))
    differences = gaps(a, b, 5)
    for order in (1, 2, 3, 4, 5):
        right = sum(gap**order for gap in differences)
        assert distance(a, b, order, tolerance=0).power == right
        assert float(distance(a.to_float(), b, order)) == pytest.approx(right ** (1 / order))
    assert distance(a, b, math.inf).power == max(differences)


@pytest.mark.parametrize("seed", range(15))
def test_infinite_languages_lie_between_a_partial_sum_and_its_tail(seed):
    (a, b), depth = random_pair(seed), 7
    differences = gaps(a, b, depth)
    tail = 2 - sum(path_weight(g, w) for g in (a, b) for w in words_up_to("ab", depth))
    for order in (1, 2, 3):
        partial = sum(gap**order for gap in differences)
        coarse, fine = (distance(a, b, order, max_steps=steps) for steps in (2, 300))
        assert partial <= fine.upper**order
        assert fine.lower**order <= partial + tail**order
        assert coarse.lower <= fine.lower <= fine.upper
        assert fine.lower <= coarse.upper
    largest = distance(a, b, math.inf)
    assert largest.power == abs(path_weight(a, largest.witness) - path_weight(b, largest.witness))
    assert largest.power >= max(differences)
    assert float(distance(a.to_float(), b, math.inf)) == pytest.approx(float(largest))


@pytest.mark.parametrize("seed", range(15))
def test_the_refined_bounds_agree_with_the_plain_ones(monkeypatch, seed):
    a, b = random_pair(seed, states=2, density=0.6)
    refined = distance(a, b, 1, max_steps=50)
    monkeypatch.setattr(odd, "_ANALYSED_PAIRS", -5)
    plain = distance(a, b, 1, max_steps=500)
    assert max(refined.lower, plain.lower) <= min(refined.upper, plain.upper)


def test_a_search_stops_at_its_tolerance():
    a, b = (
        SDFA.from_arcs([(0, "a", 0, p), (0, "b", 0, q)], final_weights={0: "1/2"}, initial_state=0)
        for p, q in (("1/3", "1/6"), ("1/6", "1/3"))
    )
    right = sum(
        math.comb(n, k) * abs(2**k - 2 ** (n - k)) / 6**n / 2
        for n in range(80)
        for k in range(n + 1)
    )
    d = distance(a, b, 1)
    assert d.exact is None
    assert d.lower - 1e-15 <= right <= d.upper < d.lower + Fraction(1, 10**9)
    rough = distance(a, b, 1, tolerance=0.01)
    assert 1e-9 < rough.upper - rough.lower < 0.01


def test_a_hard_maximum_stops_at_the_work_limit_with_a_witness():
    def coins(bias):
        arcs = [
            (i, symbol, i + 1, Fraction(1, 2) + sign * Fraction(bias, 10**6 + i))
            for i in range(60)
            for symbol, sign in (("a", 1), ("b", -1))
        ]
        return SDFA.from_arcs(arcs, final_weights={60: 1}, initial_state=0)

    a, b = coins(1), coins(2)
    d = distance(a, b, math.inf, max_steps=500)
    assert d.exact is None
    assert 0 < d.lower == abs(a.probability(d.witness) - b.probability(d.witness))
    assert d.lower <= b.probability("a" * 60) - a.probability("a" * 60) < d.upper


@pytest.mark.parametrize("order", ORDERS)
def test_a_tiny_difference_before_a_shared_part_is_exact(order):
    shared = [(q + 1, a, r + 1, w) for q, a, r, w in SDFA.random(6, "ab", seed=0).table.arcs()]
    stops = dict(enumerate(SDFA.random(6, "ab", seed=0).table.finals, start=1))
    tiny = Fraction(1, 10**40)
    a, b = (
        SDFA.from_arcs([(0, 0, 1, 1 - p), *shared], final_weights={0: p, **stops}, initial_state=0)
        for p in (tiny, 2 * tiny)
    )
    d = distance(a, b, order)
    assert d.power is not None
    assert tiny <= d.lower <= 2 * tiny


@pytest.mark.parametrize("order", [2, 3, 4])
def test_near_floats_lose_no_digits_to_cancellation(order):
    a, b = geometric(Fraction(1, 2)), geometric(Fraction(1, 2) + Fraction(1, 2**30))
    right = float(distance(a, b, order, tolerance=0, max_steps=300))
    found = distance(a.to_float(), b.to_float(), order, tolerance=0, max_steps=300)
    assert (float(found), found.exact) == (pytest.approx(right, rel=1e-9, abs=0), None)


@pytest.mark.parametrize("order", ORDERS)
def test_automata_that_differ_by_rounding_are_near_in_every_order(order):
    g = SDFA.random(30, "ab", seed=0).to_float()
    rounded = SDFA.from_table(g.table.mapped(lambda weight: math.exp(math.log(weight))))
    assert rounded != g
    assert distance(g, rounded, order, tolerance=1e-12, max_steps=200).upper < 1e-11


def test_bad_arguments_are_refused():
    for options in ({"order": 0}, {"order": 1.5}, {"order": "inf"}, {"order": 1, "tolerance": -1}):
        with pytest.raises(ArgumentError):
            distance(E, G, **options)
    with pytest.raises(ArgumentError, match="normalize"):
        distance(WeightedDFA.from_table(E.table), G, 2)
    with pytest.raises(ModelError, match="subs"):
        distance(geometric(sympy.Symbol("p")), G, 2)
    with pytest.raises(WordError, match="split"):
        distance(SDFA.from_distribution({("go", "on"): 1}), ["go on"], 1)
