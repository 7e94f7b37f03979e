from html import unescape

import pytest
from support import COURSE, graded

from grader.feedback import gradescope, html, terminal
from grader.grading.record import CheckResult, Result, ScenarioResult


class Records:
    """Builds results that would be slow to provoke, and renders any result in every way."""

    @staticmethod
    def check(outcome, kind="exact", **fields):
        usual = {"problem": "elim", "title": "ELIM", "points": 10, "visibility": "visible"}
        return CheckResult(kind=kind, outcome=outcome, cpu_seconds=5, **usual | fields)

    @staticmethod
    def scenario(verdict, trials=46, failures=0, **fields):
        usual = {
            "name": "uniform",
            "description": "Fair bits.",
            "error_bins": (trials - failures, 0, 0, 0, failures, *[0] * 8),
            "examples": 243,
        }
        return ScenarioResult(
            eps=0.1, delta=0.1, verdict=verdict, trials=trials, failures=failures, **usual | fields
        )

    @staticmethod
    def result(*checks, **fields):
        usual = {"fingerprint": "f00d", "graded_file": "solution.py", "title": "Finite"}
        return Result(assignment="finite", versions={}, checks=list(checks), **usual | fields)

    @staticmethod
    def texts(result):
        """The terminal's, the report's and Gradescope's, unescaped and each on one line."""
        results = gradescope.results(result, pictures=False)
        outputs = [results["output"], *(unescape(test["output"]) for test in results["tests"])]
        page = unescape(html.render(result, pictures=False))
        return [
            " ".join(each.split()) for each in (terminal.render(result), page, " ".join(outputs))
        ]


@pytest.fixture(scope="session")
def records():
    return Records


@pytest.fixture(scope="session")
def flipped_source():
    return (COURSE.reference / "finite/mistakes/elim/flipped.py").read_text()


@pytest.fixture(scope="session")
def flipped(sandbox, flipped_source):
    return graded(sandbox, flipped_source, "elim")
