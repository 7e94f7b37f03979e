"""Makes a new course, or a new assignment in one."""

import re
import shutil
from pathlib import Path

from grader.course.locate import Course, shipped_course
from grader.course.secret import SECRET_FILE, pin_secret
from grader.errors import InputError

_EXAMPLE = Path(__file__).with_name("example")


def init_course(folder: Path) -> Course:
    course = Course(folder.resolve())
    for path in (course.assignments, course.reference):
        if path.exists():
            raise InputError(f"{path} exists already. Choose another folder.")
    _copy(shipped_course().assignments, course.assignments)
    _copy(shipped_course().reference, course.reference)
    with (course.root / ".gitignore").open("a", encoding="utf-8") as ignored:
        # A built autograder.zip holds the secret too.
        ignored.write(f"\n{SECRET_FILE}*\nautograder.zip\n__pycache__/\n")
    pin_secret(course)
    return course


def new_assignment(course: Course, name: str) -> list[Path]:
    if course.installed:
        raise InputError("This folder is not in a course. Make one with `pacgrade init DIR`.")
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*", name, re.ASCII):
        raise InputError(f"{name!r} cannot name an assignment: use letters, digits and hyphens.")
    folders = [course.assignments / name, course.reference / name]
    for folder in filter(Path.exists, folders):
        raise InputError(f"{folder} exists already.")
    for folder in folders:
        _copy(_EXAMPLE / folder.parent.name, folder)
    return folders


def _copy(source: Path, destination: Path) -> None:
    # Without modes, which in an installed package may be read-only.
    for path in source.rglob("*"):
        if path.is_file() and "__pycache__" not in path.parts:
            copy = destination / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
