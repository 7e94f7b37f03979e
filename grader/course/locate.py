"""Finds the course that a command is about. Light to import."""

from dataclasses import dataclass
from pathlib import Path

from grader.errors import InputError

SETTINGS_FILE = "assignment.toml"
SUITE_FOLDER = "tests"
PACKAGE = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Course:
    """A folder with `assignments/` and, except in a student's kit, `reference/`."""

    root: Path

    @property
    def assignments(self) -> Path:
        return self.root / "assignments"

    @property
    def reference(self) -> Path:
        return self.root / "reference"

    @property
    def installed(self) -> bool:
        """Whether this is the copy inside the package, which is not for changing."""
        return self.root.is_relative_to(PACKAGE)

    @property
    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.assignments.glob(f"*/{SETTINGS_FILE}"))

    @property
    def protected(self) -> list[Path]:
        """What student code must not read."""
        return list(dict.fromkeys([self.root, shipped_course().root]))

    def folder(self, name: str) -> Path:
        if name not in self.names:
            known = ", ".join(self.names) or "none"
            raise InputError(f"There is no assignment {name!r} in {self.root}. There are: {known}.")
        return self.assignments / name


def shipped_course() -> Course:
    """The copy inside an installed package, or else the checkout that the package is part of."""
    inside = PACKAGE / "shipped"
    return Course(inside if inside.is_dir() else PACKAGE.parent)


def find_course(start: Path | None = None) -> Course:
    """The nearest course at or above the working folder; outside any, the shipped one."""
    start = (start or Path.cwd()).resolve()
    courses = (Course(folder) for folder in (start, *start.parents))
    return next((each for each in courses if each.names), None) or shipped_course()


def files_under(folder: Path, base: Path) -> dict[str, bytes]:
    """Contents by path from `base`, without caches and hidden files."""
    return {
        path.relative_to(base).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(
            part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts
        )
    }
