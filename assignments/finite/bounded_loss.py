"""ERM under a loss in [A, A + B], and the excess loss that m examples allow.

Losses are drawn as short binary fractions, so that ties are exact.
"""

import math
from itertools import product
from typing import Any

import numpy as np

from grader import Array, Clues, Problem, Rng, Sizes, Trial, Wrong, answers, bounds

from .rows import early_row
from .sample_size import BORDER_SIZES, DELTA_ENDS, LARGEST_CLASS, loss_range

problem = Problem("ERM under a bounded loss", hypotheses=16, points=12, loss_range=2.0)

BOUND = bounds.agnostic(lambda s: s.hypotheses, lambda s: s.loss_range)
Sample = tuple[Array, Array, Array, Array]
_STEPS = 8
_ROUNDING = 1e-9


def mean_losses(H: Array, loss: Array, weights: Array) -> Array:
    """Each hypothesis's, when point x comes with label y in proportion to weights[x, y]."""
    by_prediction = weights @ loss.T
    return np.asarray(by_prediction[np.arange(len(weights)), H].sum(axis=1) / weights.sum())


def _sample_losses(H: Array, loss: Array, X: Array, y: Array) -> Array:
    counts = np.bincount(X * len(loss) + y, minlength=H.shape[1] * len(loss))
    return mean_losses(H, loss, counts.reshape(-1, len(loss)))


def verify(row: int, *sample: Array) -> None:
    losses = _sample_losses(*sample)
    if losses[row] > losses.min() + _ROUNDING:
        raise Wrong(
            f"Hypothesis {row} has a mean loss of {losses[row]:.10g} on the sample, "
            f"but hypothesis {losses.argmin()} has only {losses.min():.10g}."
        )


@problem.function(
    read=lambda answer, H, loss, X, y: answers.integer(answer, 0, len(H) - 1),
    verify=verify,
    axes=("hypotheses points", "", "rows -> points", "rows"),
    bound=BOUND,
)
def erm_with_loss(H: Array, loss: Array, X: Array, y: Array) -> int:
    """Choose a hypothesis with the smallest mean loss on the sample.

    H: H[j, x] is the label, from 0 to k - 1, that hypothesis j predicts for point x.
    loss: a k × k array; loss[p, t] is the cost of predicting p when the true label is t.
    X: m point numbers, which may repeat. y: their m true labels, from 0 to k - 1.

    There are 1 to 300 hypotheses, 1 to 300 points, 2 to 20 labels and 1 to 3,000 examples. The
    losses lie in [A, A + B], with |A| ≤ 2**20 and 2**-10 ≤ B ≤ 2**10.

    Return a row number of H, counting from 0. If several rows tie, any of them will do.
    """


def _trial(rng: Rng, s: Sizes, H: Array, steps: Array, weights: Array, lowest: float = 0) -> Trial:
    """Row 0 of H becomes the best possible predictor. The rows are shuffled afterwards."""
    H[0] = (weights @ steps.T).argmin(axis=1)
    H = H[rng.permutation(len(H))]
    loss = lowest + steps * (s.loss_range / _STEPS)
    X, y = np.divmod(rng.categorical(weights.ravel(), s.m), len(loss))
    losses = mean_losses(H, loss, weights)
    return Trial((H, loss, X, y), lambda row: float(losses[row] - losses.min()))


def _class(rng: Rng, s: Sizes, labels: int) -> Array:
    return rng.integers(0, labels, size=(s.hypotheses, s.points))


def _favouring(favourites: Array, labels: int, odds: int) -> Array:
    return np.where(favourites[:, None] == np.arange(labels), odds, 1)


def _zero_one(labels: int) -> Array:
    return _STEPS * (1 - np.eye(labels, dtype=np.int64))


@erm_with_loss.scenario()
def squared_loss(rng: Rng, s: Sizes) -> Trial:
    """Three noisy grades, where being two grades out costs four times as much as being one out.
    What counts is the excess loss over the best hypothesis."""
    steps = 2 * (np.arange(3)[:, None] - np.arange(3)) ** 2
    weights = _favouring(rng.integers(0, 3, size=s.points), 3, 10)
    return _trial(rng, s, _class(rng, s, 3), steps, weights)


