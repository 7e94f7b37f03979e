"""An assignment as the grader sees it: problems, with the numbers that the settings give them."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from grader.errors import InputError
from grader.grading.problem import Problem
from grader.grading.record import CheckResult, Kind, Outcome, Visibility
from grader.grading.task import Group, Scenario, Task
from grader.theory.bounds import Sizes

_CALL_SHARE = 1 / 8
"""One call's share of the budget, so that an endless loop on one input leaves time for others."""


@dataclass(frozen=True, kw_only=True)
class Check:
    """`pac_checks` is the number of checks among which the chance of an unfair loss is divided."""

    name: str
    problem: Problem
    kind: Kind
    sizes: Sizes
    points: float = 1.0
    cpu_seconds: float = 30.0
    visibility: Visibility = "visible"
    factor: float = 1.5
    pac_checks: int = 1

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
        return list(dict.fromkeys(task.name for task, _ in (*self.groups, *self.scenarios)))

    @property
    def call_seconds(self) -> float:
        if self.kind == "efficiency":
            return self.cpu_seconds
        return max(self.cpu_seconds * _CALL_SHARE, min(1.0, self.cpu_seconds))

    @property
    def public_seconds(self) -> float:
        """A further budget for public draws, shrinking and hints. It affects no score."""
        return min(self.cpu_seconds, 3.0 if self.kind == "exact" else 1.0)

    def result(self, outcome: Outcome) -> CheckResult:
        return CheckResult(
            problem=self.name,
            title=self.problem.title,
            kind=self.kind,
            points=self.points,
            cpu_seconds=self.cpu_seconds,
            visibility=self.visibility,
            outcome=outcome,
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
        """The checks of the named problems, or all of them."""
        for name in problems or ():
            if name not in self.problems:
                known = ", ".join(self.problems)
                raise InputError(f"{self.name} has no problem {name!r}. It has: {known}.")
        return [check for check in self.checks if not problems or check.name in problems]
