"""The self-check as pytest tests, so that an IDE can run each check alone."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from grader.cli.session import Session, open_session
from grader.course.load import load_assignment
from grader.course.locate import find_course
from grader.grading.checks.check import Check


def checks_as_tests(name: str, *, beside: str) -> Callable[..., None]:
    """A test function for the solution in the same folder as the file `beside`."""
    folder = Path(beside).resolve().parent
    course = find_course(folder)
    checks = load_assignment(course, name).checks

    @cache
    def session_for(config: pytest.Config) -> Session:
        stack = ExitStack()
        config.add_cleanup(stack.close)
        path = folder / "solution.py" if (folder / "solution.py").is_file() else folder
        return stack.enter_context(open_session(path, name, course=course))

    @pytest.mark.parametrize("check", checks, ids=lambda check: f"{check.name}-{check.kind}")
    def test_solution(check: Check, pytestconfig: pytest.Config) -> None:
        session = session_for(pytestconfig)
        result = session.grade([check])
        if not result.passed:
            pytest.fail(session.text(result), pytrace=False)
        print(session.text(result))

    return test_solution
