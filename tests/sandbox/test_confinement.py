import os
import sys
import time

import numpy as np
import pytest
from bundles import AS_IN_DOCKER
from support import REFERENCE, ROOT, graded, pacgrade, run, submission

from grader.sandbox.launcher import Sandbox
from grader.sandbox.lending import Lender, Oracle
from grader.sandbox.program import Needs, Program
from grader.sandbox.student import Student
from grader.sandbox.worker.wire import SOLUTION

GRADE = ["grade", "reference/finite/solution.py", "--assignment", "finite", "--only", "sample-size"]


def test_ordinary_things_work_in_the_sandbox(sandbox):
    source = REFERENCE.replace("def erm(", "def plain_erm(")
    source += """
def erm(H, X, y):
    import concurrent.futures, decimal, os, sys, tempfile
    assert os.getuid() != 0 and sys.stdin.read() == ""
    assert H.dtype == X.dtype == y.dtype == np.int64 and X.flags.writeable
    with open("log.txt", "w") as log, tempfile.TemporaryFile():
        print("noted", file=log)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        return pool.submit(plain_erm, H, X, y).result()
"""
    assert graded(sandbox, source, "erm", kinds={"efficiency"}).passed


def test_an_endless_loop_on_one_kind_of_input_costs_only_its_groups(sandbox):
    source = REFERENCE.replace(
        "    negatives =", "    64 < X.shape[1] < 70 and sum(range(10**10))\n    negatives =", 1
    )
    (check,) = graded(sandbox, source, "elim", kinds={"exact"}).checks
    assert [(g.name, g.failure) for g in check.outcome.groups if g.failure] == [("wide", "timeout")]
    assert check.outcome.evidence.example.shape["variables"] > 64


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_where_no_sandbox_works_grade_refuses_and_names_the_way_out(tmp_path):
    exposed = ROOT.stat().st_mode & 1 and all(each.stat().st_mode & 1 for each in ROOT.parents)
    grade = [*AS_IN_DOCKER, AS_IN_DOCKER[0], "-m", "grader", *GRADE]
    done = run(*grade)
    assert done.returncode == (2 if exposed else 0)
    assert ("--no-sandbox" in done.stderr and "container" in done.stderr) == bool(exposed)
    assert run(*grade, "--no-sandbox").stdout == pacgrade(*GRADE).stdout


def call(*arguments):
    return Lender().request(SOLUTION, "f", arguments, {}, "data", 0)


def calls_to(sandbox, source, calls, seconds):
    with (
        Program(sandbox, submission(source), Needs(["f"], memory_mb=200)) as program,
        Student(program, hidden=False, seconds=seconds, call_seconds=seconds) as student,
    ):
        return [reply.failure and reply.failure.kind for reply in student.map(calls)]


def test_waiting_for_a_slow_oracle_is_not_charged(sandbox):
    def examples(start, stop):
        time.sleep(0.02)
        return np.zeros((stop - start, 1)), np.zeros(stop - start, int)

    drawing = call(Oracle(examples, cap=60))
    assert calls_to(sandbox, "def f(draw): [draw() for _ in range(60)]", [drawing], 0.5) == [None]
    assert calls_to(sandbox, "def f(draw): draw(61)", [drawing], 0.5) == ["greedy"]


def test_many_short_naps_are_charged(sandbox):
    calls = [call()] * 2000
    assert calls_to(sandbox, "import time\ndef f(): time.sleep(0.003)", calls, 0.5)[-1] == "blocked"


def test_importing_scipy_is_not_charged():
    source = "def f():\n    import scipy.stats\n    return scipy.stats.norm.cdf(0)"
    with Sandbox("required") as own:
        assert calls_to(own, source, [call()], 0.25) == [None]


def test_the_graders_work_on_long_replies_is_charged(sandbox):
    source = "def f(): return 'x' * 900_000"
    assert calls_to(sandbox, source, [call()] * 300, 3)[-1] == "timeout"


WITHOUT_NOTIFICATIONS = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
listener = pyseccomp.Arg(1, pyseccomp.MASKED_EQ, 8, 8)
rules.add_rule(pyseccomp.ERRNO(errno.EINVAL), "seccomp", listener)
rules.load()
os.execv(sys.executable, [sys.executable, "-m", "grader", *sys.argv[1:]])
"""


def test_where_forks_cannot_be_policed_each_check_loads_afresh(tmp_path):
    source = REFERENCE.replace("def erm(", "def plain_erm(")
    source += """
import os, sys
LOADER = os.getpid()
def erm(H, X, y):
    try:
        sys.modules["_pacgrade.forking"].fork_sibling() or os._exit(0)
    except PermissionError:
        return plain_erm(H, X, y) if os.getpid() == LOADER else None
"""
    (tmp_path / "solution.py").write_text(source)
    grade = ["grade", tmp_path, "--assignment", "finite", "--only", "erm"]
    assert "Total: 25 / 25" in run(sys.executable, "-c", WITHOUT_NOTIFICATIONS, *grade).stdout
