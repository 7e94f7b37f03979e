"""What many tests share."""

import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from textwrap import dedent

from grader.course.load import load_assignment
from grader.course.locate import Course
from grader.grading.draws import Draws
from grader.grading.grade import grade
from grader.sandbox.lending import Lender
from grader.sandbox.local import LocalStudent
from grader.sandbox.program import Submission
from grader.sandbox.worker.wire import SOLUTION

ROOT = Path(__file__).resolve().parents[1]
COURSE = Course(ROOT)
SECRET = "a secret for tests"
REFERENCE = (ROOT / "reference/finite/solution.py").read_text()


@cache
def assignment(name="finite"):
    return load_assignment(COURSE, name)


@cache
def draws(name="finite", secret=SECRET):
    return Draws(name, secret, cache_bytes=200 << 20)


def submission(source):
    return Submission.of(dedent(source))


def graded(sandbox, upload, only, *, name="finite", secret=SECRET, kinds=None, cpu=None, **options):
    """Grades source text or a Submission on the problems in `only`, as "elim,erm"."""
    checks = [
        replace(check, cpu_seconds=cpu or check.cpu_seconds)
        for check in assignment(name).select(only.split(","))
        if not kinds or check.kind in kinds
    ]
    upload = submission(upload) if isinstance(upload, str) else upload
    return grade(assignment(name), upload, sandbox, draws(name, secret), checks=checks, **options)


def run(*command, cwd=ROOT, env=None, **options):
    return subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env={k: v for k, v in {**os.environ, **(env or {})}.items() if v is not None},
        capture_output=True,
        text=True,
        timeout=600,
        **options,
    )


def pacgrade(*arguments, **options):
    return run(sys.executable, "-m", "grader", *arguments, **options)


def plain(answer):
    """An answer as a problem's `read` sees it, once it has crossed the wire."""
    request = Lender().request(SOLUTION, "f", [], {}, "data", 0)
    reply = LocalStudent(f=lambda: answer).run(request)
    assert not reply.failure
    return reply.value
