"""The sample size that the lecture's ε/4-net gives for thresholds under noise."""

import math

from grader import Clues, Problem, Rng, Sizes

from .values import beside_a_whole_number

problem = Problem("The net bound")


def _size(eps: float, delta: float) -> float:
    return 128 / eps**2 * math.log(16 / (eps * delta))


@problem.formula(_size, rounded_up=True)
def net_sample_size(eps: float, delta: float) -> int:
    """The sample size from the ε/4-net argument for ERM over thresholds, rounded up.

    eps: from 0.001 to 0.49. delta: from 1e-9 to 0.49.
    """


@net_sample_size.cases(30)
def ordinary(rng: Rng, s: Sizes) -> tuple[float, float]:
    """ε and δ from 0.01 to 0.49."""
    return rng.integers(1, 50) / 100, rng.integers(1, 50) / 100


@net_sample_size.cases(20)
def demanding(rng: Rng, s: Sizes) -> tuple[float, float]:
    """ε down to 0.001, and δ down to one in a billion."""
    return rng.integers(1, 20) / 1000, 1 / 10 ** rng.integers(2, 10)


@net_sample_size.cases(4)
def ends_of_the_ranges(rng: Rng, s: Sizes) -> tuple[float, float]:
    """ε and δ are each the smallest or the largest allowed."""
    return (0.001, 0.49)[s.case % 2], (1e-9, 0.49)[s.case // 2]


@net_sample_size.cases(6)
def nearly_whole(rng: Rng, s: Sizes) -> tuple[float, float]:
    """The bound is just over, or just under, a whole number."""
    eps = rng.integers(10, 50) / 100
    size = beside_a_whole_number(_size(eps, rng.integers(5, 40) / 100), above=s.case % 2 == 0)
    return eps, round(16 / eps * math.exp(-size * eps**2 / 128), 9)


@net_sample_size.hint
def swapped(clues: Clues) -> bool:
    """ε and δ have changed places. Accuracy is the costly one."""
    return clues.right_for(lambda eps, delta: (delta, eps))


@net_sample_size.hint
def power_of_eps(clues: Clues) -> bool:
    """Your answers grow like 1/ε, as they would without noise. How many examples does it take to
    estimate an error to within ε?"""
    return clues.always(lambda answer, eps, delta: abs(answer - eps * _size(eps, delta)) <= 1)


@net_sample_size.hint
def union_bound(clues: Clues) -> bool:
    """The factor in front is right, but not what is inside the logarithm. Count the events in the
    union bound: every point of the net, both directions, and only half of δ to share."""
    return any(
        clues.right_for(lambda eps, delta, by=by: (eps, delta * by(eps)))
        for by in (lambda e: 2, lambda e: 4, lambda e: 8 / e, lambda e: 4 / e, lambda e: 16 / e)
    )
