"""The sample size for halfspaces that follows from counting their bits."""

import math

from grader import Clues, Problem, Rng, Sizes

from .halfspaces import COUNTING
from .values import beside_a_whole_number

problem = Problem("The counting bound")


def _size(d: float, eps: float, delta: float) -> float:
    return COUNTING.formula(Sizes(d=d, eps=eps, delta=delta))


@problem.formula(_size, rounded_up=True)
def halfspace_sample_size(d: int, eps: float, delta: float) -> int:
    """The sample size for a consistent learner of halfspaces in d dimensions, rounded up, if each
    of a halfspace's numbers is stored in 64 bits.

    d: from 1 to 10,000. eps: from 0.01 to 0.49. delta: from 1e-6 to 0.49.
    """


def _arguments(rng: Rng, d: int) -> tuple[int, float, float]:
    return d, rng.integers(1, 50) / 100, rng.choice([rng.integers(1, 50) / 100, 1e-6])


@halfspace_sample_size.cases(30)
def few_dimensions(rng: Rng, s: Sizes) -> tuple[int, float, float]:
    """d from 1 to 10."""
    return _arguments(rng, rng.integers(1, 11))


@halfspace_sample_size.cases(20)
def many_dimensions(rng: Rng, s: Sizes) -> tuple[int, float, float]:
    """d up to 10,000, where the number of halfspaces is too large for a float."""
    return _arguments(rng, rng.integers(16, 10_001))


@halfspace_sample_size.cases(6)
def edge_of_overflow(rng: Rng, s: Sizes) -> tuple[int, float, float]:
    """Each d from 11 to 16. On the way, the number of halfspaces outgrows a float."""
    return _arguments(rng, 11 + s.case)


@halfspace_sample_size.cases(8)
def ends_of_the_ranges(rng: Rng, s: Sizes) -> tuple[int, float, float]:
    """d, ε and δ are each the smallest or the largest allowed."""
    return (1, 10_000)[s.case % 2], (0.01, 0.49)[s.case // 2 % 2], (1e-6, 0.49)[s.case // 4]


@halfspace_sample_size.cases(6)
def nearly_whole(rng: Rng, s: Sizes) -> tuple[int, float, float]:
    """The bound is just over, or just under, a whole number."""
    d, eps = rng.integers(1, 11), rng.integers(1, 50) / 100
    size = beside_a_whole_number(_size(d, eps, 0.1), above=s.case % 2 == 0)
    return d, eps, round(math.exp(eps * (_size(d, eps, 1) - size)), 9)


@halfspace_sample_size.hint
def theta_uncounted(clues: Clues) -> bool:
    """You count one number too few. What does a halfspace have besides its d weights?"""
    return clues.right_for(lambda d, eps, delta: (d - 1, eps, delta))


@halfspace_sample_size.hint
def bits_for_logarithm(clues: Clues) -> bool:
    """You use the number of bits as ln|H|. It is the logarithm of |H| to another base."""
    return clues.right_for(lambda d, eps, delta: ((d + 1) / math.log(2) - 1, eps, delta))


@halfspace_sample_size.hint
def bits_for_class_size(clues: Clues) -> bool:
    """You use the number of bits as |H|. How many different values can that many bits hold?"""
    return clues.right_for(lambda d, eps, delta: (math.log2(64 * (d + 1)) / 64 - 1, eps, delta))


@halfspace_sample_size.hint
def too_large_for_a_float(clues: Clues) -> bool:
    """It goes wrong only when |H| is too large for a float. You need only its logarithm."""
    return clues.only_when(lambda d, eps, delta: d >= 15, share=0.9)
