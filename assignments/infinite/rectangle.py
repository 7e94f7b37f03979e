"""Learning an axis-aligned rectangle."""

import math
from collections.abc import Callable
from itertools import permutations, product
from typing import Any

import numpy as np

from grader import Array, Clues, Mark, Picture, Problem, Rng, Sizes, Wrong, bounds

from .rectangles import EMPTY, RECTANGLES, SCENARIOS, error, error_region, inside, people, read
from .values import FINEST, GAP, LONG, NEAREST, separated, well_apart

problem = Problem("Rectangles")

# The handout has the proof. The better-known (4/ε)·ln(4/δ) covers only the tightest rectangle.
BOUND = bounds.Bound(
    "m = (5/(4ε))·(4·ln⌈20/ε⌉ + ln(1/δ)), for any consistent rectangle",
    lambda s: 1.25 / s.eps * (4 * math.log(math.ceil(20 / s.eps)) - math.log(s.delta)),
)
Case = tuple[Array, Array]
FARTHEST = 10**6


def verify(rectangle: Array, X: Array, y: Array) -> None:
    if len(wrong := np.flatnonzero(inside(rectangle, X) != y)):
        row = wrong[0]
        raise Wrong(
            f"Row {row}, the point {tuple(X[row].tolist())}, has label {y[row]}, "
            f"but it is {'outside' if y[row] else 'inside'} your rectangle."
        )


