"""Measures a learner's error at many sample sizes, to set beside the bound's promise."""

import math
from typing import NamedTuple

import numpy as np

from grader.errors import InputError
from grader.grading.checks.pac import PacCheck, ScenarioRun
from grader.grading.draws import Draws
from grader.grading.task import Scenario, Task
from grader.sandbox.messages import Failure
from grader.sandbox.student import Answerer

_FAILURES_ALLOWED = 20
"""By default a point has this many trials over δ, so that its quantile is fairly steady."""
_BEYOND_BOUND = (2, 4)
_REFINEMENTS = 3


class Point(NamedTuple):
    """`quantile` is the error that a 1 − δ share of the trials kept within."""

    examples: int
    median: float
    quantile: float
    failures: int


class Curve(NamedTuple):
    """One scenario. `promise` holds (examples, ε) pairs from the bound, which `statement` gives.

    `reached` is the smallest size tried from which on at most a δ share of the trials failed.
    """

    name: str
    description: str
    statement: str
    eps: float
    delta: float
    excess: bool
    bound: int
    trials: int
    promise: list[tuple[float, float]]
    points: list[Point]
    reached: int | None


class Unanswered(Exception):
    """The learner gave no usable answer on a sample, so it has no error to plot."""

    def __init__(self, scenario: str, examples: int, failure: Failure) -> None:
        self.scenario, self.examples, self.failure = scenario, examples, failure


def why_no_curve(check: PacCheck, draws: Draws) -> str | None:
    if any(ScenarioRun(check, *each, draws).untried().oracle for each in check.scenarios):
        return "its learner chooses its own sample size, by drawing from an oracle"
    return None


def measure(
    check: PacCheck,
    task: Task,
    scenario: Scenario,
    student: Answerer,
    draws: Draws,
    trials: int | None = None,
) -> Curve:
    """Halves the bound's size down to 1, then closes in on the size that meets (ε, δ)."""
    if draws.public is not draws:
        raise InputError("A learning curve shows exact errors, so it needs public draws.")
    at_bound = ScenarioRun(check, task, scenario, draws)
    name, sizes = at_bound.untried().name, at_bound.sizes
    count = trials or math.ceil(_FAILURES_ALLOWED / sizes.delta)
    allowed: int = math.floor(sizes.delta * count + 1e-9)
    points: dict[int, Point] = {}

    def meets(m: int) -> bool:
        if m not in points:
            errors, failures = [], 0
            run = ScenarioRun(check, task, scenario, draws, m)
            for attempt in run.attempts(student, range(count)):
                if attempt.observation.failure:
                    raise Unanswered(name, m, attempt.observation.failure)
                errors.append(max(attempt.error, 0.0))
                failures += not attempt.succeeded
            quantile = sorted(errors)[count - allowed - 1]
            points[m] = Point(m, float(np.median(errors)), quantile, failures)
        return points[m].failures <= allowed

    grid = [sizes.m >> halvings for halvings in reversed(range(sizes.m.bit_length()))]
    for factor in _BEYOND_BOUND:
        if not meets(grid[-1]):
            grid.append(factor * sizes.m)
    short = max((m for m in grid if not meets(m)), default=0)
    reached = min((m for m in grid if m > short), default=None)
    for _ in range(_REFINEMENTS):
        if reached and (middle := (short + reached) // 2) > short:
            short, reached = (short, middle) if meets(middle) else (middle, reached)
    return Curve(
        name=name,
        description=scenario.description,
        statement=scenario.bound.statement,
        eps=sizes.eps,
        delta=sizes.delta,
        excess=scenario.bound.excess,
        bound=sizes.m,
        trials=count,
        promise=[
            (scenario.bound.formula(sizes.replace(eps=eps)), eps)
            for eps in np.geomspace(sizes.eps / 2, 0.499, 40).tolist()
        ],
        points=sorted(points.values()),
        reached=reached,
    )
