"""Noisy labels on the line: what `agnostic-threshold` and `intervals` have in common."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader import Array, Clues, Line, Rng, Sizes, Task

from .values import LONG, ascending, crowded, distinct, lattice, packed

Parts = tuple[Any, ...]


class Noisy:
    """Points from `line`. One from piece i has label 1 with probability chance_of_one[i]."""

    def __init__(self, line: Line, chance_of_one: Array) -> None:
        self.line = line
        # Rounded to what coins can draw, so that exact errors describe the real samples.
        self.chance_of_one = np.rint(chance_of_one.clip(0, 1) * 1024) / 1024
        self.error_of_zero = float(line.weights @ self.chance_of_one)
        self.gains = line.weights * (2 * self.chance_of_one - 1)

    def sample(self, rng: Rng, m: int) -> tuple[Array, Array]:
        pieces = self.line.pieces.sample(rng, m)
        return self.line.place(rng, pieces), rng.coins(self.chance_of_one[pieces], m)

    def error(self, shares: Array) -> Array:
        """The error of a hypothesis that says 1 on this share of each piece, or of each row's."""
        return np.asarray(self.error_of_zero - shares @ self.gains)


def votes(x: Array, y: Array) -> tuple[Array, Array]:
    """The different values in order, and by how many the 1s outnumber the 0s at each."""
    values, place = np.unique(x, return_inverse=True)
    return values, np.bincount(place, 2 * y - 1, len(values)).astype(np.int64)


def _undecided(rng: Rng, m: int) -> tuple[Array, Array, float]:
    """About m rows that settle everything but the label of one value, which is returned too."""
    low, middle, high = ascending(distinct(rng, 3))
    cancelling = lattice(rng, 20, max(m - 6, 0) // 2)
    x = np.concatenate([[low] * 3, [high] * 3, cancelling, cancelling])
    y = np.repeat([0, 1, 0, 1], [3, 3, len(cancelling), len(cancelling)])
    order = rng.permutation(len(x))
    return x[order], y[order], middle


def stretches(rng: Rng, lengths: Array, first_label: int) -> tuple[Array, Array]:
    """Stretches of each label in turn, on different values, with the rows in no order."""
    y = np.repeat((np.arange(len(lengths)) + first_label) % 2, lengths)
    order = rng.permutation(len(y))
    return ascending(distinct(rng, len(y)))[order], y[order]


def add_noisy_cases(task: Task, rest: Callable[[Rng], Parts]) -> None:
    """Cases for a function of (x, y, *rest(rng))."""

    @task.cases(60)
    def tiny(rng: Rng, s: Sizes) -> Parts:
        """One to six rows, with random labels."""
        m = rng.integers(1, 7)
        return lattice(rng, rng.choice([10, 100]), m), rng.bits(m), *rest(rng)

    @task.cases(40)
    def distinct_values(rng: Rng, s: Sizes) -> Parts:
        """A few dozen different values, in no order, with random labels."""
        m = rng.integers(7, 40)
        return distinct(rng, m), rng.bits(m), *rest(rng)

    @task.cases(50)
    def repeated_values(rng: Rng, s: Sizes) -> Parts:
        """The same few values over and over, often with both labels."""
        m = rng.integers(3, 40)
        return (
            distinct(rng, 8)[rng.integers(0, rng.integers(1, 9), size=m)],
            rng.bits(m),
            *rest(rng),
        )

    @task.cases(24)
    def one_label(rng: Rng, s: Sizes) -> Parts:
        """Every row has the same label."""
        m = rng.integers(1, 10)
        return lattice(rng, rng.choice([2, 100]), m), np.full(m, s.case % 2), *rest(rng)

    @task.cases(30)
    def ends(rng: Rng, s: Sizes) -> Parts:
        """Rows at exactly 0 and exactly 1, with one label much more common than the other."""
        x = np.append(lattice(rng, 4, rng.integers(0, 8)), [0, 1])
        y = rng.coins(rng.choice([0.25, 0.75]), len(x))
        return x[rng.permutation(len(x))], y, *rest(rng)

    @task.cases(30)
    def close_values(rng: Rng, s: Sizes) -> Parts:
        """Values that are only two millionths apart."""
        m = rng.integers(2, 12)
        return crowded(rng, m), rng.bits(m), *rest(rng)

    @task.cases(24)
    def closest_values(rng: Rng, s: Sizes) -> Parts:
        """Values with many digits, barely a millionth apart: next to 0, next to 1 or in between."""
        x = packed(rng, 4, s.case % 3)
        return x, (x >= ascending(x)[s.case % 4]) ^ np.int64(s.case // 12), *rest(rng)

    @task.cases(26)
    def every_small_sample(rng: Rng, s: Sizes) -> Parts:
        """Each of 0, 0.5 and 1 is absent, or has the label 0, or has the label 1."""
        labels = s.case // np.array([1, 3, 9]) % 3
        return np.flatnonzero(labels < 2) / 2, labels[labels < 2], *rest(rng)

    @task.cases(36)
    def deciding_row(rng: Rng, s: Sizes) -> Parts:
        """One row, first, last or in between, breaks a tie."""
        x, y, value = _undecided(rng, rng.choice([6, 12, 40, 130]))
        row = (0, len(x), rng.integers(0, len(x)))[s.case % 3]
        return np.insert(x, row, value), np.insert(y, row, s.case % 2), *rest(rng)

    @task.cases(3)
    def hundreds_of_values(rng: Rng, s: Sizes) -> Parts:
        """Hundreds of different values, with more 1s towards the right."""
        x = distinct(rng, rng.integers(260, 300))
        return x, rng.coins(0.3 + 0.5 * x, len(x)), *rest(rng)

    @task.cases(2)
    def long_sample(rng: Rng, s: Sizes) -> Parts:
        """Over a thousand rows, of which the last two overturn the first."""
        x, y, value = _undecided(rng, LONG)
        label = s.case % 2
        x = np.concatenate([[value], x, [value, value]])
        return x, np.concatenate([[1 - label], y, [label, label]]), *rest(rng)


def backwards(clues: Clues) -> bool:
    """Your answers would be right if the labels 0 and 1 changed places. Where does your hypothesis
    say 1, and do you look for the fewest mistakes or the most?"""
    return clues.right_for(lambda x, y, *rest: (x, 1 - y, *rest))


def assumes_sorted(clues: Clues) -> bool:
    """Your code is right when the rows come in order of x. They come in any order, and each label
    must stay with its value."""

    def in_order(x: Array, y: Array, *rest: int) -> Parts:
        order = x.argsort(kind="stable")
        return x[order], y[order], *rest

    return clues.right_given(in_order)


def equal_values(clues: Clues) -> bool:
    """It goes wrong only when a value appears more than once. Every copy counts, and no
    hypothesis can tell one copy from another."""
    return clues.only_when(lambda x, *rest: len(np.unique(x)) < len(x), share=0.03)


def positions(clues: Clues) -> bool:
    """You return positions or counts. The answer is made of values on the same scale as x."""

    def whole(answer: Any, *arguments: Any) -> bool:
        return np.size(answer) == 0 or np.asarray(answer).dtype.kind == "i"

    return clues.always(whole) and any(np.max(each, initial=0) > 2 for each in clues.answers)
