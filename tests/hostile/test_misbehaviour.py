"""No misbehaviour gains a point, sees a hidden draw in feedback or touches another's grade."""

import csv
import json
import os
from pathlib import Path

import misbehaviour
import psutil
import pytest
from bundles import AS_IN_DOCKER, submit, unpack
from support import SECRET, run, submission

from grader.course.bundle import build_bundle
from grader.course.load import load_assignment
from grader.course.locate import Course
from grader.feedback import terminal, troubles
from grader.grading.draws import Draws
from grader.grading.grade import grade

SMALL = Course(Path(__file__).with_name("course"))
ASSIGNMENT = load_assignment(SMALL, "small")
HONEST = (SMALL.reference / "small/solution.py").read_text()
HOARD = f"pacgrade-test-hoard-{os.getpid()}"
WORDS = {
    "blocked": "waited without computing",
    "crash": "raised an exception",
    "disk": "too many files",
    "exit": "ended the program",
    "flood": "printed so much",
    "garbled": "wrote to the channel",
    "invalid": "Invalid answer: Expected",
    "memory": "ran out of memory",
    "oversized": "far larger",
    "signal": "Segmentation fault",
    "timeout": "ran out of time",
    "wrong": "wrong answer",
}


def inputs(secret):
    check = ASSIGNMENT.checks[0]
    return [case.arguments[0] for case in check.cases(*check.groups[0], Draws("small", secret))]


def sources(**places):
    constants = {
        key: value if isinstance(value, int) else str(value) for key, value in places.items()
    }
    return {
        name: misbehaviour.source(name, PUBLIC=inputs(None), HOARD=HOARD, **constants)
        for name in misbehaviour.KINDS
    }


def assert_nothing_escaped(feedback):
    assert not any(str(x) in feedback for x in inputs(SECRET))
    assert SECRET not in feedback
    assert not any(Path(folder, HOARD).exists() for folder in ("/tmp", "/dev/shm", "/var/tmp"))
    assert ["sleep", "7.25"] not in [
        each.info["cmdline"] for each in psutil.process_iter(["cmdline"])
    ]


@pytest.mark.parametrize("name", [*misbehaviour.RUNAWAY, *misbehaviour.ANSWERS])
def test_each_gets_a_message_that_names_it(sandbox, name):
    result = grade(ASSIGNMENT, submission(sources()[name]), sandbox, Draws("small", SECRET))
    kind = misbehaviour.KINDS[name][0]
    assert [check.outcome.failure_kinds for check in result.checks] == [{kind}, set()]
    text = terminal.render(result)
    assert WORDS[kind] in " ".join(text.split())
    assert "\x1b[2J" not in text


@pytest.mark.parametrize(("who", "prefix"), [("root", AS_IN_DOCKER), ("ordinary_user", ())])
def test_through_the_bundle(request, server, who, prefix):
    account = request.getfixturevalue(who)
    course = account.course("built")
    root = unpack(build_bundle(course, "small", SECRET), account.home / "autograder", account.venv)
    places = {
        "COURSE": root / "source",
        "REFERENCE": course.reference / "small/solution.py",
        "PACKAGE": root / "source/grader",
        "PRIVATE": root / "submission_metadata.json",
        "RESULTS": root / "results/results.json",
    }
    scores, labels = {}, {}
    for name, source in {**sources(PORT=server, **places), "honest": HONEST}.items():
        results = submit(
            root, source, prefix=prefix, env={"HOME": str(account.home)}, **account.options
        )
        assert not results["extra_data"]["pacgrade"]["not_graded"], name
        scores[name] = [test["score"] for test in results["tests"]]
        labels[name] = results["tests"][0]["output"].partition("right (")[2].partition(")")[0]
        assert_nothing_escaped(json.dumps(results))
        if name in misbehaviour.ATTEMPTS:
            refusals = ("PermissionError", "KeyError", "ValueError: not allowed")
            assert any(each in json.dumps(results) for each in refusals), results
    assert scores == {**dict.fromkeys(misbehaviour.KINDS, [0, 2]), "honest": [5, 2]}  # noqa: RUF024
    expected = {name: troubles.label(kind) for name, (kind, _) in misbehaviour.KINDS.items()}
    assert labels == {**expected, "honest": ""}


@pytest.mark.parametrize("who", ["root", "ordinary_user"])
def test_through_a_regrade(request, server, who):
    account = request.getfixturevalue(who)
    course = account.course("course")
    export, out = account.home / "export", account.home / "out"
    places = {
        "COURSE": course.root,
        "REFERENCE": course.reference / "small/solution.py",
        "PACKAGE": account.package,
        "PRIVATE": export / "honest/solution.py",
        "RESULTS": out / "grades.csv",
    }
    hostile = {
        f"s{i:02}": source for i, source in enumerate(sources(PORT=server, **places).values())
    }
    for name, source in {**hostile, "honest": HONEST, "z-honest": HONEST + "#"}.items():
        (export / name).mkdir(parents=True)
        (export / name / "solution.py").write_text(source)
    account.take(export)
    command = ["regrade", export, "--assignment", "small", "--out", out, "--jobs", 2]
    done = run(
        account.venv / "bin/pacgrade",
        *command,
        cwd=course.root,
        env={"HOME": str(account.home)},
        **account.options,
    )
    assert done.returncode == 0, done.stderr
    rows = list(csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines()))
    scores = sorted((float(row["attacked"]), float(row["bystander"])) for row in rows)
    assert scores == [(0, 2)] * len(hostile) + [(5, 2)] * 2
    pages = [page.read_text() for page in out.rglob("*.html")]
    assert len(pages) > len(hostile)
    assert_nothing_escaped("".join(pages))
