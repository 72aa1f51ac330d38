import math
import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

from pfa_ext.core.linear import solve, strong_components
from pfa_ext.core.weights import Kind


@pytest.mark.parametrize("seed", range(20))
def test_components_are_networkxs_and_come_after_their_successors(seed):
    graph = nx.gnm_random_graph(30, 45, seed=seed, directed=True)
    found = list(strong_components([list(graph[node]) for node in graph]))
    assert sorted(map(sorted, found)) == sorted(
        map(sorted, nx.strongly_connected_components(graph))
    )
    place = {node: at for at, component in enumerate(found) for node in component}
    assert all(place[target] <= place[source] for source, target in graph.edges)


def planted(size, neighbours, rng):
    """A system whose solution is chosen first."""
    x = [Fraction(rng.randint(8, 10)) for _ in range(size)]
    rows = [[(j, Fraction(rng.randint(1, 5), 20)) for j in neighbours(i)] for i in range(size)]
    return rows, [x[i] - sum(w * x[j] for j, w in rows[i]) for i in range(size)], x


@pytest.mark.parametrize(("size", "is_thin"), [(20, False), (2000, True), (4000, False)])
def test_a_planted_solution_is_found(size, is_thin):
    rng = random.Random(size)

    def neighbours(i):
        return [(i + 1) % size, *([i - 1] * (i > 0) if is_thin else rng.choices(range(size), k=2))]

    rows, constants, x = planted(size, neighbours, rng)
    if size < 100:
        assert solve(rows, constants, Kind.EXACT) == x
    floats = [[(j, float(w)) for j, w in row] for row in rows]
    assert np.allclose(
        solve(floats, list(map(float, constants)), Kind.FLOAT), np.array(x, float), rtol=1e-11
    )


@pytest.mark.parametrize("kind", [Kind.EXACT, Kind.FLOAT])
@pytest.mark.parametrize("gain", [1, 2])
def test_only_what_reaches_a_heavy_cycle_diverges(kind, gain):
    one, half = kind.one, kind.one / 2
    rows = [[(1, one)], [(2, half)], [(1, 2 * gain * one), (3, one)], [(3, half)]]
    assert solve(rows, [one] * 4, kind) == [math.inf, math.inf, math.inf, 2]


@pytest.mark.parametrize("seed", range(30))
def test_entries_of_very_different_sizes_all_keep_their_digits(seed):
    rng, size = random.Random(seed), 8
    scales = [10.0 ** rng.randint(-40, 40) for _ in range(size)]
    rows = [
        [
            (j, rng.choice([0.3, 1e-20]) * scales[j] / scales[i])
            for j in ((i + 1) % size, *rng.choices(range(size), k=2))
        ]
        for i in range(size)
    ]
    start = [1] + [0] * (size - 1)
    fractions = [[(j, Fraction(w)) for j, w in row] for row in rows]
    exact = solve(fractions, list(map(Fraction, start)), Kind.EXACT)
    found = solve(rows, list(map(float, start)), Kind.FLOAT)
    assert np.allclose(found, np.array(exact, float), rtol=1e-10, atol=0)


def test_a_large_system_far_past_critical_diverges_without_elimination(monkeypatch):
    monkeypatch.setattr("scipy.sparse.linalg.splu", pytest.fail)
    rng, size = random.Random(0), 4000
    rows = [
        [(j, 1 / 6 if i % 2 else 1.0) for j in ((i + 1) % size, *rng.choices(range(size), k=2))]
        for i in range(size)
    ]
    assert solve(rows, [1.0] * size, Kind.FLOAT) == [math.inf] * size
