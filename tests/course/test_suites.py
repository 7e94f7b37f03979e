"""gradescope-utils, both ways."""

import io
import json
import shutil
import unittest
import zipfile
from pathlib import Path

import pytest
from bundles import submit, unpack
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
from support import COURSE, REFERENCE, ROOT, SECRET, pacgrade

from grader import assert_pac
from grader.course.bundle import build_bundle
from grader.course.locate import Course
from grader.kit.build import build_kit

RIGHT = """
def echo(value): return value
def root(n):
    if n < 0: raise ValueError("negative")
    return n ** 0.5
"""


@pytest.fixture
def course(tmp_path):
    folder = shutil.copytree(ROOT / "assignments/finite", tmp_path / "course/assignments/mixed")
    (folder / "assignment.toml").write_text('title = "Mixed"\nproblems.elim.points.pac = 10')
    (folder / "tests").mkdir()
    shutil.copy(Path(__file__).parent / "suite/existing_suite.py", folder / "tests/test_old.py")
    return Course(tmp_path / "course")


def results_for(course, source):
    results = submit(
        unpack(build_bundle(course, "mixed", SECRET), course.root.parent / "a"), source
    )
    return results, {test["tags"][0].split(".test_")[-1]: test for test in results.get("tests", [])}


def test_a_suite_is_scored_beside_the_pac_checks(course):
    results, tests = results_for(course, REFERENCE + RIGHT)
    assert results["score"] == sum(test.get("max_score", 0) for test in tests.values()) == 30
    assert len(tests) == 12
    assert (tests["types"]["number"], tests["types"]["tags"][2:]) == ("7.1", ["types"])
    assert "Values keep their types." in tests["types"]["name"]
    assert tests["raises"]["visibility"] == "after_published"
    assert results["leaderboard"] == [{"name": "speed", "value": 1, "order": "asc"}]


@pytest.mark.parametrize(
    ("root", "earned"),
    [
        ("return 2 if n == 4 else float('nan')", {"files": 1, "partial": 3}),
        ("return 0", {"files": 1}),
        ("import os; os._exit(0)", {"files": 1}),
        ("raise KeyError", {"files": 1, "any_exception": 1}),
    ],
)
def test_the_runners_defects_do_not_reach_a_grade(course, root, earned):
    results, tests = results_for(course, f"def echo(value): return [value]\ndef root(n): {root}")
    assert {name: test["score"] for name, test in tests.items() if test.get("score")} == earned
    assert (results["score"], len(tests)) == (sum(earned.values()), 12)
    assert "No details" in tests["hidden_errors"]["output"]
    assert "private input" not in json.dumps(results)
    assert all(entry["value"] == 0 for entry in results.get("leaderboard", []))


def test_a_broken_set_up_is_the_authors_fault(course):
    suite = course.assignments / "mixed/tests/test_old.py"
    suite.write_text(suite.read_text().replace("solution.root(16)", "undefined"))
    results, _ = results_for(course, RIGHT)
    assert results["extra_data"]["pacgrade"]["not_graded"]


def test_a_suite_alone_makes_an_assignment(course):
    (course.assignments / "mixed/assignment.toml").write_text('title = "Only tests"')
    (course.reference / "mixed").mkdir(parents=True)
    (course.reference / "mixed/solution.py").write_text(RIGHT)
    done = pacgrade("build", "mixed", "--out", "dist", cwd=course.root)
    assert done.returncode == 0, done.stdout + done.stderr
    root = unpack((course.root / "dist/autograder.zip").read_bytes(), course.root.parent / "a")
    assert submit(root, RIGHT)["score"] == 20


def test_a_suite_stays_out_of_the_kit(course):
    kit = zipfile.ZipFile(io.BytesIO(build_kit(course, "mixed")))
    (wheel,) = (name for name in kit.namelist() if name.endswith(".whl"))
    names = kit.namelist() + zipfile.ZipFile(io.BytesIO(kit.read(wheel))).namelist()
    assert [name for name in names if name.endswith(("elim.py", "test_old.py"))] == [
        "grader/shipped/assignments/mixed/elim.py"
    ]


def test_assert_pac_in_pytest_and_under_gradescope_utils(monkeypatch):
    monkeypatch.chdir(COURSE.root)
    reference = {}
    exec(REFERENCE, reference)

    def hasty(X, y):
        return reference["elim"](X[:20], y[:20])

    with pytest.raises(AssertionError, match="rare-witnesses: refuted"):
        assert_pac(hasty, "finite/elim")

    class Suite(unittest.TestCase):
        @weight(2)
        def test_right(self):
            assert_pac(reference["elim"], "finite/elim", eps=0.2, n=6)

        @weight(3)
        def test_crashes(self):
            assert_pac(lambda X, y: 1 / 0, "finite/elim")

    stream = io.StringIO()
    JSONTestRunner(stream).run(unittest.defaultTestLoader.loadTestsFromTestCase(Suite))
    assert json.loads(stream.getvalue())["score"] == 2
    assert "ZeroDivisionError" in stream.getvalue()
