"""Uploads as students write them, graded in the real sandbox."""

import json
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import packages_distributions
from textwrap import dedent, indent

import nbformat
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT, assignment, draws, graded, submission

from grader.course.packages import modules_of
from grader.feedback import terminal
from grader.grading.grade import grade as grade_all
from grader.sandbox.worker.libraries import ON_THE_SERVER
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
        ("import course_package", "absent"),
        ("from grader import check; check()", "self-check"),
        ("hoard = [bytearray(50 << 20) for _ in range(20)]", "stopped"),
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


def said(result):
    return " ".join(terminal.render(result).split())


def test_slow_lines_that_share_data_with_the_functions_are_each_stopped_and_named(grade):
    head = "import time\nCONFIG = {'one': 1}\ndef train():\n    time.sleep(30 * CONFIG['one'])\n"
    trainings = "".join(f"w{i} = train()\n" for i in range(7))
    tail = "print(w3)\nTABLE = [k for k in range(20_000)]\n"
    result = grade(head + trainings + tail + solution(f"CONFIG['one'] * TABLE[1] * {BOUND}"))
    assert result.passed
    stopped = [(f"solution.py, line {line}", "stopped") for line in range(5, 12)]
    assert notes(result) == [*stopped, ("solution.py, line 12", "skipped")]
    assert result.notes[-1].detail == "w3, from solution.py, line 8"


def test_nothing_is_left_of_a_statement_that_was_stopped(grade):
    loop = "T = []\nfor k in range(10**9):\n    T[:] = [k]\n"
    assert grade(loop + solution(f"(T == []) * {BOUND}")).passed


@pytest.mark.parametrize("steps", [20_000, 200_000])
def test_a_table_built_by_calling_a_graded_function_is_there(grade, steps):
    table = f"T = []\nfor k in range(1, {steps}):\n    T.append({CALL})\n"
    result = grade(
        CLEAN.replace("    return realizable", "    assert T\n    return realizable") + table
    )
    assert (result.notes, result.passed) == ([], True)


def test_loading_is_not_charged_to_checks(sandbox):
    source = "import time\ntime.sleep(1)\n" + CLEAN
    (check,) = graded(sandbox, source, "sample-size", cpu=0.5, public_first=True).checks
    assert check.outcome.credit == 1


@pytest.mark.parametrize(
    ("set_up", "one"),
    [
        (
            "import concurrent.futures as c\nP = c.ThreadPoolExecutor(1)\nP.submit(int).result()",
            "P.submit(int, 1).result(5)",
        ),
        ("open('one.txt', 'w').write('1')", "int(open('one.txt').read())"),
        ("import tempfile\nF = tempfile.TemporaryFile()", "F.write(b'x')"),
        ("import matplotlib.pyplot as plt\nplt.title('a')\nplt.savefig('a.png')", "1"),
        ("import logging\nlogging.basicConfig(filename='log')", "(logging.error('x') or 1)"),
        ("import sqlite3\nD = sqlite3.connect(':memory:')", "D.execute('select 1').fetchone()[0]"),
        ("import threading\nL = threading.RLock()\nL.acquire()", "L.acquire(timeout=1)"),
        ("import signal\nsignal.signal(signal.SIGUSR1, signal.SIG_DFL)", "1"),
    ],
    ids=["threads", "file", "nameless-file", "fonts", "log", "database", "lock", "handler"],
)
def test_what_loading_leaves_running_or_open_works_in_every_check(grade, set_up, one):
    assert grade(f"{set_up}\n" + solution(f"{one} * {BOUND}")).passed


@pytest.mark.parametrize(
    "head",
    [
        "import pandas as pd, math as m",
        "try:\n    import seaborn\n    import math as m\nexcept ImportError:\n    print('install')",
        "try:\n    import cupy as m\nexcept ImportError:\n    import math as m",
        "import math as m\nif True:\n    import torch.nn as nn\nclass Net(nn.Module): pass",
        "from math import nothing, ceil\nclass m: ceil = ceil",
        "from sklearn import *\nimport math as m",
    ],
)
def test_a_missing_package_takes_nothing_else_with_it(grade, head):
    result = grade(f"{head}\n" + solution(f"m.ceil({BOUND})"))
    assert result.passed
    assert not result.faults


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("delta):", "delta: pd.Series | None = None) -> pd.core.Frame[int]:"),
        ("delta):", "delta: NeverImported):"),
        ("    return", "    import seaborn as sns\n    return"),
        ("    return", "    assert not isinstance(eps, pd.Series)\n    return"),
    ],
)
def test_naming_a_missing_package_is_not_using_it(grade, old, new):
    assert grade("import pandas as pd\n" + CLEAN.replace(old, new, 1)).passed


