import math
from itertools import pairwise

import numpy as np
import pytest

from pfa_ext import ConvergenceError, Grammar, Sample, learn_grammar
from pfa_ext.grammar.training.all_rules import AllRules
from pfa_ext.grammar.training.descent import Run, descend
from pfa_ext.grammar.training.given_rules import GivenRules
from pfa_ext.grammar.training.moves import random_counts
from pfa_ext.grammar.training.objective import Objective
from pfa_ext.grammar.training.settings import Settings

FLAT = Settings(model="given-length", rule_prior=1, terminal_prior=1)
TANGLED = """
S -> 'a' S 'b' [0.2] | S S [0.1] | A [0.3] | [0.4]
A -> S [0.2] | 'a' [0.3] | 'b' A A [0.2] | 'b' [0.3]
"""


def test_the_first_update_from_no_counts_has_its_closed_form():
    model = AllRules(2, Sample(["12"]), np.ones(1), FLAT)
    point = model.at(np.zeros(12))
    assert point.value == pytest.approx(23 / 6 - math.log(4), rel=1e-14)
    lexical, binary, _ = model.tensors(point.following)
    assert lexical == pytest.approx(np.full((2, 2), 1 / 2))
    assert binary.reshape(2, 4) == pytest.approx(np.array([[1 / 4] * 4, [0] * 4]))


def random_objective(rng, method, model):
    shortest = int(model == "given-length")
    words = Sample(["".join(rng.choice(["a", "b"], n)) for n in rng.integers(shortest, 7, 12)])
    words = words.distinct().words
    weights = rng.lognormal(0, 2, len(words.counts))
    if model == "given rules":
        settings = Settings(method, "pcfg", *rng.choice([0.05, 1, 4], 2))
        objective = GivenRules(Grammar.from_string(TANGLED), words, weights, settings, 1)
        return objective, rng.random(8)
    settings = Settings(method, model, *rng.choice([0.001, 0.1, 1, 4], 2))
    objective = AllRules(int(rng.integers(1, 5)), words, weights, settings)
    return objective, random_counts(objective, rng)


@pytest.mark.parametrize("method", ["vb", "em"])
@pytest.mark.parametrize("model", ["pcfg", "given-length", "given rules"])
def test_no_update_raises_the_objective(method, model):
    """This looks at the updates themselves, before the loop could refuse one."""
    rng = np.random.default_rng(0)
    for _ in range(10):
        objective, counts = random_objective(rng, method, model)
        points = [objective.at(counts)]
        for _ in range(25):
            points.append(objective.at(points[-1].following))
        assert math.isfinite(points[0].value)
        assert all(b.value <= a.value + 1e-11 * abs(a.value) for a, b in pairwise(points))


@pytest.mark.parametrize("method", ["vb", "em"])
@pytest.mark.parametrize("model", ["pcfg", "given-length", "given rules"])
def test_each_value_in_an_accelerated_history_is_exact_and_no_higher(method, model):
    rng = np.random.default_rng(1)
    for _ in range(4):
        objective, counts = random_objective(rng, method, model)
        runs = []
        last = descend(objective, Run.at(objective.at(counts)), 30, 0, runs.append)
        assert all(b <= a for a, b in pairwise(last.history))
        assert all(run.history[-1] == objective.at(run.point.counts).value for run in runs)


def test_acceleration_gets_further_in_the_same_number_of_steps():
    words = Sample(["ab", "aabb", "aaabbb", "abab", "ba"])

    def reached(accelerate, seed):
        model = AllRules(3, words, np.full(5, 1e3), Settings(rule_prior=1, accelerate=accelerate))
        start = model.at(random_counts(model, np.random.default_rng(seed)))
        return descend(model, Run.at(start), 60, 0).value

    assert sum(reached(True, seed) < reached(False, seed) for seed in range(7)) >= 6


@pytest.mark.parametrize("value", [1e6, 1.001, math.nan, math.inf, -math.inf])
@pytest.mark.parametrize("options", [{"nonterminals": 2}, {"start": Grammar.from_string(TANGLED)}])
def test_an_update_that_does_not_descend_is_an_error(monkeypatch, value, options):
    points, at = [], Objective.at

    def jumping(self, counts):
        is_update = any(counts is point.following for point in points)
        points.append(at(self, counts)._replace(value=value if is_update else 1.0))
        return points[-1]

    monkeypatch.setattr(Objective, "at", jumping)
    with pytest.raises(ConvergenceError, match="from 1 to"):
        learn_grammar(["ab", "b"], restarts=1, n_jobs=1, **options)


@pytest.mark.parametrize("method", ["vb", "em"])
@pytest.mark.parametrize("prior", [1e-12, 1, 1e12])
@pytest.mark.parametrize("weight", [1e-9, 1, 1e12])
def test_rounding_is_not_taken_for_a_rise(method, prior, weight):
    options = {"rule_prior": prior, "terminal_prior": prior, "tolerance": 0, "restarts": 2}
    for words in (["a"], ["ab", "aabb", ""]):
        weights = [weight] * len(words)
        fit = learn_grammar(words, 2, method=method, weights=weights, max_iterations=60, **options)
        assert math.isfinite(fit.free_energy)
