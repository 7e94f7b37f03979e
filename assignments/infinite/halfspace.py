"""Learning a halfspace from points that keep a margin."""

from typing import Any

import numpy as np

from grader import Array, Clues, Problem, Rng, Sizes, Wrong

from .halfspaces import (
    COUNTING,
    HALFSPACES,
    MARGIN,
    ROOMY,
    SCENARIOS,
    STEPS,
    Halfspace,
    as_promised,
    cloud,
    mislabelled,
    read,
)
from .values import LONG

problem = Problem("Halfspaces", d=3)

Case = tuple[Array, Halfspace]


def verify(halfspace: Halfspace, X: Array, y: Array) -> None:
    if len(wrong := np.flatnonzero(mislabelled(halfspace, X, y))):
        row, (a, theta) = wrong[0], halfspace
        with np.errstate(all="ignore"):
            score = float(X[row] @ a)
        raise Wrong(
            f"Row {row} has y = {y[row]}, but your halfspace labels it {1 - y[row]}: "
            f"a·x = {score} {'<' if y[row] else '≥'} θ = {theta}."
        )


@problem.learner(
    HALFSPACES, COUNTING, verify=verify, vary="d", legal=as_promised, most_rows=LONG // 2
)
def learn_halfspace(X: Array, y: Array) -> tuple[Array, float]:
    """Find a halfspace that agrees with every example.

    X: an m × d array of points, each within distance 1 of the origin.
    y: m labels, each 0 or 1, given by a halfspace whose boundary is at least 1/32 from every point.

    Return (a, theta): d weights and a number. They label a point 1 where a·x ≥ theta.
    """


for scenario in SCENARIOS:
    learn_halfspace.scenario()(scenario)


def _on_an_axis(rng: Rng, steps: Array, boundary: int, d: int) -> Case:
    """Points that differ in one coordinate only, which may be either way round."""
    a = (rng.permutation(d) == 0) * rng.choice([-1, 1])
    return np.outer(steps, a) / STEPS + 0.0, (a, boundary / STEPS)


@learn_halfspace.cases(36)
def narrow_margin(rng: Rng, s: Sizes) -> Case:
    """Two points far from the origin and exactly on the margin: a perceptron needs many passes."""
    boundary = rng.integers(2, 8) * rng.choice([-1, 1])
    across = boundary + MARGIN * STEPS * (2 * rng.permutation(2) - 1)
    along = rng.integers(59, 63, size=2) * rng.choice([-1, 1])
    X = np.column_stack([across, along]).repeat(2, axis=0) / STEPS
    return X, (np.array([1, 0]), boundary / STEPS)


@learn_halfspace.cases(40)
def zero_scores(rng: Rng, s: Sizes) -> Case:
    """Round coordinates, with a row at the origin, so that a·x often equals θ exactly."""
    steps = np.append(STEPS // 2 * rng.integers(-2, 3, size=rng.integers(0, 4)), 0)
    boundary = rng.choice([-3, -1, 1, 3]) * STEPS // 4
    return _on_an_axis(rng, steps[rng.permutation(len(steps))], boundary, rng.integers(1, 4))


@learn_halfspace.cases(16)
def lopsided(rng: Rng, s: Sizes) -> Case:
    """A crowd far from the boundary, on one side only, pulls any average away from it."""
    boundary = rng.integers(24, 56)
    crowd = rng.integers(-STEPS, -STEPS // 2, size=rng.integers(10, 30))
    steps = np.concatenate([crowd, [boundary - 8] * 4, [boundary + 8]])
    X, (a, theta) = _on_an_axis(rng, steps[rng.permutation(len(steps))], boundary, 2)
    return X, (a, theta) if s.case % 2 else (-a, -theta)


@learn_halfspace.cases(16)
def wide(rng: Rng, s: Sizes) -> Case:
    """As many coordinates as rows, or more."""
    d = rng.choice([2, 4, 6, 10, 30, 70])
    X, target = cloud(rng, 100, d, 0.5, ROOMY / 2)
    return X[: min(d, 15)], target


@learn_halfspace.cases(2)
def long_sample(rng: Rng, s: Sizes) -> Case:
    """Over a thousand rows, of which the last two decide."""
    boundary = rng.integers(14, 20) * rng.choice([-1, 1])
    far = rng.integers(56, STEPS + 1, size=LONG) * (2 * rng.bits(LONG) - 1)
    return _on_an_axis(rng, np.append(far, [boundary - 8, boundary + 8]), boundary, 2)


@learn_halfspace.efficiency()
def large(rng: Rng, s: Sizes) -> Case:
    """About 1,000 points with 30 coordinates each: far too many directions to try."""
    return cloud(rng, 2000, 30, 0.4, ROOMY / 2)


@learn_halfspace.hint
def sign_of_theta(clues: Clues) -> bool:
    """Your θ has the opposite sign. The rule is a·x ≥ θ, so a bias that you add to a·x is not θ."""
    return clues.fixed_by(lambda answer, X, y: [answer[0], -answer[1]])


@learn_halfspace.hint
def backwards(clues: Clues) -> bool:
    """Your halfspace says 1 on the side where the labels are 0."""
    return clues.right_for(lambda X, y: (X, 1 - y))


@learn_halfspace.hint
def no_theta(clues: Clues) -> bool:
    """Your θ is always 0, so the boundary always passes through the origin. θ has to be learned
    too, and returned."""
    return clues.always(lambda answer, X, y: read(answer, X, y)[1] == 0) and not clues.always(
        lambda answer, X, y: not read(answer, X, y)[0].any()
    )


@learn_halfspace.hint
def zero_score(clues: Clues) -> bool:
    """Your only mistakes are rows where a·x equals θ exactly. Such a row is labelled 1, so a row
    with y = 0 must be strictly below θ."""

    def only_on_the_boundary(answer: Any, X: Array, y: Array) -> bool:
        a, theta = halfspace = read(answer, X, y)
        return bool((X[mislabelled(halfspace, X, y)] @ a == theta).all())

    return clues.always(only_on_the_boundary)


@learn_halfspace.hint
def one_label_only(clues: Clues) -> bool:
    """It goes wrong only when every row has the same label. Some halfspace is right then too."""
    return clues.only_when(lambda X, y: y.min() == y.max(), share=0.2)


@learn_halfspace.hint
def stops_early(clues: Clues) -> bool:
    """Your code is right if it is shown the sample many times over, so it stops too soon. How can
    it know that it has finished?"""

    def repeated(X: Array, y: Array) -> tuple[Array, Array]:
        times = min(400, 8000 // len(y) + 1)
        return np.tile(X, (times, 1)), np.tile(y, times)

    return clues.fails_with("but your halfspace labels it") and clues.right_given(repeated)
