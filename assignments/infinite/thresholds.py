"""The class of thresholds: θ says 1 where x ≥ θ. Shared by its two problems, hints included."""

import math
from typing import Any

import numpy as np

from grader import Array, Clues, Task, answers

from . import noisy
from .values import GAP, smallest_gap


def read(answer: Any, x: Array, y: Array) -> float:
    return answers.number(answer, infinite=True)


def worth_crossing(theta: float, x: Array, y: Array) -> tuple[float, int] | None:
    """A value that θ would do better to move across, and how many mistakes that would save."""
    values, lead = noisy.votes(x, y)
    above = values >= theta
    for passed, saved in (
        (values[above], -lead[above].cumsum()),
        (values[~above][::-1], lead[~above][::-1].cumsum()),
    ):
        if (saved > 0).any():
            first = (saved > 0).argmax()
            return float(passed[first]), int(saved[first])
    return None


def _is_best(theta: float, x: Array, y: Array) -> bool:
    return worth_crossing(theta, x, y) is None


def constant_classifier(clues: Clues) -> bool:
    """It goes wrong only when it is best to give every row the same label. Which θ labels them
    all 1? Which labels them all 0, even a row at x = 1?"""
    return clues.only_when(
        lambda x, y: _is_best(math.inf, x, y) or _is_best(-math.inf, x, y), share=0.02
    )


def on_the_threshold(clues: Clues) -> bool:
    """Whenever your θ is wrong, it sits exactly on a row whose y is 0. A point at θ is labelled 1,
    so that row is a mistake."""

    def fits(answer: Any, x: Array, y: Array) -> bool:
        theta = read(answer, x, y)
        return theta in x[y == 0] or _is_best(theta, x, y)

    return clues.always(fits)


def fixed_step(clues: Clues) -> bool:
    """It goes wrong only when two values are close together. Do you round, search a fixed grid or
    add a fixed amount? Let the sample say where θ can go."""
    return any(
        clues.only_when(lambda x, y, gap=gap: smallest_gap(x) < gap, share=0.1)
        for gap in (0.0101, 1.5 * GAP)
    )


def one_value_off(clues: Clues) -> bool:
    """Your θ is never more than one sample value away from a right one. Is the threshold that you
    return the very one that you chose?"""

    def fits(answer: Any, x: Array, y: Array) -> bool:
        values = np.concatenate([[-np.inf], np.unique(x), [np.inf]])
        at = max(int(values.searchsorted(read(answer, x, y))), 1)
        return any(_is_best(theta, x, y) for theta in values[at - 1 : at + 2])

    return clues.always(fits)


def add_threshold_hints(task: Task) -> None:
    for hint in (
        noisy.positions,
        noisy.backwards,
        constant_classifier,
        noisy.equal_values,
        on_the_threshold,
        noisy.assumes_sorted,
        fixed_step,
        one_value_off,
    ):
        task.hint(hint)
