"""An assignment as the grader sees it: problems, with the numbers that the settings give them."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from grader.errors import InputError
from grader.grading.problem import Problem
from grader.grading.record import CheckResult, Kind, Outcome, Visibility
from grader.grading.task import Group, Scenario, Task
from grader.theory.bounds import Sizes

if TYPE_CHECKING:
    from grader.grading.suite import UnitTest

_CALL_SHARE = 1 / 8
"""One call's share of the budget, so that an endless loop on one input leaves time for others."""


@dataclass(frozen=True, kw_only=True)
class Check:
    """`pac_checks` is the number of checks among which the chance of an unfair loss is divided.

    `source` is the file that defines it. A suite's check is one `test`, and a problem of its own.
    """

    name: str
    problem: Problem
    kind: Kind
    sizes: Sizes
    points: float = 1.0
    cpu_seconds: float = 30.0
    visibility: Visibility = "visible"
    factor: float = 1.5
    pac_checks: int = 1
    leaderboard: bool = False
    source: Path | None = None
    test: "UnitTest | None" = None

    @property
    def groups(self) -> list[tuple[Task, Group]]:
        return [
            (task, group)
            for task in self.problem.tasks
            for group in task.groups
            if group.kind == self.kind
        ]

    @property
    def scenarios(self) -> list[tuple[Task, Scenario]]:
        tasks = self.problem.tasks if self.kind == "pac" else []
        return [(task, scenario) for task in tasks for scenario in task.scenarios]

    @property
    def functions(self) -> list[str]:
        if self.test:
            return self.test.functions
        return list(dict.fromkeys(task.name for task, _ in (*self.groups, *self.scenarios)))

    @property
    def call_seconds(self) -> float:
        if self.kind in ("efficiency", "suite"):
            return self.cpu_seconds
        return max(self.cpu_seconds * _CALL_SHARE, min(1.0, self.cpu_seconds))

    @property
    def public_seconds(self) -> float:
        """A further budget for public draws, shrinking and hints. It affects no score."""
        return min(self.cpu_seconds, {"exact": 3.0, "suite": 0.0}.get(self.kind, 1.0))

    def result(self, outcome: Outcome) -> CheckResult:
        return CheckResult(
            problem=self.name,
            title=self.problem.title,
            kind=self.kind,
            points=self.points,
            cpu_seconds=self.cpu_seconds,
            visibility=self.visibility,
            outcome=outcome,
            number=self.test.noted("number") if self.test else None,
            tags=[str(tag) for tag in self.test.noted("tags", ())] if self.test else [],
        )


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """An exception raised under `source` is the author's."""

    name: str
    title: str
    checks: list[Check]
    source: Path
    memory_mb: int = 480

    @property
    def problems(self) -> dict[str, Problem]:
        return {check.name: check.problem for check in self.checks}

    @property
    def functions(self) -> list[str]:
        return list(dict.fromkeys(name for check in self.checks for name in check.functions))

    def select(self, problems: Collection[str] | None) -> list[Check]:
        """The checks of the named problems, or all of them. A suite goes by its file's name."""
        known = dict.fromkeys(check.name.partition(".")[0] for check in self.checks)
        for name in problems or ():
            if name not in known and name not in self.problems:
                raise InputError(
                    f"{self.name} has no problem {name!r}. It has: {', '.join(known)}."
                )
        return [
            check
            for check in self.checks
            if not problems or check.name in problems or check.name.partition(".")[0] in problems
        ]
