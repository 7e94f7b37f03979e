"""Empirical risk minimisation over unions of at most k intervals."""

import math
from typing import Any

import numpy as np

from grader import Array, Clues, Invalid, Problem, Rng, Sizes, Trial, World, Wrong, answers, bounds

from . import noisy
from .line_worlds import picture
from .unions import covers, mistakes, on_grid, random_union, true_error
from .values import GAP, distinct, separated, smallest_gap

problem = Problem("Unions of intervals", k=2, grid=16)

Sample = tuple[Array, Array, int]


def class_size(s: Sizes) -> int:
    """j separate intervals are 2j of the grid + 1 places where the label can change."""
    return sum(math.comb(s.grid + 1, 2 * j) for j in range(s.k + 1))


def read(answer: Any, x: Array, y: Array, k: int) -> Array:
    pairs = [] if answer is None else answers.items(answer)
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise Invalid(f"Expected a list of (low, high) pairs, but got {answers.show(answer)}.")
    intervals = np.reshape([answers.numbers(pair, infinite=True) for pair in pairs], (-1, 2))
    intervals = intervals[intervals[:, 0] <= intervals[:, 1]]
    if len(intervals) > k:
        raise Invalid(f"You returned {len(intervals)} intervals, but k is {k}.")
    return intervals


def greatest_gain(gains: Array, k: int) -> float:
    """The most that k stretches of `gains` can add up to. It does not find the stretches."""
    height = np.append(0, gains.cumsum())
    ceiling = np.zeros(len(height))
    for _ in range(k):
        ceiling = np.maximum.accumulate(height + np.maximum.accumulate(ceiling - height))
    return float(ceiling[-1])


def fewest_mistakes(x: Array, y: Array, k: int) -> int:
    return int(y.sum() - greatest_gain(noisy.votes(x, y)[1], k))


def verify(intervals: Array, x: Array, y: Array, k: int) -> None:
    made, fewest = mistakes(intervals, x, y), fewest_mistakes(x, y, k)
    if made > fewest:
        raise Wrong(
            f"Your intervals get {made} of the {len(y)} examples wrong, "
            f"but with k = {k} it is possible to get only {fewest} wrong."
        )


@problem.function(
    read=read,
    verify=verify,
    axes=("rows", "rows"),
    legal=separated,
    bound=bounds.agnostic(class_size),
)
def erm_intervals(x: Array, y: Array, k: int) -> list[tuple[float, float]]:
    """Find a union of at most k intervals that makes the fewest mistakes on the sample.

    x: m numbers in [0, 1], in no order, perhaps repeated. m is from 1 to 3,000.
    y: their m labels, each 0 or 1, noisy.
    k: a whole number from 1 to 12.

    Return a list of at most k pairs (low, high). A point is labelled 1 if low ≤ x ≤ high for some
    pair, so an empty list labels everything 0. If several unions tie, any of them will do.
    """


def best_error(source: noisy.Noisy, k: int) -> float:
    return source.error_of_zero - greatest_gain(source.gains, k)


def _trial(rng: Rng, s: Sizes, ones: Array, noise: Array | float, weights: Array) -> Trial:
    source = on_grid(abs(ones - noise), weights)
    best = best_error(source, s.k)
    return Trial((*source.sample(rng, s.m), s.k), lambda union: true_error(source, union) - best)


def _balanced(ones: Array, share_of_ones: float) -> Array:
    """Weights that give the points of `ones` this share of the whole."""
    count = int(ones.sum())
    zeros = max(len(ones) - count, 1)
    return np.where(ones, share_of_ones / max(count, 1), (1 - share_of_ones) / zeros)


@erm_intervals.scenario()
def light_noise(rng: Rng, s: Sizes) -> Trial:
    """k intervals give the labels, of which one in ten is flipped. The weights are uneven."""
    ones = random_union(rng, s.grid, s.k)
    return _trial(rng, s, ones, 0.1, _balanced(ones, 0.5) * rng.uniform(0.3, 1, size=s.grid))


@erm_intervals.scenario()
def heavy_noise(rng: Rng, s: Sizes) -> Trial:
    """The labels are so noisy that tossing a coin would have an excess error of only ε."""
    ones = random_union(rng, s.grid, s.k)
    return _trial(rng, s, ones, 0.5 - s.eps, _balanced(ones, rng.choice([0.3, 0.7])))


