"""What every kind of check can do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from msgspec.structs import replace

from grader.grading.cases import Observation
from grader.grading.draws import Draws
from grader.grading.evidence import explain
from grader.grading.problem import Problem
from grader.grading.record import CheckResult, Evidence, Kind, Outcome, Picture, Visibility
from grader.grading.task import Group, Scenario, Task
from grader.sandbox.messages import Failure
from grader.sandbox.program import Program
from grader.sandbox.student import Student
from grader.theory.bounds import Sizes

_CALL_SHARE = 1 / 8
"""One call's share of the budget, so that an endless loop on one input leaves time for others."""
FEEDBACK_SECONDS = 12.0
"""The problems' `public_seconds` all come out of this, for one submission."""


@dataclass(frozen=True, kw_only=True)
class Check(ABC):
    """One line of the results. `source` is the file that defines it.

    An `exclusive` check takes over the grader's process, and shows the student what their code
    said. It runs alone, and before any hidden draw.
    """

    kind: ClassVar[Kind]
    exclusive: ClassVar[bool] = False
    name: str
    title: str
    points: float = 1.0
    cpu_seconds: float = 30.0
    visibility: Visibility = "visible"
    source: Path | None = None

    @property
    @abstractmethod
    def functions(self) -> list[str]:
        """The names that the student must define."""

    @property
    def modules(self) -> list[str]:
        """The names under which it imports the student's files."""
        return []

    @property
    def groups(self) -> list[tuple[Task, Group]]:
        return []

    @property
    def scenarios(self) -> list[tuple[Task, Scenario]]:
        return []

    @property
    def call_seconds(self) -> float:
        return self.cpu_seconds

    @property
    def public_seconds(self) -> float:
        """A further budget for public draws, shrinking and hints. It affects no score."""
        return 0.0

    @property
    def settings(self) -> dict[str, object]:
        """All that bears on its outcome, apart from code and draws."""
        return {
            "name": self.name,
            "kind": self.kind,
            "cpu_seconds": self.cpu_seconds,
            "functions": self.functions,
        }

    @abstractmethod
    def run(self, program: Program, draws: Draws) -> tuple[Outcome, list[Observation]]:
        """The outcome, and the calls that `evidence` can start from."""

    def evidence(
        self, program: Program, draws: Draws, seen: list[Observation] | None, seconds: float
    ) -> Evidence:
        """From public `draws`: explains the failures in `seen` or, if that is None, finds some."""
        return Evidence()

    def student(self, program: Program, draws: Draws, seconds: float) -> Student:
        hidden = draws.public is not draws
        return Student(program, hidden=hidden, seconds=seconds, call_seconds=self.call_seconds)

    def result(self, outcome: Outcome) -> CheckResult:
        return CheckResult(
            problem=self.name,
            title=self.title,
            kind=self.kind,
            points=self.points,
            cpu_seconds=self.cpu_seconds,
            visibility=self.visibility,
            outcome=outcome,
        )


@dataclass(frozen=True, kw_only=True)
class ProblemCheck(Check):
    """A check that draws inputs for a problem's functions."""

    problem: Problem
    sizes: Sizes

    @property
    def functions(self) -> list[str]:
        return list(dict.fromkeys(task.name for task, _ in (*self.groups, *self.scenarios)))

    @property
    def call_seconds(self) -> float:
        return max(self.cpu_seconds * _CALL_SHARE, min(1.0, self.cpu_seconds))

    @property
    def public_seconds(self) -> float:
        return min(self.cpu_seconds, 1.0)

    @property
    def settings(self) -> dict[str, object]:
        return vars(self.sizes) | super().settings

    @abstractmethod
    def judge(self, student: Student, draws: Draws) -> tuple[Outcome, list[Observation]]: ...

    def search(self, student: Student, draws: Draws) -> list[Observation]:
        """Public calls, among which one may fail."""
        return self.judge(student, draws)[1]

    def explain(self, student: Student, seen: list[Observation]) -> Evidence:
        return explain.as_it_is(seen)

    def pictures(self, student: Student, draws: Draws) -> list[Picture]:
        return []

    def run(self, program: Program, draws: Draws) -> tuple[Outcome, list[Observation]]:
        undefined = [name for name in self.functions if name not in program.defined]
        if undefined == self.functions:
            failure = Failure("missing", ", ".join(undefined))
            return Outcome(failure=failure, functions=self.functions), []
        with self.student(program, draws, self.cpu_seconds) as student:
            outcome, seen = self.judge(student, draws)
        timing = {"seconds": student.seconds_used, "limit_used": student.limit_used}
        return replace(outcome, functions=self.functions, **timing), seen

    def gather(self, student: Student, draws: Draws, seen: list[Observation] | None) -> Evidence:
        drawn = self.pictures(student, draws)
        student.restart()
        seen = self.search(student, draws) if seen is None else seen
        return replace(self.explain(student, seen), pictures=drawn)

    def evidence(
        self, program: Program, draws: Draws, seen: list[Observation] | None, seconds: float
    ) -> Evidence:
        if set(self.functions).isdisjoint(program.defined):
            return Evidence()
        with self.student(program, draws, seconds) as student:
            found = self.gather(student, draws, seen)
        return replace(found, seconds=student.seconds_used)

    def _own_pictures(self, student: Student, draws: Draws) -> list[Picture]:
        tasks = [task for task in self.problem.tasks if task.name in self.functions]
        return explain.pictures(self.name, tasks, self.sizes, student, draws)
