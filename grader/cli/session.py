"""One submission, ready to grade: what every front end on a person's own machine shares.

Light to import, so that the sandbox's fork server starts while NumPy and the rest are loading.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from grader.course.locate import Course, find_course
from grader.errors import InputError
from grader.sandbox.launcher import Mode, Sandbox

if TYPE_CHECKING:
    from grader.grading.assignment import Assignment
    from grader.grading.checks.check import Check
    from grader.grading.record import Result
    from grader.sandbox.messages import Failure
    from grader.sandbox.program import Submission

_CHECKS_AT_ONCE = 3
"""More would only wait for the one thread that can draw samples at a time."""


class Session(NamedTuple):
    course: Course
    assignment: Assignment
    submission: Submission | Failure
    sandbox: Sandbox

    @property
    def templates(self) -> Path:
        return self.course.root / "templates"

    def grade(
        self,
        checks: Sequence[Check] | None = None,
        *,
        secret: str | None = None,
        search: int = 1,
        progress: Callable[[Check], None] = lambda check: None,
    ) -> Result:
        """On public draws, unless there is a `secret`."""
        from grader.grading.draws import Draws
        from grader.grading.grade import grade

        return grade(
            self.assignment,
            self.submission,
            self.sandbox,
            Draws(self.assignment.name, secret),
            checks=checks,
            search=search,
            at_once=min(os.cpu_count() or 1, _CHECKS_AT_ONCE),
            progress=progress,
        )

    def text(self, result: Result, **look: Any) -> str:
        """The terminal's feedback. `look` may give `colour` and `width`."""
        from grader.feedback import terminal

        return terminal.render(result, templates=self.templates, **look)

    def page(self, result: Result) -> str:
        from grader.feedback import html

        return html.render(result, templates=self.templates)


@contextmanager
def open_session(
    path: Path | None = None,
    name: str | None = None,
    *,
    course: Course | None = None,
    mode: Mode = "preferred",
    protect: Iterable[Path] = (),
) -> Iterator[Session]:
    """The defaults suit a self-check: solution.py or this folder, and the assignment it fits."""
    course = course or find_course()
    with Sandbox(mode, [*course.protected, *protect]) as sandbox:
        from grader.course.load import load_assignment
        from grader.uploads.discover import find_submission

        path = path or default_path()
        name = name or _assignment_for(course, path)
        assignment = load_assignment(course, name)
        submission = find_submission(path, assignment.functions, assignment.modules)
        import_module("grader.feedback.terminal")  # Now, while the sandbox is still starting.
        yield Session(course, assignment, submission, sandbox)


def default_path() -> Path:
    return Path("solution.py") if Path("solution.py").is_file() else Path()


def _assignment_for(course: Course, path: Path) -> str:
    """The only assignment, or else the one with the most functions defined at `path`."""
    from grader.course.load import load_assignment
    from grader.sandbox.messages import Failure
    from grader.uploads.discover import find_submission

    names = course.names
    if len(names) == 1:
        return names[0]
    functions = {name: load_assignment(course, name).functions for name in names}
    upload = find_submission(path, [each for own in functions.values() for each in own])
    if isinstance(upload, Failure):
        reason = upload.detail
    else:
        counts = {name: _defined(upload.files[upload.main], functions[name]) for name in names}
        best = [name for name in names if counts[name] == max(counts.values())]
        if len(best) == 1:
            return best[0]
        names, reason = best, f"Cannot tell which assignment {path} is for."
    raise InputError(f"{reason} Choose an assignment with --assignment: {', '.join(names)}.")


def _defined(source: bytes, functions: Collection[str]) -> int:
    return sum(
        bool(re.search(rb"(?:def|class)\s+%b\s*[(:]" % each.encode(), source)) for each in functions
    )
