"""Every assignment and command, at its usual size and at ten times that.

Usage: python benchmarks/scale.py
"""

import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from timing import PACGRADE, ROOT, once, vectorised_answer, with_memory

from grader.course.known import right_answers
from grader.course.locate import Course


def report(label, *command, cwd=ROOT):
    seconds, memory = with_memory(*command, cwd=cwd)
    print(f"{label:44} {seconds:7.2f} s {memory:6.0f} MB", flush=True)


def commands(name, work):
    solution = ROOT / "reference" / name / "solution.py"
    grade = ("grade", solution, "--assignment", name)
    once(PACGRADE, *grade)
    report(f"{name}: grade the reference", PACGRADE, *grade)
    report(f"{name}: and write the HTML page", PACGRADE, *grade, "--report", work / "report.html")
    report(f"{name}: validate", PACGRADE, "validate", name)
    report(f"{name}: build", PACGRADE, "build", name, "--out", work / name)
    slowest = {}
    for each in right_answers(Course(ROOT), name):
        only = ("--assignment", name, "--only", each.problem)
        seconds = once(PACGRADE, "grade", each.path, *only)
        slowest[each.problem] = max(seconds, slowest.get(each.problem, 0))
    print(f"{name + ': slowest right answers, summed':44} {sum(slowest.values()):7.2f} s")


def self_checks(work):
    zipfile.ZipFile(work / "finite/student-kit.zip").extractall(work / "kit")
    (starter,) = (work / "kit").rglob("solution.py")
    shutil.copy(ROOT / "reference/finite/solution.py", starter)
    kit = starter.parent
    report("finite: pytest in the kit", sys.executable, "-m", "pytest", cwd=kit)
    report("finite: curve", PACGRADE, "curve", "--assignment", "finite", "--only", "elim", cwd=kit)
    shutil.move(starter, kit / "mine.py")
    cell = "get_ipython().run_cell(open('mine.py').read(), store_history=True)"
    notebook = f"{cell}; from grader import check; check(assignment='finite')"
    report("finite: check() in IPython", sys.executable, "-m", "IPython", "-c", notebook, cwd=kit)


def ten_times(work):
    course = work / "course"
    shutil.copytree(ROOT / "assignments/finite", course / "assignments/finite")
    (course / "solution.py").write_text(vectorised_answer())
    for eps, delta, n in ((0.1, 0.1, 20), (0.01, 0.1, 20), (0.1, 0.01, 20), (0.1, 0.1, 200)):
        for problem in ("elim", "parity", "erm"):
            sizes = f"hypotheses = {n * 16 // 5}" if problem == "erm" else f"n = {n}"
            (course / "assignments/finite/assignment.toml").write_text(
                f'title = "Larger"\neps = {eps}\ndelta = {delta}\n[problems.{problem}]\n'
                f"points = {{ exact = 1, pac = 1 }}\ncpu_seconds.pac = 200\nsizes.{sizes}\n"
            )
            label = f"{problem}: eps {eps}, delta {delta}, {sizes}"
            report(label, PACGRADE, "check", "--assignment", "finite", cwd=course)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in Course(ROOT).names:
            commands(name, Path(folder))
        self_checks(Path(folder))
        ten_times(Path(folder))
