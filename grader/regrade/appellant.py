"""Whose code an appeal is about: a student in a regrade's folder, or any one upload."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack

from grader.course.locate import find_course
from grader.course.secret import course_secret
from grader.errors import InputError
from grader.grading.assignment import Assignment
from grader.grading.checks.check import Check
from grader.grading.draws import fingerprint
from grader.regrade.batch import unpacked_upload
from grader.regrade.edition import Edition, edition_of, open_edition, read_bundle, unpacked
from grader.regrade.people import Directory
from grader.regrade.records import Mark
from grader.regrade.store import STORE_FILE, open_store
from grader.sandbox.messages import Failure
from grader.sandbox.program import Submission
from grader.uploads.discover import find_submission


class Appellant(NamedTuple):
    name: str
    edition: Edition
    upload: Submission | Failure
    recorded: dict[str, Mark]


@contextmanager
def from_upload(
    path: Path, assignment: str | None, autograder: Path | None, secret_from: Path | None
) -> Iterator[Appellant]:
    if (path / STORE_FILE).exists():
        raise InputError(f"{path} is a regrade's folder. Name a student after it.")
    with open_edition(assignment, autograder, secret_from) as edition:
        upload = find_submission(path, edition.assignment.functions, edition.assignment.modules)
        yield Appellant(str(path), edition, upload, {})


@contextmanager
def from_regrade(
    out: Path, student: str, assignment: str | None, bundle: Path | None
) -> Iterator[Appellant]:
    """The files and the assignment are the very ones that the latest run graded."""
    with open_store(out) as store:
        run = store.latest().run
        if assignment not in (None, run.assignment):
            raise InputError(f"{out} holds a regrade of {run.assignment}, not of {assignment}.")
        rows = [row for row in run.rows if row.handin.name == student]
        if not rows:
            person = Directory(run.people).one(student)
            rows = [row for row in run.rows if person.key in {p.key for p in row.handin.people}]
        if len(rows) > 1:
            names = ", ".join(row.handin.name for row in rows)
            raise InputError(f"{student} has several submissions. Name one of: {names}.")
        if not (rows and rows[0].files):
            raise InputError(f"The regrade has no files of {student}'s.")
        upload = unpacked_upload(store.file(rows[0].files))
        files = msgpack.decode(store.file(run.course), type=dict[str, bytes])
    secret = read_bundle(bundle).secret if bundle else course_secret(find_course())
    if fingerprint(secret) != run.fingerprint:
        raise InputError(
            f"The regrade used another secret ({run.fingerprint}), so it cannot be replayed. "
            "Pass --secret-from with the autograder.zip that it used."
        )
    name = ", ".join(person.label for person in rows[0].handin.people)
    with unpacked(files) as course:
        yield Appellant(name, edition_of(course, run.assignment, secret), upload, rows[0].marks)


def named_checks(assignment: Assignment, typed: str | None) -> list[Check]:
    """From "problem:kind" or "problem". Without either, all."""
    problem, _, kind = (typed or "").partition(":")
    checks = assignment.select([problem] if problem else None)
    if chosen := [check for check in checks if kind in ("", check.kind)]:
        return chosen
    kinds = ", ".join(dict.fromkeys(check.kind for check in checks))
    raise InputError(f"{problem or assignment.name} has no check {kind!r}. It has: {kinds}.")
