"""From public draws, the smallest input that goes wrong, its likely cause, and pictures."""

from typing import Any

from grader.grading.answers import Invalid
from grader.grading.cases import Observation, observe
from grader.grading.draws import Draws
from grader.grading.evidence import example, hints
from grader.grading.evidence.clues import Clues
from grader.grading.evidence.shrink import shrink
from grader.grading.record import Evidence, Picture
from grader.grading.task import Task
from grader.sandbox.messages import Failure
from grader.sandbox.student import Student
from grader.theory.bounds import Sizes

_EARLIER_CALLS_TRIED = 8
TOO_COSTLY_TO_REPEAT = ("timeout", "blocked", "memory", "flood", "disk")


def as_it_is(seen: list[Observation]) -> Evidence:
    """The smallest failure among `seen`, with no further call."""
    if not (first := _smallest_failure(seen)):
        return Evidence()
    assert first.failure
    return Evidence(example.describe(first), hints.from_failure(first.failure))


def in_depth(student: Student, seen: list[Observation]) -> Evidence:
    """The smallest failure, shrunk, and a hint that further calls have borne out."""
    first = _smallest_failure(seen)
    if not (first and first.failure) or first.failure.kind in TOO_COSTLY_TO_REPEAT:
        return as_it_is(seen)
    if not _afresh(student, first).failure:
        return _explain_state(student, seen, first)
    shrunk = shrink(student, first)
    if shrunk is not first and not _afresh(student, shrunk).failure:
        shrunk = first
    hint = hints.from_failure(first.failure)
    if not hint and not student.out_of_time:
        hint = hints.from_clues(first.case, Clues(student, seen, shrunk))
    return Evidence(example.describe(shrunk), hint)


def _smallest_failure(seen: list[Observation]) -> Observation | None:
    failed = (each for each in seen if each.failure and tells_something(each.failure))
    return min(failed, key=lambda each: each.size, default=None)


def tells_something(failure: Failure) -> bool:
    # Without a detail it was the budget that ran out, and no one input is to blame.
    if failure.kind in ("timeout", "blocked"):
        return bool(failure.detail)
    return failure.kind not in ("unwritten", "missing")


def _afresh(student: Student, seen: Observation) -> Observation:
    student.restart()
    return observe(student, seen.case.unused())


def _explain_state(student: Student, seen: list[Observation], failing: Observation) -> Evidence:
    position = next(i for i, each in enumerate(seen) if each is failing)
    earlier = [each for each in seen[:position] if each.case.task is failing.case.task]
    smallest = sorted(earlier, key=lambda each: each.case.script.size)
    for other in earlier[-1:] + earlier[:1] + smallest[:_EARLIER_CALLS_TRIED]:
        before = _afresh(student, other)
        if (again := observe(student, failing.case.unused())).failure:
            return Evidence(example.describe(again, before), hints.STATE)
    return Evidence(example.describe(failing), hints.STATE)


def pictures(
    problem: str, tasks: list[Task], sizes: Sizes, student: Student, draws: Draws
) -> list[Picture]:
    drawn = []
    for task in tasks:
        for draw in task.pictures:
            rng, seed = draws.start((problem, "picture", task.name, draw.__name__, 0))
            try:
                drawn.append(draw(rng, sizes, _asker(task, student, seed)))
            except Invalid:
                continue
    return drawn


def _asker(task: Task, student: Student, seed: int) -> Any:
    def ask(*arguments: Any) -> Any:
        reply = student.run(task.script(arguments, seed))
        if reply.failure:
            raise Invalid(reply.failure.kind)
        return task.read(reply.value, *arguments)

    return ask
