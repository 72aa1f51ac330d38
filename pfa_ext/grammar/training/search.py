"""The search for the lowest objective: a race of random starts, then moves, then convergence."""

from __future__ import annotations

from functools import partial

import numpy as np

from pfa_ext.core.parallel import run_jobs
from pfa_ext.grammar.inside_outside import logarithm
from pfa_ext.grammar.training.all_rules import AllRules
from pfa_ext.grammar.training.descent import Run, descend
from pfa_ext.grammar.training.given_rules import GivenRules
from pfa_ext.grammar.training.monitor import Monitor
from pfa_ext.grammar.training.moves import proposals, random_counts
from pfa_ext.grammar.training.objective import Objective, Point

# All budgets count E-steps, so that a result does not depend on the speed of the machine.
_WARM_UP = 20  # of EM, for every other start
_HEAT = 24  # for every start
_FINAL = 60  # for the best quarter of them, and after a move
_LAP = 6  # for a move, before it is judged
_LAPS = 8
_MOVES_FOR_EACH_NONTERMINAL = 8


def search(model: AllRules, entropy: int, n_jobs: int, monitor: Monitor) -> Run:
    """Learn from random starts. Each has its own stream of random numbers."""
    settings, alone = model.settings, model.on_one_core()
    streams = np.random.SeedSequence([entropy, model.size])
    for_moves, *for_starts = streams.spawn(settings.restarts + 1)
    runs = run_jobs(
        partial(_start, alone if for_starts[1:] else model, monitor), for_starts, n_jobs
    )
    runs = _ranked(runs, monitor)[: -(-len(runs) // 4)]
    runs = run_jobs(partial(_roughly, alone if runs[1:] else model, monitor, _FINAL), runs, n_jobs)
    run = _ranked(runs, monitor)[0]
    if settings.moves:
        run = _improve(model, run, np.random.default_rng(for_moves), monitor)
    return _converge(model, run, monitor)


def retrain(model: GivenRules, monitor: Monitor) -> Run:
    """Learn from the weights of the given grammar."""
    counts = model.expect(logarithm(model.grammar.table.vector.astype(float)))[1]
    return _converge(model, Run.at(model.at(counts)), monitor)


def _start(model: AllRules, monitor: Monitor, stream: np.random.SeedSequence) -> Run:
    """Begin a run. The prior soon silences rare rules for good, so some runs begin without it."""
    counts = random_counts(model, np.random.default_rng(stream))
    for _ in range(_WARM_UP if stream.spawn_key[-1] % 2 and model.settings.method == "vb" else 0):
        monitor.tick()
        counts = model.expect(logarithm(model.dirichlet.frequencies(counts)))[1]
        if monitor.best is None:  # so that an early interrupt has a fit to keep
            monitor.report(Run.at(model.at(counts)))
    return _roughly(model, monitor, _HEAT, Run.at(model.at(counts)))


def _roughly(model: Objective, monitor: Monitor, steps: int, run: Run) -> Run:
    monitor.report(run)
    return descend(model, run, steps, _coarse_tolerance(run), monitor.report)


def _coarse_tolerance(run: Run) -> float:
    """Resolve a tenth of a nat at least, since a few nats decide between models at any size."""
    return 0.1 / max(abs(run.value), 1e4)


def _converge(model: Objective, run: Run, monitor: Monitor) -> Run:
    monitor.report(run)
    settings = model.settings
    run = descend(model, run, 3 * settings.iterations, settings.tolerance, monitor.report)
    monitor.finished = run
    return run


def _ranked(runs: list[Run], monitor: Monitor) -> list[Run]:
    runs = sorted(runs, key=lambda run: run.value)
    monitor.report(runs[0])
    return runs


def _improve(model: AllRules, run: Run, rng: np.random.Generator, monitor: Monitor) -> Run:
    """Take the first move that lowers the objective, until none does."""
    moves = proposals(model, run.point.following, rng)
    for _ in range(_MOVES_FOR_EACH_NONTERMINAL * model.size):
        counts = next(moves, None)
        if counts is None or len(run.history) >= model.settings.iterations:
            break
        better = _challenge(model, run, model.at(counts), monitor)
        if better is not None:
            run = _roughly(model, monitor, _FINAL, run.then(better))
            moves = proposals(model, run.point.following, rng)
    return run


def _challenge(model: AllRules, leader: Run, start: Point, monitor: Monitor) -> Point | None:
    """Descend until clearly below the leader, giving up when the pace will not get there."""
    if start.value == np.inf:  # the move left some word without a parse
        return None
    tolerance, point = _coarse_tolerance(leader), start
    goal = leader.value - 10 * tolerance * abs(leader.value)
    for laps_left in reversed(range(_LAPS)):
        before, point = point, descend(model, Run.at(point), _LAP, tolerance).point
        monitor.report(leader)
        if point.value < goal:
            return point
        if not point.value - laps_left * (before.value - point.value) < goal:
            break
    return None
