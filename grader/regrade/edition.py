"""The exact assignment and secret that a run grades with, from the course or from a bundle."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from grader.course.load import load_assignment, load_settings
from grader.course.locate import SUITE_FOLDER, Course, files_under, find_course
from grader.course.packaging import assignment_files
from grader.course.secret import SECRET_FILE, course_secret
from grader.course.settings import Settings
from grader.errors import InputError
from grader.grading.assignment import Assignment
from grader.policy.adjustments import ADJUSTMENTS_FILE, Adjustment, decode_adjustments
from grader.regrade.folders import unzipping


class Bundle(NamedTuple):
    """An autograder.zip. `files` is its course, and none of its engine."""

    assignment: str
    version: str
    secret: str
    adjustments: list[Adjustment]
    files: dict[str, bytes]


def read_bundle(path: Path) -> Bundle:
    with unzipping(path), ZipFile(path) as archive:
        names = archive.namelist()
        if not {"bundle.json", SECRET_FILE} <= set(names):
            raise InputError(f"{path} is not an autograder.zip that `pacgrade build` made.")
        about = json.loads(archive.read("bundle.json"))
        course = (name for name in names if name.startswith(("assignments/", "templates/")))
        embedded = archive.read(ADJUSTMENTS_FILE) if ADJUSTMENTS_FILE in names else b"[]"
        return Bundle(
            about["assignment"],
            about["version"],
            archive.read(SECRET_FILE).decode("utf-8-sig").strip(),
            decode_adjustments(embedded),
            {name: archive.read(name) for name in course if not name.endswith("/")},
        )


@contextmanager
def unpacked(files: Mapping[str, bytes]) -> Iterator[Course]:
    """A course in a private temporary folder."""
    with tempfile.TemporaryDirectory(prefix="pacgrade-course-") as folder:
        root = Path(folder).resolve()
        for name, content in files.items():
            path = (root / name).resolve()
            if not path.is_relative_to(root):
                raise InputError(f"The path {name!r} leads out of the course.")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        yield Course(root)


@dataclass(frozen=True)
class Edition:
    """`files` is a copy, so that an edit made during a run cannot reach half of the class."""

    course: Course
    settings: Settings
    assignment: Assignment
    files: dict[str, bytes]
    secret: str = field(repr=False)
    bundle: Bundle | None = field(repr=False)


@contextmanager
def open_edition(
    name: str | None, autograder: Path | None, secret_from: Path | None
) -> Iterator[Edition]:
    if autograder and secret_from:
        raise InputError("Give --autograder or --secret-from, not both.")
    path = autograder or secret_from
    bundle = read_bundle(path) if path else None
    if bundle and autograder:
        if name not in (None, bundle.assignment):
            raise InputError(f"{autograder} grades {bundle.assignment}, not {name}.")
        with unpacked(bundle.files) as course:
            yield edition_of(course, bundle.assignment, bundle.secret, bundle)
    elif name := name or (bundle.assignment if bundle else None):
        course = find_course()
        yield edition_of(course, name, bundle.secret if bundle else course_secret(course), bundle)
    else:
        known = ", ".join(find_course().names)
        raise InputError(f"Name the assignment with --assignment. There are: {known}.")


def edition_of(course: Course, name: str, secret: str, bundle: Bundle | None = None) -> Edition:
    settings = load_settings(course, name)
    files = assignment_files(course, name)
    for folder in (course.folder(name) / SUITE_FOLDER, course.root / "templates"):
        files |= files_under(folder, course.root)
    assignment = load_assignment(course, name, settings)
    return Edition(course, settings, assignment, files, secret, bundle)
