"""The one grading function behind the self-check, Gradescope and regrades."""

import sys
import time
from collections.abc import Callable, Sequence

import numpy
from msgspec.structs import replace

from grader.grading.assignment import Assignment
from grader.grading.cases import Observation
from grader.grading.checks.check import FEEDBACK_SECONDS, Check
from grader.grading.draws import Draws
from grader.grading.evidence import hints
from grader.grading.faults import blame
from grader.grading.record import Evidence, Outcome, Result
from grader.sandbox.launcher import Sandbox
from grader.sandbox.messages import Failure
from grader.sandbox.program import Program, Submission
from grader.version import __version__

VERSIONS = {"pacgrade": __version__, "python": sys.version.split()[0], "numpy": numpy.__version__}
_SLOW_CHECK_SECONDS = 0.05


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
    one process leave files for the next. Up to `at_once` checks run side by side, each in a process
    of its own, and `progress` is told of each as it starts.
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
    with Program(sandbox, submission, assignment.needs) as program:
        result = replace(
            result, graded_file=submission.main, notes=program.notes, imports=program.imports
        )
        if program.failure:
            return _unloadable(result, checks, program.failure)
        job = _Job(assignment, program, draws, search, progress)
        outcomes = job.outcomes(checks, public_first or not program.isolated, at_once)
    results = [check.result(outcome) for check, outcome in zip(checks, outcomes, strict=True)]
    return replace(result, checks=results, seconds=time.monotonic() - began)


def _unloadable(result: Result, checks: Sequence[Check], failure: Failure) -> Result:
    outcome = Outcome(failure=failure, evidence=Evidence(hint=hints.from_failure(failure)))
    return replace(result, failure=failure, checks=[check.result(outcome) for check in checks])


class _Job:
    def __init__(
        self,
        assignment: Assignment,
        program: Program,
        draws: Draws,
        search: int,
        progress: Callable[[Check], None],
    ) -> None:
        self._assignment, self._program, self._draws = assignment, program, draws
        self._search, self._progress = search, progress
        self._hidden = draws.public is not draws
        self._feedback_seconds = FEEDBACK_SECONDS

    def outcomes(self, checks: Sequence[Check], public_first: bool, at_once: int) -> list[Outcome]:
        alone = [self._exclusive_outcome(check) for check in checks if check.exclusive]
        others = [check for check in checks if not check.exclusive]
        early: list[Evidence | None] = [None] * len(others)
        if self._hidden and public_first:
            # Those that explain the most go first, in case the time for feedback runs out.
            for at in sorted(range(len(others)), key=lambda at: -others[at].public_seconds):
                early[at] = self._evidence(others[at], self._draws.public, None)
            self._program.end_public()
        # Where processes share files, running two at once would let them talk. And each that
        # runs at once needs a load of its own.
        if (self._hidden and not self._program.isolated) or not self._program.loads_quickly:
            at_once = 1
        first, rest = iter(alone), iter(self._side_by_side(others, early, at_once))
        return [next(first if check.exclusive else rest) for check in checks]

    def _side_by_side(
        self, checks: list[Check], early: list[Evidence | None], at_once: int
    ) -> list[Outcome]:
        """One at a time until the student's code proves slow: threads only hold up quick code."""
        done: list[Outcome] = []
        for check, evidence in zip(checks, early, strict=True):
            if at_once > 1 and done and done[-1].seconds > _SLOW_CHECK_SECONDS:
                break
            done.append(self._outcome(check, evidence))
        else:
            return done
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(at_once)
        try:
            return done + list(pool.map(self._outcome, checks[len(done) :], early[len(done) :]))
        finally:
            # After Ctrl-C the running checks end when the sandbox closes.
            pool.shutdown(wait=False, cancel_futures=True)

    def _exclusive_outcome(self, check: Check) -> Outcome:
        self._progress(check)
        return self._run(check, self._draws.public)[0]

    def _outcome(self, check: Check, early: Evidence | None) -> Outcome:
        self._progress(check)
        draws = self._draws
        outcome, seen = self._run(check, draws)
        if not self._hidden:
            for series in range(1, self._search):
                if outcome.credit < 1:
                    break
                draws = Draws(self._assignment.name, series=series)
                outcome, seen = self._run(check, draws)
            return replace(outcome, evidence=self._evidence(check, draws, seen))
        needs_example = bool(outcome.failure_kinds - {"unwritten", "missing"})
        found = early or self._evidence(check, draws.public, None if needs_example else [])
        if not needs_example:
            found = replace(found, example=None, hint=None)
        return replace(outcome, evidence=found)

    def _run(self, check: Check, draws: Draws) -> tuple[Outcome, list[Observation]]:
        try:
            return check.run(self._program, draws)
        except Exception as error:
            return Outcome(fault=blame(error, self._assignment.source)), []

    def _evidence(self, check: Check, draws: Draws, seen: list[Observation] | None) -> Evidence:
        seconds = min(check.public_seconds, self._feedback_seconds)
        if seconds <= 0:
            return Evidence()
        try:
            found = check.evidence(self._program, draws, seen, seconds)
        except Exception as error:
            found = Evidence(fault=blame(error, self._assignment.source), seconds=seconds)
        self._feedback_seconds -= found.seconds
        return found
