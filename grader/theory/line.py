"""Distributions on the real line, made of atoms and slabs, with exact probabilities."""

from collections.abc import Sequence

import numpy as np

from grader.theory.arrays import Array
from grader.theory.distributions import Finite
from grader.theory.rng import Rng

Reals = Array | Sequence[float]


class Line:
    """A mixture of pieces, which may overlap, in proportion to `weights` (equal by default).

    Piece i is uniform from lows[i] to highs[i], and is an atom if the two are equal.
    """

    def __init__(self, lows: Reals, highs: Reals, weights: Reals | None = None) -> None:
        self.lows = np.asarray(lows, dtype=np.float64)
        self.highs = np.asarray(highs, dtype=np.float64)
        if self.lows.shape != self.highs.shape or not (self.lows <= self.highs).all():
            raise ValueError(f"expected a high for each low, none below it; got {lows}, {highs}")
        self._widths = self.highs - self.lows
        if not np.isfinite(self._widths).all():
            raise ValueError(f"pieces must be bounded; got {lows}, {highs}")
        self.pieces = Finite(np.arange(len(self.lows)), weights)
        self.weights = self.pieces.weights

    def sample(self, rng: Rng, m: int) -> Array:
        return self.place(rng, self.pieces.sample(rng, m))

    def place(self, rng: Rng, pieces: Array) -> Array:
        """One point from each of these pieces."""
        return np.asarray(self.lows[pieces] + self._widths[pieces] * rng.uniform(size=len(pieces)))

    def shares(self, low: Array | float, high: Array | float) -> Array:
        """P(low ≤ x ≤ high) within each piece. A column of ends gives a row for each."""
        start, stop = np.maximum(low, self.lows), np.minimum(high, self.highs)
        atoms = self._widths == 0
        overlap = np.maximum(stop, start).clip(max=self.highs) - start.clip(max=self.highs)
        return np.where(atoms, start <= stop, overlap / np.where(atoms, 1, self._widths))

    def mass(self, low: float, high: float) -> float:
        """P(low ≤ x ≤ high). The ends may be infinite, and it is 0 if low > high."""
        return float(self.shares(low, high) @ self.weights)

    def cdf(self, t: float) -> float:
        """P(x ≤ t)."""
        return self.mass(-np.inf, t)
