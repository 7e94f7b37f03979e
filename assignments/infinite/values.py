"""Real values for samples, kept far enough apart that no right answer suffers from rounding."""

import numpy as np

from grader import Array, Rng

GAP = 1e-6
"""In exact and efficiency checks, two values are equal or further apart than this."""
FINEST = 500_000
"""Multiples of 1/FINEST keep to GAP."""
NEAREST = 1.01e-6
"""Just over GAP."""
LONG = 1040
"""About the most rows in an exact check: a quadratic loop over them takes a million steps."""


def smallest_gap(values: Array) -> float:
    """The least distance between two values that differ."""
    return float(np.diff(np.unique(values)).min(initial=np.inf))


def separated(X: Array, *rest: object) -> bool:
    """Whether every coordinate keeps to GAP."""
    return all(smallest_gap(column) > GAP for column in np.atleast_2d(X.T))


def well_apart(X: Array, *rest: object) -> bool:
    """Whether a world's different coordinates are at least 1/FINEST apart, up to rounding."""
    return all(smallest_gap(column) > 0.999 / FINEST for column in np.atleast_2d(X.T))


def lattice(rng: Rng, steps: int, m: int) -> Array:
    """m multiples of 1/steps in [0, 1], which may repeat."""
    return rng.integers(0, steps + 1, size=m) / steps


def distinct(rng: Rng, m: int) -> Array:
    """m different thousandths in [0, 1], in no order."""
    return rng.permutation(1001)[:m] / 1000


def crowded(rng: Rng, m: int) -> Array:
    """m neighbouring multiples of 1/FINEST in [0, 1], in no order."""
    return np.asarray((rng.integers(0, FINEST - m) + rng.permutation(m)) / FINEST)


def packed(rng: Rng, m: int, place: int) -> Array:
    """m values NEAREST apart, in no order: up from 0, down from 1 or, for place 2, in between."""
    offsets = rng.permutation(m) * NEAREST
    return np.asarray((offsets, 1 - offsets, rng.uniform(0.1, 0.9) + offsets)[place])


def ascending(values: Array) -> Array:
    return np.sort(values, kind="stable")


def cuts(rng: Rng, pieces: int) -> Array:
    """The pieces + 1 ends of stretches that cover [0, 1], some far longer than others."""
    lengths = rng.uniform(0.15, 1, size=pieces)
    ends = np.append(0, (lengths * lengths).cumsum())
    return np.asarray(ends / ends[-1])


def beside_a_whole_number(size: float, *, above: bool) -> float:
    """Near `size`, and almost as close to a whole number as a rounded-up formula's case may be."""
    return round(size) + (0.011 if above else -0.011)
