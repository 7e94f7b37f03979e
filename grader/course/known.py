"""The submissions in `reference/<assignment>/`, whose grades are known in advance.

`solution.py` solves every problem. `right/<problem>/*.py` and `mistakes/<problem>/*.py` each
define one problem's functions. A mistake's comments name the check that must catch it and, if one
should be given, the hint: `# caught by: exact` and `# hint: flipped`.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from grader.course.locate import Course
from grader.sandbox.program import Submission


@dataclass(frozen=True)
class Known:
    problem: str
    path: Path

    def _comment(self, key: str) -> str | None:
        found = re.search(rf"^# {key}: *(\S+)", self.path.read_text("utf-8-sig"), re.MULTILINE)
        return found[1] if found else None

    @property
    def caught_by(self) -> str | None:
        return self._comment("caught by")

    @property
    def hint(self) -> str | None:
        return self._comment("hint")

    @property
    def submission(self) -> Submission:
        return Submission({"solution.py": self.path.read_bytes()}, "solution.py")


def right_answers(course: Course, assignment: str) -> list[Known]:
    return _listed(course.reference / assignment / "right")


def mistakes(course: Course, assignment: str) -> list[Known]:
    return _listed(course.reference / assignment / "mistakes")


def _listed(folder: Path) -> list[Known]:
    return [Known(path.parent.name, path) for path in sorted(folder.glob("*/*.py"))]
