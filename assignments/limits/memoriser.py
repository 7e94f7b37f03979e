"""A hypothesis that is perfect on its sample and has learnt nothing."""

from typing import Any

import numpy as np

from grader import Array, Clues, Problem, Rng, Sizes, Wrong, answers

from .constructions import ROUNDING, at_most

problem = Problem("The memoriser")

_MAX_INTERVALS = 2000
_LEARNT = "beats the better constant"


def read(answer: Any, *sample: Array) -> Array:
    """The part of the union that lies in [0, 1], as rows (low, high) that at most touch."""
    pairs = at_most(answer, _MAX_INTERVALS, "intervals")
    given = sorted(answers.numbers(pair, 2, infinite=True).tolist() for pair in pairs)
    disjoint, reached = [], 0.0
    for low, high in given:
        if (start := max(low, reached)) <= (end := min(high, 1.0)):
            disjoint.append((start, end))
            reached = end
    return np.array(disjoint).reshape(-1, 2)


def predictions(intervals: Array, x: Array) -> Array:
    begun = intervals[:, 0].searchsorted(x, side="right")
    return np.asarray(begun > intervals[:, 1].searchsorted(x), dtype=np.int64)


def true_errors(intervals: Array, targets: Array) -> Array:
    """Against each of these thresholds, for x uniform on [0, 1]."""
    edges = np.concatenate([[0], intervals.ravel(), [1]])
    lengths = np.diff(edges) * (np.arange(len(edges) - 1) % 2)
    covered = np.append(0, lengths.cumsum())
    below = np.interp(targets, edges, covered)
    return np.asarray(below + (1 - targets) - (covered[-1] - below))


def verify(intervals: Array, x: Array, y: Array) -> None:
    if (wrong := predictions(intervals, x) != y).any():
        row = int(wrong.argmax())
        raise Wrong(f"Your hypothesis labels row {row} as {1 - y[row]}, but its y is {y[row]}.")
    # The lead over the better constant is linear in the target between these corners.
    corners = np.append(intervals, [0, 0.5, 1])
    targets = corners.clip(x[y == 0].max(initial=0), x[y == 1].min(initial=1))
    leads = np.minimum(targets, 1 - targets) - true_errors(intervals, targets)
    if leads.max() > ROUNDING:
        raise Wrong(
            f"The target could be as near as you like to {targets[leads.argmax()]:.6g}, and then "
            f"your hypothesis {_LEARNT} by {leads.max():.3g}."
        )


@problem.function(
    read=read,
    verify=verify,
    axes=("rows", ""),
    arguments=lambda x, target: (x, (x >= target).astype(np.int64)),
)
def memorise(x: Array, y: Array) -> list[tuple[float, float]]:
    """Fit the sample perfectly, with a true error no lower than the better constant's.

    x: 1 to 500 points of [0, 1], unsorted, perhaps repeated or neighbouring floats. y: their
    labels, 1 where x is at least some unknown threshold. True error is measured with x uniform on
    [0, 1].

    Return at most 2,000 closed intervals (low, high). The hypothesis is 1 on their union.
    """


@memorise.cases(30)
def tiny(rng: Rng, s: Sizes) -> tuple[Array, float]:
    """One to six examples."""
    return rng.uniform(size=rng.integers(1, 7)), rng.uniform(0.2, 0.8)


@memorise.cases(20)
def ordinary(rng: Rng, s: Sizes) -> tuple[Array, float]:
    """Dozens or hundreds of examples, with either label in the majority."""
    return rng.uniform(size=rng.choice([20, 30, 60, 500])), rng.uniform(0.2, 0.8)


@memorise.cases(16)
def one_label(rng: Rng, s: Sizes) -> tuple[Array, float]:
    """Every example has the same label."""
    return rng.uniform(0.1, 0.9, size=rng.integers(1, 9)), rng.choice([0.0, 1.0])


@memorise.cases(16)
def repeats(rng: Rng, s: Sizes) -> tuple[Array, float]:
    """Points on a coarse grid that includes 0 and 1, so that many of them repeat."""
    return rng.integers(0, 9, size=rng.integers(4, 25)) / 8, rng.integers(1, 9) / 8


@memorise.cases(16)
def close_pair(rng: Rng, s: Sizes) -> tuple[Array, float]:
    """A negative and a positive example all but coincide."""
    target = rng.uniform(0.2, 0.8)
    x = np.append(rng.uniform(size=rng.integers(1, 6)), [target - 2.0**-40, target])
    return x[rng.permutation(len(x))], target


@memorise.cases(8)
def extremes(rng: Rng, s: Sizes) -> tuple[Array, float]:
    """Neighbouring floats with different labels, the ends of [0, 1], and 500 of one label."""
    many, middle = rng.uniform(0.4, 0.6, size=500), rng.uniform(0.2, 0.8)
    # Points come twice, or a mistake on one of them would look like a skipped row to the hints.
    shapes = [
        *((np.repeat([np.nextafter(x, 0), x], 2), x) for x in (middle, 1.0, 1e-300)),
        (np.zeros(2), 0.0),
        (np.zeros(2), 1.0),
        (np.ones(2), 1.0),
        (many, 0.25),
        (many, 0.75),
    ]
    return shapes[int(s.case)]


@memorise.hint
def labels_ignored(clues: Clues) -> bool:
    """Your hypothesis is 1 on every example, whatever its label."""
    return clues.always(lambda answer, x, y: predictions(read(answer), x).all())


@memorise.hint
def labels_swapped(clues: Clues) -> bool:
    """Your hypothesis is wrong on every example. The intervals are where it says 1."""
    return clues.always(lambda answer, x, y: (predictions(read(answer), x) != y).all())


@memorise.hint
def generalises(clues: Clues) -> bool:
    """You fit the sample, but you have also learnt something about the points around it. Here
    the aim is to be useless on every point that you were not shown."""
    return clues.fails_with(_LEARNT)


@memorise.hint
def padded(clues: Clues) -> bool:
    """Your intervals leave a little room around each example. However little, it carries some
    probability, and it may hold another example. How short can a closed interval be?"""
    return clues.always(lambda answer, x, y: all(0 < high - low < 0.1 for low, high in answer))


@memorise.hint
def rounded(clues: Clues) -> bool:
    """Your intervals are near the examples but miss them. Do you round, or lose precision?"""

    def near_misses(answer: Any, x: Array, y: Array) -> bool:
        distances = abs(x[y == 1, None] - read(answer).ravel())
        return bool((distances.min(axis=1, initial=1) < 0.01).all())

    return clues.always(near_misses) and clues.always(
        lambda answer, x, y: all(low == high for low, high in answer)
    )
