"""Which file is graded, and what is refused."""

import io
import json
import os
import sys
import zipfile

import pytest
from support import assignment, run

from grader.course.packaging import zip_bytes
from grader.kit import starter
from grader.sandbox.messages import Failure
from grader.uploads import reader
from grader.uploads.discover import find_submission, submission_from_files

FUNCTIONS = ["elim", "erm"]
ELIM = b"def elim(X, y):\n    return []\n"
ERM = b"def erm(H, X, y):\n    return 0\n"
WORK = ELIM + ERM
OTHER = WORK + b"# another try\n"
STARTER = starter.source(assignment()).encode()


def notebook(source, **more):
    cell = {"cell_type": "code", "source": source.decode().splitlines(keepends=True), **more}
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# HW"}, cell]}).encode()


def found(files):
    return submission_from_files(files, FUNCTIONS)


def refusal(upload):
    assert isinstance(upload, Failure) and upload.kind == "upload"
    return upload.detail


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize(
    "name", ["Solution.py", "solution (1).py", "solution.py.txt", "hw1.PY", "hw1.txt", "solution"]
)
def test_any_name_in_any_wrapping(tmp_path, name):
    clutter = {f"__MACOSX/hw/._{name}": b"\0\5", "hw/.ipynb_checkpoints/solution.py": OTHER}
    files = {f"hw/{name}": WORK, "hw/report.pdf": b"%PDF", "hw/README": b"hello", **clutter}
    write(tmp_path / "folder", files)
    write(tmp_path, {"hw.ZIP": zip_bytes({"inner.zip": zip_bytes(files)})})
    for path in (tmp_path / "folder", tmp_path / "hw.ZIP", tmp_path / "folder/hw" / name):
        upload = find_submission(path, FUNCTIONS)
        assert upload.main.endswith(name)
        assert upload.files == {upload.main: WORK}


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"solution.py": WORK, "solution (1).py": OTHER, "old/solution.py": OTHER}, "solution.py"),
        ({"hw/solution.py": WORK, "hw/old/solution.py": OTHER}, "hw/solution.py"),
        ({"solution.py": STARTER, "mine.py": WORK}, "mine.py"),
        ({"solution.py": STARTER, "solution.ipynb": notebook(WORK)}, "solution.ipynb"),
        (
            {"solution.py": STARTER.replace(b"\n", b"\r\n"), "solution (1).py": ELIM},
            "solution (1).py",
        ),
        ({"solution.py": STARTER, "solution.ipynb": notebook(STARTER)}, "solution.py"),
        ({"solution.py": b"", "hw.py": WORK}, "hw.py"),
        ({"hw.py": WORK, "draft.py": ELIM}, "hw.py"),
        ({"hw.py": WORK, "hw copy.py": WORK}, "hw copy.py"),
        ({"hw.py": WORK, "run.py": b"from hw import elim, erm"}, "hw.py"),
        ({"hw.py": WORK, "notes.py": b'"""\n' + WORK + b'"""\n# def elim(X, y): 1'}, "hw.py"),
        ({"a.py": ELIM, "b.py": ERM, "all.py": b"from a import *\nfrom b import erm"}, "all.py"),
        ({"solution.py": b"from a import (\n elim,\n erm)", "a.py": WORK}, "solution.py"),
        ({"hw.py": WORK, "broken.ipynb": b"{"}, "hw.py"),
        ({"solution.py": WORK, "broken.zip": b"PK"}, "solution.py"),
        ({"hw.py": b"def ELIM(): pass", "report.pdf": b""}, "hw.py"),
        ({"hw.ipynb.json": notebook(WORK)}, "hw.ipynb.json"),
        ({"C:\\Users\\zoe\\hw.py": WORK}, "C_/Users/zoe/hw.py"),
        ({"/etc/hw.py": WORK}, "etc/hw.py"),
    ],
)
def test_the_file_that_is_graded(files, main):
    assert found(files).main == main


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"solution (1).py": WORK, "solution (2).py": OTHER}, "solution (1).py, solution (2).py"),
        ({"a/solution.py": WORK, "b/solution.py": OTHER}, "a/solution.py, b/solution.py"),
        ({"hw.py": WORK, "hw.ipynb": notebook(OTHER)}, "hw.ipynb, hw.py"),
        (
            {f"{x}/hw.py": b"import u\n" + WORK for x in "ab"} | {"a/u.py": b"1", "b/u.py": b"2"},
            "a/hw.py, b/hw.py",
        ),
        ({"elim.py": ELIM, "erm.py": ERM}, "spread over elim.py, erm.py"),
        ({}, "empty"),
        ({"report.pdf": b"%PDF", "hw.rar": b"Rar!"}, "hw.rar, report.pdf"),
        ({"hw.ipynb": notebook(WORK)[:-9], "solution.py": STARTER}, "hw.ipynb cannot be read"),
        ({"hw.zip": zip_bytes({"hw.py": WORK})[:-9]}, "hw.zip is damaged"),
        ({"hw.zip": zip_bytes({"../solution.py": WORK})}, "leads out"),
        ({"x" * 300 + ".py": WORK}, "too long"),
        ({"solution.py": WORK + b"#" * (1 << 20), "old.py": OTHER}, "1 MB"),
        ({f"{i}.csv": b"" for i in range(reader.MAX_FILES + 1)}, "5,000 files"),
    ],
)
def test_a_refusal_names_its_cause(files, cause):
    assert cause in refusal(found(files))


