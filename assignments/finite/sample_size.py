"""The lecture's two sample sizes for a finite class."""

from grader import Clues, Problem, Rng, Sizes, Task, bounds

problem = Problem("Sample sizes")

_REALIZABLE = bounds.realizable(lambda s: s.size)
_AGNOSTIC = bounds.agnostic(lambda s: s.size, lambda s: s.width)


def _realizable(size: int, eps: float, delta: float) -> float:
    return _REALIZABLE.formula(Sizes(size=size, eps=eps, delta=delta))


def _agnostic(size: int, eps: float, delta: float, width: float) -> float:
    return _AGNOSTIC.formula(Sizes(size=size, eps=eps, delta=delta, width=width))


@problem.formula(_realizable, rounded_up=True)
def realizable_sample_size(class_size: int, eps: float, delta: float) -> int:
    """The lecture's sample size for a consistent learner of a finite class, rounded up.

    class_size is |H|: a Python int that may be as large as 3**1000.
    """


@problem.formula(_agnostic, rounded_up=True)
def agnostic_sample_size(class_size: int, eps: float, delta: float, loss_range: float) -> int:
    """The lecture's sample size for ERM to come within eps of the best in the class, rounded up.

    class_size is |H|, as above. Every loss lies in [A, A + loss_range] for some A.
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


add_class_size_cases(realizable_sample_size, [()])
add_class_size_cases(agnostic_sample_size, [(1.0,), (1.0,), (0.5,), (2.0,), (3.5,), (10.0,)])


@agnostic_sample_size.hint
def loss_range(clues: Clues) -> bool:
    """It is right only when the loss range is 1. How does Hoeffding's bound depend on it?"""
    return clues.only_when(lambda class_size, eps, delta, width: width != 1, share=0.9)


@agnostic_sample_size.hint
def one_sided(clues: Clues) -> bool:
    """You allow for an estimate being off in one direction only. It can be off in both."""
    return clues.right_for(lambda size, eps, delta, width: (size, eps, 2 * delta, width))
