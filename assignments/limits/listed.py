"""Groups of cases that are written out, so that each one is tried under every secret."""

from collections.abc import Sequence

from grader import Rng, Sizes, Task

Numbers = tuple[float, ...]


def add_listed(task: Task, name: str, description: str, cases: Sequence[Numbers]) -> None:
    def draw(rng: Rng, s: Sizes) -> Numbers:
        return cases[int(s.case)]

    draw.__name__, draw.__doc__ = name, description
    task.cases(len(cases))(draw)


def add_whole_sizes(task: Task, description: str, cases: Sequence[Numbers]) -> None:
    """Cases whose sample size needs no rounding up, which a formula otherwise turns away.

    Floats must compute each of them exactly, however the formula is written.
    """
    beyond_doubt = task.legal
    assert beyond_doubt, "only a formula that is rounded up turns cases away"
    task.legal = lambda *case: case in cases or beyond_doubt(*case)
    add_listed(task, "whole_numbers", description, cases)