@erm_with_loss.scenario()
def costly_misses(rng: Rng, s: Sizes) -> Trial:
    """Label 1 is always the rarer one, but missing it is dear. The hypothesis with the fewest
    mistakes has an excess loss of more than ε."""
    H = _class(rng, s, 2)
    H[-1] = 0
    weights = np.stack([np.full(s.points, 11), 9 * rng.coins(0.8, s.points)], axis=1)
    return _trial(rng, s, H, np.array([[0, _STEPS], [1, 0]]), weights)


@erm_with_loss.scenario()
def rewards(rng: Rng, s: Sizes) -> Trial:
    """Every loss is negative, there are four labels, and the points are unevenly weighted. What
    counts is the excess loss over the best hypothesis."""
    weights = _favouring(rng.integers(0, 4, size=s.points), 4, 6)
    weights *= rng.integers(1, 9, size=(s.points, 1))
    return _trial(rng, s, _class(rng, s, 4), _zero_one(4), weights, lowest=-s.loss_range - 1)


@erm_with_loss.scenario()
def close_runner_up(rng: Rng, s: Sizes) -> Trial:
    """Every loss is large, labels are noisy, and every hypothesis but the best has an excess loss
    just over ε."""
    truth = rng.bits(s.points)
    # With labels right two times in three, each changed point costs a third of the range.
    changed = int(3 * s.points * s.eps / s.loss_range) + 1
    order = rng.uniform(size=(s.hypotheses, s.points)).argsort(axis=1, kind="stable")
    return _trial(rng, s, truth ^ (order < changed), _zero_one(2), _favouring(truth, 2, 2), 50)


def _random(rng: Rng, hypotheses: int, m: int, lowest: float = 0, width: float = 2) -> Sample:
    labels, points = rng.integers(2, 5), rng.integers(1, 7)
    return (
        rng.integers(0, labels, size=(hypotheses, points)),
        lowest + rng.integers(0, _STEPS + 1, size=(labels, labels)) * (width / _STEPS),
        rng.integers(0, points, size=m),
        rng.integers(0, labels, size=m),
    )


@erm_with_loss.cases(40)
def tiny(rng: Rng, s: Sizes) -> Sample:
    """One to six examples, one to five hypotheses, and any table of losses from 0 to 1."""
    return _random(rng, rng.integers(1, 6), rng.integers(1, 7), width=1)


@erm_with_loss.cases(30)
def ordinary(rng: Rng, s: Sizes) -> Sample:
    """A few dozen examples, with repeated points and ranges from narrow to wide."""
    return _random(rng, rng.integers(2, 17), rng.integers(7, 50), width=rng.choice([0.25, 1, 8]))


@erm_with_loss.cases(25)
def negative_losses(rng: Rng, s: Sizes) -> Sample:
    """Some or all of the losses are below zero."""
    return _random(rng, rng.integers(3, 9), rng.integers(1, 20), lowest=rng.choice([-1, -5]))


@erm_with_loss.cases(25)
def large_losses(rng: Rng, s: Sizes) -> Sample:
    """Even the smallest loss is far above 1."""
    return _random(rng, rng.integers(3, 9), rng.integers(1, 20), lowest=rng.choice([3, 2**20]))


@erm_with_loss.cases(20)
def ties(rng: Rng, s: Sizes) -> Sample:
    """Several hypotheses are equally good, and often every example has the same label."""
    H, loss, X, y = tiny(rng, s)
    return np.tile(H, (2, 1))[rng.permutation(2 * len(H))], loss, X, y * rng.integers(0, 2)


@erm_with_loss.cases(30)
def deciding_row(rng: Rng, s: Sizes) -> Sample:
    """Up to thousands of examples, of which one alone, first, last or in between, separates the
    hypotheses, and only narrowly."""
    X = np.zeros((3, 40, 300, 2500)[s.case % 4], dtype=np.int64)
    X[(0, -1, rng.integers(0, len(X)))[s.case % 3]] = 1
    H = np.stack([np.zeros(4, dtype=np.int64), rng.permutation(4)], axis=1)
    loss = rng.permutation(16).reshape(4, 4) / 16
    return H, loss, X, rng.integers(0, 4, size=len(X))


