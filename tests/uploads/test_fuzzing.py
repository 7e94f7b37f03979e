"""Seeded property tests of upload discovery and notebook parsing."""

import ast
import json
import os
from pathlib import PurePosixPath, PureWindowsPath

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.course.packaging import zip_bytes
from grader.sandbox.lending import Lender
from grader.sandbox.messages import Failure
from grader.sandbox.program import Needs, Program
from grader.sandbox.student import Student
from grader.sandbox.worker import sources
from grader.sandbox.worker.wire import SOLUTION
from grader.uploads.discover import submission_from_files

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
seeded = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
WORK = b"def elim(X, y):\n    return []\n"


def joined(words, size):
    anything = st.text(st.characters(), max_size=3)
    return st.lists(st.sampled_from(words) | anything, max_size=size).map("".join)


names = joined(
    ["solution", ".py", ".ipynb", ".zip", ".txt", "/", "\\", "..", "C:", "u", "\0", "\udc80"], 5
)
LINES = (
    "def elim(X, y):|def elim(|    |\t|return 1|pass|raise NotImplementedError|import u|"
    "from u import *|from . import (|)|(|'''|\"|\\|%|%%|%%time|%%writefile |u.py|!|!ls|%time |"
    "%run |?|x = |lambda: |if x:|#|\0|\ufeff"
)
code = joined([*LINES.split("|"), *"\n\n\n\n\r\f"], 14)
cell = st.fixed_dictionaries(
    {"cell_type": st.sampled_from(["code", "code", "markdown"])},
    optional={"source": code | st.lists(code, max_size=2)},
)
any_json = st.recursive(
    st.none() | st.integers() | st.sampled_from(["code", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["cells", "cell_type", "source", "metadata"]), inner)
    ),
    max_leaves=8,
)
notebooks = (st.fixed_dictionaries({"cells": st.lists(cell, max_size=4)}) | any_json).map(
    lambda document: json.dumps(document).encode()
)
contents = (
    st.just(WORK)
    | st.binary(max_size=20)
    | code.map(lambda text: text.encode(errors="replace"))
    | notebooks
)


def assert_sound(upload):
    msgspec.json.encode(upload if isinstance(upload, Failure) else list(upload.files))
    if isinstance(upload, Failure):
        assert upload.kind == "upload" and upload.detail
        return
    assert upload.main in upload.files
    for name in upload.files:
        for path in (PurePosixPath(name), PureWindowsPath(name)):
            assert path.parts and not path.anchor and ".." not in path.parts and "\0" not in name


@seeded
@given(st.dictionaries(names | st.sampled_from(["u.py", "a.py", "a.ipynb"]), contents, max_size=4))
def test_any_files_give_a_safe_submission_or_a_refusal_in_any_order(files):
    upload = submission_from_files(files, ["elim"])
    assert_sound(upload)
    again = submission_from_files(dict(reversed(files.items())), ["elim"])
    assert again == upload or (isinstance(upload, Failure) and isinstance(again, Failure))


@seeded
@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=4), st.integers(0, 9))
def test_a_damaged_zip_never_gives_other_code(damage, cut):
    content = bytearray(zip_bytes({"hw/solution.py": WORK, "in.zip": zip_bytes({"a.csv": b"1"})}))
    for position, value in damage:
        content[position % len(content)] = value
    upload = submission_from_files({"hw.zip": bytes(content[: -1 if cut == 9 else None])}, ["elim"])
    assert_sound(upload)
    assert isinstance(upload, Failure) or upload.files[upload.main] in (WORK, b"")


@seeded
@given(notebooks)
def test_the_worker_can_read_every_notebook_that_is_accepted(content):
    upload = submission_from_files({"hw.ipynb": content}, ["elim"])
    assert_sound(upload)
    if not isinstance(upload, Failure):
        cells = json.loads(upload.files[upload.main])["cells"]
        pieces = sources.parse(upload.main, upload.files[upload.main])
        assert len(pieces) == sum(bool(cell["source"]) for cell in cells)


@settings(seeded, max_examples=60)
@given(
    st.lists(code, max_size=3), st.lists(code.filter(lambda text: "elim" not in text), max_size=3)
)
def test_whatever_cells_stand_around_a_function_it_is_loaded_and_runs(sandbox, before, after):
    texts = [*before, "def elim(X, y):\n    return [X, y]", *after]
    content = json.dumps({"cells": [{"cell_type": "code", "source": each} for each in texts]})
    upload = submission_from_files({"hw.ipynb": content.encode()}, ["elim"])
    with Program(sandbox, upload, Needs(["elim"])) as program:
        assert (program.failure, program.defined) == (None, ["elim"])
        with Student(program, hidden=False, seconds=5, call_seconds=5) as student:
            assert student.run(Lender().request(SOLUTION, "elim", [1, 2], {}, "data", 0)).value == [
                1,
                2,
            ]


@seeded
@given(code)
def test_python_in_a_cell_is_never_altered(text):
    piece = sources.parse_cell("cell", text)
    try:
        expected = ast.parse(text)
    except (SyntaxError, ValueError):
        return
    assert list(map(ast.dump, piece.statements)) == list(map(ast.dump, expected.body))


@pytest.mark.parametrize(
    "unit",
    ["(", "-", "'", '"""', "\\\n", " ", "\n", "a", "from ", "import (", "def elim(", "%run "],
)
def test_a_long_run_of_anything_is_read_without_the_parser(unit):
    content = WORK + unit.encode() * (200_000 // len(unit))
    assert submission_from_files({"hw.py": content}, ["elim"]).main == "hw.py"


@pytest.mark.parametrize("unit", ["a", "\\\\", "NaN", "\\ud800", '","'])
def test_a_long_notebook_that_was_cut_short_is_refused(unit):
    content = b'{"cells": [], "metadata": ["' + unit.encode() * 1_000_000
    assert "cannot be read as a notebook" in submission_from_files({"hw.ipynb": content}, []).detail
