"""The lecture's two sample sizes for a finite class."""

import math
from collections.abc import Callable
from decimal import Decimal
from itertools import product

from grader import Clues, Problem, Rng, Sizes, Task, bounds

problem = Problem("Sample sizes")

LARGEST_CLASS = 3**1000
DELTA_ENDS = (1e-12, 0.49)
BORDER_SIZES = (2**62, 2**63 - 1, 2**63, 2**64, 10**307, 2**1023, 2**1024)
_HAIR = 1e-7
"""How near a bound comes to a whole number. Below a million, floats err by far less."""

_REALIZABLE = bounds.realizable(lambda s: s.size)
_AGNOSTIC = bounds.agnostic(lambda s: s.size, lambda s: s.width)


def _realizable(size: int, eps: float, delta: float) -> float:
    return _REALIZABLE.formula(Sizes(size=size, eps=eps, delta=delta))


def _agnostic(size: int, eps: float, delta: float, width: float) -> float:
    return _AGNOSTIC.formula(Sizes(size=size, eps=eps, delta=delta, width=width))


@problem.formula(_realizable, rounded_up=True)
def realizable_sample_size(class_size: int, eps: float, delta: float) -> int:
    """The lecture's sample size for a consistent learner of a finite class, rounded up.

    class_size is |H|: a Python int from 1 to 3**1000.
    0.005 ≤ eps ≤ 0.49 and 1e-12 ≤ delta ≤ 0.49.
    """


@problem.formula(_agnostic, rounded_up=True)
def agnostic_sample_size(class_size: int, eps: float, delta: float, loss_range: float) -> int:
    """The lecture's sample size for ERM to come within eps of the best in the class, rounded up.

    class_size, eps and delta are as above. Every loss lies in [A, A + loss_range] for some A, and
    0.1 ≤ loss_range ≤ 10.
    """


def add_class_size_cases(task: Task, ranges: list[tuple[float, ...]]) -> None:
    """Cases for a function of (class_size, eps, delta, *one of `ranges`)."""

    def arguments(rng: Rng, class_size: int) -> tuple[float, ...]:
        eps, delta = (rng.choice([rng.integers(1, 50) / 100, 0.1, 0.005]) for _ in range(2))
        return class_size, eps, delta, *rng.choice(ranges)

    @task.cases(25)
    def small_classes(rng: Rng, s: Sizes) -> tuple[float, ...]:
        """Classes of 1 to 100 hypotheses."""
        return arguments(rng, rng.choice([1, 2, rng.integers(3, 101), rng.integers(3, 101)]))

    @task.cases(25)
    def large_classes(rng: Rng, s: Sizes) -> tuple[float, ...]:
        """Classes of up to 10¹⁵ hypotheses."""
        return arguments(rng, rng.choice([2, 3]) ** rng.integers(7, 32))

    @task.cases(20)
    def huge_classes(rng: Rng, s: Sizes) -> tuple[float, ...]:
        """Classes too large for a 64-bit integer or a float."""
        return arguments(rng, 3 ** rng.choice([rng.integers(41, 600), rng.integers(650, 1001)]))


def add_edge_cases(task: Task, sides: int, rate: Callable[..., float]) -> None:
    """Cases for the smallest m with sides·|H|·exp(−m·rate(eps, *loss_range)) ≤ δ."""
    widths = [(0.1, 10.0)] if "loss_range" in task.parameters else []
    corners = list(product((1, LARGEST_CLASS), (0.005, 0.49), DELTA_ENDS, *widths))

    def ordinary(rng: Rng) -> tuple[float, ...]:
        eps, delta = rng.integers(5, 50) / 100, rng.integers(1, 50) / 100
        return eps, delta, *(rng.choice([1.0, 2.0]) for _ in widths)

    @task.cases(len(corners))
    def ends_of_ranges(rng: Rng, s: Sizes) -> tuple[float, ...]:
        """Every argument at one end of its range or the other."""
        return corners[int(s.case)]

    @task.cases(len(BORDER_SIZES))
    def border_classes(rng: Rng, s: Sizes) -> tuple[float, ...]:
        """Classes whose size only just fits in a 64-bit integer or a float, or only just does
        not."""
        return BORDER_SIZES[s.case], *ordinary(rng)

    @task.cases(8)
    def nearly_whole(rng: Rng, s: Sizes) -> tuple[float, ...]:
        """The bound is a hair above a whole number, or a hair below one."""
        eps, delta, *width = ordinary(rng)
        decay = rate(eps, *width)
        # The class comes out large enough to set the bound finely, yet within 64 bits.
        bound = int(rng.uniform(40, 42) / decay) + Decimal((_HAIR, -_HAIR)[s.case % 2])
        # Decimal's exp, unlike a float's, is the same on every platform.
        class_size = int(Decimal(delta) / sides * (Decimal(decay) * bound).exp())
        return class_size, eps, delta, *width

    def is_a_hair_off(class_size: int, eps: float, delta: float, *width: float) -> bool:
        bound = (math.log(sides * class_size) - math.log(delta)) / rate(eps, *width)
        return bound < 1e6 and math.isclose(abs(bound - round(bound)), _HAIR, rel_tol=0.1)

    # A formula's own rule would draw all the nearly whole cases again.
    is_far_off = task.legal
    assert is_far_off
    task.legal = lambda *question: is_far_off(*question) or is_a_hair_off(*question)


add_class_size_cases(realizable_sample_size, [()])
add_class_size_cases(agnostic_sample_size, [(1.0,), (1.0,), (0.5,), (2.0,), (3.5,), (10.0,)])
add_edge_cases(realizable_sample_size, 1, lambda eps: eps)
add_edge_cases(agnostic_sample_size, 2, lambda eps, width: eps * eps / (2 * width * width))


@agnostic_sample_size.hint
def loss_range(clues: Clues) -> bool:
    """It is right only when the loss range is 1. How does Hoeffding's bound depend on it?"""
    return clues.only_when(lambda class_size, eps, delta, width: width != 1, share=0.9)


@agnostic_sample_size.hint
def one_sided(clues: Clues) -> bool:
    """You allow for an estimate being off in one direction only. It can be off in both."""
    return clues.right_for(lambda size, eps, delta, width: (size, eps, 2 * delta, width))
