"""Runs and scores the tests of a gradescope-utils suite, by their decorators."""

import io
import math
import random
import traceback
import unittest
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from grader.grading.faults import blame, place_of
from grader.grading.record import LeaderboardEntry, Outcome
from grader.grading.suites.conversation import TestConversation
from grader.grading.suites.suite import Suite
from grader.sandbox.messages import Failure, Stopped, printable
from grader.sandbox.program import Program
from grader.sandbox.student import Student
from grader.sandbox.worker.crashes import scrub

_MAX_PRINTED = 2000


@dataclass(frozen=True)
class UnitTest:
    """One test method, and what its decorators say."""

    case: type[unittest.TestCase]
    method: str

    def _layers(self) -> Iterator[Any]:
        """The test and all that it wraps: a decorator may keep its notes on any of them."""
        layer = getattr(self.case, self.method, None)
        while layer:
            yield layer
            layer = getattr(layer, "__wrapped__", None)

    def noted(self, name: str, default: Any = None) -> Any:
        key = f"__{name}__"
        return next((vars(each)[key] for each in self._layers() if key in vars(each)), default)

    @property
    def skipped(self) -> bool:
        return bool(self.noted("unittest_skip") or getattr(self.case, "__unittest_skip__", False))

    @property
    def points(self) -> float:
        return (
            0.0 if self.skipped or self.noted("leaderboard_column") else self.noted("weight", 0.0)
        )

    @property
    def sets_its_score(self) -> bool:
        return any(
            "set_score" in getattr(getattr(each, "__code__", None), "co_freevars", ())
            for each in self._layers()
        )

    @property
    def code(self) -> CodeType:
        codes: list[CodeType] = [
            each.__code__ for each in self._layers() if hasattr(each, "__code__")
        ]
        return codes[-1]


@dataclass
class _Events:
    """What happened in one test, or in the set-up before the first."""

    raised: list[BaseException] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    failure: Failure | None = None
    fault: Exception | None = None
    passed: bool = True


@dataclass(frozen=True)
class TestGroup:
    """Tests that share a process: those of a class with `setUpClass`, or else one alone.

    `tests` are as they were listed. The class is found again by `class_name` for each run. A
    `private` group runs as hidden draws do, so that no visible test can repeat its input.
    """

    __test__ = False
    suite: Suite
    path: Path
    class_name: str
    tests: tuple[UnitTest, ...]
    private: bool

    def run(self, program: Program, seconds: float) -> dict[str, Outcome]:
        """By method. Each has `seconds`; if one ends the process, the rest get another."""
        outcomes: dict[str, Outcome] = {}
        while remaining := [test for test in self.tests if test.method not in outcomes]:
            with Student(
                program, hidden=self.private, seconds=seconds, call_seconds=seconds
            ) as student:
                outcomes |= _Run(self, program, student, seconds).outcomes(remaining)
        return outcomes


