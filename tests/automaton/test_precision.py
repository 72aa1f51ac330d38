import math
from fractions import Fraction

import pytest

from pfa_ext import SDFA, WeightedDFA, distance, kl_divergence
from pfa_ext.core.errors import PfaError, WeightError


def geometric(stop):
    return SDFA.from_arcs([(0, "a", 0, 1 - stop)], final_weights={0: stop}, initial_state=0)


def chain(weights):
    arcs = [(state, "a", state + 1, weight) for state, weight in enumerate(weights)]
    return WeightedDFA.from_arcs(arcs, final_weights={len(arcs): 1}, initial_state=0)


def near(value):
    return pytest.approx(value, rel=1e-9, abs=0)


@pytest.mark.parametrize("weight", [0.1, 10.0])
def test_a_mass_beyond_floats_is_normalised(weight):
    assert chain([weight] * 1000).normalize().probability("a" * 1000) == near(1)


def test_a_weight_may_leave_the_range_of_floats_on_its_way():
    hill, valley = chain([10.0] * 400 + [0.1] * 400), chain([0.1] * 400 + [10.0] * 400)
    for automaton in (hill, valley):
        assert automaton.weight("a" * 800) == near(1)
        assert automaton.total_mass() == near(1)
    assert hill.counterexample(valley, tolerance=1e-9) is None


def test_conditioning_on_a_pattern_whose_chance_underflows():
    arcs = [(0, "a", 0, 0.25), (0, "b", 0, 0.25)]
    g = SDFA.from_arcs(arcs, final_weights={0: 0.5}, initial_state=0)
    assert g.condition([*"a" * 1000, ...]).probability("a" * 1000) == near(0.5)


@pytest.mark.parametrize("stop", [1e-12, 1e-17])
def test_a_float_loop_near_one_keeps_its_digits(stop):
    g = geometric(stop)
    assert g.total_mass() == g.probability_of([...]) == 1.0
    assert g.expected_length() == near(1 / stop)
    assert g.expected_counts("symbol") == {"a": near(1 / stop)}
    assert g.entropy() == near(1 - math.log(stop))
    assert g.condition("(aa)*").probability("") == near(2 * stop)
    assert kl_divergence(g, geometric(2 * stop)) == near(1 - math.log(2))
    assert float(distance(g, geometric(2 * stop), 2)) == near(math.sqrt(stop / 6))


def test_float_loops_that_sum_to_one_diverge():
    arcs = [(0, "a", 0, 0.7), (0, "b", 0, 0.2), (0, "c", 0, 0.1)]
    loops = WeightedDFA.from_arcs(arcs, final_weights={0: 1}, initial_state=0)
    assert loops.total_mass() == math.inf


def test_information_with_weights_of_5000_digits():
    stop = Fraction(1, 10**5000)
    assert geometric(stop).entropy() == near(1 + 5000 * math.log(10))
    assert kl_divergence(geometric(stop), geometric(2 * stop)) == near(1 - math.log(2))


@pytest.mark.parametrize("kind", [Fraction, float])
def test_the_divergence_of_nearly_equal_automata_does_not_cancel(kind):
    half, step = kind(0.5), kind(2**-40)
    assert kl_divergence(geometric(half), geometric(half + step)) == near(4 * 2.0**-80)


@pytest.mark.parametrize("weight", [Fraction(10**400), Fraction(1, 10**400)])
def test_a_fraction_beyond_floats_does_not_mix_with_them(weight):
    with pytest.raises(WeightError, match="out of their range"):
        chain([weight, 0.5])


@pytest.mark.parametrize(
    "slip",
    [
        lambda: SDFA.from_dfa(3),
        lambda: SDFA.from_distribution([("a", 1)]),
        lambda: SDFA.from_arcs([([0], "a", 0, 1)], final_weights={0: 1}, initial_state=0),
        lambda: SDFA.from_arcs([], final_weights={0}, initial_state=0),
        lambda: SDFA.random(3, 2),
        lambda: geometric(0.5).is_close(geometric(0.5), tolerance=-1),
    ],
)
def test_a_slip_gets_an_error_of_ours(slip):
    with pytest.raises(PfaError):
        slip()
