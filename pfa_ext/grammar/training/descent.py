"""The training loop, for every method and model, with SQUAREM (Varadhan and Roland 2008)."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pfa_ext.core.arrays import Floats
from pfa_ext.core.errors import ConvergenceError
from pfa_ext.grammar.training.objective import Objective, Point

_ROUNDING = 1e-7  # of the objective; weights of the empty word may have only eight digits


class Run(NamedTuple):
    """A point, and the values on the way to it, which are non-increasing."""

    point: Point
    history: tuple[float, ...]
    converged: bool = False

    @classmethod
    def at(cls, point: Point) -> Run:
        """Begin at a point."""
        return cls(point, (point.value,))

    @property
    def value(self) -> float:
        """The objective now."""
        return self.point.value

    def then(self, point: Point) -> Run:
        """Move to a point, unless it is higher."""
        return Run(point, (*self.history, point.value)) if point.value <= self.value else self


def descend(
    objective: Objective,
    run: Run,
    steps: int,
    tolerance: float,
    report: Callable[[Run], None] = lambda _: None,
) -> Run:
    """Update until a round gains at most `tolerance` of the value, or `steps` E-steps are spent.

    A round is a plain update and, with acceleration, a leap along the last two.
    """
    settings, reach = objective.settings, 4.0
    _require_descent(run.point, run.point)
    while steps > 0 and len(run.history) < settings.iterations:
        before = run.point
        run, steps = run.then(_update(objective, before)), steps - 1
        report(run)
        if settings.accelerate and steps >= 2 and len(run.history) < settings.iterations:
            counts, length = _leap(objective.dirichlet.priors, before, run.point, reach)
            landing, steps = objective.at(counts), steps - 2
            if math.isfinite(landing.value):
                landing = _update(objective, landing)
                run = run.then(landing)
            report(run)
            if run.point is not landing:
                reach = max(length / 4, 2.0)
            elif length == reach:
                reach *= 4
        if before.value - run.value <= tolerance * abs(run.value):
            return run._replace(converged=True)
    return run._replace(converged=False)


def _update(objective: Objective, point: Point) -> Point:
    """Take one plain update, which unlike a leap cannot raise the objective."""
    following = objective.at(point.following)
    _require_descent(point, following)
    return following


def _require_descent(before: Point, after: Point) -> None:
    highest = before.value + _ROUNDING * abs(before.value) + before.rounding
    if not (math.isfinite(after.value) and after.value <= highest):
        raise ConvergenceError(
            f"training failed: the objective went from {before.value:.10g} to {after.value:.10g}, "
            "though an update can only lower it. Its numbers have left the range of floats; "
            "use less extreme word weights, priors or starting weights"
        )


def _leap(priors: Floats, first: Point, second: Point, reach: float) -> tuple[Floats, float]:
    """Extrapolate two updates in log(count + prior), by a step length of at most `reach`."""
    latest = second.following
    start, middle, end = (np.log(n + priors) for n in (first.counts, first.following, latest))
    change, bend = middle - start, end - 2 * middle + start
    ratio = math.sqrt(np.sum(change**2) / max(np.sum(bend**2), 1e-300))
    length = min(max(ratio, 1.0), reach)
    target = np.minimum(start + 2 * length * change + length**2 * bend, end.max() + 1)
    # EM could never bring back a count that a leap set to 0.
    return np.maximum(np.exp(target) - priors, latest / 100), length