@pytest.mark.parametrize(
    "source",
    [
        "from hypothesis import note\n" + solution(f"note(1) or {BOUND}"),
        solution(f"hypothesis.note(1) or {BOUND}").replace(
            "    return", "    import hypothesis\n    return", 1
        ),
    ],
)
def test_a_package_that_is_installed_here_but_not_on_the_server_is_refused(grade, source):
    result = grade(source)
    assert result.score == 0
    assert "No module named 'hypothesis'. The grading server does not have it" in said(result)


def test_an_assignments_packages_bring_what_they_need(sandbox):
    allowing = replace(assignment(), packages=modules_of(["hypothesis>=6"]))
    source = "import hypothesis, sortedcontainers\n" + solution(
        f"len(hypothesis.__name__[:1]) * {BOUND}"
    )
    checks = allowing.select(["sample-size"])
    result = grade_all(allowing, submission(source), sandbox, draws(), checks=checks)
    assert (result.notes, result.passed) == ([], True)


def test_the_list_of_the_servers_modules_is_the_bundles_lock_file():
    lock = (ROOT / "grader/gradescope/scripts/requirements.txt").read_text().splitlines()
    locked = {canonicalize_name(Requirement(line).name) for line in lock}
    for module, owners in packages_distributions().items():
        if module.isidentifier() and not module.startswith("_") and module != "tests":
            on_the_server = not locked.isdisjoint(map(canonicalize_name, owners))
            assert (module in ON_THE_SERVER) == on_the_server, module


COMMENTED = "".join(f"# {line}\n" for line in CLEAN.splitlines())


@pytest.mark.parametrize(
    ("upload", "why"),
    [
        (json.dumps({"cells": [{"cell_type": "markdown", "source": CLEAN}]}), "in a Markdown cell"),
        (json.dumps({"cells": [{"cell_type": "raw", "source": CLEAN}]}), "in a raw cell"),
        (notebook("%%timeit\n" + CLEAN), "in a %%timeit cell"),
        (notebook(CLEAN + "for in"), "in a cell that is not valid Python"),
        (COMMENTED, "is commented out"),
        (
            "# Commented out IPython magic to ensure...\n# %%time\n" + COMMENTED,
            "Colab commented out",
        ),
        (f"'''\n{CLEAN}'''", "inside a string"),
        ("def main():\n" + indent(CLEAN, "    "), "inside main"),
        ("if __name__ == '__main__':\n" + indent(CLEAN, "    "), "which is false when"),
        ("import numba\n" + CLEAN.replace("def ", "@numba.njit\ndef "), "could not be defined"),
    ],
)
def test_an_answer_that_is_there_but_not_live_is_pointed_at(grade, upload, why):
    text = said(grade(upload))
    assert why in text and "spelling" not in text


def test_an_answer_in_prose_is_pointed_at_beside_the_starter(grade):
    stubs = solution("0").replace("return 0", "raise NotImplementedError")
    cells = [{"cell_type": "code", "source": stubs}, {"cell_type": "markdown", "source": CLEAN}]
    assert "cell 2, line 2: realizable_sample_size is in a Markdown" in said(
        grade(json.dumps({"cells": cells}))
    )


def test_a_guard_that_alone_sets_a_name_is_named(grade):
    result = grade(solution(f"ONE * {BOUND}") + "if __name__ == '__main__':\n    ONE = eps = 1\n")
    assert [(note.kind, note.detail) for note in result.notes] == [("guarded", "ONE")]


def test_a_helper_whose_name_is_reused_is_put_back(grade):
    result = grade({"hw.ipynb": notebook(HELPER, via("bound"), "bound = bound(8, 0.1, 0.1)")})
    assert result.passed
    assert notes(result) == [("hw.ipynb, cell 3, line 1", "replaced")]