# (A, B, m, the gap between mean losses). Each gap is over _ROUNDING, and over fifty times the
# error that adding up m such losses in floats can make.
_NARROW_GAPS = (
    (0, 2**-10, 4, 2**-28),
    (0, 1, 4, 2**-28),
    (0, 2**10, 4, 2**-28),
    (2**20, 2**-10, 4, 2**-22),
    (-(2**20), 2**-10, 4, 2**-22),
    (2**20, 2**10, 3000, 2**-14),
    (-(2**20), 1, 3000, 2**-14),
)


@erm_with_loss.cases(3 * len(_NARROW_GAPS))
def narrow_gaps(rng: Rng, s: Sizes) -> Sample:
    """A and B at the ends of their ranges, and mean losses that differ by very little."""
    place, shape = divmod(s.case, len(_NARROW_GAPS))
    lowest, width, m, gap = _NARROW_GAPS[shape]
    X, y = np.zeros(m, dtype=np.int64), rng.integers(0, 2, size=m)
    X[early_row(m)], y[early_row(m)] = 1, 2
    # The hypotheses differ on that example alone, where each higher label saves a little.
    H = np.stack([np.zeros(3, dtype=np.int64), np.roll([2, 0, 1], place)], axis=1)
    above_lowest = rng.bits((3, 3)) * float(width)
    above_lowest[:, 2] = width - np.arange(3) * (m * gap)
    return H, lowest + above_lowest, X, y


