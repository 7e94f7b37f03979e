"""Uploads as students write them, graded in the real sandbox."""

import json
from textwrap import dedent

import pytest
from support import assignment, graded

from grader.uploads.discover import submission_from_files

BOUND = "math.ceil((math.log(class_size) - math.log(delta)) / eps)"
AGNOSTIC = """
def agnostic_sample_size(class_size, eps, delta, loss_range):
    return realizable_sample_size(2 * class_size, eps**2 / (2 * loss_range**2), delta)
"""
CALL = "realizable_sample_size(8, 0.1, 0.1)"


def solution(returns=BOUND):
    signature = "def realizable_sample_size(class_size, eps, delta):"
    return f"import math\n{signature}\n    return {returns}\n{AGNOSTIC}"


CLEAN = solution()
HELPER = f"import math\ndef bound(class_size, eps, delta):\n    return {BOUND}\n"


def via(function):
    return solution(f"{function}(class_size, eps, delta)")


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": dedent(c)} for c in cells]})


@pytest.fixture
def grade(sandbox):
    def run(files):
        files = files if isinstance(files, dict) else {"solution.py": files}
        files = {name: c.encode() if isinstance(c, str) else c for name, c in files.items()}
        return graded(sandbox, submission_from_files(files, assignment().functions), "sample-size")

    return run


def notes(result):
    return [(note.place, note.kind) for note in result.notes]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("print('hello')", "printed"),
        ("name = input('Your name? ')", "raised"),
        ("data = open('missing.csv').read()", "raised"),
        ("import sys; sys.exit(1)", "raised"),
        ("exit()", "raised"),
        ("raise KeyboardInterrupt", "raised"),
        ("import course_package", "raised"),
        ("from grader import check; check()", "raised"),
        ("import matplotlib.pyplot as plt; plt.show()", "skipped"),
        ("import os; os._exit(0)", "stopped"),
        ("import time; time.sleep(30)", "stopped"),
        ("for i in range(10**9): total = i * i", "stopped"),
    ],
)
def test_a_troublesome_line_is_named_and_costs_nothing(grade, line, kind):
    result = grade(f"# Homework 1\n{line}\n{CLEAN}")
    assert result.passed
    assert notes(result) == [("solution.py, line 2", kind)]
    assert result.notes[0].line == line


def test_a_flood_of_prints_costs_nothing(grade):
    result = grade(CLEAN + "for i in range(10**4): print('x' * 10**5)")
    assert result.passed
    assert [note.place for note in result.notes] == ["solution.py, line 7"]


@pytest.mark.parametrize("step", [f"rng.random() + EPS + {CALL}", "rng.random() + EPS"])
def test_an_experiment_that_shares_globals_is_not_repeated_for_each_check(grade, step):
    head = "import time\nimport numpy as np\nrng = np.random.default_rng(0)\nEPS = 0\n"
    experiment = f"for seed in range(3):\n    time.sleep(0.4)\n    {step}\n"
    result = grade(head + solution(f"EPS * rng.integers(2) + {BOUND}") + experiment)
    assert result.passed
    assert result.notes[0].line == "for seed in range(3):"
    assert result.notes[0].kind == "stopped"


SLOW = "import time\ndef slowly():\n    time.sleep(0.12)\n    return 1\n"


@pytest.mark.parametrize(
    ("set_up", "one"),
    [
        ("T = [slowly()]", "T[0]"),
        ("T = []\nT.append(slowly())", "T[0]"),
        ("T = {}\ndef fill():\n    T[0] = slowly()\nfill()", "T[0]"),
        ("T = None\ndef fill():\n    global T\n    T = slowly()\nfill()", "T"),
        ("class C:\n    @classmethod\n    def fill(cls): cls.one = slowly()\nC.fill()", "C.one"),
        ("def fill():\n    math.one = slowly()\nfill()", "math.one"),
        ("math.one = slowly()", "math.one"),
        ("realizable_sample_size.one = slowly()", "realizable_sample_size.one"),
        ("import sys\nsys.setrecursionlimit(5000 * slowly())", "sys.getrecursionlimit() // 5000"),
    ],
)
def test_slow_set_up_that_the_functions_need_is_run(grade, set_up, one):
    assert grade(SLOW + solution(f"{one} * {BOUND}") + set_up).passed


