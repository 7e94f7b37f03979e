"""A concept class, and the trials that follow from it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.grading import answers
from grader.grading.task import Trial
from grader.sandbox.worker.values import data_type
from grader.theory.arrays import Array
from grader.theory.bounds import Sizes
from grader.theory.distributions import Distribution, Finite
from grader.theory.rng import Rng

MISJUDGED_PER_DELTA = 0.01
"""An estimated error puts a trial on the wrong side with probability at most this times δ."""


def _as_data(target: Any) -> str:
    return answers.show(target) if data_type(target) else ""


@dataclass(frozen=True, kw_only=True)
class Concepts:
    """How to label points, and how to read and score a learner's answer.

    `label(concept, X)` gives 0/1 labels. `read(answer, X, y)` turns an answer into a concept;
    leave it out if the learner returns a predictor. `error(concept, target, distribution)` is the
    exact error; without it, error is summed over a `Finite` distribution and estimated on any
    other. `axes` names the dimensions of X and of a target, for shrinking. `show(target)` is how a
    disproof writes a target.
    """

    label: Callable[[Any, Array], Array]
    read: Callable[[Any, Array, Array], Any] | None = None
    error: Callable[[Any, Any, Any], float] | None = None
    axes: tuple[str, str] = ("rows", "")
    show: Callable[[Any], str] = _as_data

    def labelled(self, X: Array, target: Any) -> tuple[Array, Array]:
        return X, np.asarray(self.label(target, X), dtype=np.int64)

    def predictions(self, hypothesis: Any, X: Array) -> Array:
        return (
            self.label(hypothesis, X) if self.read else answers.integers(hypothesis, 0, 1, len(X))
        )

    def trial(self, drawn: tuple[Distribution, Any], rng: Rng, sizes: Sizes) -> Trial:
        distribution, target = drawn
        sample = self.labelled(distribution.sample(rng, sizes.m), target)
        if (exact := self.error) and self.read:
            return Trial(sample, lambda hypothesis: exact(hypothesis, target, distribution))
        if isinstance(distribution, Finite):
            points, weights, tolerance = distribution.points, distribution.weights, 0.0
        else:
            tolerance = getattr(sizes, "tolerance", sizes.eps / 2)
            points = distribution.sample(rng, holdout_size(sizes.eps, sizes.delta, tolerance))
            weights = np.full(len(points), 1 / len(points))

        def error(hypothesis: Any) -> float:
            wrong = self.predictions(hypothesis, points) != self.label(target, points)
            return float(weights @ wrong)

        return Trial(sample, error, None if self.read else points, tolerance)


def holdout_size(eps: float, delta: float, tolerance: float) -> int:
    """Enough points that errors of ε and ε + tolerance each stay on their side of the midpoint.

    By Chernoff's bound, a mean of n coins of bias p reaches q with probability ≤ exp(−n·KL(q‖p)).
    """
    q = eps + tolerance / 2
    divergence = min(
        q * math.log(q / p) + (1 - q) * math.log((1 - q) / (1 - p)) for p in (eps, eps + tolerance)
    )
    return math.ceil(-math.log(MISJUDGED_PER_DELTA * delta) / divergence)