class _Run(unittest.TestResult):
    """Keeps the exceptions themselves: a formatted traceback would show the test's source."""

    def __init__(
        self, group: TestGroup, program: Program, student: Student, seconds: float
    ) -> None:
        super().__init__()
        self._group, self._program, self._student = group, program, student
        self._seconds, self._spent = seconds, 0.0
        self._conversation = TestConversation(student, group.suite.data_files())
        self._printed = io.StringIO()
        self._events = _Events()
        self._found: dict[str, Outcome] = {}

    def outcomes(self, tests: list[UnitTest]) -> dict[str, Outcome]:
        group, self._waiting = self._group, {test.method: test for test in tests}
        self._case = tests[0].case
        with (
            group.suite.running(group.path, self._conversation, self._program.submission) as load,
            redirect_stdout(self._printed),
            redirect_stderr(self._printed),
        ):
            try:
                _seed()
                self._case = getattr(load(), group.class_name)
                _seed()
                unittest.TestSuite(self._case(test.method) for test in tests).run(self)
            except (Exception, Stopped, SystemExit) as error:
                self._note(error)
            if not self._found:  # Its set-up failed, or else this is the only test.
                events = self._collect()
                return {test.method: self._outcome(test, events) for test in tests}
        return self._found

    def stopTest(self, test: Any) -> None:
        super().stopTest(test)
        if len(self._waiting) > 1:  # A lone test also answers for what is torn down after it.
            listed = self._waiting[test._testMethodName]
            self._found[listed.method] = self._outcome(listed, self._collect())
            self._start_afresh()

    def _start_afresh(self) -> None:
        self._events, self._spent = _Events(), self._student.seconds_used
        conversation = self._conversation
        conversation.failure, conversation.fault, conversation.traceback = None, None, ""
        self._printed.seek(0)
        self._printed.truncate()
        if conversation.ended:
            self.stop()

    def addError(self, test: Any, err: Any) -> None:
        self._note(err[1])

    addFailure = addError

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            self._note(err[1])

    def addSkip(self, test: Any, reason: str) -> None:
        self._events.passed = False
        self._events.lines.append(f"Skipped: {reason}")

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        """It passes."""

    def addUnexpectedSuccess(self, test: Any) -> None:
        self._events.passed = False

    def _note(self, error: BaseException) -> None:
        events = self._events
        events.passed = False
        if isinstance(error, Stopped):
            events.raised.append(error)
            return
        # The student's names can be of the wrong kind even if none was called.
        mistaken = self._conversation.talked and isinstance(error, TypeError | AttributeError)
        provoked = self._conversation.calls or mistaken or isinstance(error, AssertionError)
        if isinstance(error, Exception) and not provoked:
            events.fault = events.fault or error
        if len(events.raised) < 3:
            events.raised.append(error)
            events.lines.append(_summary(error))

    def _collect(self) -> _Events:
        events, conversation = self._events, self._conversation
        events.failure, events.fault = conversation.failure, conversation.fault or events.fault
        events.passed &= not events.failure
        conversation.ended |= not self._student.new_budget()
        return events

    def _outcome(self, listed: UnitTest, events: _Events) -> Outcome:
        source = self._group.suite.folder.parents[1]
        if events.fault:
            return Outcome(fault=blame(events.fault, source))
        live, passed = UnitTest(self._case, listed.method), events.passed
        ran = self._case is not listed.case
        seconds = self._student.seconds_used - self._spent
        undefined = ", ".join(sorted(self._conversation.undefined & {*listed.code.co_names}))
        if undefined and not (passed or events.failure):  # As when it is given to assertRaises.
            events = replace(events, failure=Failure("missing", undefined))
        lines = [self._printed.getvalue()[:_MAX_PRINTED], *events.lines]
        lines += [] if passed else [self._conversation.traceback]
        message = printable(scrub("\n".join(filter(None, lines)).strip(), ""))
        frames = [f for each in events.raised[:1] for f in traceback.extract_tb(each.__traceback__)]
        where = place_of(
            [
                (listed.code.co_filename, listed.code.co_firstlineno),
                *((f.filename, f.lineno) for f in frames),
            ],
            source,
        )
        hidden = listed.noted("hide_errors")
        return Outcome(
            credit=_credit(listed, live.noted("score", 0.0) if ran else 0.0, passed),
            failure=None if hidden else events.failure,
            message=("" if passed else str(hidden)) if hidden else message,
            for_staff=f"{where}: {message}",
            leaderboard=_leaderboard(live) if passed and not hidden else [],
            seconds=seconds,
            limit_used=seconds / self._seconds,
        )


def _seed() -> None:
    """So that the same code gets the same grade."""
    random.seed(0)
    np.random.seed(0)


def _summary(error: BaseException) -> str:
    text = ""
    with suppress(Exception, Stopped):  # It may ask an object of the student's for its text.
        text = str(error)[:_MAX_PRINTED]
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def _credit(test: UnitTest, score: Any, passed: bool) -> float:
    if not test.points:
        return float(passed or test.skipped)
    if not test.sets_its_score:
        return float(passed)
    number = _finite(score)
    return 0.0 if number is None else min(max(number / test.points, 0.0), 1.0)


def _finite(value: Any) -> float | None:
    """A test may pass on whatever student code gave it."""
    with suppress(Exception, Stopped):
        return number if math.isfinite(number := float(value)) else None
    return None


def _leaderboard(test: UnitTest) -> list[LeaderboardEntry]:
    column, value = test.noted("leaderboard_column"), test.noted("leaderboard_value")
    if isinstance(value, str):
        value = printable(value)
    elif not isinstance(value, Real) or (value := _finite(value)) is None:
        return []
    return [LeaderboardEntry(str(column), value, test.noted("leaderboard_sort_order"))]
