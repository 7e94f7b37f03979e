"""An assignment as the grader sees it: its checks, with the numbers that the settings give them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import InputError
from grader.grading.checks.check import Check
from grader.grading.problem import Problem
from grader.sandbox.program import Needs


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """An exception raised under `source` is the author's.

    Unit tests are among `checks`, but are not `problems`. `packages` are the modules that
    students may import beyond the usual ones.
    """

    name: str
    title: str
    checks: list[Check]
    source: Path
    problems: dict[str, Problem] = field(default_factory=dict)
    packages: list[str] = field(default_factory=list)
    memory_mb: int = 480

    @property
    def functions(self) -> list[str]:
        return list(dict.fromkeys(name for check in self.checks for name in check.functions))

    @property
    def modules(self) -> list[str]:
        return sorted({name for check in self.checks for name in check.modules})

    @property
    def needs(self) -> Needs:
        return Needs(self.functions, self.modules, self.packages, self.memory_mb)

    def select(self, problems: Collection[str] | None) -> list[Check]:
        """The checks of the named problems, or all of them. A suite goes by its file's name."""
        known = dict.fromkeys(check.name.partition(".")[0] for check in self.checks)
        for name in problems or ():
            if name not in known and all(check.name != name for check in self.checks):
                raise InputError(
                    f"{self.name} has no problem {name!r}. It has: {', '.join(known)}."
                )
        return [
            check
            for check in self.checks
            if not problems or check.name in problems or check.name.partition(".")[0] in problems
        ]
