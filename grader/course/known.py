"""The submissions in `reference/<assignment>/`, whose grades are known in advance.

`solution.py` solves every problem. `right/<problem>/*.py` and `mistakes/<problem>/*.py` each
define one problem's functions. A mistake's comments name the checks that must catch it, any that
it must pass and, if one should be given, the hint: `# caught by: exact, pac`, `# passes: adversary`
and `# hint: flipped`.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from grader.course.locate import Course, files_under
from grader.errors import AuthorError
from grader.grading.assignment import Assignment
from grader.sandbox.program import Submission
from grader.uploads.choose import MAIN
from grader.uploads.discover import submission_from_files


@dataclass(frozen=True)
class Known:
    problem: str
    path: Path

    def _comment(self, key: str) -> list[str]:
        text = self.path.read_text("utf-8-sig")
        found = re.search(rf"^# {key}: *([^\s,]+(?:, *[^\s,]+)*)", text, re.MULTILINE)
        return re.split(", *", found[1]) if found else []

    @property
    def caught_by(self) -> list[str]:
        return self._comment("caught by")

    @property
    def passes(self) -> list[str]:
        return self._comment("passes")

    @property
    def hint(self) -> str | None:
        return next(iter(self._comment("hint")), None)

    @property
    def submission(self) -> Submission:
        return Submission.of(self.path.read_bytes())

    def in_place_of(self, solved: Submission) -> Submission:
        """With the reference's other modules, as the one of its own name or else the main one."""
        if len(solved.files) == 1 and solved.main == MAIN:
            return self.submission
        namesakes = (name for name in solved.files if name.rpartition("/")[2] == self.path.name)
        replaced = {next(namesakes, solved.main): self.path.read_bytes()}
        return Submission({**solved.files, **replaced}, solved.main)


def reference(course: Course, home: str, assignment: Assignment) -> tuple[Path, Submission]:
    """The reference solution's main file, and it with the other modules that unit tests import."""
    folder = course.reference / home
    main = folder / MAIN
    if set(assignment.modules) - {"solution"}:
        files = files_under(folder, folder).items()
        own = {name: each for name, each in files if not name.startswith(("right/", "mistakes/"))}
        found = submission_from_files(own, assignment.functions, assignment.modules)
        if isinstance(found, Submission):
            return folder / found.main, found
    if not main.is_file():
        raise AuthorError(f"There is no reference solution at {main}.")
    return main, Submission.of(main.read_bytes())


def right_answers(course: Course, assignment: str) -> list[Known]:
    return _listed(course.reference / assignment / "right")


def mistakes(course: Course, assignment: str) -> list[Known]:
    return _listed(course.reference / assignment / "mistakes")


def _listed(folder: Path) -> list[Known]:
    return [Known(path.parent.name, path) for path in sorted(folder.glob("*/*.py"))]
