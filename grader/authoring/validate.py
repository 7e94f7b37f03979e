"""Proves an assignment fit to release."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from grader.authoring import matrix
from grader.authoring.constants import easy_scenarios
from grader.authoring.leaks import leaks
from grader.authoring.promises import Promises, promises
from grader.course.load import load_assignment, load_settings
from grader.course.locate import Course
from grader.feedback import gradescope, html, terminal
from grader.grading.assignment import Assignment
from grader.grading.checks.pac import PacCheck
from grader.kit.build import build_kit
from grader.sandbox.launcher import Sandbox

_TIGHT = 0.5
"""A right answer that uses this share of a time limit may pass it on a slower machine."""


@dataclass
class Validation:
    """`rows` are the first secret's. Any of `errors` stops a release; `warnings` do not."""

    rows: list[matrix.Row] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    promises: Promises | None = None


def validate(
    course: Course,
    name: str,
    secrets: list[str],
    only: Collection[str] | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Validation:
    """The first of `secrets` is the course's own."""
    settings = load_settings(course, name)
    assignment = load_assignment(course, name, settings)
    assignment.select(only)
    listed = [
        each for each in matrix.entries(course, assignment) if not only or each.problem in only
    ]
    problems = dict.fromkeys(each.problem for each in listed)
    listed += [each for problem in problems for each in matrix.probes(assignment, problem)]
    found = Validation()
    for done, row in enumerate(matrix.rows(course, name, listed, secrets)):
        progress(done + 1, len(listed) * len(secrets))
        if done < len(listed) and not row.entry.junk:
            found.rows.append(row)
        _note(row, found)
    found.errors = list(dict.fromkeys(found.errors))
    found.warnings = list(dict.fromkeys(found.warnings))
    if any(row.result.faults for row in found.rows):
        return found  # What follows would run the same faulty code.
    _try_templates(course, found.rows)
    found.warnings += _easy(course, assignment, found.rows)
    found.errors += leaks(build_kit(course, name), course, secrets[0])
    found.promises = promises(assignment, settings)
    if found.promises.worst_seconds > found.promises.limit_seconds:
        found.errors.append(
            "a run could outlast Gradescope's limit: lower some cpu_seconds, or raise "
            "timeout_minutes or cpus here and on Gradescope"
        )
    return found


def _note(row: matrix.Row, found: Validation) -> None:
    entry = row.entry
    if entry.junk:
        found.warnings += [
            f'{entry.problem}: code that returns {entry.junk} would be "not graded", and not lose '
            f"points. Read its answers with `answers` ({each.detail})"
            for each in row.result.faults[:1]
        ]
        return
    if (
        entry.role == "starter"
        and row.result.max_score
        and row.result.passed
        and not row.complaints
    ):
        found.warnings.append(f"the starter passes every test of {entry.problem}")
    if faults := [f"the {each.whose}'s fault: {each.detail}" for each in row.result.faults]:
        found.errors += faults
        return
    where = f"{entry.problem}: {entry.role} {entry.label}" if entry.known else "the starter"
    found.errors += [f"{where} {complaint}" for complaint in row.complaints]
    if entry.role in ("reference", "right"):
        found.warnings += [
            f"{where} uses over half of a time limit of the {check.kind} check"
            for check in row.result.checks
            if check.outcome.limit_used > _TIGHT
        ]


def _try_templates(course: Course, rows: list[matrix.Row]) -> None:
    """Raises AuthorError now, for a template that would otherwise fail on a student's result."""
    if (templates := course.root / "templates").is_dir():
        for row in rows:
            terminal.render(row.result, templates=templates)
            for render in (html.render, gradescope.results):
                render(row.result, templates=templates, pictures=False)


def _easy(course: Course, assignment: Assignment, rows: list[matrix.Row]) -> list[str]:
    with Sandbox("preferred", course.protected) as sandbox:
        return [
            warning
            for row in rows
            if row.entry.role == "reference" and not row.complaints
            for check in assignment.select([row.entry.problem])
            if isinstance(check, PacCheck)
            for warning in easy_scenarios(assignment, check, row.entry.submission, sandbox)
        ]
