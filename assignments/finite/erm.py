"""Empirical risk minimisation over a class given as a table."""

from typing import Any

import numpy as np

from grader import Array, Clues, Problem, Rng, Sizes, Trial, World, Wrong, answers, bounds

from .rows import early_row

problem = Problem("Empirical risk minimisation", hypotheses=64, points=32)

REALIZABLE = bounds.realizable(lambda s: s.hypotheses)
AGNOSTIC = bounds.agnostic(lambda s: s.hypotheses)
Sample = tuple[Array, Array, Array]


def _mistakes(H: Array, X: Array, y: Array) -> Array:
    zeros, ones = np.bincount(2 * X + y, minlength=2 * H.shape[1]).reshape(-1, 2).T
    return np.asarray(H @ (zeros - ones) + ones.sum())


def verify(row: int, H: Array, X: Array, y: Array) -> None:
    mistakes = _mistakes(H, X, y)
    if mistakes[row] > mistakes.min():
        raise Wrong(
            f"Hypothesis {row} gets {mistakes[row]} of the {len(y)} examples wrong, "
            f"but hypothesis {mistakes.argmin()} gets only {mistakes.min()} wrong."
        )


@problem.function(
    read=lambda answer, H, X, y: answers.integer(answer, 0, len(H) - 1),
    verify=verify,
    axes=("hypotheses points", "rows -> points", "rows"),
)
def erm(H: Array, X: Array, y: Array) -> int:
    """Choose a hypothesis that makes the fewest mistakes on the sample.

    H: a table of bits; H[j, x] is the label that hypothesis j gives to point x.
    X: m point numbers, which may repeat. y: their m labels, each 0 or 1, perhaps noisy.
    There are 1 to 2,000 hypotheses, 1 to 500 points and 1 to 10,000 examples.

    Return a row number of H, counting from 0. If several rows tie, any of them will do.
    """


def true_errors(H: Array, weights: Array, chance_of_one: Array) -> Array:
    """Each hypothesis's error, when point x has this weight and this chance of label 1."""
    return np.asarray(H @ (weights * (1 - 2 * chance_of_one)) + weights @ chance_of_one)


def _trial(rng: Rng, s: Sizes, H: Array, weights: Array, noise: Array | float) -> Trial:
    """Labels are row 0's, flipped with chance `noise`. The rows are shuffled afterwards."""
    chance_of_one = np.rint(abs(H[0] - noise) * 1024) / 1024
    X = rng.categorical(weights, s.m)
    y = rng.coins(chance_of_one[X], s.m)
    H = H[rng.permutation(len(H))]
    errors = true_errors(H, weights / weights.sum(), chance_of_one)
    return Trial((H, X, y), lambda row: float(errors[row] - errors.min()))


def _rivals(rng: Rng, s: Sizes, differences: int) -> Array:
    """A class in which every other row differs from row 0 on `differences` adjacent points."""
    offsets = np.arange(s.points) - rng.integers(0, s.points, size=(s.hypotheses, 1))
    flips = offsets % s.points < differences
    flips[0] = False
    return np.asarray(rng.bits(s.points) ^ flips)[:, rng.permutation(s.points)]


@erm.scenario(REALIZABLE)
def realizable(rng: Rng, s: Sizes) -> Trial:
    """One hypothesis of a random class gives the labels, and the points are unevenly weighted."""
    weights = rng.uniform(0.1, 1, size=s.points)
    return _trial(rng, s, rng.bits((s.hypotheses, s.points)), weights * weights, 0.0)


@erm.scenario(REALIZABLE)
def realizable_near_misses(rng: Rng, s: Sizes) -> Trial:
    """No noise, but every wrong hypothesis is only just over ε wrong, so "nearly consistent" is
    not good enough."""
    return _trial(rng, s, _rivals(rng, s, int(s.eps * s.points) + 1), np.ones(s.points), 0.0)


