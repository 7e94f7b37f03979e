"""The class of halfspaces (a, θ), which say 1 where a·x ≥ θ, and points that keep a margin."""

import math
from typing import Any

import numpy as np

from grader import Array, Concepts, Invalid, Rng, Sizes, answers, bounds, distributions

Halfspace = tuple[Array, float]
Finite = distributions.Finite

MARGIN = 1 / 32
ROOMY = 1 / 8
"""The margin in scenarios, which a perceptron in plain Python must get through many times."""
STEPS = 64
"""Coordinates are multiples of 1/STEPS, so sums of them, such as a perceptron's, are exact."""
_ROUNDING = 1e-12

COUNTING = bounds.Bound(
    "m = (1/ε)·ln(|H|/δ) with |H| = 2^(64(d+1)), for any consistent halfspace in 64-bit numbers",
    lambda s: (64 * (s.d + 1) * math.log(2) - math.log(s.delta)) / s.eps,
)


def label(halfspace: Halfspace, X: Array) -> Array:
    return np.asarray(X @ halfspace[0] >= halfspace[1])


def read(answer: Any, X: Array, y: Array) -> Halfspace:
    if not (isinstance(answer, list) and len(answer) == 2):
        raise Invalid(f"Expected a pair (a, theta), but got {answers.show(answer)}.")
    a, theta = answer
    if X.shape[1] == 1 and not isinstance(a, list):
        a = [a]
    return answers.numbers(a, X.shape[1]), answers.number(theta, infinite=True)


def mislabelled(halfspace: Halfspace, X: Array, y: Array) -> Array:
    """Where the label is not y, even with the benefit of the doubt that rounding leaves.

    A boundary may rest on the points of one label. There is no benefit if it passes through both
    labels, or through the whole of a sample of 0s, since it then separates nothing. Nor is there
    any if the numbers are short binary fractions, since no sum of them is rounded.
    """
    a, theta = halfspace
    with np.errstate(all="ignore"):
        scores = X @ a
        wrong = np.asarray((scores >= theta) != y)
        numbers = np.append(a, theta) * 2**20
        if not wrong.any() or ((numbers % 1 == 0) & (abs(numbers) < 2**38)).all():
            return wrong
        # Each term is scaled before they are added, so that the sum cannot overflow.
        doubt = abs(X) @ (_ROUNDING * abs(a)) + _ROUNDING * abs(theta)
        distance = abs(scores - theta)
    on_boundary = distance <= doubt
    labels = y[on_boundary]
    if labels.all() or not (labels.any() or on_boundary.all()):
        return np.asarray(wrong & ~(distance < doubt))
    return wrong


def error(halfspace: Halfspace, target: Halfspace, distribution: Finite) -> float:
    points = distribution.points
    return float(distribution.weights @ mislabelled(halfspace, points, label(target, points)))


HALFSPACES = Concepts(
    label=label,
    read=read,
    error=error,
    show=lambda target: f"a = {target[0].tolist()}, θ = {target[1]}",
)


def clear_of(target: Halfspace, X: Array, margin: float) -> Array:
    """Which points are this far from the boundary. For a whole-number a, nothing is rounded."""
    a, theta = target
    score = X @ a - theta
    return np.asarray(score * score >= margin * margin * (a @ a))


def as_promised(X: Array, target: Halfspace) -> bool:
    in_ball = ((X * X).sum(axis=1) <= 1).all()
    return bool(
        len(X) and in_ball and clear_of(target, X, MARGIN).all() and not (X * STEPS % 1).any()
    )


def cloud(rng: Rng, count: int, d: int, below: float, margin: float) -> tuple[Array, Halfspace]:
    """Of `count` points in a cube, those clear of a target that has about this share below it."""
    side = math.isqrt(STEPS * STEPS // d)
    X = rng.integers(-side, side + 1, size=(count, d)) / STEPS
    a = rng.integers(1, 9, size=d) * (2 * rng.bits(d) - 1)
    target = a, float(np.sort(X @ a, kind="stable")[int(below * count)])
    return X[clear_of(target, X, margin)], target


def _weighted(X: Array, target: Halfspace, ones: float) -> tuple[Finite, Halfspace]:
    y = label(target, X).astype(np.int64)
    return Finite(X, np.array([1 - ones, ones])[y] / np.bincount(y)[y]), target


def spread_out(rng: Rng, s: Sizes) -> tuple[Finite, Halfspace]:
    """Points fill a cube, and the boundary passes near its centre."""
    return _weighted(*cloud(rng, 200, s.d, rng.uniform(0.4, 0.6), ROOMY), 0.5)


def off_centre(rng: Rng, s: Sizes) -> tuple[Finite, Halfspace]:
    """Points lie near a boundary that is far from the origin, so θ = 0 will not do."""
    X, target = cloud(rng, 400, s.d, rng.choice([0.15, 0.85]), ROOMY)
    return _weighted(X[~clear_of(target, X, 2.5 * ROOMY)], target, 0.5)


def along_the_margin(rng: Rng, s: Sizes) -> tuple[Finite, Halfspace]:
    """Points lie in two thin sheets, one on each side, so the direction has to be just right."""
    X, target = cloud(rng, 400, s.d, rng.uniform(0.3, 0.7), ROOMY)
    return _weighted(X[~clear_of(target, X, 1.5 * ROOMY)], target, 0.5)


def rare_label(rng: Rng, s: Sizes) -> tuple[Finite, Halfspace]:
    """One of the labels has only a little over ε of the weight."""
    rare = min(1.2 * s.eps, 0.5)
    ones = rng.choice([rare, 1 - rare])
    return _weighted(*cloud(rng, 200, s.d, 0.8 if ones < 0.5 else 0.2, ROOMY), ones)


SCENARIOS = [spread_out, off_centre, along_the_margin, rare_label]
