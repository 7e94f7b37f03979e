"""pacgrade beside a gradescope-utils suite and `otter check`, as whole processes.

Usage: python benchmarks/peers.py [PATH_TO_OTTER]
"""

import os
import pty
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from timing import PACGRADE, ROOT, median, once, vectorised_answer, with_memory

from grader.cli.session import open_session
from grader.course.known import mistakes
from grader.course.locate import Course

PROBLEMS = ["elim", "parity", "erm"]
CORE = ("--assignment", "finite", "--only", ",".join(PROBLEMS))
STUDENTS = 300


def first_progress(solution):
    terminal, far_end = pty.openpty()
    began = time.perf_counter()
    with subprocess.Popen(
        [PACGRADE, "check", solution, *CORE],
        cwd=ROOT,
        stdout=subprocess.DEVNULL,
        stderr=far_end,
        env={**os.environ, "TERM": "xterm"},
    ):
        os.read(terminal, 1)
        return time.perf_counter() - began


def student_seconds(solution):
    """The CPU time of the student's processes, start-up and the wire included."""
    with open_session(solution, "finite", course=Course(ROOT)) as session:
        result = session.grade(session.assignment.select(PROBLEMS))
    return sum(check.outcome.seconds for check in result.checks)


def compare_one_submission(work, otter):
    solution = work / "solution.py"
    baseline = median(sys.executable, "run_suite.py", cwd=work, runs=3, expect='"score": 75')
    ours = median(PACGRADE, "grade", solution, *CORE, expect="75", runs=15)
    memory = with_memory(PACGRADE, "grade", solution, *CORE)[1]
    print(
        f"grade    {ours:.2f} s, {memory:.0f} MB; baseline {baseline:.2f} s: {baseline / ours:.1f}x"
    )
    print(f"         student processes use {student_seconds(solution):.2f} s of CPU")
    check = median(PACGRADE, "check", solution, *CORE, runs=15)
    print(f"check    {check:.2f} s")
    if otter:
        theirs = median(otter, "check", "solution.py", cwd=work, runs=5, expect="passed")
        print(f"         otter check {theirs:.2f} s: {theirs / check:.1f}x")
    times = []
    for known in mistakes(Course(ROOT), "finite"):
        if known.problem in PROBLEMS:
            (work / "wrong.py").write_text(vectorised_answer() + known.path.read_text())
            times.append(once(PACGRADE, "grade", work / "wrong.py", *CORE))
    typical = statistics.median(times)
    print(f"mistake  median {typical:.2f} s ({typical / ours:.1f}x), slowest {max(times):.2f} s")
    print(f"--help   {median(PACGRADE, '--help'):.3f} s")
    print(f"first progress {statistics.median(first_progress(solution) for _ in range(5)):.3f} s")


def compare_a_class(work):
    cores = os.cpu_count()
    began = time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(lambda _: once(sys.executable, "run_suite.py", cwd=work), range(2 * cores)))
    baseline = (time.perf_counter() - began) / (2 * cores) * STUDENTS
    for student in range(STUDENTS):
        (work / f"export/s{student}").mkdir(parents=True)
        (work / f"export/s{student}/solution.py").write_text(
            f"{vectorised_answer()}\nME = {student}"
        )
    regrade = (PACGRADE, "regrade", work / "export", *CORE, "--out", work / "out")
    ours = once(*regrade)
    print(f"regrade  {STUDENTS} in {ours:.1f} s; baseline {baseline:.0f} s: {baseline / ours:.1f}x")
    print(f"         unchanged rerun {once(*regrade):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        work = shutil.copytree(ROOT / "benchmarks/baseline", Path(folder, "work"))
        (work / "solution.py").write_text(vectorised_answer())
        compare_one_submission(work, sys.argv[1] if sys.argv[1:] else shutil.which("otter"))
        compare_a_class(work)
