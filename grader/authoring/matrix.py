"""Grades the submissions whose grades are known in advance, on all cores."""

import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from multiprocessing import get_context
from typing import Literal

from grader.course import expectations
from grader.course.known import Known, mistakes, reference, right_answers
from grader.course.load import load_assignment
from grader.course.locate import Course
from grader.grading.assignment import Assignment
from grader.grading.draws import Draws
from grader.grading.grade import grade
from grader.grading.record import Result
from grader.kit import starter
from grader.sandbox.launcher import Sandbox
from grader.sandbox.program import Submission

Role = Literal["reference", "right", "mistake", "starter", "probe"]
_JUNK = ("None", "'text'", "[0, 1, 2]")
_MAX_WORKERS = 8
_CACHE_BYTES = 100 << 20


@dataclass(frozen=True)
class Entry:
    """`known` is None for the starter, and for a probe, whose functions all return `junk`."""

    role: Role
    problem: str
    submission: Submission
    known: Known | None = None
    junk: str = ""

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

    A mistake is left out if no check that catches it carries points here.
    """
    found = []
    blank = starter.source(assignment)
    for problem in dict.fromkeys(check.name.partition(".")[0] for check in assignment.checks):
        checks = assignment.select([problem])
        kinds = assignment.problems[problem].kinds if problem in assignment.problems else set()
        unused = kinds - {check.kind for check in checks}
        source = checks[0].source
        assert source
        home = source.relative_to(course.assignments).parts[0]
        main, solved = reference(course, home, assignment)
        found.append(Entry("reference", problem, solved, Known(problem, main)))
        listed: list[tuple[Role, list[Known]]] = [
            ("right", right_answers(course, home)),
            ("mistake", mistakes(course, home)),
        ]
        for role, known in listed:
            for each in known:
                own = each.problem.replace("-", "_") == (source.stem if kinds else problem)
                if own and not (each.caught_by and set(each.caught_by) <= unused):
                    found.append(Entry(role, problem, each.in_place_of(solved), each))
        found.append(Entry("starter", problem, Submission.of(blank)))
    return found


def probes(assignment: Assignment, problem: str) -> list[Entry]:
    """Submissions that answer nonsense, for a problem whose play is handed their answers."""
    tasks = assignment.problems[problem].tasks if problem in assignment.problems else []
    return [
        Entry("probe", problem, Submission.of(starter.source(assignment, junk)), junk=junk)
        for junk in _JUNK
        if any(task.play for task in tasks)
    ]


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
    checks = assignment.select([entry.problem])
    result = grade(assignment, entry.submission, sandbox, _draws(name, secret), checks=checks)
    if not entry.known:
        # An existing suite may well give points for handing in the right files.
        earned = sum(check.score for check in result.checks if check.kind != "suite")
        complaints = [f"scores {earned:g} on {entry.problem}, not 0"] if earned else []
    elif entry.role == "mistake":
        complaints = expectations.against_mistake(entry.known, result)
    else:
        complaints = expectations.against_right_answer(result)
    return Row(entry, result, complaints)
