"""Grades the submissions whose grades are known in advance, on all cores."""

import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from multiprocessing import get_context
from typing import Literal

from grader.course import expectations
from grader.course.known import Known, mistakes, right_answers
from grader.course.load import load_assignment
from grader.course.locate import Course
from grader.errors import AuthorError
from grader.grading.assignment import Assignment
from grader.grading.draws import Draws
from grader.grading.grade import grade
from grader.grading.record import Result
from grader.kit import starter
from grader.sandbox.launcher import Sandbox
from grader.sandbox.program import Submission

Role = Literal["reference", "right", "mistake", "starter"]
_MAX_WORKERS = 8
_CACHE_BYTES = 100 << 20


@dataclass(frozen=True)
class Entry:
    """`known` is None for the starter."""

    role: Role
    problem: str
    known: Known | None

    @property
    def label(self) -> str:
        return self.known.path.name if self.known else "starter"


@dataclass(frozen=True)
class Row:
    entry: Entry
    result: Result
    complaints: list[str]


def entries(course: Course, assignment: Assignment) -> list[Entry]:
    """A borrowed problem brings its own known submissions.

    A mistake is left out if the check that catches it carries no points here.
    """
    found = []
    for problem in dict.fromkeys(check.name.partition(".")[0] for check in assignment.checks):
        checks = assignment.select([problem])
        unused = checks[0].problem.kinds - {check.kind for check in checks}
        source = checks[0].source
        assert source
        home = source.relative_to(course.assignments).parts[0]
        solution = course.reference / home / "solution.py"
        if not solution.is_file():
            raise AuthorError(f"There is no reference solution at {solution}.")
        found.append(Entry("reference", problem, Known(problem, solution)))
        listed: list[tuple[Role, list[Known]]] = [
            ("right", right_answers(course, home)),
            ("mistake", mistakes(course, home)),
        ]
        for role, known in listed:
            own = [each for each in known if each.problem.replace("-", "_") == source.stem]
            found += [Entry(role, problem, each) for each in own if each.caught_by not in unused]
        found.append(Entry("starter", problem, None))
    return found


def rows(course: Course, name: str, listed: list[Entry], secrets: list[str]) -> Iterator[Row]:
    """One row for each secret and entry, in that order."""
    workers = min(os.cpu_count() or 1, _MAX_WORKERS, len(listed))
    pool = ProcessPoolExecutor(workers, get_context("spawn"))
    try:
        work = [(secret, entry) for secret in secrets for entry in listed]
        yield from pool.map(partial(_row, course, name), work)
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _tools(course: Course, name: str) -> tuple[Sandbox, Assignment]:
    return Sandbox("preferred", course.protected), load_assignment(course, name)


@lru_cache(maxsize=1)
def _draws(name: str, secret: str) -> Draws:
    return Draws(name, secret, cache_bytes=_CACHE_BYTES)


def _row(course: Course, name: str, job: tuple[str, Entry]) -> Row:
    secret, entry = job
    sandbox, assignment = _tools(course, name)
    if entry.known:
        submission = entry.known.submission
    else:
        submission = Submission({"solution.py": starter.source(assignment).encode()}, "solution.py")
    checks = assignment.select([entry.problem])
    result = grade(assignment, submission, sandbox, _draws(name, secret), checks=checks)
    if not entry.known:
        # An existing suite may well give points for handing in the right files.
        earned = sum(check.score for check in result.checks if check.kind != "suite")
        complaints = [f"scores {earned:g} on {entry.problem}, not 0"] if earned else []
    elif entry.role == "mistake":
        complaints = expectations.against_mistake(entry.known, result)
    else:
        complaints = expectations.against_right_answer(result)
    return Row(entry, result, complaints)
