"""The lecture's two sample sizes for a finite class."""

import math
from collections.abc import Callable
from typing import Any

from grader import Clues, Problem, Rng, Sizes, Wrong, answers, bounds

problem = Problem("Sample sizes")

Formula = Callable[..., float]
_REALIZABLE = bounds.realizable(lambda s: s.class_size)
_AGNOSTIC = bounds.agnostic(lambda s: s.class_size, lambda s: s.loss_range)


def _realizable(class_size: int, eps: float, delta: float) -> float:
    return _REALIZABLE.formula(Sizes(class_size=class_size, eps=eps, delta=delta))


def _agnostic(class_size: int, eps: float, delta: float, loss_range: float) -> float:
    sizes = Sizes(class_size=class_size, eps=eps, delta=delta, loss_range=loss_range)
    return _AGNOSTIC.formula(sizes)


def _rounds_up(formula: Formula) -> Callable[..., None]:
    def verify(m: int, *arguments: Any) -> None:
        if m < formula(*arguments):
            raise Wrong(f"{answers.show(m)} examples are fewer than the bound asks for.")
        if m - 1 >= formula(*arguments):
            raise Wrong(f"{answers.show(m)} examples are more than the bound asks for.")

    return verify


def _read(answer: Any, *arguments: Any) -> int:
    return answers.integer(answer)


@problem.function(read=_read, verify=_rounds_up(_realizable))
def realizable_sample_size(class_size: int, eps: float, delta: float) -> int:
    """The lecture's sample size for a consistent learner of a finite class, rounded up.

    class_size is |H|: a Python int that may be as large as 3**1000.
    """


@problem.function(read=_read, verify=_rounds_up(_agnostic))
def agnostic_sample_size(class_size: int, eps: float, delta: float, loss_range: float) -> int:
    """The lecture's sample size for ERM to come within eps of the best in the class, rounded up.

    class_size is |H|, as above. Every loss lies in [A, A + loss_range] for some A.
    """


def _add_checks(task: Any, formula: Formula, ranges: list[tuple[float, ...]]) -> None:
    def arguments(rng: Rng, class_size: int) -> tuple[float, ...]:
        while True:
            eps, delta = (rng.choice([rng.integers(1, 50) / 100, 0.1, 0.005]) for _ in range(2))
            drawn = (class_size, eps, delta, *rng.choice(ranges))
            # Near a whole number, two right programs could round differently.
            if 0.01 < formula(*drawn) % 1 < 0.99:
                return drawn

    @task.cases(25)
    def small_classes(rng: Rng, s: Sizes) -> tuple[float, ...]:
        """Classes of 1 to 100 hypotheses."""
        return arguments(rng, rng.choice([1, 2, rng.integers(3, 101), rng.integers(3, 101)]))

    @task.cases(25)
    def large_classes(rng: Rng, s: Sizes) -> tuple[float, ...]:
        """Classes of up to 10¹⁸ hypotheses."""
        return arguments(rng, rng.choice([2, 3]) ** rng.integers(7, 38))

    @task.cases(15)
    def huge_classes(rng: Rng, s: Sizes) -> tuple[float, ...]:
        """Classes too large for a 64-bit integer or a float."""
        return arguments(rng, 3 ** rng.choice([rng.integers(41, 600), rng.integers(650, 1001)]))

    def matches(clues: Clues, other: Formula) -> bool:
        return clues.always(lambda m, *given: abs(m - other(*given)) <= 1)

    @task.hint
    def not_rounded_up(clues: Clues) -> bool:
        """Your formula is right, but a sample size is a whole number that is at least the bound."""
        return matches(clues, formula)

    @task.hint
    def log_base(clues: Clues) -> bool:
        """Your answers are off by the ratio between two logarithms. The bound comes from
        1 − ε ≤ exp(−ε), or from Hoeffding's exponential: which base is that?"""
        return any(
            matches(clues, lambda *given, base=base: formula(*given) / math.log(base))
            for base in (2, 10)
        )

    @task.hint
    def overflow(clues: Clues) -> bool:
        """It goes wrong only when the class size is too large for NumPy or for a float. Take its
        logarithm, with a function that accepts any int, before you do anything else with it."""
        return clues.only_when(lambda class_size, *rest: class_size >= 2**62, share=0.2)

    @task.hint
    def constant_factor(clues: Clues) -> bool:
        """Your answers are off by a constant factor. Retrace the proof: how close must each
        estimate be?"""
        return any(
            matches(clues, lambda *given, factor=factor: factor * formula(*given))
            for factor in (0.25, 0.5, 2, 4)
        )


_add_checks(realizable_sample_size, _realizable, [()])
_add_checks(agnostic_sample_size, _agnostic, [(1.0,), (1.0,), (0.5,), (2.0,), (3.5,), (10.0,)])


@agnostic_sample_size.hint
def loss_range(clues: Clues) -> bool:
    """It is right only when the loss range is 1. How does Hoeffding's bound depend on it?"""
    return clues.only_when(lambda class_size, eps, delta, width: width != 1, share=0.9)


@agnostic_sample_size.hint
def one_sided(clues: Clues) -> bool:
    """You allow for an estimate being off in one direction only. It can be off in both."""
    return clues.right_for(lambda size, eps, delta, width: (size, eps, 2 * delta, width))
