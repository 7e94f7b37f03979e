"""Unions of closed intervals, as arrays with a (low, high) row for each, and noisy grids."""

from typing import Any

import numpy as np

from grader import Array, Line, Rng

from .noisy import Noisy

Fits = list[list[tuple[float, float]]]


def covers(intervals: Any, x: Array) -> Array:
    lows, highs = np.reshape(intervals, (-1, 2, 1)).transpose(1, 0, 2)
    return np.asarray(((lows <= x) & (x <= highs)).any(axis=0))


def mistakes(intervals: Any, x: Array, y: Array) -> int:
    return int((covers(intervals, x) != y).sum())


def grid_points(grid: int) -> Array:
    return np.arange(grid) / grid


def on_grid(chance_of_one: Array, weights: Array | None = None) -> Noisy:
    points = grid_points(len(chance_of_one))
    return Noisy(Line(points, points, weights), chance_of_one)


def true_error(source: Noisy, intervals: Any) -> float:
    """For a source that is all atoms."""
    return float(source.error(covers(intervals, source.line.lows)))


def random_union(rng: Rng, grid: int, k: int) -> Array:
    """Which grid points lie in k separate intervals, or in as many as there is room for."""
    switches = rng.permutation(grid + 1) < 2 * min(k, (grid + 1) // 2)
    return np.asarray(switches.cumsum()[:-1] % 2)


def fit_every_k(places: Array, y: Array, grid: int, largest: int) -> Fits:
    """ERM for k = 1, ..., largest, by trying all 2**grid labellings of the grid."""
    leads = np.bincount(places, 2 * y - 1, grid)
    gain, count = np.zeros(1), np.zeros(1, dtype=np.int64)
    for lead in leads:
        starts_one = np.arange(len(count)) < max(len(count) // 2, 1)
        gain, count = np.append(gain, gain + lead), np.append(count, count + starts_one)
    points = grid_points(grid).tolist()
    fits = []
    for k in range(1, largest + 1):
        labels = np.where(count <= k, gain, -1).argmax() >> np.arange(grid) & 1
        switches = np.flatnonzero(np.diff(labels, prepend=0, append=0)).reshape(-1, 2)
        fits.append([(points[start], points[stop - 1]) for start, stop in switches])
    return fits
