"""A distribution and a prior over targets that defeat the best possible learner."""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from grader import Array, Clues, Problem, Rng, Sizes, Wrong, answers

from .constructions import ROUNDING, at_most, named_parts, not_normalised, probabilities

problem = Problem("No free lunch")

_MAX_TARGETS = 4096
_UNSEEN = 2


class Instance(NamedTuple):
    weights: Array
    targets: Array
    prior: Array


def read(answer: Any, size: int) -> Instance:
    weights, targets, prior = named_parts(answer, "weights", "targets", "prior")
    rows = [answers.integers(row, 0, 1, size) for row in at_most(targets, _MAX_TARGETS, "targets")]
    return Instance(
        probabilities(weights, size, "weights"),
        np.array(rows),
        probabilities(prior, len(rows), "prior's probabilities"),
    )


def best_error(instance: Instance, m: int) -> float:
    """The expected error, after m examples, of guessing each unseen point's likelier label.

    No learner does better. The tables have an axis for each point, along which it was seen with
    label 0, seen with label 1, or not seen.
    """
    weights, targets, prior = instance
    size = len(weights)
    agreeing = np.zeros((2,) * size)
    np.add.at(agreeing, tuple(targets.T), prior)
    # Inclusion-exclusion turns "the sample lies within this set" into "is exactly this set".
    drawn = reduce(np.add.outer, [np.array([0, weight]) for weight in weights]) ** m
    for axis in range(size):
        agreeing = np.concatenate([agreeing, agreeing.sum(axis, keepdims=True)], axis)
        drawn = np.diff(drawn, axis=axis, prepend=0).take([1, 1, 0], axis)

    def error_at(point: int) -> float:
        less_likely = np.minimum(agreeing.take(0, point), agreeing.take(1, point))
        return float((drawn.take(_UNSEEN, point) * less_likely).sum())

    return float(weights @ [error_at(point) for point in range(size)])


def verify(instance: Instance, size: int) -> None:
    if (error := best_error(instance, size // 2)) < 0.25 - ROUNDING:
        raise Wrong(
            f"With a sample of size {size // 2}, the best learner's expected error is "
            f"{max(0, round(error, 10)):.10g}, which is under 1/4."
        )


@problem.function(read=read, verify=verify)
def no_free_lunch(size: int) -> tuple[list[float], list[list[int]], list[float]]:
    """Make every learner that sees size / 2 examples err at least 1/4 of the time, on average.

    size: the number of points in the domain; even, from 2 to 10.

    Return (weights, targets, prior). weights[x] is the probability of point x. targets is a list
    of at most 4,096 functions, each as `size` labels. prior[i] is the probability of targets[i].
    """


@no_free_lunch.cases(1)
def two_points(rng: Rng, s: Sizes) -> tuple[int]:
    """The smallest domain, where there is nothing to spare."""
    return (2,)


@no_free_lunch.cases(2)
def small_domains(rng: Rng, s: Sizes) -> tuple[int]:
    """Four points, and six."""
    return (4 + 2 * s.case,)


@no_free_lunch.cases(2)
def larger_domains(rng: Rng, s: Sizes) -> tuple[int]:
    """Eight points, and ten."""
    return (8 + 2 * s.case,)


no_free_lunch.hint(not_normalised)


def _instances(clues: Clues) -> list[Instance]:
    """Empty unless each failure is a well-formed construction. The largest answers are not kept."""
    if not clues.fails_with("best learner"):
        return []
    kept = [answer for answer in clues.answers if isinstance(answer, list)]
    return [read(answer, len(answers.numbers(answer[0]))) for answer in kept]


def _leaves_half_unseen(weights: Array) -> bool:
    return float(weights @ (1 - weights) ** (len(weights) // 2)) >= 0.5 - ROUNDING


@no_free_lunch.hint
def one_target(clues: Clues) -> bool:
    """Your prior has only one target, perhaps listed many times. The learner knows your prior, so
    it needs no examples to name that target, however strange it is."""
    possible = [targets[prior > ROUNDING] for _, targets, prior in _instances(clues)]
    return bool(possible) and all((targets == targets[0]).all() for targets in possible)


@no_free_lunch.hint
def heavy_points(clues: Clues) -> bool:
    """The sample is likely to cover more than half of your weight, and then no prior can help. A
    learner can be wrong only on points that it has not seen."""
    return any(not _leaves_half_unseen(each.weights) for each in _instances(clues))


@no_free_lunch.hint
def biased_labels(clues: Clues) -> bool:
    """Your prior favours one label at some points, so the learner can guess well there before it
    has seen anything."""

    def is_biased(answer: Any, size: int) -> bool:
        _, targets, prior = read(answer, size)
        # Two points are too few for a rare label to look rare.
        return size == 2 or bool((abs(prior @ targets - 0.5) > 0.1).any())

    return clues.always(is_biased)


@no_free_lunch.hint
def predictable_labels(clues: Clues) -> bool:
    """Enough weight goes unseen, but under your prior the labels in the sample give away the
    others. What should one label tell the learner about another?"""
    return clues.fails_with("best learner")
