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
    mass = np.ones(count) if weights is None else np.asarray(weights, dtype=np.float64)
    if mass.shape != (count,) or not (mass.min() >= 0 and mass.max() > 0):
        raise ValueError(f"expected {count} non-negative weights, not all zero; got {weights!r}")
    # Unlike sum, cumsum adds in one order on every NumPy, so the draws cannot differ.
    return np.asarray(mass / mass.cumsum()[-1])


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
        # Rounded as Rng.coins rounds, so that exact errors describe what is really sampled.
        self.p = np.rint(np.atleast_2d(p) * COIN_STEPS) / COIN_STEPS
        if not (self.p.min() >= 0 and self.p.max() <= 1):
            raise ValueError(f"probabilities must be between 0 and 1; got {p!r}")
        self.weights = _normalised(weights, len(self.p))

    def sample(self, rng: Rng, m: int) -> Array:
        p = self.p if len(self.p) == 1 else self.p.take(rng.categorical(self.weights, m), axis=0)
        return rng.coins(p, (m, self.p.shape[1]))

    def expectation(self, if_zero: Array | float, if_one: Array | float) -> float:
        """E[∏ f_i(x_i)], where f_i(0) = if_zero[i] and f_i(1) = if_one[i].

        The chance of a conjunction, and the bias of a parity, are both of this form.
        """
        return float(self.weights @ (if_zero + self.p * (if_one - if_zero)).prod(axis=1))