@erm_with_loss.cases(24)
def extremes(rng: Rng, s: Sizes) -> Sample:
    """The fewest and the most hypotheses, points, labels and examples. All the hypotheses but one
    have the same mean loss, which may be exactly 0."""
    shapes = ((1, 1, 2, 1), (300, 2, 2, 4), (3, 300, 20, 4), (3, 4, 3, 3000))
    hypotheses, points, labels, m = shapes[s.case % 4]
    H = rng.integers(0, labels - 1, size=(hypotheses, points))
    H[(0, -1, hypotheses // 2)[s.case % 3], -1] = labels - 1
    loss = np.full((labels, labels), float(s.case // 12))
    loss[-1, -1] -= 1
    X, y = rng.integers(0, points, size=m), rng.integers(0, labels - 1, size=m)
    row = -1 if s.case < 12 else early_row(m)
    X[row], y[row] = points - 1, labels - 1
    return H, loss, X, y


def _excess_loss(row: int, weights: Array, H: Array, loss: Array, X: Array, y: Array) -> float:
    losses = (loss - loss.min())[H[:, X], y] @ weights
    return float(losses[row] - losses.min())


erm_with_loss.adversary(
    "A world has any weights on any labelled points, up to 64 hypotheses, and losses in [A, A + B] "
    "with |A| at most 2²⁰ and B from ½ to 2. The sample size is the theorem's for that |H| and B.",
    error=_excess_loss,
    legal=lambda H, loss, X, y: len(H) <= 64 and np.ptp(loss) <= 2 and abs(loss.min()) <= 2**20,
    sizes=lambda H, loss, X, y: {"hypotheses": len(H), "loss_range": max(np.ptp(loss), 0.5)},
    cases=45,
)


@erm_with_loss.worlds(4)
def far_offsets(rng: Rng, s: Sizes) -> Sample:
    """Losses differ by ½ at either end of their range, and the first or last hypothesis is best."""
    loss = (-1) ** s.case * (2**20 - 1) + (1 - np.eye(2)) / 2
    return np.array([[0], [1]]), loss, np.array([0]), np.array([s.case // 2])


def _right_under(clues: Clues, change: Any) -> bool:
    return clues.right_for(lambda H, loss, X, y: (H, change(loss), X, y))


@erm_with_loss.hint
def counts_mistakes(clues: Clues) -> bool:
    """You count mistakes, as if they all cost the same. The table says what each one costs."""
    return _right_under(clues, lambda loss: _zero_one(len(loss)))


@erm_with_loss.hint
def transposed(clues: Clues) -> bool:
    """You read the table the other way round. Which index is the prediction?"""
    return _right_under(clues, np.transpose)


@erm_with_loss.hint
def largest_loss(clues: Clues) -> bool:
    """You pick the hypothesis with the largest loss."""
    return _right_under(clues, np.negative)


@erm_with_loss.hint
def sign_dropped(clues: Clues) -> bool:
    """It goes wrong only with negative losses. A loss of −5 is better than one of −1."""
    return clues.only_when(lambda H, loss, X, y: loss.min() < 0, share=0.2)


@erm_with_loss.hint
def truncated(clues: Clues) -> bool:
    """Your losses are cut down to whole numbers. Do you keep them in an array of integers?"""
    return _right_under(clues, np.trunc)


def _is_close_call(*sample: Array) -> bool:
    losses = np.unique(_sample_losses(*sample))
    return len(losses) > 1 and bool(losses[1] - losses[0] < 1e-5 * max(1, abs(losses[0])))


@erm_with_loss.hint
def close_calls(clues: Clues) -> bool:
    """It goes wrong only when the best mean losses are very close for their size, as they are when
    A is huge. That calls for full precision, no tolerance, and no fixed limit on a loss."""
    return clues.only_when(_is_close_call, share=0.05)


@erm_with_loss.hint
def starting_value(clues: Clues) -> bool:
    """It goes wrong only when even the best mean loss is 1 or more. What does your "best so far"
    start at?"""
    return clues.only_when(lambda *sample: _sample_losses(*sample).min() >= 1, share=0.2)


def _excess(size: int, m: int, delta: float, width: float) -> float:
    """The sample size falls as 1/ε², so its value at ε = 1 fixes the ε that m examples buy."""
    return math.sqrt(
        BOUND.formula(Sizes(hypotheses=size, eps=1, delta=delta, loss_range=width)) / m
    )


@problem.formula(_excess)
def excess_loss_bound(class_size: int, m: int, delta: float, loss_range: float) -> float:
    """How far ERM's true loss can exceed the best in the class, with probability 1 - delta.

    class_size is |H|: a Python int from 1 to 3**1000. There are m examples, and
    every loss lies in [A, A + loss_range] for some A. 1 ≤ m ≤ 10**9, 1e-12 ≤ delta ≤ 0.49 and
    2**-10 ≤ loss_range ≤ 2**10.
    """


def _question(rng: Rng, size: int, width: float) -> tuple[int, int, float, float]:
    return size, rng.integers(1, 10 ** rng.integers(2, 7)), rng.integers(1, 50) / 100, width


@excess_loss_bound.cases(20)
def unit_range(rng: Rng, s: Sizes) -> tuple[int, int, float, float]:
    """Losses with a range of 1."""
    return _question(rng, rng.integers(1, 1000), 1.0)


@excess_loss_bound.cases(20)
def other_ranges(rng: Rng, s: Sizes) -> tuple[int, int, float, float]:
    """Narrower and wider ranges."""
    return _question(rng, rng.integers(1, 1000), rng.choice([0.5, 2.0, 3.5, 10.0]))


@excess_loss_bound.cases(12)
def huge_classes(rng: Rng, s: Sizes) -> tuple[int, int, float, float]:
    """Classes too large for a float."""
    return _question(rng, 3 ** rng.integers(650, 1001), rng.choice([1.0, 2.0]))


_CORNERS = list(product((1, LARGEST_CLASS), (1, 10**9), DELTA_ENDS, (2.0**-10, 2.0**10)))


@excess_loss_bound.cases(len(_CORNERS))
def ends_of_ranges(rng: Rng, s: Sizes) -> tuple[int, int, float, float]:
    """Every argument at one end of its range or the other."""
    return _CORNERS[int(s.case)]


@excess_loss_bound.cases(len(BORDER_SIZES))
def border_classes(rng: Rng, s: Sizes) -> tuple[int, int, float, float]:
    """Classes whose size only just fits in a 64-bit integer or a float, or only just does not."""
    return _question(rng, BORDER_SIZES[s.case], rng.choice([1.0, 2.0]))


excess_loss_bound.hint(loss_range)


@excess_loss_bound.hint
def no_root(clues: Clues) -> bool:
    """You return the square of the bound."""
    return clues.fixed_by(lambda answer, *question: math.sqrt(answer))
