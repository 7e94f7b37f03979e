"""`check()` in a real IPython shell."""

import runpy
import sys
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from grader.errors import InputError
from grader.selfcheck.memory import source_of

BOUNDS = """import math
def realizable_sample_size(size, eps, delta):
    return math.ceil((math.log(size) - math.log(delta)) / eps)
def agnostic_sample_size(size, eps, delta, width):
    return realizable_sample_size(TWO * size, eps**2 / (2 * width**2), delta)
"""
CHECK = "from grader import check\ncheck('sample-size', assignment='finite')"
SOLUTION = Path("solution.py")


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it.
    yield InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    InteractiveShell.clear_instance()


def run(shell, *cells):
    return [shell.run_cell(cell, store_history=True) for cell in cells][-1]


@pytest.mark.parametrize(
    "cells",
    [
        ["def f(): return 0", "def f(): return g()", "def g(): return 0", "def g(): return 7"],
        ["N = 3", "T = [N]", "N = 4", "def f(): return T[0] + N"],
        ["T = {}", "T[0] = 7", "print(T, 'junk')", "def f(): return T[0]"],
        ["for n in range(8): junk = n", "def f(): return n"],
        ["N = 7\ndef f(): return N", "1 / 0\nN = 0\ndef f(): return 'junk'"],
        ["import os.path", "import json as junk", "def f(): return len(os.path.sep) * 7"],
        ["from math import *", "def f(): return floor(7.5)"],
        ["import functools", "@functools.cache\ndef g(): return 7", "f = lambda: g()"],
        ["class A:\n    n = 7", "class B(A):\n    def m(s): return s.n", "def f(): return B().m()"],
        ["%%time\ndef f():\n    return 7"],
        ["%pwd\na = 3; b = 4; junk = 5", "def f(x=a): return x + b"],
        ["import numpy as np", "r = np.random.default_rng(0)", "junk = r.random()",
         "def f(): return r.integers(7, 8)", "junk = [f() for _ in range(9)]"],
        ["def f(): return 0", "old = f", "def f(): return old() + 7"],
    ],
)  # fmt: skip
def test_the_file_does_what_the_function_in_memory_does(shell, cells):
    run(shell, *cells)
    text = source_of(["f"], shell.history_manager.input_hist_raw, shell.user_ns)
    SOLUTION.write_text(text)
    assert runpy.run_path(str(SOLUTION))["f"]() == shell.user_ns["f"]() == 7
    assert "junk" not in text


def test_it_checks_afresh_and_keeps_what_was_written_by_hand(shell, capsys):
    SOLUTION.write_text("# my notes\n")
    run(shell, "TWO = 2", BOUNDS, CHECK).raise_error()
    assert "Total: 10 / 10" in capsys.readouterr().out

    run(shell, "TWO = 1 + 1", CHECK).raise_error()
    assert "Total: 10 / 10" in capsys.readouterr().out
    assert [path.read_text() for path in Path().glob("*backup*")] == ["# my notes\n"]

    edited = SOLUTION.read_text() + "# edited\n"
    SOLUTION.write_text(edited)
    run(shell, "del TWO", CHECK).raise_error()
    assert "NameError" in capsys.readouterr().out
    assert Path("solution-backup-2.py").read_text() == edited


def test_a_function_whose_cell_was_not_run_again_is_not_lost_in_silence(shell, capsys):
    run(shell, "TWO = 2", BOUNDS, CHECK, "del agnostic_sample_size", CHECK).raise_error()
    assert "it had agnostic_sample_size" in capsys.readouterr().out
    assert "def agnostic_sample_size" in Path("solution-backup-1.py").read_text()


@pytest.mark.parametrize("cell", ["pass", "%run solution.py", "def elim(X, y):\n    pass"])
def test_a_notebook_without_work_of_its_own_checks_the_file(shell, capsys, cell):
    SOLUTION.write_text(BOUNDS + "TWO = 2\n")
    run(shell, cell, CHECK).raise_error()
    assert "Total: 10 / 10" in capsys.readouterr().out
    assert SOLUTION.read_text() == BOUNDS + "TWO = 2\n"


def test_work_in_both_places_is_refused_and_nothing_is_lost(shell):
    SOLUTION.write_text(BOUNDS)
    error = run(shell, "%run solution.py", "def elim(X, y): return []", CHECK).error_in_exec
    assert isinstance(error, InputError)
    assert SOLUTION.read_text() == BOUNDS


def test_a_script_checks_itself(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("hw.py").write_text(f"TWO = 2\n{BOUNDS}{CHECK}")
    runpy.run_path("hw.py")
    assert "Total: 10 / 10" in capsys.readouterr().out
    assert not SOLUTION.exists()