def test_magics_keep_their_effect_in_a_file_that_jupyter_exported(grade):
    exported = [
        "get_ipython().run_line_magic('matplotlib', 'inline')",
        "get_ipython().system('pip install numpy')",
        "get_ipython().run_line_magic('time', 'ONE = 1')",
        "TWO = get_ipython().run_line_magic('time', '2')",
        f"get_ipython().run_cell_magic('time', '', {solution(f'(TWO - ONE) * {BOUND}')!r})",
    ]
    result = grade({"hw.py": "\n".join(exported), "other.py": "x = 1"})
    assert result.passed
    assert notes(result) == [("hw.py, line 1", "magic"), ("hw.py, line 2", "magic")]


@pytest.mark.parametrize("version", [2, 3, 4])
@pytest.mark.parametrize("oddity", ["1", "NaN", "-Infinity", '"\\ud83d"', '"\\udc00\\\\ud800"'])
def test_a_notebook_that_nbformat_opens_is_graded(grade, version, oddity):
    made = nbformat.v4.new_notebook(metadata={"odd": "ODDITY"})
    source = solution(f"(len('NaN😀') - 3) * {BOUND}")
    made.cells = [nbformat.v4.new_markdown_cell("# Title"), nbformat.v4.new_code_cell(source)]
    text = json.dumps(json.loads(nbformat.writes(made, version))).replace('"ODDITY"', oddity)
    assert source.strip() in [cell.source.strip() for cell in nbformat.reads(text, 4).cells]
    assert grade({"hw.ipynb": text}).passed


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("raise NotImplementedError", "not attempted"),
        ("size = 0\n    raise NotImplementedError('later')", "not attempted"),
        (
            f"if class_size < 10**6:\n        return {BOUND}\n    raise NotImplementedError",
            "partial",
        ),
    ],
)
def test_only_a_function_that_can_do_nothing_else_is_not_attempted(grade, body, status):
    source = CLEAN.replace(f"return {BOUND}", body)
    if status == "not attempted":
        source = source.replace("return realizable", "raise NotImplementedError  # ")
    (check,) = grade(source).checks
    assert check.outcome.status == status
    assert ("crash" in check.outcome.failure_kinds) == (status == "partial")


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
        pytest.param(
            ["%pylab inline", solution(f"np.int64(1) * ones(1)[0] * {BOUND}")], id="pylab"
        ),
        pytest.param(["ONE = %time 1", "%prun TWO = 2", solution(f"(TWO - ONE) * {BOUND}")]),
        pytest.param(["%%capture out\n%%time\n" + CLEAN], id="two-cell-magics"),
        pytest.param(["if __name__ == '__main__':\n    ONE = 1", solution(f"ONE * {BOUND}")]),
        pytest.param([solution(f"display(1) or {BOUND}")], id="display"),
    ],
)
def test_notebooks(grade, cells):
    result = grade({"hw.ipynb": notebook(*cells)})
    assert result.passed
    assert {note.kind for note in result.notes} <= {"magic"}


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


def test_a_slow_line_is_not_blamed_on_the_helper_that_it_imported(grade):
    source = "import time\nif True:\n    import utils\n    time.sleep(30)\nimport utils\n"
    result = grade({"solution.py": source + via("utils.bound"), "utils.py": HELPER})
    assert result.passed
    assert notes(result) == [("solution.py, line 2", "stopped")]


def test_beside_busy_processes_an_untidy_file_gets_one_grade_and_one_set_of_notes(grade):
    table = f"T = []\nfor k in range(1, 20_000):\n    T.append({CALL})\nprint(len(T))\n"
    source = CLEAN.replace("    return realizable", "    assert T\n    return realizable") + table
    busy = [subprocess.Popen([sys.executable, "-c", "sum(range(2 * 10**9))"]) for _ in range(3)]
    try:
        seen = {(result.score, *notes(result)) for result in (grade(source) for _ in range(20))}
    finally:
        for each in busy:
            each.kill()
            each.wait()
    assert seen == {(10, ("solution.py, line 11", "printed"))}


def test_a_line_that_needs_what_an_ignored_magic_would_have_set_says_so(grade):
    result = grade({"hw.ipynb": notebook(CLEAN, "files = !ls", "len(files)")})
    assert [(note.kind, note.detail) for note in result.notes] == [
        ("magic", ""),
        ("skipped", "files, from hw.ipynb, cell 2, line 1"),
    ]
