"""The kit as a student installs and uses it."""

import ast
import io
import json
import os
import re
import shutil
import sys
import zipfile

import nbformat
import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient
from support import COURSE, REFERENCE, assignment, graded, run

from grader.course.locate import Course
from grader.kit.build import build_kit
from grader.kit.wheel import REQUIREMENTS, build_wheel
from grader.uploads.discover import submission_from_files

OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_COMPILE": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
COLAB = """
import shutil, sys, types
dialogue = types.SimpleNamespace(upload=lambda: shutil.copy("../chosen.zip", "student-kit (1).zip"))
sys.modules["google.colab"] = sys.modules["google.colab.files"] = dialogue
"""
NOT_POSIX = """
import os, signal, socket, sys
for name in ("resource", "fcntl", "pwd", "grp", "termios", "landlock", "pyseccomp"):
    sys.modules[name] = None
for module, names in (
    (os, "fork wait4 getuid geteuid setuid killpg setsid chown"),
    (signal, "SIGALRM SIGXCPU alarm setitimer"),
    (socket, "send_fds recv_fds AF_UNIX"),
):
    for name in names.split():
        delattr(module, name)
"""


def right(function):
    return REFERENCE[REFERENCE.index(f"def {function}(") :].split("\n\n\n")[0]


@pytest.fixture(scope="module")
def python(kit, new_python, tmp_path_factory):
    python, unzipped = new_python(), tmp_path_factory.mktemp("kit")
    zipfile.ZipFile(io.BytesIO(kit)).extractall(unzipped)
    done = run(python, "-m", "pip", "install", "-r", "requirements.txt", cwd=unzipped, env=OFFLINE)
    assert done.returncode == 0, done.stderr
    return python


@pytest.fixture(scope="module")
def package(python):
    return next(python.parents[1].glob("lib/*/site-packages/grader"))


def test_nothing_for_staff_is_installed(python, package, folder):
    where = run(python, "-c", "import grader; print(grader.__file__)", cwd=folder).stdout
    assert where.strip() == str(package / "__init__.py")
    commands = run(python.with_name("pacgrade"), "--help", cwd=folder).stdout.split("Commands:")[1]
    assert re.findall(r"^  (\S+)", commands, re.M) == ["check", "curve"]
    files = [path for path in package.rglob("*") if path.is_file()]
    staff = re.compile(r"reference|secret|solution|regrade|authoring|/tests/|infinite")
    assert [each for each in files if staff.search(str(each.relative_to(package)))] == []
    assert not any(b"basis[column.bit_length()]" in path.read_bytes() for path in files)
    assert "basis[column.bit_length()]" in REFERENCE


def test_every_import_is_in_the_kit_or_required_by_it(package):
    allowed = {re.match(r"\w+", each)[0] for each in REQUIREMENTS} | {"markupsafe", "PIL"}
    missing = set()  # Jinja2 and matplotlib bring the last two.
    for path in package.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            modules += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            for module in modules:
                top, own = module.partition(".")[0], package.parent / module.replace(".", "/")
                if not (own.is_dir() or own.with_suffix(".py").is_file()):
                    missing |= {module} if top not in allowed | sys.stdlib_module_names else set()
    assert missing == set()


def test_the_starter_scores_zero_and_is_not_attempted(python, folder):
    done = run(python.with_name("pacgrade"), "check", "--results", "results.json", cwd=folder)
    assert done.returncode == 1
    assert "not attempted" in done.stdout and "failed" not in done.stdout
    tests = json.loads((folder / "results.json").read_text())["tests"]
    assert [test["score"] for test in tests if "score" in test] == [0] * len(assignment().checks)


def test_pytest_has_one_test_for_each_check(python, folder):
    with (folder / "solution.py").open("a", encoding="utf-8") as file:
        file.write("import hypothesis\ndef elim(X, y):\n    return []\n")
        file.write(right("erm"))
    chosen = "elim-exact or erm-efficiency"
    done = run(python, "-m", "pytest", folder, "-k", chosen, cwd=folder.parent)
    assert f"1 failed, 1 passed, {len(assignment().checks) - 2} deselected" in done.stdout
    assert re.search("Literal .* (was kept|is missing)", done.stdout), done.stdout
    assert "the grading server does not have" in " ".join(done.stdout.split())


def test_without_posix_an_endless_loop_costs_only_its_problem(
    new_python, package, folder, tmp_path
):
    copy = shutil.copytree(package, tmp_path / "site/grader")
    start = copy / "sandbox/worker/start.py"
    start.write_text(NOT_POSIX + start.read_text())
    settings = copy / "shipped/assignments/finite/assignment.toml"
    table = r"(problems.sample-size\].*?cpu_seconds = ).*?\n"
    settings.write_text(re.sub(table, r"\1{ exact = 1 }\n", settings.read_text(), flags=re.S))
    # psutil picks its own POSIX-only parts by platform, so it is loaded before they are removed.
    script = f"import psutil{NOT_POSIX}from grader.cli.main import main; main()"
    endless = "\ndef realizable_sample_size(*given):\n    for _ in range(10**9): pass\n"
    (folder / "solution.py").write_text(f"input()\n{REFERENCE}{endless}", encoding="utf-8")
    done = run(
        *(new_python(), "-c", script, "check", "--only", "elim,sample-size"),
        cwd=folder,
        env={"PYTHONPATH": str(copy.parent), "PYTHONIOENCODING": "cp1252"},
        errors="replace",
    )
    assert done.returncode == 1, done.stderr
    assert "Total: 25 / 35" in done.stdout
    assert "out of time" in done.stdout
    assert "solution.py, line 1" in done.stdout


def test_the_notebook_installs_the_kit_and_checks_what_was_run(kit, folder, new_python, sandbox):
    """Colab's upload dialogue is mocked."""
    colab = folder.parent / "colab"
    colab.mkdir()
    (folder.parent / "chosen.zip").write_bytes(kit)
    notebook = nbformat.read(folder / "solution.ipynb", as_version=4)
    nbformat.validate(notebook)
    answer = right("elim")
    next(cell for cell in notebook.cells if "def elim(" in cell.source).source = answer
    notebook.cells.append(nbformat.v4.new_code_cell(notebook.cells[1].source))
    notebook.cells.insert(0, nbformat.v4.new_code_cell(COLAB))
    kernel = KernelManager(transport="ipc", ip=str(folder / "kernel"))
    kernel.kernel_spec.argv[0] = str(new_python())
    environment = {**os.environ, **OFFLINE, "IPYTHONDIR": str(folder / "ipython")}
    NotebookClient(notebook, km=kernel).execute(cwd=str(colab), env=environment, cleanup_kc=True)
    shown = "".join(output.text for output in notebook.cells[-2].outputs)
    assert "Total: 25 /" in shown
    assert answer in (colab / "solution.py").read_text(encoding="utf-8")

    del notebook.cells[0]
    whole = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    whole["solution.ipynb"] = nbformat.writes(notebook).encode()
    result = graded(sandbox, submission_from_files(whole, assignment().functions), "elim")
    assert (result.graded_file, result.score) == ("solution.ipynb", 25)
    assert [note.line for note in result.notes] == ["check()"]


def test_the_same_course_gives_the_same_bytes_and_a_change_gives_another_version(tmp_path):
    shutil.copytree(COURSE.assignments, tmp_path / "assignments")
    assert build_kit(Course(tmp_path), "finite") == build_kit(COURSE, "finite")
    (tmp_path / "assignments/finite/intro.md").write_text("New.")
    assert build_wheel(Course(tmp_path), "finite").version != build_wheel(COURSE, "finite").version
