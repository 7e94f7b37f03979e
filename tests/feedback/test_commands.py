import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from click.testing import CliRunner
from support import REFERENCE, ROOT, pacgrade, run

from grader.cli import check, curve, grade
from grader.errors import InputError
from grader.grading.draws import fingerprint

PROBLEM = '''
from grader import Problem

problem = Problem("Doubling")


@problem.formula(lambda x: {formula})
def {function}(x: int) -> int:
    """Twice x."""


@{function}.cases(1)
def any_number(rng, s):
    """One digit."""
    return (int(rng.integers(1, 10)),)
'''


@pytest.fixture
def course(tmp_path, monkeypatch):
    """The working folder: a course of tiny assignments, which `add` makes."""
    monkeypatch.chdir(tmp_path)

    def add(name, function, formula="2 * x"):
        folder = tmp_path / "assignments" / name
        folder.mkdir(parents=True)
        (folder / "assignment.toml").write_text(
            f'title = "Week {name}"\n[problems.twice]\npoints = {{ exact = 4 }}\n'
        )
        (folder / "twice.py").write_text(PROBLEM.format(function=function, formula=formula))

    add("one", "double")
    (tmp_path / "solution.py").write_text("def double(x):\n    return 2 * x\n")
    return add


def invoke(module, *arguments):
    return CliRunner().invoke(module.command, list(map(str, arguments)), catch_exceptions=False)


def test_check_finds_the_file_and_the_assignment(course, tmp_path):
    course("two", "twofold")
    done = invoke(check)
    assert (done.exit_code, done.stdout.splitlines()[0]) == (0, "Week one")
    (tmp_path / "solution.py").rename(tmp_path / "mine.py")
    (tmp_path / "mine.py").write_text("def twofold(x):\n    return 3 * x\n")
    done = invoke(check, "mine.py")
    assert (done.exit_code, done.stdout.splitlines()[0]) == (1, "Week two")
    assert "from mine import twofold" in done.stdout


def test_check_never_guesses_between_assignments(course):
    course("two", "double")
    with pytest.raises(InputError, match="--assignment: one, two"):
        invoke(check)


def test_search_finds_what_one_series_misses(course, tmp_path):
    (tmp_path / "solution.py").write_text("def double(x):\n    return 0\n")
    first = int(invoke(check).stdout.partition("\nx = ")[2].split()[0])
    (tmp_path / "solution.py").write_text(f"def double(x):\n    return {2 * first}\n")
    assert invoke(check).exit_code == 0
    assert invoke(check, "--search", 50).exit_code == 1


def test_grade_exits_0_whatever_the_score_and_writes_both_files(course, tmp_path):
    (tmp_path / "solution.py").write_text("def double(x):\n    return 0\n")
    outputs = ["--results", "new/results.json", "--report", "new/report.html"]
    assert invoke(grade, "solution.py", "--assignment", "one", *outputs).exit_code == 0
    results = json.loads((tmp_path / "new/results.json").read_text())
    assert results["score"] == 0
    ours = results["extra_data"]["pacgrade"]
    assert ours["fingerprint"] == fingerprint(os.environ["PACGRADE_SECRET"])
    assert "is too low" in (tmp_path / "new/report.html").read_text("utf-8")


def test_grade_tells_only_staff_why_a_check_was_not_graded(course):
    course("broken", "double", "{}['staff only']")
    done = pacgrade("grade", "solution.py", "--assignment", "broken", cwd=os.getcwd())
    assert done.returncode == 2
    assert "not graded" in done.stdout and "staff only" not in done.stdout
    assert "twice.py, line 7: KeyError: 'staff only'" in done.stderr


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        (["--report", "solution.py"], "destroy"),
        (["--results", "solution.py/results.json"], "Cannot write"),
        (["--results", "same", "--report", "same"], "both"),
    ],
)
def test_a_bad_output_is_refused_before_grading(course, tmp_path, outputs, cause):
    with pytest.raises(InputError, match=cause):
        invoke(check, *outputs)
    assert "def double" in (tmp_path / "solution.py").read_text()


def test_a_cp1252_pipe_gets_readable_text_without_heavy_imports(flipped_source, tmp_path):
    (tmp_path / "solution.py").write_text(flipped_source)
    command = "-X importtime -m grader check --assignment finite --only elim"
    done = run(
        sys.executable,
        *command.split(),
        cwd=tmp_path,
        env={"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)},
        encoding="cp1252",
    )
    assert done.returncode == 1
    assert "Does it meet (eps, delta) on average" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr and "\\u" not in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "jinja2" in imported and not imported & {"matplotlib", "rich", "scipy"}


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_progress_and_colour_unless_refused(course, no_color):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
    command = [sys.executable, "-m", "grader", "check"]
    shown = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        with open(ours, "rb", buffering=0) as screen, suppress(OSError):
            while chunk := screen.read(4096):
                shown += chunk
    assert shown.index(b"twice: exact (1 of 1)") < shown.index(b"Total: 4 / 4")
    assert (b"\x1b[32m" in shown) == (not no_color)


def test_curve_writes_a_table_and_a_picture(tmp_path):
    (tmp_path / "solution.py").write_text(REFERENCE)
    chosen = ["--assignment", "finite", "--only", "elim", "--trials", 10]
    done = invoke(curve, tmp_path, *chosen, "--out", tmp_path / "curve.png")
    assert done.exit_code == 0
    assert "It reaches (ε, δ) at about" in done.stdout and "asks for 243" in done.stdout
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("only", "cause"),
    [("oracle", "an oracle"), ("sample-size", "no pac check"), ("elim,erm", "Choose one")],
)
def test_curve_refuses_where_it_makes_no_sense(tmp_path, only, cause):
    (tmp_path / "solution.py").write_text(REFERENCE)
    with pytest.raises(InputError, match=cause):
        invoke(curve, tmp_path, "--assignment", "finite", "--only", only)


def test_curve_shows_a_crash(tmp_path):
    (tmp_path / "solution.py").write_text("def elim(X, y):\n    return 1 // 0\n")
    done = invoke(curve, tmp_path, "--assignment", "finite", "--only", "elim")
    assert done.exit_code == 1
    assert "ZeroDivisionError" in done.output
