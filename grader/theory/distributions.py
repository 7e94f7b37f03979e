"""Distributions whose probabilities can be computed exactly."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from grader.theory.arrays import Array
from grader.theory.rng import COIN_STEPS, Rng


class Distribution(Protocol):
    def sample(self, rng: Rng, m: int) -> Array:
        """m independent points, one a row."""


def _normalised(weights: Array | Sequence[float] | None, count: int) -> Array:
    if weights is None:
        return np.full(count, 1 / count)
    mass = np.asarray(weights, dtype=np.float64)
    # Unlike sum, cumsum adds in one order on every NumPy, so the draws cannot differ.
    if mass.shape != (count,) or not (mass.min() >= 0 and (total := mass.cumsum()[-1]) > 0):
        raise ValueError(f"expected {count} non-negative weights, not all zero; got {weights!r}")
    return np.asarray(mass / total)


class Finite:
    """The rows of `points`, in proportion to `weights` (equal by default)."""

    def __init__(self, points: Array, weights: Array | Sequence[float] | None = None) -> None:
        self.points = np.asarray(points)
        self.weights = _normalised(weights, len(self.points))

    def sample(self, rng: Rng, m: int) -> Array:
        return self.points.take(rng.categorical(self.weights, m), axis=0)


class Product:
    """Independent bits, with P(x_i = 1) = p[i]; or a mixture of these, one for each row of `p`."""

    def __init__(self, p: Array, weights: Array | Sequence[float] | None = None) -> None:
        steps = np.rint(np.array(p, ndmin=2) * COIN_STEPS)
        if not abs(steps - COIN_STEPS / 2).max() <= COIN_STEPS / 2:
            raise ValueError(f"probabilities must be between 0 and 1; got {p!r}")
        self._steps = steps.astype(np.int32)
        # Rounded as the draws are, so that exact errors describe what is really sampled.
        self.p = steps / COIN_STEPS
        self.weights = _normalised(weights, len(steps))

    def sample(self, rng: Rng, m: int) -> Array:
        steps = self._steps
        if len(steps) > 1:
            steps = steps.take(rng.categorical(self.weights, m), axis=0)
        return rng.below(steps, (m, steps.shape[1]))

    def expectation(self, if_zero: Array | float, if_one: Array | float) -> float:
        """E[∏ f_i(x_i)], where f_i(0) = if_zero[i] and f_i(1) = if_one[i].

        The chance of a conjunction, and the bias of a parity, are both of this form.
        """
        return float(self.weights @ (if_zero + self.p * (if_one - if_zero)).prod(axis=1))