@problem.learner(RECTANGLES, BOUND, verify=verify, legal=separated, most_rows=LONG // 4)
def learn_rectangle(X: Array, y: Array) -> tuple[float, float, float, float] | None:
    """Find an axis-aligned rectangle that holds every positive example and no negative one.

    X: an m × 2 array of points, with coordinates from -1e6 to 1e6. m is from 1 to 60,000.
    y: m labels, each 0 or 1, given by some rectangle.

    Return (x_low, x_high, y_low, y_high). The sides belong to the rectangle, and may be infinite.
    For the empty rectangle, return None, or any four numbers with a low above its high.
    """


for scenario in SCENARIOS:
    learn_rectangle.scenario()(scenario)


def _surrounded(rng: Rng) -> Case:
    """Whole-number points in a small target, and negatives right against its four sides."""
    width, height = rng.integers(0, 4, size=2)
    across = rng.integers(0, width + 1, size=rng.integers(1, 5))
    up = rng.integers(0, height + 1, size=len(across))
    beside = [[-1, up[0]], [width + 1, up[0]], [across[0], -1], [across[0], height + 1]]
    points = np.vstack([np.column_stack([across, up]), beside])
    return points[rng.permutation(len(points))], np.array([0, width, 0, height])


def _moved(case: Case, shift: Array, steps: int = 1) -> Case:
    return (case[0] + shift) / steps, (case[1] + shift.repeat(2)) / steps


@learn_rectangle.cases(24)
def no_positives(rng: Rng, s: Sizes) -> Case:
    """Every label is 0, and there are points at and around the origin."""
    X = np.vstack([rng.integers(-1, 2, size=(rng.integers(0, 16), 2)), [0, 0]])
    return X[rng.permutation(len(X))].astype(np.float64), EMPTY


@learn_rectangle.cases(40)
def any_sign(rng: Rng, s: Sizes) -> Case:
    """A few positives in any quadrant, hemmed in by negatives that share their coordinates."""
    return _moved(_surrounded(rng), rng.integers(-8, 6, size=2), rng.choice([1, 10]))


@learn_rectangle.cases(20)
def far_away(rng: Rng, s: Sizes) -> Case:
    """Coordinates in the hundreds of thousands."""
    return _moved(_surrounded(rng), rng.integers(110_000, 400_000, size=2) * (2 * rng.bits(2) - 1))


@learn_rectangle.cases(20)
def close_values(rng: Rng, s: Sizes) -> Case:
    """Positives and negatives are only two millionths apart."""
    return _moved(_surrounded(rng), rng.integers(-FINEST, FINEST, size=2), FINEST)


@learn_rectangle.cases(12)
def closest_values(rng: Rng, s: Sizes) -> Case:
    """Coordinates with many digits, small or huge, and barely a millionth apart."""
    X, target = _surrounded(rng)
    shift = rng.uniform(0.5, 0.99, size=2) * (2 * rng.bits(2) - 1) * (1, FARTHEST)[s.case % 2]
    return X * NEAREST + shift, target * NEAREST + shift.repeat(2)


@learn_rectangle.cases(18)
def ends_of_the_range(rng: Rng, s: Sizes) -> Case:
    """The only positive has coordinates of −10⁶, 0 or 10⁶, and negatives are right beside it."""
    point = FARTHEST * (np.array(divmod(s.case % 9, 3)) - 1.0)
    step = NEAREST if s.case < 9 else 1
    X = point + step * np.array([[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1]])
    X = X[abs(X).max(axis=1) <= FARTHEST]
    return X[rng.permutation(len(X))], point.repeat(2)


@learn_rectangle.cases(1)
def no_positives_far_out(rng: Rng, s: Sizes) -> Case:
    """Every label is 0, and there are points at round numbers all the way out to ±10⁶."""
    powers = 10 ** np.arange(7)
    sizes = np.append(powers, powers - 1)
    X = np.vstack([np.outer(sizes, signs) for signs in product([-1, 1], repeat=2)])
    return X[rng.permutation(len(X))].astype(np.float64), EMPTY


def _settled_late(rng: Rng, m: int) -> Case:
    """Only the last two rows, a positive and a negative, come near the target's right side."""
    X = rng.integers(-100_000, 100_000, size=(m, 2))
    X[:, 0] += 20_000 * (X[:, 0] > 40_000)
    X[-2:] = np.array([[50_000, 0], [50_001, 0]])[rng.permutation(2)]
    target = np.array([-50_000, 50_000, -50_000, 50_000])
    return _moved((X, target), rng.integers(-90_000, 90_000, size=2), 1000)


@learn_rectangle.cases(2)
def long_sample(rng: Rng, s: Sizes) -> Case:
    """Over a thousand rows, of which the last two decide."""
    return _settled_late(rng, LONG)


@learn_rectangle.efficiency()
def large(rng: Rng, s: Sizes) -> Case:
    """60,000 rows: time for a few passes, but not to compare every pair."""
    return _settled_late(rng, 60_000)


@learn_rectangle.picture
def where_it_errs(rng: Rng, s: Sizes, ask: Callable[..., Array]) -> Picture:
    patches, target = people(rng, s)
    X, y = RECTANGLES.labelled(patches.sample(rng, 40), target)
    answer = ask(X, y)
    shown = answer.clip([1.35, 1.35, 35, 35], [2.15, 2.15, 125, 125])
    marks = error_region(shown, target)
    marks.append(Mark("box", "target", target[:2].tolist(), target[2:].tolist()))
    if shown[0] <= shown[1] and shown[2] <= shown[3]:
        marks.append(Mark("box", "your rectangle", shown[:2].tolist(), shown[2:].tolist()))
    marks += [Mark("points", f"label {label}", *X[y == label].T.tolist()) for label in (1, 0)]
    title = f"Your rectangle from {len(y)} examples has error {error(answer, target, patches):.3f}"
    return Picture(title, "height (m)", "weight (kg)", marks)


def _world_picture(rectangle: Array, weights: Array, X: Array, y: Array) -> Picture:
    marks = [Mark("points", f"label {each}", *X[y == each].T.tolist()) for each in set(y.tolist())]
    empty = rectangle[0] > rectangle[1] or rectangle[2] > rectangle[3]
    if not empty:
        marks.append(Mark("box", "your rectangle", rectangle[:2].tolist(), rectangle[2:].tolist()))
    title = "Your rectangle is empty" if empty else "The points, and your rectangle"
    return Picture(title, "X[:,0]", "X[:,1]", marks)


learn_rectangle.adversary(
    "A world has any target, and any weights on points whose coordinates are equal or at least "
    "2·10⁻⁶ apart.",
    legal=well_apart,
    sizes=lambda X, target: {},
    picture=_world_picture,
    cases=40,
)
learn_rectangle.worlds(2)(no_positives_far_out)


@learn_rectangle.worlds(1)
def four_arms(rng: Rng, s: Sizes) -> Case:
    """Positives along a cross, so that each side has to be found from points of its own."""
    steps = np.arange(1.0, 26)
    arms = [np.outer(steps, direction) for direction in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    return np.vstack(arms) + 0.0, np.array([-25.0, 25, -25, 25])


@learn_rectangle.worlds(2)
def in_a_far_corner(rng: Rng, s: Sizes) -> Case:
    """A positive at one end of the range, and a negative just inside it."""
    corner = (2.0 * s.case - 1) * FARTHEST
    return np.array([[corner] * 2, [corner - np.sign(corner) / FINEST] * 2]), np.full(4, corner)


@learn_rectangle.hint
def order(clues: Clues) -> bool:
    """You have the right four numbers in the wrong order. It is (x_low, x_high, y_low, y_high),
    where x is column 0."""

    def rearranged(places: tuple[int, ...]) -> bool:
        def fits(answer: Any, X: Array, y: Array) -> bool:
            return not y.any() or (inside(np.ravel(answer)[list(places)], X) == y).all()

        return clues.always(fits)

    return any(map(rearranged, list(permutations(range(4)))[1:]))


@learn_rectangle.hint
def no_positive_examples(clues: Clues) -> bool:
    """It goes wrong only when no example is positive. Which rectangle is sure to hold no negative
    one? Even a single point is too much."""
    return clues.only_when(lambda X, y: not y.any(), share=0.01)


@learn_rectangle.hint
def wrong_rows(clues: Clues) -> bool:
    """Your rectangle always holds all the negative examples. Which rows should shape it?"""
    return clues.always(lambda answer, X, y: inside(read(answer, X, y), X)[y == 0].all())


@learn_rectangle.hint
def first_row(clues: Clues) -> bool:
    """It goes wrong only when the first example is negative. What does your rectangle start as?"""
    return clues.only_when(lambda X, y: not y[0], share=0.3)


@learn_rectangle.hint
def starts_at_zero(clues: Clues) -> bool:
    """Some of your sides never get past 0. Coordinates can have either sign, so what should a
    smallest or largest "so far" start at?"""

    def stuck(sides: slice, sign: int) -> bool:
        return clues.always(
            lambda answer, X, y: not y.any() or (sign * read(answer, X, y)[sides] >= 0).all()
        )

    reaches_zero = any(isinstance(each, list) and 0 in each for each in clues.answers)
    return reaches_zero and (stuck(slice(1, 4, 2), 1) or stuck(slice(0, 4, 2), -1))


@learn_rectangle.hint
def assumed_range(clues: Clues) -> bool:
    """It goes wrong only when coordinates are large. Does a large number stand in for infinity?"""
    return clues.only_when(lambda X, y: abs(X).max() > 100, share=0.2) or clues.only_when(
        lambda X, y: abs(X).max() == FARTHEST, share=0.05
    )


@learn_rectangle.hint
def closed_sides(clues: Clues) -> bool:
    """Your only mistakes are negative examples that lie exactly on a side of your rectangle. The
    sides count as inside."""

    def right_off_the_sides(answer: Any, X: Array, y: Array) -> bool:
        rectangle = read(answer, X, y)
        interior = inside(rectangle + np.array([1, -1, 1, -1]) * GAP / 1000, X)
        return bool(inside(rectangle, X)[y == 1].all() and not interior[y == 0].any())

    return clues.always(right_off_the_sides)


@learn_rectangle.hint
def one_side_at_a_time(clues: Clues) -> bool:
    """Your code is right if it is shown every example twice. Can one example move more than one
    side at once?"""
    return clues.right_given(lambda X, y: (X.repeat(2, axis=0), y.repeat(2)))


@learn_rectangle.hint
def rounded(clues: Clues) -> bool:
    """It is right whenever the coordinates are whole numbers. Do you round them, keep them in an
    array of integers, or move a side by a fixed amount?"""
    return clues.only_when(lambda X, y: (X % 1).any(), share=0.05)