@erm.scenario(AGNOSTIC)
def heavy_noise(rng: Rng, s: Sizes) -> Trial:
    """Labels are flipped almost half the time, so no hypothesis is consistent, and a guess has an
    excess error of only a little over ε."""
    H = rng.bits((s.hypotheses, s.points))
    return _trial(rng, s, H, np.ones(s.points), max(0.05, 0.5 - 1.3 * s.eps))


@erm.scenario(AGNOSTIC)
def close_runner_up(rng: Rng, s: Sizes) -> Trial:
    """Labels are noisy, and every hypothesis but the best has an excess error just over ε."""
    differences = min(s.points, int(2 * s.eps * s.points) + 1)
    noise = max(0.0, (1 - 1.05 * s.eps * s.points / differences) / 2)
    return _trial(rng, s, _rivals(rng, s, differences), np.ones(s.points), noise)


@erm.scenario(AGNOSTIC)
def heavy_points(rng: Rng, s: Sizes) -> Trial:
    """A few points carry most of the weight, and the best hypothesis is wrong on many light ones.
    Counting each distinct point once picks a hypothesis whose excess error is over ε."""
    heavy = rng.permutation(s.points) < 4
    H = rng.bits((s.hypotheses, s.points))
    return _trial(rng, s, H, np.where(heavy, s.points, 1.0), np.where(heavy, 0.15, 0.8))


def _random(rng: Rng, hypotheses: int, points: int, m: int) -> Sample:
    return rng.bits((hypotheses, points)), rng.integers(0, points, size=m), rng.bits(m)


@erm.cases(50)
def tiny(rng: Rng, s: Sizes) -> Sample:
    """One to six examples, and one to five hypotheses."""
    return _random(rng, rng.integers(1, 6), rng.integers(1, 5), rng.integers(1, 7))


@erm.cases(40)
def noisy(rng: Rng, s: Sizes) -> Sample:
    """Random labels on repeated points, so the same point appears with both labels."""
    return _random(rng, rng.integers(2, 17), rng.integers(2, 9), rng.integers(7, 50))


@erm.cases(20)
def one_label(rng: Rng, s: Sizes) -> Sample:
    """Every example has the same label."""
    H, X, y = tiny(rng, s)
    return H, X, np.full_like(y, y[0])


@erm.cases(20)
def ties(rng: Rng, s: Sizes) -> Sample:
    """Several hypotheses are equally good."""
    H, X, y = _random(rng, rng.integers(2, 5), rng.integers(2, 6), rng.integers(2, 12))
    return np.tile(H, (2, 1))[rng.permutation(2 * len(H))], X, y


@erm.cases(20)
def all_bad(rng: Rng, s: Sizes) -> Sample:
    """Even the best hypothesis is wrong on most examples, or on all of them."""
    truth = rng.bits(rng.integers(1, 8))
    H = truth ^ rng.coins(0.8 if s.case % 3 else 1.0, (rng.integers(1, 6), len(truth)))
    X = rng.integers(0, len(truth), size=rng.integers(1, 15))
    return H, X, truth[X]


