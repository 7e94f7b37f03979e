"""Choosing the number of intervals, by a holdout set and by a complexity penalty.

The fitted unions are given, so that a mistake in `intervals` costs nothing here.
"""

import math
from collections.abc import Callable
from itertools import permutations
from typing import Any

import numpy as np

from grader import Array, Clues, Mark, Picture, Problem, Rng, Sizes, Task, Wrong, answers

from .noisy import Noisy, Parts
from .unions import Fits, fit_every_k, mistakes, on_grid, random_union, true_error

problem = Problem("Choosing k")

_TIE = 1e-9
_MOST_ROWS = 1200
_LARGEST_K = 6
_COMB_GRID = 2 * _LARGEST_K


def _training_rows(m: int) -> int:
    return 4 * m // 5


def _errors(x: Array, y: Array, fits: Fits) -> Array:
    return np.array([mistakes(fit, x, y) / max(len(y), 1) for fit in fits])


def _holdout_errors(x: Array, y: Array, fits: Fits) -> Array:
    split = _training_rows(len(y))
    return _errors(x[split:], y[split:], fits)


def _penalties(m: int, largest: int, grid: int, delta: float) -> Array:
    rest = math.log(2 * largest / delta)
    return np.sqrt((2 * np.arange(1, largest + 1) * math.log(grid + 1) + rest) / (2 * m))


def _penalised_errors(x: Array, y: Array, fits: Fits, grid: int, delta: float) -> Array:
    return np.asarray(_errors(x, y, fits) + _penalties(len(y), len(fits), grid, delta))


def _enough_rows(places: Array, *rest: object) -> bool:
    return len(places) >= 2


def _read(answer: Any, x: Array, y: Array, fits: Fits, *rest: float) -> int:
    return answers.integer(answer, 1, len(fits))


def _least(scores: Array, k: int) -> bool:
    return bool(k >= 1 and scores[int(k) - 1] <= scores.min() + _TIE)


def _minimises(name: str, score: Callable[..., Array]) -> Callable[..., None]:
    def verify(k: int, *arguments: Any) -> None:
        if not _least(scores := score(*arguments), k):
            raise Wrong(
                f"k = {k} has {name} {scores[k - 1]:.6g}, "
                f"but k = {scores.argmin() + 1} has {scores.min():.6g}."
            )

    return verify


def _holdout_arguments(places: Array, y: Array, grid: int, largest: int) -> Parts:
    split = _training_rows(len(y))
    return places / grid, y, fit_every_k(places[:split], y[:split], grid, largest)


def _penalty_arguments(places: Array, y: Array, grid: int, largest: int, delta: float) -> Parts:
    return places / grid, y, fit_every_k(places, y, grid, largest), grid, delta


@problem.function(
    read=_read,
    verify=_minimises("holdout error", _holdout_errors),
    axes=("rows", "rows"),
    legal=_enough_rows,
    arguments=_holdout_arguments,
)
def select_by_holdout(x: Array, y: Array, fits: list[list[tuple[float, float]]]) -> int:
    """Choose the k whose union makes the fewest mistakes on the held-out rows.

    x, y: m points and their labels, each 0 or 1. The points are in [0, 1), and m is from 2 to
    1,200.
    fits: from 1 to 6 unions. fits[k - 1] is a list of at most k closed intervals (low, high),
    fitted to the first (4 * m) // 5 rows. The other rows are held out.

    Return k, from 1 to len(fits). If several tie, any of them will do.
    """


@problem.function(
    read=_read,
    verify=_minimises("error plus penalty", _penalised_errors),
    axes=("rows", "rows"),
    legal=_enough_rows,
    arguments=_penalty_arguments,
)
def select_by_penalty(
    x: Array, y: Array, fits: list[list[tuple[float, float]]], grid: int, delta: float
) -> int:
    """Choose the k for which training error plus the handout's penalty is least.

    x, y: m points and their labels, each 0 or 1. The points are in [0, 1), and m is from 2 to
    1,200.
    fits: from 1 to 6 unions. fits[k - 1] is a list of at most k closed intervals (low, high),
    fitted to all m rows.
    grid: how many different values x can take, from 5 to 16. delta: from 1e-8 to 0.4.

    Return k, from 1 to len(fits). If several tie, any of them will do.
    """


def _draw(rng: Rng, source: Noisy, m: int) -> tuple[Array, Array, int]:
    places = source.line.pieces.sample(rng, m)
    return places, rng.coins(source.chance_of_one[places], m), len(source.gains)


