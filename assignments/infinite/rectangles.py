"""The class of closed rectangles (x_low, x_high, y_low, y_high), and distributions on the plane."""

from itertools import pairwise
from typing import Any

import numpy as np

from grader import Array, Concepts, Line, Mark, Rng, Sizes, answers

EMPTY = np.array([np.inf, -np.inf, np.inf, -np.inf])


class Patches:
    """A mixture of rectangles, each uniform. One may be flat, or a single point."""

    def __init__(self, rectangles: Array, weights: Array | None = None) -> None:
        self.across = Line(rectangles[:, 0], rectangles[:, 1], weights)
        self.up = Line(rectangles[:, 2], rectangles[:, 3], weights)

    def sample(self, rng: Rng, m: int) -> Array:
        pieces = self.across.pieces.sample(rng, m)
        return np.column_stack([self.across.place(rng, pieces), self.up.place(rng, pieces)])

    def mass(self, rectangle: Array) -> float:
        shares = self.across.shares(*rectangle[:2]) * self.up.shares(*rectangle[2:])
        return float(shares @ self.across.weights)


def inside(rectangle: Array, X: Array) -> Array:
    x_low, x_high, y_low, y_high = rectangle
    across, up = X.T
    return np.asarray((x_low <= across) & (across <= x_high) & (y_low <= up) & (up <= y_high))


def read(answer: Any, X: Array, y: Array) -> Array:
    return EMPTY if answer in (None, []) else answers.numbers(answer, 4, infinite=True)


def error(rectangle: Array, target: Array, patches: Patches) -> float:
    lows = np.array([True, False, True, False])
    both = np.where(lows, np.maximum(rectangle, target), np.minimum(rectangle, target))
    return patches.mass(rectangle) + patches.mass(target) - 2 * patches.mass(both)


def _show(rectangle: Array) -> str:
    return "empty" if rectangle[0] > rectangle[1] else str(tuple(rectangle.tolist()))


RECTANGLES = Concepts(label=inside, read=read, error=error, show=_show)


def error_region(rectangle: Array, target: Array) -> list[Mark]:
    """Where two bounded rectangles disagree, cut into cells along their sides."""
    across, up = (np.unique([rectangle[i : i + 2], target[i : i + 2]]).tolist() for i in (0, 2))
    marks = []
    for x in pairwise(across):
        for y in pairwise(up):
            centre = np.array([sum(x), sum(y)]) / 2
            if inside(rectangle, centre) != inside(target, centre):
                marks.append(Mark("area", "error region", list(x), list(y)))
    return marks


def _somewhere(rng: Rng, rectangles: Array, weights: Array) -> tuple[Patches, Array]:
    """The unit square is the target. Stretches and moves it, and `rectangles` with it."""
    scale = np.repeat([rng.choice([0.5, 4, 100]) for _ in range(2)], 2)
    shift = np.repeat(rng.uniform(-4, 3, size=2), 2)
    target = (np.array([0, 1, 0, 1]) + shift) * scale
    return Patches((rectangles + shift) * scale, weights), target


def people(rng: Rng, s: Sizes) -> tuple[Patches, Array]:
    """Heights in metres and weights in kilograms. Taller people tend to be heavier."""
    builds = np.array([[1.4, 1.7, 40, 75], [1.55, 1.85, 55, 95], [1.7, 2.1, 70, 120]])
    target = np.array([1.5, 1.75, 50, 80]) + np.array([0.15, 0.2, 15, 25]) * rng.uniform(size=4)
    return Patches(builds, np.array([1, 2, 1])), target


def crowded_sides(rng: Rng, s: Sizes) -> tuple[Patches, Array]:
    """All the weight lies in thin strips just inside and just outside the target's four sides."""
    strips = np.array([[-0.02, 0.02, 0, 1], [0.98, 1.02, 0, 1]])
    return _somewhere(rng, np.vstack([strips, strips[:, [2, 3, 0, 1]]]), rng.uniform(1, 2, size=4))


def rare_positives(rng: Rng, s: Sizes) -> tuple[Patches, Array]:
    """The target holds only a little over ε of the weight, most of it in two opposite corners."""
    rare = min(1.3 * s.eps, 0.6)
    patches = np.array(
        [
            [0, 0.1, 0, 0.1],
            [0.9, 1, 0.9, 1],
            [-2, 3, -2, 0],
            [-2, 3, 1, 3],
            [-2, 0, 0, 1],
            [1, 3, 0, 1],
        ]
    )
    return _somewhere(rng, patches, np.repeat([rare / 2, (1 - rare) / 4], [2, 4]))


def atoms_on_the_sides(rng: Rng, s: Sizes) -> tuple[Patches, Array]:
    """Points have whole-number coordinates of either sign. Every positive one lies exactly on a
    side of the target, which may have no width at all."""
    corner, extent = rng.integers(-3, 3, size=2), rng.integers(0, 2, size=2)
    target = np.column_stack([corner, corner + extent]).ravel().astype(np.float64)
    points = corner + np.column_stack(np.divmod(np.arange(16), 4)) - 1
    weights = np.where(inside(target, points), 12 / (extent + 1).prod(), 1.0)
    return Patches(points.repeat(2, axis=1), weights), target


SCENARIOS = [people, crowded_sides, rare_positives, atoms_on_the_sides]
