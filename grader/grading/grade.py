"""The one grading function behind the self-check, Gradescope and regrades."""

import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy
from msgspec.structs import replace

from grader.grading import evidence, hints
from grader.grading.assignment import Assignment, Check
from grader.grading.cases import Observation
from grader.grading.draws import Draws
from grader.grading.exact import run_exact
from grader.grading.faults import blame
from grader.grading.pac import run_pac
from grader.grading.record import Evidence, Outcome, Result
from grader.sandbox.launcher import Sandbox
from grader.sandbox.messages import Failure
from grader.sandbox.program import Program, Submission, survey
from grader.sandbox.student import Student
from grader.version import __version__

VERSIONS = {"pacgrade": __version__, "python": sys.version.split()[0], "numpy": numpy.__version__}


def grade(
    assignment: Assignment,
    submission: Submission | Failure,
    sandbox: Sandbox,
    draws: Draws,
    *,
    checks: Sequence[Check] | None = None,
    search: int = 1,
    public_first: bool = False,
    at_once: int = 1,
    progress: Callable[[Check], None] = lambda check: None,
) -> Result:
    """Grades `checks` (all, by default). A `Failure` stands for an upload that cannot be graded.

    On public draws, a check is repeated on up to `search` series until it fails. `public_first`
    ends every public run before the first hidden draw, as is done anyway if the sandbox would let
    one process leave files for the next. `at_once` checks run side by side, each in a process of
    its own, and `progress` is told of each as it starts.
    Raises GraderError if student code cannot be run at all.
    """
    began = time.monotonic()
    checks = assignment.checks if checks is None else checks
    result = Result(
        assignment=assignment.name,
        title=assignment.title,
        fingerprint=draws.fingerprint,
        versions=VERSIONS,
    )
    if isinstance(submission, Failure):
        return _unloadable(result, checks, submission)
    program = survey(sandbox, submission, assignment.functions, assignment.memory_mb)
    result = replace(
        result, graded_file=submission.main, notes=program.notes, imports=program.imports
    )
    if program.failure:
        return _unloadable(result, checks, program.failure)
    job = _Job(assignment, sandbox, program)
    # A unit test's messages are shown, so it too runs before any hidden draw.
    outcomes = {}
    for check in filter(lambda check: check.test, checks):
        progress(check)
        outcomes[id(check)] = job.run(check, draws.public)[0]
    drawn = [check for check in checks if not check.test]
    early = {}
    if draws.public is not draws and (public_first or not program.isolated):
        early = {id(check): job.public_evidence(check, draws.public) for check in drawn}

    def outcome_of(check: Check) -> Outcome:
        progress(check)
        if draws.public is draws:
            return job.public_outcome(check, draws, search)
        return job.hidden_outcome(check, draws, early.get(id(check)))

    # Where processes share files, running two at once would let them talk.
    alone = not program.isolated and draws.public is not draws
    outcomes |= zip(map(id, drawn), _map(outcome_of, drawn, 1 if alone else at_once), strict=True)
    results = [check.result(outcomes[id(check)]) for check in checks]
    return replace(result, checks=results, seconds=time.monotonic() - began)


def _map(run: Callable[[Check], Outcome], checks: list[Check], at_once: int) -> list[Outcome]:
    if at_once == 1:
        return [run(check) for check in checks]
    pool = ThreadPoolExecutor(at_once)
    try:
        return list(pool.map(run, checks))
    finally:
        # After Ctrl-C the running checks end when the sandbox closes.
        pool.shutdown(wait=False, cancel_futures=True)


def _unloadable(result: Result, checks: Sequence[Check], failure: Failure) -> Result:
    outcome = Outcome(failure=failure, evidence=Evidence(hint=hints.from_failure(failure)))
    return replace(result, failure=failure, checks=[check.result(outcome) for check in checks])


def student_for(
    sandbox: Sandbox, program: Program, check: Check, draws: Draws, seconds: float
) -> Student:
    return Student(
        sandbox,
        program,
        check.functions,
        seconds=seconds,
        call_seconds=check.call_seconds,
        seed=draws.start((check.name, check.kind, "", "import", 0))[1],
    )


class _Job:
    def __init__(self, assignment: Assignment, sandbox: Sandbox, program: Program) -> None:
        self._assignment = assignment
        self._sandbox = sandbox
        self._program = program

    def public_outcome(self, check: Check, draws: Draws, search: int) -> Outcome:
        outcome, seen = self.run(check, draws)
        for series in range(1, search):
            if outcome.credit < 1:
                break
            outcome, seen = self.run(check, Draws(self._assignment.name, series=series))
        return replace(outcome, evidence=self.public_evidence(check, draws, seen))

    def hidden_outcome(self, check: Check, draws: Draws, early: Evidence | None) -> Outcome:
        outcome, _ = self.run(check, draws)
        needs_example = bool(outcome.failure_kinds - {"unwritten", "missing"})
        found = early or self.public_evidence(check, draws.public, None if needs_example else [])
        if not needs_example:
            found = replace(found, example=None, hint=None)
        return replace(outcome, evidence=found)

    def public_evidence(
        self, check: Check, draws: Draws, seen: list[Observation] | None = None
    ) -> Evidence:
        """Explains the failures in `seen`; if that is None, it looks for some first."""
        if not set(check.functions) & set(self._program.defined):
            return Evidence()
        try:
            with student_for(
                self._sandbox, self._program, check, draws, check.public_seconds
            ) as student:
                drawn = evidence.pictures(check, student, draws)
                student.restart()
                if seen is None:
                    seen = evidence.public_observations(check, student, draws)
                return replace(evidence.explain(check, student, seen), pictures=drawn)
        except Exception as error:
            return Evidence(fault=blame(error, self._assignment.source))

    def run(self, check: Check, draws: Draws) -> tuple[Outcome, list[Observation]]:
        if not (check.test or set(check.functions) & set(self._program.defined)):
            return Outcome(failure=Failure("missing", ", ".join(check.functions))), []
        run = run_pac if check.kind == "pac" else run_exact
        try:
            with student_for(
                self._sandbox, self._program, check, draws, check.cpu_seconds
            ) as student:
                outcome, seen = (
                    (check.test.run(student), []) if check.test else run(check, student, draws)
                )
        except Exception as error:
            return Outcome(fault=blame(error, self._assignment.source)), []
        return replace(outcome, seconds=student.seconds_used, limit_used=student.limit_used), seen
