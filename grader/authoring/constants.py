"""Finds pac scenarios so easy that one fixed answer passes them."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from grader.grading.answers import Invalid
from grader.grading.assignment import Assignment
from grader.grading.checks.exact import ExactCheck
from grader.grading.checks.pac import PacCheck, ScenarioRun
from grader.grading.draws import Draws
from grader.grading.task import Task, Trial
from grader.sandbox.launcher import Sandbox
from grader.sandbox.program import Program, Submission
from grader.sandbox.student import Student

_TRIALS = 100
_PLAIN_ANSWERS: list[Any] = [None, [], 0, 1, -math.inf, math.inf, [-math.inf, math.inf] * 2]


def easy_scenarios(
    assignment: Assignment, check: PacCheck, reference: Submission, sandbox: Sandbox
) -> Iterator[str]:
    """The answers tried are a few plain ones, and some that the reference gave to other samples."""
    draws = Draws(assignment.name)
    with (
        Program(sandbox, reference, assignment.needs) as program,
        check.student(program, draws, 2 * check.cpu_seconds) as student,
    ):
        degenerate = _answers_to_small_cases(assignment, check, student, draws)
        for task, scenario in check.scenarios:
            if task.play:  # What a play returns is not the student's answer.
                continue
            run = ScenarioRun(check, task, scenario, draws)
            trials = [run.trial(index) for index in range(_TRIALS)]
            typical = [each.observation.reply.value for each in run.attempts(student, range(4))]
            allowed = run.sizes.delta * _TRIALS
            candidates = [0, 1] if task.returns_predictor else _PLAIN_ANSWERS + degenerate + typical
            for answer in candidates:
                misses = (each for each in trials if _error(task, answer, each) > run.error_limit)
                if len(list(islice(misses, int(allowed) + 1))) <= allowed:
                    yield f"{check.name}: always answering {answer!r} passes {scenario.name}"
                    break


def _answers_to_small_cases(
    assignment: Assignment, check: PacCheck, student: Student, draws: Draws
) -> list[Any]:
    exact = [each for each in assignment.select([check.name]) if isinstance(each, ExactCheck)]
    if not exact or exact[0].functions != check.functions:
        return []
    seen = sorted(exact[0].judge(student, draws)[1], key=lambda each: each.case.script.size)
    return list({repr(each.reply.value): each.reply.value for each in seen[:80]}.values())


def _error(task: Task, answer: Any, trial: Trial) -> float:
    if trial.queries is not None:
        answer = [answer] * len(trial.queries)
    with suppress(Invalid):
        return trial.error(task.read(answer, *trial.arguments))
    return math.inf
