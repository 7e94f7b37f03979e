"""Empirical risk minimisation over thresholds, with noisy labels."""

import math

import numpy as np

from grader import Array, Clues, Line, Problem, Rng, Sizes, Trial, World, Wrong, bounds

from .line_worlds import threshold_picture
from .noisy import Noisy, add_noisy_cases, stretches
from .thresholds import add_threshold_hints, read, worth_crossing
from .values import FINEST, ascending, crowded, cuts, distinct, lattice, separated, well_apart

problem = Problem("Thresholds under noise")

DKW = bounds.Bound(
    "m = (8/ε²)·ln(2/δ), from the Dvoretzky–Kiefer–Wolfowitz inequality, for any ERM threshold",
    lambda s: 8 / s.eps**2 * math.log(2 / s.delta),
    excess=True,
)


def verify(theta: float, x: Array, y: Array) -> None:
    if better := worth_crossing(theta, x, y):
        value, saved = better
        mistakes = int(((x >= theta) != y).sum())
        move = f"just above {value}" if value >= theta else f"at {value}"
        raise Wrong(
            f"θ = {theta} gets {mistakes} of the {len(y)} examples wrong, "
            f"but a threshold {move} gets only {mistakes - saved} wrong."
        )


@problem.function(read=read, verify=verify, axes=("rows", "rows"), legal=separated, bound=DKW)
def erm_threshold(x: Array, y: Array) -> float:
    """Find a threshold that makes the fewest mistakes on the sample.

    x: m numbers in [0, 1], in no order, perhaps repeated. m is from 1 to 150,000.
    y: their m labels, each 0 or 1, noisy.

    Return θ, which labels a point 1 where x ≥ θ. It may be any number, or an infinity.
    If several thresholds tie, any of them will do.
    """


def true_error(source: Noisy, theta: Array | float) -> Array:
    return source.error(source.line.shares(theta, math.inf))


def best_error(source: Noisy) -> float:
    """Error is linear in θ between the pieces' ends, so it is least at an end or just above."""
    ends = np.append(source.line.lows, source.line.highs)
    return float(true_error(source, np.append(ends, np.nextafter(ends, np.inf))[:, None]).min())


def _trial(rng: Rng, s: Sizes, line: Line, chance_of_one: Array) -> Trial:
    source = Noisy(line, chance_of_one)
    best = best_error(source)
    return Trial(source.sample(rng, s.m), lambda theta: float(true_error(source, theta)) - best)


@erm_threshold.scenario()
def heavy_noise(rng: Rng, s: Sizes) -> Trial:
    """x is continuous on a short stretch, and the labels are so noisy that even the worst
    threshold has an excess error of less than 2ε."""
    ends = rng.uniform(0, 0.8) + cuts(rng, 8) / 5
    ones = np.arange(8) >= rng.choice([1, 7])
    return _trial(rng, s, Line(ends[:-1], ends[1:]), 0.5 + np.where(ones, 0.8, -0.8) * s.eps)


# With two optima, a constant is at most 1/4 worse than they are, so ε must be less.
@erm_threshold.scenario(eps=0.2, delta=0.3)
def far_apart_optima(rng: Rng, s: Sizes) -> Trial:
    """Four stretches are mostly 0, 1, 0 and 1. Two thresholds far apart are both the best, and
    those half-way between them have an excess error above ε."""
    ends = rng.uniform(0, 0.85) + 0.15 * cuts(rng, 4)
    return _trial(rng, s, Line(ends[:-1], ends[1:]), np.array([0.02, 0.98, 0.02, 0.98]))


@erm_threshold.scenario()
def atomic(rng: Rng, s: Sizes) -> Trial:
    """Four points carry all the weight, and each appears with both labels. Sometimes it is best to
    say 0 everywhere, or 1."""
    atoms = ascending(distinct(rng, 4))
    ones = np.arange(4) >= rng.integers(0, 5)
    line = Line(atoms, atoms, rng.uniform(0.2, 1, size=4))
    return _trial(rng, s, line, np.where(ones, 0.9, 0.1))


@erm_threshold.scenario()
def spike_and_slab(rng: Rng, s: Sizes) -> Trial:
    """Half the weight is on one noisy point. The best threshold is beside it, and the runner-up,
    on its other side, has an excess error of just over ε."""
    spike = rng.integers(10, 91) / 100
    line = Line([0, spike, spike], [spike, spike, 1], [1, 2, 1])
    return _trial(rng, s, line, np.array([0.05, 0.5 + rng.choice([-1.05, 1.05]) * s.eps, 0.95]))


add_noisy_cases(erm_threshold, lambda rng: ())


@erm_threshold.cases(2)
def distant_minima(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """The count of mistakes has two local minima, 200 values apart, and one is better by one."""
    return stretches(rng, np.array([[10, 100, 101, 10], [10, 101, 100, 10]][s.case]), 0)


@erm_threshold.efficiency()
def large(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """150,000 rows: time to sort them, but not to count each threshold's mistakes afresh."""
    x = lattice(rng, FINEST, 150_000)
    return x, rng.coins(np.where(x >= rng.uniform(0.3, 0.7), 0.55, 0.45), len(x))


@erm_threshold.efficiency()
def large_and_close(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """150,000 rows, of which every threshold gets half wrong, except that the best saves one."""
    steps = np.repeat(6 * np.arange(74_999), 2)
    deciding = 6 * rng.integers(25_000, 50_000) + np.array([2, 4])
    order = rng.permutation(len(steps) + 2)
    return np.append(steps, deciding)[order] / FINEST, order % 2


def _excess(theta: float, weights: Array, x: Array, y: Array) -> float:
    errors = ((x >= np.append(x, [np.inf, theta])[:, None]) != y) @ weights
    return float(errors[-1] - errors.min())


erm_threshold.adversary(
    "A world has any weights and any noise, on points of [0, 1] at least 2·10⁻⁶ apart.",
    error=_excess,
    legal=well_apart,
    picture=threshold_picture,
    cases=12,
)


@erm_threshold.worlds(6)
def at_an_end(rng: Rng, s: Sizes) -> World:
    """All the weight is on 0, or on 1, where one label is twice as common."""
    label = s.case // 2 % 2
    return World((np.full(2, s.case % 2 * 1.0), np.array([label, 1 - label])), [2, 1])


@erm_threshold.worlds(2)
def many_digits(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """A 0 and a 1 at values that rounding moves down, or up."""
    return (1 + s.case) / 3 + np.array([-0.1, 0]), np.arange(2)


@erm_threshold.worlds(3)
def side_by_side(rng: Rng, s: Sizes) -> World:
    """The best threshold lies between two close points, and two outliers tell against it."""
    x = ascending(crowded(rng, 4))
    return World((x, np.array([1, 0, 1, 0])), ([1, 8, 8, 1], [2, 5, 8, 1], [1, 8, 5, 2])[s.case])


add_threshold_hints(erm_threshold)


@erm_threshold.hint
def assumes_realizable(clues: Clues) -> bool:
    """It goes wrong only when no threshold is right on every row. With noise, the count of
    mistakes can rise and fall many times as θ moves, and both kinds of mistake count."""
    return clues.only_when(
        lambda x, y: x[y == 0].max(initial=-1) >= x[y == 1].min(initial=2), share=0.1
    )
