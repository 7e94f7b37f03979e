"""The check that is one of the staff's own unit tests."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from grader.grading.cases import Observation
from grader.grading.checks.check import Check
from grader.grading.draws import Draws
from grader.grading.record import CheckResult, Outcome
from grader.grading.suites.unit_test import TestGroup, UnitTest
from grader.sandbox.program import Program

_outcomes: WeakKeyDictionary[Program, dict[TestGroup, dict[str, Outcome]]] = WeakKeyDictionary()


@dataclass(frozen=True, kw_only=True)
class UnitTestCheck(Check):
    """`names` are what its file takes from the student's modules, and `imports` those modules.

    It is `repeated` if a private test that follows it may count on its having run.
    """

    kind = "suite"
    exclusive = True
    test: UnitTest
    group: TestGroup
    names: list[str]
    imports: list[str]
    repeated: bool = False

    @property
    def functions(self) -> list[str]:
        return self.names

    @property
    def modules(self) -> list[str]:
        return self.imports

    @property
    def public_seconds(self) -> float:
        return self.cpu_seconds if self.repeated else 0.0

    @property
    def settings(self) -> dict[str, object]:
        return super().settings | {
            "modules": self.imports,
            "suite": self.group.suite.digest,
            "after": [test.method for test in self.group.tests],
        }

    def run(self, program: Program, draws: Draws) -> tuple[Outcome, list[Observation]]:
        """Its whole group is run, so that its outcome is the same whichever tests were chosen."""
        known = _outcomes.setdefault(program, {})
        if self.group not in known:
            known[self.group] = self.group.run(program, self.cpu_seconds)
        return replace(known[self.group][self.test.method], functions=self.names), []

    def result(self, outcome: Outcome) -> CheckResult:
        tags = [str(tag) for tag in self.test.noted("tags", ())]
        return replace(super().result(outcome), number=self.test.noted("number"), tags=tags)
