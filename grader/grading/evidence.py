"""From public draws, the smallest input that goes wrong, its likely cause, and pictures."""

from typing import Any

from grader.grading import example, hints
from grader.grading.answers import Invalid
from grader.grading.assignment import Check
from grader.grading.cases import Observation, observe
from grader.grading.clues import Clues
from grader.grading.draws import Draws
from grader.grading.exact import run_exact
from grader.grading.pac import ScenarioRun
from grader.grading.record import Evidence, Picture
from grader.grading.shrink import shrink
from grader.grading.task import Task
from grader.sandbox.messages import Failure
from grader.sandbox.student import Student

_PAC_TRIALS = 32
_EARLIER_CALLS_TRIED = 8
_TOO_COSTLY_TO_REPEAT = ("timeout", "blocked", "memory", "flood", "disk")


def public_observations(check: Check, student: Student, draws: Draws) -> list[Observation]:
    """A pac check's errors are in its verdict, so here it only looks for a call that fails."""
    if check.kind != "pac":
        return run_exact(check, student, draws)[1]
    for task, scenario in check.scenarios:
        run = ScenarioRun(check, task, scenario, draws)
        for attempt in run.attempts(student, range(_PAC_TRIALS)):
            if attempt.observation.failure:
                return [attempt.observation]
    return []


def explain(check: Check, student: Student, seen: list[Observation]) -> Evidence:
    failed = [each for each in seen if each.failure and _tells_something(each.failure)]
    if not failed:
        return Evidence()
    first = min(failed, key=lambda each: len(each.case.call.payload))
    assert first.failure
    if check.kind != "exact" or first.failure.kind in _TOO_COSTLY_TO_REPEAT:
        return Evidence(example.describe(first), hints.from_failure(first.failure))
    if not _afresh(student, first).failure:
        return _explain_state(student, seen, first)
    shrunk = shrink(student, first)
    if shrunk is not first and not _afresh(student, shrunk).failure:
        shrunk = first
    hint = hints.from_failure(first.failure)
    if not hint and not student.out_of_time:
        hint = hints.from_clues(first.case.task, Clues(student, seen, shrunk))
    return Evidence(example.describe(shrunk), hint)


def _tells_something(failure: Failure) -> bool:
    # Without a detail it was the budget that ran out, and no one input is to blame.
    if failure.kind in ("timeout", "blocked"):
        return bool(failure.detail)
    return failure.kind not in ("unwritten", "missing")


def _afresh(student: Student, seen: Observation) -> Observation:
    student.restart()
    return observe(student, seen.case)


def _explain_state(student: Student, seen: list[Observation], failing: Observation) -> Evidence:
    position = next(i for i, each in enumerate(seen) if each is failing)
    earlier = [each for each in seen[:position] if each.case.task is failing.case.task]
    smallest = sorted(earlier, key=lambda each: len(each.case.call.payload))
    for other in earlier[-1:] + earlier[:1] + smallest[:_EARLIER_CALLS_TRIED]:
        _afresh(student, other)
        if (again := observe(student, failing.case)).failure:
            return Evidence(example.describe(again, other.case), hints.STATE)
    return Evidence(example.describe(failing), hints.STATE)


def pictures(check: Check, student: Student, draws: Draws) -> list[Picture]:
    """A problem's pictures go with its exact check, or with its pac check if it has no other."""
    if check.kind != ("exact" if "exact" in check.problem.kinds else "pac"):
        return []
    drawn = []
    for task in check.problem.tasks:
        for draw in task.pictures if task.name in check.functions else ():
            rng, seed = draws.start((check.name, "picture", task.name, draw.__name__, 0))
            try:
                drawn.append(draw(rng, check.sizes, _asker(task, student, seed)))
            except Invalid:
                continue
    return drawn


def _asker(task: Task, student: Student, seed: int) -> Any:
    def ask(*arguments: Any) -> Any:
        reply = student.call(task.call(arguments, seed))
        if reply.failure:
            raise Invalid(reply.failure.kind)
        return task.read(reply.value, *arguments)

    return ask
