"""The adversary's time on right answers beside pac's, and its disproofs of the known mistakes."""

import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support import COURSE, assignment

from grader.course.known import Known, mistakes, right_answers
from grader.grading.draws import Draws
from grader.runtime import tune_interpreter
from grader.sandbox.launcher import Sandbox
from grader.sandbox.program import Program

REPEATS = 7


def seconds(check, program, name):
    """The median, with new draws each time, as on Gradescope."""
    times = []
    for repeat in range(REPEATS):
        began = time.perf_counter()
        assert check.run(program, Draws(name, f"secret {repeat}"))[0].credit == 1
        times.append(time.perf_counter() - began)
    return sorted(times)[REPEATS // 2]


def measure(sandbox, name, problem, totals, points):
    checks = {check.kind: check for check in assignment(name).select([problem])}
    if "adversary" not in checks:
        return
    reference = Known(problem, COURSE.reference / name / "solution.py")
    for each in [reference, *right_answers(COURSE, name)]:
        if each.problem == problem:
            with Program(sandbox, each.submission, assignment(name).needs) as program:
                took = {kind: seconds(checks[kind], program, name) for kind in ("pac", "adversary")}
            totals["references" if each is reference else "other right answers"].update(took)
            share = took["adversary"] / took["pac"]
            print(f"{problem:19}{each.path.stem:24}{took['adversary']:6.3f} s, {share:4.0%} of pac")
    for each in mistakes(COURSE, name):
        if each.problem == problem:
            with Program(sandbox, each.submission, assignment(name).needs) as program:
                check = checks["adversary"]
                found = check.evidence(program, Draws(name), None, check.public_seconds).example
            points[found.disproof.points if found else 0] += 1


if __name__ == "__main__":
    tune_interpreter()
    totals, points = {"references": Counter(), "other right answers": Counter()}, Counter()
    with Sandbox("required", COURSE.protected) as sandbox:
        for name in COURSE.names:
            for problem in assignment(name).problems:
                measure(sandbox, name, problem, totals, points)
    for who, took in totals.items():
        print(f"All {who}: {took['adversary']:.2f} s, and pac {took['pac']:.2f} s")
    print("Mistakes by the points in their disproof, with 0 for none:", sorted(points.items()))
