"""What a round, a callback and a unit test's call cost, through `check`, `grade` and `regrade`.

Usage: python benchmarks/calls.py
"""

import tempfile
from pathlib import Path

from timing import PACGRADE, median, once

SIZES = (10, 1000, 10_000)
STUDENTS = 10
PROBLEM = """
from grader import Problem, Wrong, answers

problem = Problem("Counting", n=1)


def verify(total, n, *others):
    if answers.integer(total) != n:
        raise Wrong("Miscounted.")


def play(student, n):
    counter = student.Counter()
    return [counter.add(1) for _ in range(n)][-1]
"""
FILES = {
    "rounds.py": '''
@problem.function(play=play, verify=verify)
class Counter:
    def add(self, amount): ...


@Counter.cases(5)
def long(rng, s):
    """n rounds."""
    return (s.n,)
''',
    "callbacks.py": '''
@problem.function(read=lambda answer, *given: answer, verify=verify)
def count(n, one): ...


@count.cases(5)
def long(rng, s):
    """n callbacks."""
    return s.n, lambda i: 1
''',
}
TEST = """
import unittest
from solution import Counter

class Counting(unittest.TestCase):
    def count(self):
        counter = Counter()
        self.assertEqual([counter.add(1) for _ in range({n})][-1], {n})
    test_1 = test_2 = test_3 = test_4 = test_5 = count
"""
SOLUTION = """
class Counter:
    total = 0
    def add(self, amount):
        self.total += amount
        return self.total

def count(n, one):
    return sum(map(one, range(n)))
"""


def write_course(root, n):
    folder = root / "assignments/counting"
    (folder / "tests").mkdir(parents=True)
    tables = (f"[problems.{name[:-3]}]\npoints.exact = 1\nsizes.n = {n}\n" for name in FILES)
    (folder / "assignment.toml").write_text('title = "Counting"\n' + "".join(tables))
    for name, text in FILES.items():
        (folder / name).write_text(PROBLEM + text)
    (folder / "tests/test_calls.py").write_text(TEST.format(n=n))
    for student in range(STUDENTS):
        (root / f"export/s{student}").mkdir(parents=True)
        (root / f"export/s{student}/solution.py").write_text(f"{SOLUTION}# {student}")


if __name__ == "__main__":
    for n in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            write_course(root := Path(folder), n)
            for only in ("rounds", "callbacks", "test_calls"):
                options = ("--assignment", "counting", "--only", only)
                check, grade = (
                    median(PACGRADE, command, "export/s0", *options, cwd=root, expect="passed")
                    for command in ("check", "grade")
                )
                regrade = once(PACGRADE, "regrade", "export", *options, "--out", only, cwd=root)
                print(
                    f"{5 * n:>6,} {only:10}  check {check:.2f} s, grade {grade:.2f} s, "
                    f"regrade of {STUDENTS} {regrade:.2f} s"
                )