def _sample(rng: Rng, m: int, noise: float) -> Parts:
    grid = rng.choice([5, 8, 10])
    source = on_grid(abs(random_union(rng, grid, rng.integers(1, 6)) - noise))
    return *_draw(rng, source, m), rng.choice([1, 2, 3, 3, 4, 4, 5, 6])


def _delta(rng: Rng) -> float:
    return rng.choice([0.4, 0.1, 0.01, 1e-4, 1e-8])


def _add_shared(
    task: Task, method: str, score: Callable[..., Array], rest: Callable[[Rng], Parts]
) -> None:
    @task.cases(30)
    def tiny(rng: Rng, s: Sizes) -> Parts:
        """Two to nine rows."""
        return *_sample(rng, rng.integers(2, 10), 0.1), *rest(rng)

    @task.cases(50)
    def noisy(rng: Rng, s: Sizes) -> Parts:
        """A few dozen noisy rows, which the larger unions overfit."""
        return *_sample(rng, rng.integers(10, 60), rng.choice([0.2, 0.4])), *rest(rng)

    @task.cases(25)
    def clean(rng: Rng, s: Sizes) -> Parts:
        """Hundreds of rows with little noise, where the largest k may be the best."""
        return *_sample(rng, rng.integers(100, 400), 0.03), *rest(rng)

    @task.cases(8)
    def ends_of_the_ranges(rng: Rng, s: Sizes) -> Parts:
        """The rows, the grid and the unions are each as few or as many as is allowed."""
        m, grid = (2, _MOST_ROWS)[s.case % 2], (5, 16)[s.case // 2 % 2]
        source = on_grid(abs(random_union(rng, grid, _LARGEST_K) - 0.3))
        return *_draw(rng, source, m), (1, _LARGEST_K)[s.case // 4], *rest(rng)

    @task.picture
    def error_against_k(rng: Rng, s: Sizes, ask: Callable[..., int]) -> Picture:
        source = on_grid(np.repeat([0.25, 0.75, 0.25, 0.75], [4, 4, 4, 4]))
        m, largest = 70, 6
        # Of a few samples, the one on which the largest k overfits most.
        arguments = max(
            (task.arguments(*_draw(rng, source, m), largest, *rest(rng)) for _ in range(8)),
            key=lambda each: true_error(source, each[2][-1]) - true_error(source, each[2][1]),
        )
        x, y, fits = arguments[:3]
        k = ask(*arguments)
        rows = _training_rows(m) if task is select_by_holdout else m
        ks = [float(each) for each in range(1, largest + 1)]
        true = [true_error(source, fit) for fit in fits]
        marks = [
            Mark("line", "training error", ks, _errors(x[:rows], y[:rows], fits).tolist()),
            Mark("line", "true error", ks, true),
            Mark("points", "your choice", [ks[k - 1]], [true[k - 1]]),
        ]
        return Picture(f"From {m} examples, your {method} chooses k = {k}", "k", "error", marks)

    @task.hint
    def position_for_k(clues: Clues) -> bool:
        """You return a position in `fits`. The union at position 0 is the one for k = 1."""
        return clues.fixed_by(lambda answer, *given: answer + 1)

    @task.hint
    def closed_ends(clues: Clues) -> bool:
        """Your choice would be right if a point exactly on an end of an interval were outside it.
        Both ends are included."""

        def trimmed(low: float, high: float) -> Callable[..., Parts]:
            def trim(x: Array, y: Array, fits: Fits, *others: float) -> Parts:
                return x, y, [[(a + low, b - high) for a, b in fit] for fit in fits], *others

            return trim

        return any(clues.right_for(trimmed(*by)) for by in ((_TIE, _TIE), (0, _TIE), (_TIE, 0)))

    @task.hint
    def local_minimum(clues: Clues) -> bool:
        """Your k is never worse than the ones next to it, but a k further off can be better still.
        Do you compare all of them?"""

        def beats_its_neighbours(k: int, *arguments: Any) -> bool:
            scores = score(*arguments)
            return bool(k >= 1 and scores[k - 1] <= scores[max(k - 2, 0) : k + 1].min() + _TIE)

        return clues.always(beats_its_neighbours)


_add_shared(select_by_holdout, "holdout", _holdout_errors, lambda rng: ())
_add_shared(select_by_penalty, "penalty", _penalised_errors, lambda rng: (_delta(rng),))


@select_by_holdout.cases(60)
def at_the_split(rng: Rng, s: Sizes) -> Parts:
    """The first or the last held-out row decides, and one training row more would change that."""
    m = rng.integers(8, 60)
    split = _training_rows(m)
    # One interval covers place 0 alone, and two cover place 3 as well.
    places = np.append([0, 0, 1, 2, 3], np.ones(m - 5, dtype=np.int64))
    y = np.append([1, 1, 0, 0, 1], np.zeros(m - 5, dtype=np.int64))
    deciding = rng.choice([split, m - 1])
    places[deciding], y[deciding] = 3, rng.integers(0, 2)
    places[split - 1], y[split - 1] = 3, 1
    return places, y, 5, 2


@select_by_penalty.cases(60)
def close_call(rng: Rng, s: Sizes) -> Parts:
    """One more interval saves just over, or just under, what it adds to the penalty."""
    m, k, grid = rng.integers(300, 1200), rng.integers(1, 4), rng.choice([8, 10])
    largest, delta = rng.integers(k + 1, 7), _delta(rng)
    # Rounded, so that the last bit of a logarithm cannot change the draw.
    price = round(m * float(np.diff(_penalties(m, largest, grid, delta))[k - 1]), 3)
    saved = int(price) + s.case % 2
    places = np.append(np.arange(m - saved) % (2 * k), np.full(saved, 2 * k))[rng.permutation(m)]
    return places, 1 - places % 2, grid, largest, delta


def _comb(ones: Array, m: int) -> Array:
    """m places: these many rows at 0, 2, 4 and so on, and the rest spread over the gaps between.

    With the label 1 at even places, and gaps too heavy to bridge, each interval holds one place.
    """
    gaps = 2 * (np.arange(m - ones.sum()) % (len(ones) - 1)) + 1
    return np.append(np.repeat(2 * np.arange(len(ones)), ones), gaps)


_FAR_APART = [(i, j) for i, j in permutations(range(_LARGEST_K), 2) if abs(i - j) > 1]


@select_by_holdout.cases(len(_FAR_APART))
def two_valleys(rng: Rng, s: Sizes) -> Parts:
    """The holdout error has two local minima, and one is lower by a single row."""
    # The first and the last shape have the most rows, so that one row is the least share.
    m = _MOST_ROWS if s.case in (0, len(_FAR_APART) - 1) else 100
    split = _training_rows(m)
    trained = _comb(np.arange(_LARGEST_K, 0, -1), split)
    extra_mistakes = np.full(_LARGEST_K, 3)
    extra_mistakes[list(_FAR_APART[s.case])] = 0, 1
    rises = np.diff(extra_mistakes)
    places = np.repeat(2 * np.arange(1, _LARGEST_K), np.abs(rises))
    labels = np.repeat(np.where(rises < 0, 1, 0), np.abs(rises))
    # Every union gets the other held-out rows wrong.
    others = np.ones(m - split - len(places), dtype=np.int64)
    y = np.concatenate([1 - trained % 2, labels, others])
    order = np.append(rng.permutation(split), split + rng.permutation(m - split))
    return np.concatenate([trained, places, others])[order], y[order], _COMB_GRID, _LARGEST_K


@select_by_holdout.cases(2)
def last_row(rng: Rng, s: Sizes) -> Parts:
    """Of the most rows that are allowed, the very last decides."""
    places = np.append([0, 0, 1, 2, 3], np.ones(_MOST_ROWS - 5, dtype=np.int64))
    y = np.append([1, 1, 0, 0, 1], np.zeros(_MOST_ROWS - 5, dtype=np.int64))
    places[-1], y[-1] = 3, s.case
    return places, y, 5, 2


@select_by_holdout.cases(3)
def all_wrong(rng: Rng, s: Sizes) -> Parts:
    """Every union gets every held-out row wrong."""
    m = rng.integers(2, 30)
    y = np.where(np.arange(m) < _training_rows(m), s.case % 2, 1 - s.case % 2)
    return np.full(m, rng.integers(0, 5)), y, 5, s.case + 1


def _equal_savings(rng: Rng, saved: int, m: int, largest: int, delta: float) -> Parts:
    """Each interval, up to `largest` of them, saves the same number of rows."""
    places = _comb(np.full(largest, saved), m)[rng.permutation(m)]
    return places, 1 - places % 2, _COMB_GRID, largest, delta


def _mean_price(m: int, largest: int, delta: float) -> float:
    """What an interval after the first adds to the penalty, on average and in rows."""
    penalties = _penalties(m, largest, _COMB_GRID, delta)
    return round(m * float(penalties[-1] - penalties[0]) / (largest - 1), 3)


@select_by_penalty.cases(2)
def ends_of_the_sample(rng: Rng, s: Sizes) -> Parts:
    """Of the most rows that are allowed, the first or last few just pay for a second interval."""
    saved = int(_mean_price(_MOST_ROWS, 2, 0.1)) + 1
    places = _comb(np.array([saved + 1, saved]), _MOST_ROWS)
    places = np.roll(places, -(saved + 1 + s.case * saved))
    return places, 1 - places % 2, _COMB_GRID, 2, 0.1


@select_by_penalty.cases(8)
def over_the_hill(rng: Rng, s: Sizes) -> Parts:
    """The sum first rises with k and then falls, to just under or just over where it began."""
    largest, delta = 3 + s.case // 2, 0.4
    saved = rng.integers(11, 14)
    # The price grows like √m, so this is the m at which all the intervals together break even.
    even = _MOST_ROWS * (saved / _mean_price(_MOST_ROWS, largest, delta)) ** 2
    return _equal_savings(rng, saved, int(even) + (-2, 3)[s.case % 2], largest, delta)


@select_by_penalty.cases(8)
def closest_call(rng: Rng, s: Sizes) -> Parts:
    """Two sums differ by three billionths."""
    m = rng.integers(300, 600)
    saved = round(_mean_price(m, 2, 1e-4))
    # Solves √(u + cost) − √u = step for u, which is 2m times the square of the first penalty.
    cost = 2 * math.log(_COMB_GRID + 1)
    step = (saved / m + (-3, 3)[s.case % 2] * _TIE) * math.sqrt(2 * m)
    u = ((cost / step - step) / 2) ** 2
    # Rounded, so that the last bit of an exponential cannot change the draw.
    return _equal_savings(rng, saved, m, 2, float(f"{4 * math.exp(cost - u):.6e}"))


@select_by_holdout.hint
def wrong_rows(clues: Clues) -> bool:
    """You score the unions on the wrong rows. They were fitted to the first (4 * m) // 5, and
    all the rest, and only those, are held out."""

    def scored_on(rows: Callable[[int, int], slice]) -> bool:
        def fits_answer(k: int, x: Array, y: Array, fits: Fits) -> bool:
            kept = rows(len(y), _training_rows(len(y)))
            return _least(_errors(x[kept], y[kept], fits), k)

        return clues.always(fits_answer)

    guesses: list[Callable[[int, int], slice]] = [
        lambda m, split: slice(None),
        lambda m, split: slice(split),
        lambda m, split: slice(m - split),
        lambda m, split: slice(m // 5),
        lambda m, split: slice(m // 5, None),
        lambda m, split: slice(m - m // 5, None),
        lambda m, split: slice(round(0.8 * m), None),
        lambda m, split: slice(split + 1, None),
        lambda m, split: slice(split, -1),
    ]
    return any(map(scored_on, guesses))


@select_by_penalty.hint
def nearly_tied(clues: Clues) -> bool:
    """Your k is never more than 0.0001 worse than the best. Do you round the sums, or treat close
    ones as equal? Compare them as they are."""

    def nearly_least(k: int, *arguments: Any) -> bool:
        scores = _penalised_errors(*arguments)
        return bool(k >= 1 and scores[k - 1] <= scores.min() + 1e-4)

    return clues.always(nearly_least)


@select_by_penalty.hint
def penalty_too_light(clues: Clues) -> bool:
    """You always choose as if there were no penalty. It is added to the share of rows that are
    wrong, not to their number."""
    return clues.always(lambda k, x, y, fits, *rest: _least(_errors(x, y, fits), k))


@select_by_penalty.hint
def penalty_formula(clues: Clues) -> bool:
    """You weigh error against k, but with another penalty than the handout's. Compare them term by
    term: does yours use delta, grid and len(fits), and natural logarithms?"""

    def no_cheaper_k_is_as_good(k: int, x: Array, y: Array, fits: Fits, *rest: float) -> bool:
        errors = _errors(x, y, fits)
        return bool(k >= 1 and (errors[: k - 1] > errors[k - 1]).all())

    return clues.always(no_cheaper_k_is_as_good) and len(set(clues.answers)) > 1
