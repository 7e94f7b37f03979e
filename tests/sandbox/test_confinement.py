import os

import pytest
from bundles import AS_IN_DOCKER
from support import REFERENCE, ROOT, graded, pacgrade, run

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
        "    negatives =", "    X.shape[1] > 64 and sum(range(10**10))\n    negatives =", 1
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