def test_a_demo_leaves_no_state_behind(grade):
    source = solution(f"{BOUND} * (8.5 not in (seen.append(class_size) or seen))")
    source = source.replace("delta):", "delta, seen=[]):", 1)
    assert grade(source + "realizable_sample_size(8.5, 0.1, 0.1)").passed


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(b"\xef\xbb\xbf" + CLEAN.encode(), id="bom"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="crlf"),
        pytest.param(CLEAN.replace("\n", "\r"), id="cr"),
        pytest.param(f"# coding: latin-1\nname = 'Zoë'\n{CLEAN}".encode("latin-1"), id="coding"),
        pytest.param(f"!pip install numpy\n{CLEAN}", id="colab-export"),
        pytest.param(solution(BOUND + " + 0" * 600), id="long-sum"),
        pytest.param(f"{CLEAN}\nrealizable_sample_size = 3", id="name-reused"),
        pytest.param(f"{CLEAN}\nif __name__ == '__main__':\n    del math", id="guarded"),
        pytest.param(
            "from __future__ import annotations\n" + CLEAN.replace("delta):", "delta: Nope):"),
            id="future",
        ),
    ],
)
def test_whatever_python_accepts_is_graded(grade, source):
    assert grade(source).passed


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (CLEAN.encode("utf-16"), "UTF-8"),
        (f"{CLEAN}name = 'Zoë'\n".encode("cp1252"), "UTF-8"),
        (f"# coding: nonsense\n{CLEAN}", "nonsense"),
        (f"{CLEAN}print 'done'", "line 7"),
        (f"{CLEAN}return 3", "line 7"),
        (f"{CLEAN}x = (1 +\n% 2)", "line 8"),
    ],
    ids=["utf-16", "cp1252", "unknown-coding", "python-2", "stray-return", "not-a-magic"],
)
def test_a_file_that_python_refuses_gets_its_cause(grade, source, cause):
    result = grade(source)
    assert result.failure.kind == "syntax"
    assert cause in result.failure.detail


@pytest.mark.parametrize(
    ("main", "line", "function", "helper"),
    [
        ("solution.py", "from utils import bound", "bound", "utils.py"),
        ("solution.py", "from utils import *", "bound", "utils.py"),
        ("solution.py", "import lib.utils", "lib.utils.bound", "lib/utils.py"),
        ("solution.py", "from lib import bound", "bound", "lib/__init__.py"),
        ("hw1/solution.py", "from hw1.utils import bound", "bound", "hw1/utils.py"),
        ("solution.py", "from hw1.utils import bound", "bound", "utils.py"),
        ("solution.py", "from hw1 import utils", "utils.bound", "utils.py"),
        ("solution.py", "import cs.hw1.utils", "cs.hw1.utils.bound", "utils.py"),
        ("solution.py", "from solution.utils import bound", "bound", "utils.py"),
        ("solution.py", "from .utils import bound as b", "b", "utils.py"),
        ("solution.py", "from . import utils", "utils.bound", "utils.py"),
        ("a/b/solution.py", "from ..utils import bound", "bound", "a/utils.py"),
        ("solution.py", "import sys; sys.path.append('C:/hw'); import u", "u.bound", "lib/u.py"),
        ("solution.py", "import statistics as s", "s.bound", "statistics.py"),
        ("solution.py", "from hypothesis import *", "bound", "hypothesis.py"),
    ],
)
def test_helper_modules(grade, main, line, function, helper):
    result = grade({main: f"{line}\n{via(function)}", helper: HELPER + "open('missing')"})
    assert result.passed
    assert notes(result) == [(f"{helper}, line 4", "raised")]
    assert result.imports == []


