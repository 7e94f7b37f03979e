import os
import subprocess
import sys

import pytest
from bundles import AS_IN_DOCKER, submit, unpack
from environments import pythons
from support import COURSE, REFERENCE, SECRET, assignment, graded, run

from grader.authoring.promises import promises
from grader.course.bundle import build_bundle
from grader.course.load import load_settings

CONFINED = AS_IN_DOCKER if os.geteuid() == 0 else ()
MISTAKE = REFERENCE + (COURSE.reference / "finite/mistakes/elim/skips_last_row.py").read_text()
EARLIER = {
    "created_at": "2031-02-03T09:15:42.120000-08:00",
    "previous_submissions": [
        {"submission_time": "2031-02-02T09:00:00.000000-08:00", "score": "41.5", "results": {}}
    ],
}


@pytest.fixture
def root(tmp_path):
    return unpack(build_bundle(COURSE, "finite", SECRET), tmp_path)


def test_set_up_under_python_3_10_with_a_busy_neighbour_it_gives_the_same_grades(tmp_path, sandbox):
    root = unpack(build_bundle(COURSE, "finite", SECRET), tmp_path, venv=None)
    variables = {"AUTOGRADER_ROOT": str(root), "PYTHON": str(pythons()[0])}
    done = run(*CONFINED, "bash", root / "source/setup.sh", env=variables)
    assert (done.returncode, "smoke test passed" in done.stdout) == (0, True), done.stderr
    assert run(root / "venv/bin/python", "-V").stdout.startswith("Python 3.10")
    one_core = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
    busy = [sys.executable, "-c", "import time\nwhile time.process_time() < 30: pass"]
    with subprocess.Popen([*one_core, *busy]) as neighbour:
        try:
            results = submit(root, MISTAKE, prefix=(*one_core, *CONFINED))
        finally:
            neighbour.kill()
    expected = graded(sandbox, MISTAKE, ",".join(assignment().problems))
    assert 0 < results["score"] == expected.score < expected.max_score
    assert [(test["tags"], test["score"]) for test in results["tests"]] == [
        ([check.problem, check.kind], check.score) for check in expected.checks
    ]


def test_setup_fails_loudly(root):
    (root / "venv").unlink()
    done = run(
        "bash", root / "source/setup.sh", env={"AUTOGRADER_ROOT": str(root), "PYTHON": "false"}
    )
    assert (done.returncode, "setup failed" in done.stderr) == (1, True)


def test_the_smoke_test_can_fail(root):
    problem = root / "source/assignments/finite/elim.py"
    problem.write_text(problem.read_text() + "\nelim.arguments = None\n")
    done = run(sys.executable, "-m", "grader.gradescope.smoke", root, cwd=root / "source")
    assert (done.returncode, "smoke test failed" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("file", "addition", "blame"),
    [
        ("assignments/finite/elim.py", "oops", "fault in the assignment"),
        (
            "assignments/finite/erm.py",
            "erm.verify = lambda *given: 1 / 0",
            "fault in the assignment",
        ),
        ("grader/grading/grade.py", "oops", "the autograder"),
        ("grader/grading/grade.py", "import os; os.kill(os.getpid(), 9)", "the autograder"),
        ("grader/gradescope/run.py", ")", "the autograder"),
        ("grader/grading/grade.py", "time.sleep(30)", "the autograder"),
    ],
)
def test_a_fault_that_is_not_the_students_keeps_the_previous_score(root, file, addition, blame):
    with (root / "source" / file).open("a") as source:
        source.write(f"\n{addition}\n")
    limit = {"TIMEOUT_SECONDS": "3" if "sleep" in addition else None}
    results = submit(root, REFERENCE, EARLIER, env=limit)
    assert results["score"] == 41.5
    assert "Not graded" in results["output"]
    assert blame in results["output"]


def test_there_are_results_even_with_no_python(root):
    (root / "source/grader/__init__.py").write_text(")")
    assert "Not graded" in submit(root, REFERENCE)["output"]


@pytest.mark.parametrize(
    ("files", "words"),
    [({}, ".py"), ({"solution.py": "def elim(:"}, "SyntaxError"), ({"solution.py": ""}, "elim")],
)
def test_an_upload_that_cannot_be_graded_is_the_students_zero(root, files, words):
    results = submit(root, files, EARLIER)
    assert (results["score"], results["extra_data"]["pacgrade"]["not_graded"]) == (0, False)
    assert words in str(results)


@pytest.mark.parametrize("name", COURSE.names)
def test_each_shipped_assignment_keeps_its_promises_within_gradescopes_defaults(name):
    settings = load_settings(COURSE, name)
    found = promises(assignment(name), settings)
    assert (settings.timeout_minutes, settings.cpus) == (10, 0.5)
    assert found.worst_seconds <= found.limit_seconds
    assert found.unfair_loss <= 1e-6
    assert all(each.credit[2] <= 1e-3 for each in found.chances)
