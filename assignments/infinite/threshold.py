"""Learning a threshold from labels that some threshold gives."""

import math

import numpy as np

from grader import Array, Clues, Concepts, Line, Problem, Rng, Sizes, Wrong, bounds

from .line_worlds import threshold_picture
from .thresholds import add_threshold_hints, read
from .values import (
    FINEST,
    LONG,
    ascending,
    crowded,
    cuts,
    distinct,
    lattice,
    packed,
    separated,
    well_apart,
)

problem = Problem("Thresholds")

PROOF_II = bounds.Bound(
    "m = (2/ε)·ln(2/δ), from the lecture's Proof II, for any consistent threshold",
    lambda s: 2 / s.eps * math.log(2 / s.delta),
)


def error(theta: float, target: float, line: Line) -> float:
    return abs(line.mass(theta, math.inf) - line.mass(target, math.inf))


def verify(theta: float, x: Array, y: Array) -> None:
    if len(wrong := np.flatnonzero((x >= theta) != y)):
        row = wrong[0]
        raise Wrong(
            f"Row {row} has y = {y[row]}, but your θ labels it {1 - y[row]}: "
            f"x = {float(x[row])} {'<' if y[row] else '≥'} θ = {theta}."
        )


@problem.learner(
    Concepts(label=lambda theta, x: x >= theta, read=read, error=error, show="θ = {}".format),
    PROOF_II,
    verify=verify,
    legal=separated,
    most_rows=LONG // 4,
)
def learn_threshold(x: Array, y: Array) -> float:
    """Find a threshold that agrees with every example.

    x: m numbers in [0, 1], in no order, perhaps repeated. m is from 1 to 150,000.
    y: their m labels, each 0 or 1, given by some threshold.

    Return θ, which labels a point 1 where x ≥ θ. It may be any number, or an infinity.
    """


@learn_threshold.scenario()
def continuous(rng: Rng, s: Sizes) -> tuple[Line, float]:
    """The density is uneven, and no single point has any weight."""
    ends = cuts(rng, 6)
    return Line(ends[:-1], ends[1:]), rng.uniform(ends[1], ends[-2])


@learn_threshold.scenario()
def atomic(rng: Rng, s: Sizes) -> tuple[Line, float]:
    """Six points carry all the weight, and the target sits exactly on one of them."""
    atoms = ascending(distinct(rng, 6))
    return Line(atoms, atoms, rng.uniform(0.5, 1, size=6)), atoms[rng.integers(1, 6)]


@learn_threshold.scenario()
def spike_and_slab(rng: Rng, s: Sizes) -> tuple[Line, float]:
    """Half the weight is on one point, which is the last 0 or the first 1. The rest is uniform."""
    spike = rng.integers(10, 91) / 100
    return Line([0, spike], [1, spike]), spike + rng.integers(0, 2) / FINEST


@learn_threshold.scenario()
def rare_and_close(rng: Rng, s: Sizes) -> tuple[Line, float]:
    """One label is rare, and all its points are packed against the target, as are a few of the
    other label's."""
    target, rare = rng.uniform(0.1, 0.9), min(1.2 * s.eps, 0.45)
    far = rng.choice([(0, target), (target, 1)])
    lows, highs = [target - 0.002, target, far[0]], [target, target + 0.002, far[1]]
    return Line(lows, highs, [rare, rare, 1 - 2 * rare]), target


@learn_threshold.cases(40)
def ends(rng: Rng, s: Sizes) -> tuple[Array, float]:
    """Rows at exactly 0, at exactly 1 and exactly on the target, often with one label only."""
    target = (0, 0.25, 0.5, 1, 2)[s.case % 5]
    x = np.append(lattice(rng, 4, rng.integers(0, 5)), [0, 1])
    return x[rng.permutation(len(x))], target


@learn_threshold.cases(24)
def close_values(rng: Rng, s: Sizes) -> tuple[Array, float]:
    """The last 0 and the first 1 are only two millionths apart."""
    x = crowded(rng, rng.integers(2, 9))
    return x, x[0]


@learn_threshold.cases(24)
def closest_values(rng: Rng, s: Sizes) -> tuple[Array, float]:
    """Values with many digits, barely a millionth apart: next to 0, next to 1 or in between."""
    x = packed(rng, 4, s.case % 3)
    return x, ascending(x)[s.case % 4]


@learn_threshold.cases(12)
def one_value(rng: Rng, s: Sizes) -> tuple[Array, float]:
    """Every row is at 0, or at 0.5, or at 1, with either label."""
    value = s.case % 3 / 2
    return np.full(1 if s.case < 6 else 3, value), value + s.case % 2


def _settled_late(rng: Rng, m: int) -> tuple[Array, float]:
    """Only the last two rows come near the target."""
    target = rng.integers(FINEST // 4, 3 * FINEST // 4)
    steps = rng.integers(0, FINEST - 2000, size=m - 2)
    steps += 2000 * (steps >= target - 1000)
    return np.append(steps, target - rng.permutation(2)) / FINEST, target / FINEST


@learn_threshold.cases(1)
def long_sample(rng: Rng, s: Sizes) -> tuple[Array, float]:
    """Over a thousand rows, of which the last two decide."""
    return _settled_late(rng, LONG)


@learn_threshold.efficiency()
def large(rng: Rng, s: Sizes) -> tuple[Array, float]:
    """150,000 rows: time to sort them, but not to try each against all the others."""
    return _settled_late(rng, 150_000)


learn_threshold.adversary(
    "A world has any target, and any weights on points of [0, 1] at least 2·10⁻⁶ apart.",
    legal=well_apart,
    sizes=lambda x, target: {},
    picture=threshold_picture,
    cases=34,
)
learn_threshold.worlds(12)(one_value)


@learn_threshold.worlds(1)
def side_by_side(rng: Rng, s: Sizes) -> tuple[Array, float]:
    """A 0 and a 1 are as close as they may be."""
    x = crowded(rng, 2)
    return x, x.max()


add_threshold_hints(learn_threshold)


@learn_threshold.hint
def wrong_examples(clues: Clues) -> bool:
    """Your θ lands among the 0s or among the 1s, when it belongs between them. Of all the
    examples, which two limit where it can be?"""
    return clues.fails_with("but your θ labels it") and clues.always(
        lambda answer, x, y: y.all() or not y.any() or x.min() <= read(answer, x, y) <= x.max()
    )