def test_a_helper_keeps_slow_set_up_that_only_another_helper_needs(grade):
    files = {
        "solution.py": "import tables\nfrom utils import bound\n" + via("bound"),
        "tables.py": SLOW + "ONE = slowly()",
        "utils.py": "import tables\n" + HELPER.replace("return", "return tables.ONE *"),
    }
    assert grade(files).passed


@pytest.mark.parametrize("stray", ["random.py", "numpy.py", "fractions.py"])
def test_a_stray_file_hides_no_library(grade, stray):
    head = "import random, fractions, numpy as np\n"
    source = head + solution(f"{BOUND} + np.sum(random.choice([0])) + int(fractions.Fraction(0))")
    result = grade({"solution.py": source, stray: "choice_made = 1\nprint('scratch')"})
    assert result.passed
    assert result.notes == []


@pytest.mark.parametrize(
    "cells",
    [
        pytest.param(["%matplotlib inline\n!pip install -q \\\n numpy\n" + CLEAN], id="magics"),
        pytest.param(["if True:\n    !echo it's\nfiles = !ls\nlen?\n" + CLEAN], id="odd-magics"),
        pytest.param([solution(f"({BOUND}\n    % 10**30)") + "%time 1"], id="continuation"),
        pytest.param([solution("0"), CLEAN], id="defined-twice"),
        pytest.param(["%%time\n" + CLEAN], id="time"),
        pytest.param(["%time ONE = 1", solution(f"ONE * {BOUND}")], id="line-time"),
        pytest.param(["%%writefile solution.py\n" + CLEAN, "from solution import *"], id="written"),
        pytest.param(
            ["%%writefile utils.py\n" + HELPER, "from utils import bound\n" + via("bound")],
            id="written-helper",
        ),
        pytest.param([CLEAN, "%%bash\nmath=1", "%%timeit\nmath = 1"], id="not-python"),
        pytest.param([solution(f"display(1) or {BOUND}")], id="display"),
    ],
)
def test_notebooks(grade, cells):
    result = grade({"hw.ipynb": notebook(*cells)})
    assert result.passed
    assert result.notes == []


def test_scratch_cells_are_named(grade):
    cells = ["x = 1\n1 / 0\n" + CLEAN, "for in", "(" * 300, "await x", "'\0'"]
    result = grade({"hw.ipynb": notebook(*cells)})
    assert result.passed
    assert sorted(notes(result)) == [
        ("hw.ipynb, cell 1, line 2", "raised"),
        ("hw.ipynb, cell 2, line 1", "unparsed"),
        ("hw.ipynb, cell 3, line 1", "unparsed"),
        ("hw.ipynb, cell 4, line 1", "raised"),
        ("hw.ipynb, cell 5, line 1", "unparsed"),
    ]


def test_an_import_may_come_after_the_cell_that_uses_it(grade):
    cells = CLEAN.replace("delta):", "delta: np.float64):"), "import numpy as np"
    assert grade({"hw.ipynb": notebook(*cells)}).passed


def test_a_traceback_names_the_cell(grade):
    result = grade({"solution.py": notebook("", solution("1 / 0"))})
    detail = result.checks[0].outcome.evidence.example.failure.detail
    assert 'File "solution.py, cell 2", line 3' in detail
    assert "return 1 / 0" in detail


def test_scipy_and_pyplot_work_when_a_function_needs_them(grade):
    source = dedent("""
        import matplotlib.pyplot as plt
        import scipy
        drawn = []
        def one():
            from scipy import linalg
            if not drawn:
                drawn.append(plt.plot([1, 2]))
                plt.title("error")
                plt.savefig("plot.png")
                plt.show()
                drawn.append(scipy.special.comb(2, 2) * linalg.det([[1.0]]))
            return drawn[1]
    """)
    result = grade(source + solution(f"one() * {BOUND}"))
    assert result.passed
    assert result.imports == ["matplotlib", "scipy"]