@erm_intervals.scenario()
def single_points(rng: Rng, s: Sizes) -> Trial:
    """Each of the best intervals is a single point, and leaving one out gives an excess error of
    just over ε."""
    ones = np.zeros(s.grid, dtype=np.int64)
    ones[2 * rng.permutation(s.grid // 2)[: s.k] + rng.integers(0, 2)] = 1
    return _trial(rng, s, ones, 0.1, _balanced(ones, min(1.05 * s.eps * s.k / 0.8, 0.7)))


@erm_intervals.scenario()
def too_many_stretches(rng: Rng, s: Sizes) -> Trial:
    """There are far more than k stretches of 1s. The best union bridges the light gaps between
    them, and leaves out one heavy point."""
    ones = (np.arange(s.grid) + rng.integers(0, 2)) % 2
    weights = np.where(ones, 1.0, 0.1)
    weights[rng.choice(np.flatnonzero(ones == 0).tolist())] = s.grid / 4
    return _trial(rng, s, ones, 0.05, weights)


noisy.add_noisy_cases(erm_intervals, lambda rng: (rng.choice([1, 1, 2, 2, 3, 4]),))


def _stretches(rng: Rng, count: int, longest: int) -> tuple[Array, Array]:
    first_label = rng.integers(0, 2)
    return noisy.stretches(rng, rng.integers(1, longest + 1, size=count), first_label)


@erm_intervals.cases(60)
def bridged_gaps(rng: Rng, s: Sizes) -> Sample:
    """More stretches of 1s than intervals, so some must be joined or given up."""
    k = rng.choice([1, 2, 2, 2, 3, 3, 5])
    return *_stretches(rng, 2 * k + rng.integers(2, 7), 5), k


@erm_intervals.cases(24)
def spare_intervals(rng: Rng, s: Sizes) -> Sample:
    """k is more than is needed, and may be more than the number of rows."""
    return *_stretches(rng, rng.integers(1, 6), 2), rng.integers(4, 10)


@erm_intervals.cases(12)
def every_k(rng: Rng, s: Sizes) -> Sample:
    """Each k from 1 to 12, with k + 1 stretches of 1s, so that every interval is needed."""
    k = s.case + 1
    return *noisy.stretches(rng, rng.integers(1, 3, size=2 * k + 1), 1), k


@erm_intervals.cases(4)
def heavy_values(rng: Rng, s: Sizes) -> Sample:
    """One value with several rows outweighs a few with one row each, and so decides a gap."""
    ones, zeros = ([4], [1, 1, 1]) if s.case % 2 else ([1, 1, 1], [4])
    copies = np.array(ones + zeros + ones)
    labels = np.repeat([1, 0, 1], [len(ones), len(zeros), len(ones)])
    rows = np.repeat(np.arange(len(copies)), copies)[rng.permutation(copies.sum())]
    return np.sort(distinct(rng, len(copies)))[rows], labels[rows], 1


@erm_intervals.cases(3)
def long_stretches(rng: Rng, s: Sizes) -> Sample:
    """300 values and k = 1. To bridge a gap of about 100 saves one mistake, or costs one."""
    lengths = ([100, 99, 101], [99, 100, 101], [101, 100, 99])[s.case]
    return *noisy.stretches(rng, np.array(lengths), 1), 1


@erm_intervals.efficiency()
def large(rng: Rng, s: Sizes) -> Sample:
    """3,000 rows with 200 different values, and k = 12: there are over 10³⁰ unions."""
    x = distinct(rng, 200)[rng.integers(0, 200, size=3000)]
    return x, rng.bits(len(x)), 12


_WORLD_GRID = 16


def _excess(intervals: Array, weights: Array, x: Array, y: Array, k: int) -> float:
    gains = np.bincount((x * _WORLD_GRID).astype(np.int64), weights * (2 * y - 1))
    return greatest_gain(gains, k) - float(covers(intervals, x) @ (weights * (2 * y - 1)))


erm_intervals.adversary(
    f"A world has any weights and any noise on the grid with G = {_WORLD_GRID}, and k from 1 to 3. "
    "The sample size is the theorem's for that k.",
    error=_excess,
    legal=lambda x, y, k: k <= 3 and x.max() < 1 and not (x * _WORLD_GRID % 1).any(),
    sizes=lambda x, y, k: {"k": k, "grid": _WORLD_GRID},
    picture=lambda intervals, weights, x, y, k: picture(intervals, weights, x, y),
    cases=0,
)


@erm_intervals.worlds(24)
def any_labels(rng: Rng, s: Sizes) -> Sample:
    """One to six points of the grid, perhaps at its ends or with both labels."""
    places = rng.permutation(_WORLD_GRID + 2).clip(1, _WORLD_GRID)[: 1 + s.case % 4] - 1
    x = places[rng.integers(0, len(places), size=1 + s.case % 6)] / _WORLD_GRID
    return x, rng.bits(len(x)), 1 + s.case // 8


@erm_intervals.worlds(18)
def alternating(rng: Rng, s: Sizes) -> World:
    """The labels take turns, and the 0s are lighter, so that it can pay to cover some."""
    k = 1 + s.case % 3
    y = np.arange(1, 2 * (k + s.case // 3 % 2) + 2 * (s.case // 12)) % 2
    x = np.sort(rng.permutation(_WORLD_GRID)[: len(y)]) / _WORLD_GRID
    return World((x, y, k), rng.integers(2, 6, size=len(y)) + 3 * y)


@erm_intervals.hint
def shape(clues: Clues) -> bool:
    """Your intervals are good, but not in the form asked for: return only a list of (low, high)
    pairs, with no count of mistakes beside it, even if there is just one pair."""
    forms = (lambda a: a[0], lambda a: a[-1], lambda a: np.reshape(a, (-1, 2)).tolist())
    return any(clues.fixed_by(lambda answer, *given, form=form: form(answer)) for form in forms)


erm_intervals.hint(noisy.positions)
erm_intervals.hint(noisy.backwards)


@erm_intervals.hint
def wrong_count(clues: Clues) -> bool:
    """You return more than k intervals, or do only as well as k − 1 would. Check how k reaches
    your loops and tables."""
    return clues.fails_with("intervals, but k is") or clues.always(
        lambda answer, x, y, k: (
            mistakes(read(answer, x, y, k), x, y) == fewest_mistakes(x, y, k - 1)
        )
    )


erm_intervals.hint(noisy.equal_values)


@erm_intervals.hint
def closed_ends(clues: Clues) -> bool:
    """Your answers would be right if an interval left out a point that lies exactly on its end.
    Both ends are included."""

    def right_if_trimmed(answer: Any, x: Array, y: Array, k: int) -> bool:
        ends = read(answer, x, y, k)
        trims = np.array([(0, 0), (0, -1), (1, 0), (1, -1)]) * GAP / 4
        return min(mistakes(ends + trim, x, y) for trim in trims) == fewest_mistakes(x, y, k)

    return clues.always(right_if_trimmed)


erm_intervals.hint(noisy.assumes_sorted)


@erm_intervals.hint
def at_most_k(clues: Clues) -> bool:
    """It goes wrong only when fewer than k intervals do as well as k. You may return fewer, or
    none at all."""
    return clues.only_when(
        lambda x, y, k: fewest_mistakes(x, y, k) == fewest_mistakes(x, y, k - 1), share=0.05
    )


@erm_intervals.hint
def outermost_value(clues: Clues) -> bool:
    """It goes wrong only when an interval should reach the largest value, or only the smallest.
    What becomes of an interval that is open when your loop starts or ends?"""
    return any(
        clues.only_when(lambda x, y, k, end=end: noisy.votes(x, y)[1][end] >= 0, share=0.2)
        for end in (0, -1)
    )


@erm_intervals.hint
def padding(clues: Clues) -> bool:
    """It goes wrong only when two values are close together. Do you round, or widen an interval by
    a fixed amount? Let the sample say where the ends can go."""
    return clues.only_when(lambda x, y, k: smallest_gap(x) < 0.00101, share=0.1)


@erm_intervals.hint
def greedy(clues: Clues) -> bool:
    """It goes wrong only when the 1s lie in several stretches. Do you settle on intervals one at a
    time? It can pay to cover some 0s, and the best single interval need not be one of the best
    two."""
    return clues.fails_with("it is possible to get only") and clues.only_when(
        lambda x, y, k: fewest_mistakes(x, y, 1) > fewest_mistakes(x, y, len(x)), share=0.02
    )