def test_only_what_the_code_uses_is_sent():
    used = {
        "solution.py": b"import a\nopen('table.csv'), 'huge.csv'\n" + WORK,
        "a.py": b"from lib import b",
        "lib/__init__.py": b"",
        "lib/b.py": b"",
        "table.csv": b"1",
    }
    unused = {"plots.py": b"", "other.csv": b"2", "huge.csv": bytes(2 << 20)}
    assert found(used | unused).files == used


def test_a_notebook_loses_its_outputs():
    upload = found(
        {"hw.ipynb": notebook(WORK, outputs=[{"data": {"image/png": "A" * 30_000_000}}])}
    )
    assert len(upload.files["hw.ipynb"]) < 300


def test_a_named_file_gets_its_helpers_but_no_classmates_work(tmp_path):
    own = {"ann.py": b"import utils, bob\n'grades.csv'\n" + WORK, "utils.py": b"x = 1"}
    write(tmp_path, own | {"bob.py": OTHER, "grades.csv": b"", "solution.py": OTHER})
    assert find_submission(tmp_path / "ann.py", FUNCTIONS).files == own


def test_links_are_not_followed(tmp_path):
    outside = write(tmp_path / "outside", {"solution.py": WORK, "utils.py": b"secret"})
    upload = write(tmp_path / "upload", {"README": b""})
    os.symlink(outside / "solution.py", upload / "solution.py")
    os.symlink(outside, upload / "lib")
    os.mkfifo(upload / "pipe.py")
    assert "solution.py (a link" in refusal(find_submission(upload, FUNCTIONS))
    os.symlink(outside / "utils.py", upload / "utils.py")
    write(upload, {"hw.py": b"import utils, lib.utils\n" + WORK})
    for path in (upload, upload / "hw.py"):
        assert list(find_submission(path, FUNCTIONS).files) == ["hw.py"]


def test_a_virtual_environment_does_not_count():
    clutter = {f"venv/lib/python3.12/site-packages/{i}.py": b"" for i in range(6000)}
    assert found({"hw.py": WORK, **clutter}).main == "hw.py"


def test_zips_may_be_nested_up_to_the_limit():
    files = {"solution.py": WORK}
    for _ in range(reader.MAX_NESTING):
        files = {"a.zip": zip_bytes(files)}
    assert found(files).main.endswith("solution.py")
    assert "inside one another" in refusal(found({"a.zip": zip_bytes(files)}))


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("file_size", 1 << 31, "100 MB"),
        ("file_size", 5, "damaged"),
        ("flag_bits", 1, "password"),
        ("compress_type", zipfile.ZIP_BZIP2, "unusual method"),
        ("external_attr", 0o120777 << 16, "a link"),
    ],
)
def test_what_a_zip_declares_is_checked(field, value, cause):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("solution.py", WORK)
        setattr(archive.infolist()[0], field, value)
    assert cause in refusal(found({"hw.zip": buffer.getvalue()}))


def test_the_usual_upload_needs_neither_zipfile_nor_the_parser(tmp_path):
    script = """
import pathlib, sys
from grader.uploads.discover import find_submission
sys.modules["zipfile"] = None
sys.addaudithook(lambda event, given: event == "compile" and "def elim" in str(given) and 1 / 0)
print(find_submission(pathlib.Path(sys.argv[1]), ["elim"]).main)
"""
    done = run(sys.executable, "-c", script, write(tmp_path, {"solution.py": WORK}))
    assert done.stdout == "solution.py\n", done.stderr