@erm.cases(48)
def deciding_row(rng: Rng, s: Sizes) -> Sample:
    """Up to thousands of examples, of which one, first, last or in between, breaks a tie."""
    m = (4, 10, 40, 70, 300, 600, 1200, 9000)[s.case % 8] + rng.integers(0, 2)
    truth, X = rng.bits(3), rng.integers(0, 2, size=m)
    y = truth[X] ^ rng.coins(0.3 * (s.case // 24), m)
    row = (0, m - 1, rng.integers(0, m))[s.case % 3]
    X[row], y[row] = 2, truth[2]
    # The best has a near twin on each side, so that no way of breaking ties finds it by luck.
    flips = np.array([[0, 0, 1], [0, 0, 0], [0, 0, 1], [1, 0, 0]])
    return truth ^ np.roll(flips, rng.integers(0, 2), axis=0), X, y


@erm.cases(15)
def big_class(rng: Rng, s: Sizes) -> Sample:
    """Hundreds of hypotheses or points, with the one best hypothesis first, last or in between."""
    hypotheses, points = ((300, 12), (1100, 10), (12, 70), (6, 300), (20, 20))[s.case % 5]
    H, X, _ = _random(rng, hypotheses, points, 16)
    best = (0, hypotheses - 1, rng.integers(0, hypotheses))[s.case % 3]
    X[0] = points - 1
    H[:, -1] = 1 - H[best, -1]
    H[best, -1] ^= 1
    H[best - 1, :-1] = H[best, :-1]
    return H, X, H[best, X]


@erm.cases(32)
def extremes(rng: Rng, s: Sizes) -> Sample:
    """The fewest and the most hypotheses, points and examples. The hypotheses are all right, or all
    wrong, on every example but one, which at most one of them gets right."""
    hypotheses, points, m = ((1, 1, 1), (2000, 2, 6), (3, 500, 6), (3, 2, 10_000))[s.case % 4]
    truth = rng.bits(points)
    X = rng.integers(0, max(1, points - 1), size=m)
    all_wrong = s.case // 16
    X[early_row(m) if all_wrong else -1] = points - 1
    wrong = np.full((hypotheses, points), all_wrong)
    wrong[:, -1] = 1
    winners = ([0], [-1], [hypotheses // 2], [])[s.case // 4 % 4]
    wrong[winners, -1] = 0
    return truth ^ wrong, X, truth[X]


@erm.efficiency()
def large(rng: Rng, s: Sizes) -> Sample:
    """1,000 hypotheses, 100 points and 1,000 examples: time for one pass over each pair."""
    return _random(rng, 1000, 100, 1000)


def _excess(row: int, weights: Array, H: Array, X: Array, y: Array) -> float:
    errors = (H[:, X] != y) @ weights
    return float(errors[row] - errors.min())


def _is_noiseless(H: Array, X: Array, y: Array) -> bool:
    return bool(_mistakes(H, X, y).min() == 0)


erm.adversary(
    "A world has any weights on any labelled points. If some hypothesis is right on all of them, "
    "there are up to 300 hypotheses and the sample has the realizable size. Otherwise there are up "
    "to 64, and it has the agnostic size.",
    error=_excess,
    legal=lambda H, X, y: len(H) <= 64 or (len(H) <= 300 and _is_noiseless(H, X, y)),
    sizes=lambda H, X, y: {"hypotheses": len(H)},
    bound=lambda H, X, y: REALIZABLE if _is_noiseless(H, X, y) else AGNOSTIC,
    target=lambda *sample: (
        f"hypothesis {_mistakes(*sample).argmin()}" if _is_noiseless(*sample) else ""
    ),
    cases=45,
)


@erm.worlds(4)
def all_wrong_or_all_right(rng: Rng, s: Sizes) -> Sample:
    """Two hypotheses are both always wrong or both always right, on either label."""
    label = s.case % 2
    return np.full((2, 2), label ^ s.case // 2), np.arange(2), np.full(2, label)


@erm.worlds(2)
def mostly_wrong(rng: Rng, s: Sizes) -> World:
    """The first or the last hypothesis is wrong on 4/5 of the weight, and the other on all."""
    H = np.roll([[0, 1], [0, 0]], s.case, axis=0)
    return World((H, np.arange(2), np.ones(2, dtype=np.int64)), [4, 1])


@erm.worlds(2)
def many_near_misses(rng: Rng, s: Sizes) -> World:
    """On 100 even points, 63 hypotheses are just over ε wrong, and the first or last is right."""
    wrong = rng.uniform(size=(64, 100)).argsort(axis=1, kind="stable") <= int(100 * s.eps)
    wrong[-s.case] = False
    y = rng.bits(100)
    return World((y ^ wrong, np.arange(100), y), np.ones(100))


@erm.worlds(2)
def many_hypotheses(rng: Rng, s: Sizes) -> Sample:
    """Of 300 hypotheses only the first, or only the last, is right on two points."""
    H = np.eye(2, dtype=np.int64)[rng.bits(300)]
    H[-s.case] = 1
    return H, np.arange(2), np.ones(2, dtype=np.int64)


def _distinct(H: Array, X: Array, y: Array) -> Sample:
    pairs = np.unique(2 * X + y)
    return H, pairs // 2, pairs % 2


def _one_vote_a_point(pick: Any) -> Any:
    def change(H: Array, X: Array, y: Array) -> Sample:
        points = np.unique(X)
        return H, points, np.array([pick(y[point == X]) for point in points], dtype=np.int64)

    return change


@erm.hint
def worst(clues: Clues) -> bool:
    """You pick the hypothesis with the most mistakes. Do you count agreements or errors, and do
    you take the largest count or the smallest?"""
    return clues.right_for(lambda H, X, y: (H, X, 1 - y))


@erm.hint
def from_one(clues: Clues) -> bool:
    """Your row numbers count from 1. Rows of H count from 0."""
    return clues.fixed_by(lambda answer, H, X, y: answer - 1)


@erm.hint
def not_a_row_number(clues: Clues) -> bool:
    """You return the hypothesis itself, or its error. Return its row number in H."""
    return clues.always(lambda answer, H, X, y: answer in H.tolist()) or clues.always(
        lambda answer, H, X, y: _mistakes(H, X, y).min() in (answer, round(answer * len(y), 6))
    )


@erm.hint
def ties_kept(clues: Clues) -> bool:
    """It goes wrong only when several hypotheses are equally good. Choose any one of them."""
    return clues.only_when(
        lambda H, X, y: ((counts := _mistakes(H, X, y)) == counts.min()).sum() > 1, share=0.3
    )


@erm.hint
def repeats_dropped(clues: Clues) -> bool:
    """A point that appears several times counts only once in your code. Every example counts."""
    votes = (lambda y: y[0], lambda y: y[-1], lambda y: y.mean() > 0.5, lambda y: y.mean() >= 0.5)
    return any(map(clues.right_for, (_distinct, *map(_one_vote_a_point, votes))))


@erm.hint
def one_kind_of_mistake(clues: Clues) -> bool:
    """You count mistakes on one label only. A hypothesis can be wrong in both directions."""
    return any(
        clues.right_for(lambda H, X, y, kept=kept: (H, X[y == kept], y[y == kept]))
        for kept in (0, 1)
    )


@erm.hint
def assumes_realizable(clues: Clues) -> bool:
    """It goes wrong only when no hypothesis is right on every example. Labels may be noisy."""
    return clues.only_when(lambda H, X, y: _mistakes(H, X, y).min() > 0, share=0.4)


@erm.hint
def large_counts(clues: Clues) -> bool:
    """It goes wrong only when even the best hypothesis makes a thousand mistakes or more. Counts
    that large must still be compared exactly, and must still beat your first "best so far"."""
    return clues.only_when(lambda H, X, y: _mistakes(H, X, y).min() >= 1000, share=0.1)


@erm.hint
def starting_value(clues: Clues) -> bool:
    """It goes wrong only when even the best hypothesis is wrong at least half the time. What does
    your "best so far" start at?"""
    return clues.only_when(lambda H, X, y: 2 * _mistakes(H, X, y).min() >= len(y), share=0.1)


@erm.hint
def skipped_hypothesis(clues: Clues) -> bool:
    """You never choose the first hypothesis, or never the last. Check the range of your loop."""

    def best_of(rows: slice) -> bool:
        return clues.always(
            lambda row, H, X, y: (
                len(H) == 1 or _mistakes(H, X, y)[row] == _mistakes(H[rows], X, y).min()
            )
        )

    return best_of(slice(1, None)) or best_of(slice(-1))
