"""pacgrade beside a gradescope-utils suite and `otter check`, as whole processes.

Usage: python benchmarks/peers.py [PATH_TO_OTTER]
"""

import os
import pty
import runpy
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from timing import PACGRADE, ROOT, median, once, side_by_side, vectorised_answer, with_memory

from grader.course.known import mistakes
from grader.course.load import load_assignment
from grader.course.locate import Course
from grader.grading.checks.pac import ScenarioRun
from grader.grading.draws import Draws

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


def student_seconds(work):
    """The time inside the three functions, on as many calls as grading makes."""
    functions, spent = runpy.run_path(str(work / "solution.py")), 0.0
    draws = Draws("finite")
    for check in load_assignment(Course(ROOT), "finite").select(PROBLEMS):
        calls = [
            (task, case.arguments)
            for task, group in check.groups
            for case in check.cases(task, group, draws)
        ]
        for task, scenario in check.scenarios:
            run = ScenarioRun(check, task, scenario, draws)
            calls += [(task, run.trial(i).arguments) for i in range(run.plan.next_stop(0, 0))]
        began = time.perf_counter()
        for task, arguments in calls:
            functions[task.name](*arguments)
        spent += time.perf_counter() - began
    return spent


def compare_one_submission(work, otter):
    solution = work / "solution.py"
    ours, baseline = side_by_side(
        lambda: once(PACGRADE, "grade", solution, *CORE, expect="75 / 75"),
        lambda: once(sys.executable, "run_suite.py", cwd=work, expect='"score": 75'),
    )
    memory = with_memory(PACGRADE, "grade", solution, *CORE)[1]
    print(
        f"grade    {ours:.2f} s, {memory:.0f} MB; baseline {baseline:.2f} s: {baseline / ours:.1f}x"
    )
    print(f"         the student's functions take {student_seconds(work):.2f} s of that")
    if otter:
        check, theirs = side_by_side(
            lambda: once(PACGRADE, "check", solution, *CORE),
            lambda: once(otter, "check", "solution.py", cwd=work, expect="passed"),
        )
        print(f"check    {check:.2f} s; otter check {theirs:.2f} s: {theirs / check:.1f}x")
    times = []
    for known in mistakes(Course(ROOT), "finite"):
        if known.problem in PROBLEMS:
            (work / "wrong.py").write_text(vectorised_answer() + known.path.read_text())
            times.append(once(PACGRADE, "grade", work / "wrong.py", *CORE))
    typical = statistics.median(times)
    print(f"mistake  median {typical:.2f} s ({typical / ours:.1f}x), slowest {max(times):.2f} s")
    print(f"--help   {median(PACGRADE, '--help'):.3f} s")
    print(f"first progress {statistics.median(first_progress(solution) for _ in range(5)):.3f} s")


def baseline_for_a_class(work):
    """From one submission on each core, all at once."""
    cores = os.cpu_count()
    began = time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(lambda _: once(sys.executable, "run_suite.py", cwd=work), range(cores)))
    return (time.perf_counter() - began) / cores * STUDENTS


def compare_a_class(work):
    for student in range(STUDENTS):
        (work / f"export/s{student}").mkdir(parents=True)
        (work / f"export/s{student}/solution.py").write_text(
            f"{vectorised_answer()}\nME = {student}"
        )
    regrade = (PACGRADE, "regrade", work / "export", *CORE, "--out", work / "out")
    before, ours, after = baseline_for_a_class(work), once(*regrade), baseline_for_a_class(work)
    baseline = (before + after) / 2
    print(f"regrade  {STUDENTS} in {ours:.1f} s; baseline {baseline:.0f} s: {baseline / ours:.1f}x")
    print(f"         unchanged rerun {once(*regrade):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        work = shutil.copytree(ROOT / "benchmarks/baseline", Path(folder, "work"))
        (work / "solution.py").write_text(vectorised_answer())
        compare_one_submission(work, sys.argv[1] if sys.argv[1:] else shutil.which("otter"))
        compare_a_class(work)
