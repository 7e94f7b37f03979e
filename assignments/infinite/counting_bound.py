"""The sample size for halfspaces that follows from counting their bits."""

import math

from grader import Clues, Problem, Rng, Sizes

from .halfspaces import COUNTING

problem = Problem("The counting bound")


def _size(d: float, eps: float, delta: float) -> float:
    return COUNTING.formula(Sizes(d=d, eps=eps, delta=delta))


@problem.formula(_size, rounded_up=True)
def halfspace_sample_size(d: int, eps: float, delta: float) -> int:
    """The sample size for a consistent learner of halfspaces in d dimensions, rounded up, if each
    of a halfspace's numbers is stored in 64 bits."""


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
