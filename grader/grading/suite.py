"""Scores one test of a gradescope-utils suite, from its decorators and without its runner."""

import io
import math
import random
import traceback
import unittest
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from grader.errors import PacgradeError
from grader.grading import proxy
from grader.grading.record import LeaderboardEntry, Outcome
from grader.sandbox.messages import printable
from grader.sandbox.student import Student

_SET_BY_TESTS = ("__score__", "__leaderboard_value__")


@dataclass(frozen=True)
class UnitTest:
    case: type[unittest.TestCase]
    method: str
    functions: list[str]

    def _layers(self) -> Iterator[Any]:
        """The test and all that it wraps: a decorator may keep its notes on any of them."""
        layer = getattr(self.case, self.method)
        while layer:
            yield layer
            layer = getattr(layer, "__wrapped__", None)

    def noted(self, name: str, default: Any = None) -> Any:
        key = f"__{name}__"
        return next((vars(each)[key] for each in self._layers() if key in vars(each)), default)

    @property
    def points(self) -> float:
        skipped = self.noted("unittest_skip") or getattr(self.case, "__unittest_skip__", False)
        return 0.0 if skipped or self.noted("leaderboard_column") else self.noted("weight", 0.0)

    @property
    def _sets_its_score(self) -> bool:
        return any(
            "set_score" in getattr(getattr(each, "__code__", None), "co_freevars", ())
            for each in self._layers()
        )

    def run(self, student: Student) -> Outcome:
        """Raises what the test raised, if that cannot be the student's doing."""
        for layer in self._layers():
            for key in _SET_BY_TESTS:
                vars(layer).pop(key, None)
        # Seeded, so that the same code gets the same grade.
        random.seed(0)
        np.random.seed(0)
        report, printed = _Report(), io.StringIO()
        with (
            proxy.connected(student) as connection,
            redirect_stdout(printed),
            redirect_stderr(printed),
            suppress(proxy.Stopped),
        ):
            unittest.TestSuite([self.case(self.method)]).run(report)
        for error in report.raised:
            unprovoked = not connection.calls and not isinstance(error, AssertionError)
            if isinstance(error, Exception) and (unprovoked or isinstance(error, PacgradeError)):
                raise error
        passed = not (report.raised or report.skipped or connection.failure)
        passed &= not report.unexpectedSuccesses
        credit = self._credit(passed)
        lines = [printed.getvalue(), *report.lines(), connection.traceback * (not passed)]
        if hidden := self.noted("hide_errors"):
            return Outcome(credit=credit, message="" if passed else str(hidden))
        return Outcome(
            credit=credit,
            failure=connection.failure,
            message=printable("\n".join(filter(None, lines)).strip()),
            leaderboard=self._leaderboard() if passed else [],
        )

    def _credit(self, passed: bool) -> float:
        if not self.points:
            return float(passed or bool(self.noted("unittest_skip")))
        if not self._sets_its_score:
            return float(passed)
        score = float(self.noted("score", 0.0))
        return min(max(score / self.points, 0.0), 1.0) if math.isfinite(score) else 0.0

    def _leaderboard(self) -> list[LeaderboardEntry]:
        column, value = self.noted("leaderboard_column"), self.noted("leaderboard_value")
        if isinstance(value, Real) and math.isfinite(value):
            value = float(value)
        elif isinstance(value, str):
            value = printable(value)
        else:
            return []
        return [LeaderboardEntry(str(column), value, self.noted("leaderboard_sort_order"))]


class _Report(unittest.TestResult):
    """Keeps the exceptions themselves: a formatted traceback would show the test's source."""

    def __init__(self) -> None:
        super().__init__()
        self.raised: list[BaseException] = []

    def addError(self, test: Any, err: Any) -> None:
        self.raised.append(err[1])

    addFailure = addError

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            self.addError(test, err)

    def lines(self) -> list[str]:
        shown = [each for each in self.raised[:3] if not isinstance(each, proxy.Stopped)]
        return [
            *("".join(traceback.format_exception_only(each)).strip() for each in shown),
            *(f"Skipped: {reason}" for _, reason in self.skipped),
        ]
