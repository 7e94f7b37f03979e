"""A pac check as one assertion, for any test suite."""

from collections.abc import Callable
from typing import Any

from grader.course.load import load_assignment
from grader.course.locate import find_course
from grader.errors import InputError
from grader.grading.checks.check import ProblemCheck
from grader.grading.checks.pac import PacCheck
from grader.grading.draws import Draws
from grader.grading.problem import Problem
from grader.sandbox.local import LocalStudent
from grader.theory.bounds import Sizes


def assert_pac(
    learner: Callable[..., Any],
    problem: Problem | str,
    *,
    secret: str | None = None,
    **sizes: float,
) -> None:
    """Raises AssertionError unless `learner` earns the problem's pac check.

    `problem` is a `Problem`, or "assignment/problem" in the nearest course. `sizes` may set `eps`,
    `delta` and the problem's own sizes. The learner runs in this process, with no limits.
    """
    __tracebackhide__ = True
    base = {"eps": 0.1, "delta": 0.1}
    if isinstance(problem, str):
        assignment, _, name = problem.partition("/")
        first = load_assignment(find_course(), assignment).select([name])[0]
        if not isinstance(first, ProblemCheck):
            raise InputError(f"{problem} is a unit test, not a problem.")
        problem, base = first.problem, vars(first.sizes)
    base = {**problem.sizes, **base}
    if unknown := sizes.keys() - base.keys():
        raise InputError(f"There is no size {unknown.pop()!r}. There are: {', '.join(base)}.")
    check = PacCheck(
        name=problem.title, title=problem.title, problem=problem, sizes=Sizes(**base | sizes)
    )
    if len(check.functions) != 1:
        raise InputError(f"{problem.title!r} needs exactly one function that has scenarios.")
    student = LocalStudent(**{check.functions[0]: learner})
    outcome, endings = check.judge(student, Draws("assert_pac", secret))
    if not outcome.credit:
        lines = [
            f"{each.name}: {each.verdict or each.failure}; error above {each.eps:g} "
            f"in {each.failures} of {each.trials} trials, where {each.delta:.0%} are allowed"
            for each in outcome.scenarios
            if not each.credited
        ]
        # On hidden draws the details would give the draws away.
        lines += [each.failure.detail for each in endings[:1] if each.failure and secret is None]
        raise AssertionError("\n".join([f"{problem.title}: misses (ε, δ).", *lines]))
