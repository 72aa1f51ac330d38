import math

import pytest
from sympy import Function, Rational, Symbol, cbrt, cos, exp, log, sin, sqrt, symbols

from pfa_ext import SDFA, ModelError, WeightedDFA

p, q = symbols("p q")
ROOT = sqrt(2) - 1


def weighted(arcs, stop):
    arcs = [(source, label, target, w) for label, (source, target, w) in enumerate(arcs)]
    return WeightedDFA.from_arcs(arcs, final_weights={0: stop}, initial_state=0)


@pytest.mark.parametrize("stop", [p, 1 - p, p / q, 1])
@pytest.mark.parametrize(
    "arcs",
    [
        [(0, 0, 2)],
        [(0, 0, 1)],
        [(0, 0, 1.5)],
        [(0, 0, sqrt(2))],
        [(0, 0, 1 + q)],
        [(0, 0, 2), (0, 0, 1 - q)],
        [(0, 0, 2 * q), (0, 0, 2 - 2 * q)],
        [(0, 0, 1 / (1 + sqrt(2))), (0, 0, 2 - sqrt(2))],
        [(0, 1, 3), (1, 0, "1/2")],
        [(0, 1, q), (1, 0, 2 / q)],
        [(0, 0, q), (0, 1, 1 - q), (1, 1, 2), (1, 0, p)],
        [(0, 1, p), (1, 2, 2), (2, 1, 1), (2, 0, 1 - q)],
    ],
)
def test_a_heavy_cycle_has_infinite_mass_whatever_its_exit(arcs, stop):
    assert weighted(arcs, stop).total_mass() == math.inf
    with pytest.raises(ModelError, match="infinite"):
        weighted(arcs, stop).normalize()


@pytest.mark.parametrize(
    "loop", [Rational(1, 2), 2 * q, 2 - q, exp(q), -Symbol("n", negative=True)]
)
def test_a_loop_that_may_be_light_sums_as_a_geometric_series(loop):
    assert (weighted([(0, 0, loop)], p).total_mass() - p / (1 - loop)).simplify() == 0


def fork(left, right):
    arcs = [(0, "a", 1, "1/2"), (0, "b", 2, "1/2"), (1, "a", 1, left), (2, "a", 2, right)]
    return SDFA.from_arcs(arcs, final_weights={1: 1 - left, 2: 1 - right}, initial_state=0)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (1 / (1 + sqrt(2)), ROOT),
        (sqrt(3 - 2 * sqrt(2)), ROOT),
        (p / (1 + sqrt(2)), p * ROOT),
        (p * sqrt(3 - 2 * sqrt(2)) / (1 + q), p * ROOT / (1 + q)),
        (cbrt(2) - 1, 1 / (1 + cbrt(2) + cbrt(4))),
        (log(6) / 2, (log(2) + log(3)) / 2),
        (sin(p) ** 2, 1 - cos(p) ** 2),
        ((1 - p**2) / (1 + p), 1 - p),
        (Function("f")(p) * (1 - q), Function("f")(p) - q * Function("f")(p)),
    ],
)
def test_equal_weights_are_one_however_they_are_written(left, right):
    assert len(fork(left, right).minimize().states) == 2
    assert fork(left, left) == fork(right, right)


@pytest.mark.parametrize(("left", "right"), [(ROOT, ROOT + Rational(1, 10**200)), (p, q)])
def test_weights_that_differ_at_all_stay_apart(left, right):
    assert len(fork(left, right).minimize().states) == 3
    assert fork(left, left) != fork(right, right)


def test_a_zero_in_disguise_makes_no_arc():
    assert weighted([(0, 0, 1 / (1 + sqrt(2)) - ROOT)], 1).transitions == {0: {}}
