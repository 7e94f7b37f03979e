"""Learning a halfspace from points that keep a margin."""

import math
from typing import Any

import numpy as np

from grader import Array, Clues, Mark, Picture, Problem, Rng, Sizes, World, Wrong

from .halfspaces import (
    COUNTING,
    HALFSPACES,
    MARGIN,
    ROOMY,
    SCENARIOS,
    STEPS,
    Halfspace,
    as_promised,
    clear_of,
    cloud,
    mislabelled,
    read,
)
from .slow_samples import SLOW_FROM_A_RANDOM_START, SLOW_SAMPLES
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

    X: an m × d array of points, each within distance 1 of the origin. m is from 1 to about 1,200,
    and d is from 1 to 70.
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


# Reversed too, for code that looks at the last mistake first.
_SLOW = [*SLOW_SAMPLES, *(rows[::-1] for rows in SLOW_SAMPLES), *[SLOW_FROM_A_RANDOM_START] * 6]


@learn_halfspace.cases(len(_SLOW))
def most_updates(rng: Rng, s: Sizes) -> Case:
    """A few points exactly on the margin, placed so that a perceptron takes over a thousand updates
    or passes."""
    steps = np.array(_SLOW[s.case])
    boundary = int(steps[:, 0].min() + steps[:, 0].max()) // 2
    # Reflecting and reordering the axes changes no step of a perceptron.
    signs, axes = 2 * rng.bits(steps.shape[1]) - 1, rng.permutation(steps.shape[1])
    return (steps * signs)[:, axes] / STEPS, (np.where(axes == 0, signs[0], 0), boundary / STEPS)


@learn_halfspace.cases(12)
def ends_of_the_ranges(rng: Rng, s: Sizes) -> Case:
    """One point is at distance 1 from the origin, and the other is just across the boundary. They
    differ in the only coordinate, or in the first or the last of 70."""
    d, axis, margin = ((1, 0, MARGIN), (70, 0, ROOMY), (70, 69, ROOMY))[s.case % 3]
    a = np.zeros(d, dtype=np.int64)
    a[axis] = (1, -1)[s.case % 2]
    X = np.outer(1 - 2 * margin * rng.permutation(2), a) + 0.0
    return X, (a, 1 - margin) if s.case < 6 else (-a, margin - 1)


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
    """Over 1,000 points with 30 coordinates each: far too many directions to try."""
    return cloud(rng, 2000, 30, 0.4, ROOMY / 2)


def _world_picture(halfspace: Halfspace, weights: Array, X: Array, y: Array) -> Picture | None:
    (a, theta), d = halfspace, X.shape[1]
    if d > 2:
        return None
    plane = np.pad(X, ((0, 0), (0, 2 - d)))
    marks = [Mark("points", f"label {k}", *plane[y == k].T.tolist()) for k in set(y.tolist())]
    normal = np.append(a, 0)[:2]
    if 0 < (length := math.hypot(*normal)) < math.inf and abs(theta) < 2 * length:
        unit = normal / length
        ends = unit * (theta / length) + np.outer([-1.5, 1.5], [-unit[1], unit[0]])
        marks.append(Mark("line", "your boundary", *ends.T.tolist()))
    return Picture("The points, and your answer", "X[:,0]", "X[:,1]" if d > 1 else "", marks)


learn_halfspace.adversary(
    "A world has up to 4 dimensions, and any weights on points of the unit ball that are at least "
    "1/8 from the target's boundary. The sample size is the theorem's for that d.",
    error=lambda halfspace, weights, X, y: weights @ mislabelled(halfspace, X, y),
    legal=lambda X, target: X.shape[1] <= 4 and bool(clear_of(target, X, ROOMY).all()),
    sizes=lambda X, target: {"d": X.shape[1]},
    picture=_world_picture,
    cases=30,
)


@learn_halfspace.worlds(2)
def two_chords(rng: Rng, s: Sizes) -> World:
    """The ends of a chord on each side of the boundary. A perceptron needs about 70 updates."""
    X = np.array([[22, 60], [22, -60], [38, 51], [38, -51]]) / STEPS
    side = (-1) ** s.case
    return World((X, (np.array([side, 0]), side * 30 / STEPS)), np.ones(4))


@learn_halfspace.worlds(8)
def on_the_margin(rng: Rng, s: Sizes) -> World:
    """Two points at the edge of the ball lie on the margin. One may be rare, or have a crowd
    far behind it."""
    X, (a, theta) = _on_an_axis(rng, np.array([64, 48, -64]), 56, 1 + s.case % 2)
    weights = ([20, 20, 1], [1, 14, 1], [14, 1, 1], [3, 3, 4])[s.case // 2]
    return World((X, (a, theta) if rng.integers(0, 2) else (-a, -theta)), weights)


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


def _barely_apart(X: Array, y: Array) -> bool:
    """Whether the widest gap between the labels, along any axis, is just what the margin leaves."""
    if y.min() == y.max():
        return False
    ones, zeros = X[y == 1], X[y == 0]
    gaps = np.append(ones.min(axis=0) - zeros.max(axis=0), zeros.min(axis=0) - ones.max(axis=0))
    return bool(gaps.max() == 2 * MARGIN)


@learn_halfspace.hint
def stops_early(clues: Clues) -> bool:
    """Your code is right if it is shown the sample many times over, so it stops too soon. How can
    it know that it has finished?"""

    def repeated(X: Array, y: Array) -> tuple[Array, Array]:
        times = 1200 if _barely_apart(X, y) else min(400, 8000 // len(y) + 1)
        return np.tile(X, (times, 1)), np.tile(y, times)

    return clues.fails_with("but your halfspace labels it") and clues.right_given(repeated)


@learn_halfspace.hint
def limited_steps(clues: Clues) -> bool:
    """It goes wrong only when the two labels are as close as the margin allows. Does your code
    limit its number of steps, or the size of its weights? Such samples take a lot of both."""
    return clues.fails_with("but your halfspace labels it") and clues.only_when(
        _barely_apart, share=0.01
    )
