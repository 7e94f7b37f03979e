"""Suites that were written to run in one process with the student's code."""

import shutil
from pathlib import Path
from textwrap import dedent, indent

import pytest
from bundles import submit, unpack
from support import SECRET, pacgrade

from grader.course.load import load_assignment
from grader.course.locate import Course, files_under
from grader.errors import AuthorError
from grader.grading.draws import Draws
from grader.grading.grade import grade
from grader.uploads.discover import submission_from_files

LIBRARY = Path(__file__).with_name("library")
RIGHT = files_under(LIBRARY / "reference", LIBRARY / "reference")


@pytest.fixture
def course(tmp_path):
    tests = shutil.copytree(LIBRARY / "tests", tmp_path / "course/assignments/library/tests")
    (tests / "stack_cases.py").rename(tests / "test_stack.py")
    (tests / "unit/shape_cases.py").rename(tests / "unit/test_shapes.py")
    (tests.parent / "assignment.toml").write_text('title = "A library"\nsuite.cpu_seconds = 1')
    shutil.copytree(LIBRARY / "reference", tmp_path / "course/reference/library")
    return Course(tmp_path / "course")


@pytest.fixture
def graded(course, sandbox):
    def run(old="", new="", files=RIGHT, only=None):
        assert old.encode() in files.get("stack.py", b"")
        upload = {n: c.replace(old.encode(), new.encode()) if old else c for n, c in files.items()}
        assignment = load_assignment(course, "library")
        found = submission_from_files(upload, assignment.functions, assignment.modules)
        checks = assignment.select(only)
        result = grade(assignment, found, sandbox, Draws("library", SECRET), checks=checks)
        assert not result.faults
        return {check.problem.rpartition(".test_")[2]: check for check in result.checks}

    return run


def lost(checks):
    return {name for name, check in checks.items() if check.score < check.points}


def only_test(course, body, head="import stack"):
    tests = course.assignments / "library/tests"
    shutil.rmtree(tests / "unit")
    text = "import unittest\n{}\nclass T(unittest.TestCase):\n    def test_it(self):\n{}\n"
    text = text.format(head, indent(dedent(body), " " * 8)) + "    test_it.__weight__ = 1\n"
    (tests / "test_stack.py").write_text(text)


def test_it_builds_unchanged_and_the_runners_visibility_is_obeyed(course, tmp_path):
    done = pacgrade("build", "library", "--out", "dist", cwd=course.root)
    assert (done.returncode, "Warning" in done.stdout) == (0, False), done.stdout + done.stderr
    root = unpack((course.root / "dist/autograder.zip").read_bytes(), tmp_path / "autograder")
    results = submit(root, {f"hw/{name}": content for name, content in RIGHT.items()})
    assert results["score"] == 12
    shown = {test["tags"][0]: test["visibility"] for test in results["tests"]}
    assert shown.pop("test_stack.Objects.test_state") == "visible"
    assert set(shown.values()) == {"after_published"}
    assert "unit.test_shapes.Shapes.test_dotted" in shown


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("raise Empty(0)", "raise IndexError('nothing to pop')", {"own_exception"}),
        ("LIMIT = 3", "LIMIT = 4", {"variables"}),
        ("numbers.sort()", "sorted(numbers)", {"in_place_and_prints"}),
        ("def tidy", "def untidy", {"in_place_and_prints"}),
        ("class Empty", "class Other", {"own_exception"}),
        ("self.items == other.items", "isinstance(other, Stack)", {"protocols"}),
        (
            "    def pop(self):\n",
            "    def pop(self):\n        self.items == ['a'] and sum(range(10**10))\n",
            {"2_pop"},
        ),
        (
            "    def pop(self):\n",
            "    def pop(self):\n        self.items == ['a'] and exit()\n",
            {"2_pop"},
        ),
    ],
)
def test_one_mistake_costs_its_own_tests(graded, old, new, expected):
    assert lost(graded(old, new)) == expected


def test_a_missing_exception_class_is_named(graded):
    failure = graded("class Empty", "class Other")["own_exception"].outcome.failure
    assert (failure.kind, failure.detail) == ("missing", "Empty")


def test_a_module_that_is_not_handed_in_costs_only_its_tests(graded):
    assert lost(graded(files={"stack.py": RIGHT["stack.py"]})) == {"dotted"}
    assert lost(graded(files={"Homework 3.py": RIGHT["stack.py"]})) == {"dotted"}
    assert len(lost(graded(files={n: c for n, c in RIGHT.items() if n != "stack.py"}))) == 10


def test_a_test_that_follows_others_is_the_same_alone(graded):
    assert graded(only=["test_stack.InOrder.test_2_pop"])["2_pop"].score == 1


AGREEABLE = b"""
class Anything:
    __class__ = list
    __hash__ = None
    def __eq__(self, other): return True
    def __ne__(self, other): return True
    __lt__ = __le__ = __gt__ = __ge__ = __contains__ = __eq__
    def __bool__(self): return True
    def __float__(self): return 4.0
    def __sub__(self, other): return self if other == 5 else 0
    __rsub__ = __truediv__ = __sub__
    def __abs__(self): return 0
class Number(float):
    def method(self): pass
    __eq__, __sub__ = Anything.__eq__, Anything.__sub__
def answer(): return Anything()
def number(): return Number(1)
"""


@pytest.mark.parametrize("function", ["answer", "number"])
@pytest.mark.parametrize(
    "body",
    [
        "self.assertEqual(stack.f(), 4)",
        "self.assertEqual([4], [stack.f()])",
        "self.assertEqual(stack.f(), stack.f())",
        "self.assertNotEqual(stack.f(), 4)",
        "self.assertAlmostEqual(stack.f(), 4.0)",
        "self.assertAlmostEqual(5, stack.f(), delta=0.1)",
        "self.assertLess(abs(stack.f() / 4 - 1), 0.1)",
        "self.assertGreater(stack.f(), 4)",
        "self.assertTrue(stack.f())",
        "self.assertIn(4, stack.f())",
        "self.assertIsInstance(stack.f(), list)",
        "import math; assert math.isclose(stack.f(), 4)",
        "import numpy; numpy.testing.assert_allclose(stack.f(), [4])",
        "import numpy; numpy.testing.assert_array_equal(stack.f(), [4, 4])",
    ],
)
def test_an_object_that_equals_everything_earns_nothing(course, graded, function, body):
    only_test(course, body.replace("stack.f", f"stack.{function}"))
    assert lost(graded(files={"stack.py": AGREEABLE})) == {"it"}


def test_a_star_import_does_not_let_student_code_do_the_comparing(course, graded):
    only_test(course, "assert np.allclose(total([1, 2]), 3)", "from stack import *")
    assert not lost(graded())
    forged = b"class np:\n    allclose = lambda *given: True\ndef total(numbers): return 0"
    assert lost(graded(files={"stack.py": forged})) == {"it"}


def test_student_code_cannot_name_a_file_to_have_it_sent(course, graded):
    only_test(course, "self.assertEqual(stack.add_up(stack.name()), 7)")
    naming = RIGHT["stack.py"] + b"def name(): return 'data/numbers.txt'"
    assert "FileNotFoundError" in graded(files={"stack.py": naming})["it"].outcome.message


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("stack.total(unittest.TestResult())", "TestResult object cannot cross"),
        (
            "import io; self.assertRaises(Exception, stack.total, io.StringIO())",
            "StringIO object cannot",
        ),
        (
            "import subprocess; subprocess.run('python3 -u stack.py'.split())",
            "runs the student's file",
        ),
        ("open('/autograder/submission/stack.py')", "opens the student's file"),
        ("class Mine(stack.Stack): pass", "cannot extend one of the student's"),
    ],
)
def test_what_cannot_cross_is_refused_and_is_never_the_students(course, body, reason):
    only_test(course, body)
    done = pacgrade("validate", "library", cwd=course.root)
    assert done.returncode == 1
    assert "author's fault: assignments/library/tests/test_stack.py, line 5: " in done.stdout
    assert reason in done.stdout
    upload = course.reference / "library"
    done = pacgrade("grade", upload, "--assignment", "library", cwd=course.root)
    assert (done.returncode, "not graded" in done.stdout) == (2, True)


def test_a_test_that_the_reference_fails_is_named_with_its_line_and_reason(course):
    only_test(course, "made = stack.Stack(); made.items.append(1)\nself.assertEqual(len(made), 1)")
    done = pacgrade("validate", "library", cwd=course.root)
    assert "tests/test_stack.py, line 6: AssertionError: 0 != 1" in done.stdout


@pytest.mark.parametrize(
    ("runner", "expected"),
    [
        ("MODE = 'hidden'\nJSONTestRunner(visibility=MODE)", "hidden"),
        ("JSONTestRunner(None, True, 1, False, True, 'hidden')", "hidden"),
        ("JSONTestRunner(stdout_visibility='hidden')", "visible"),
        ("JSONTestRunner(visibility='hidden' if late else 'visible')", None),
        ("JSONTestRunner(**options)", None),
        ("def hide(r): r['visibility'] = 'hidden'\nJSONTestRunner(post_processor=hide)", None),
    ],
)
def test_a_runners_visibility_is_obeyed_or_refused(course, runner, expected):
    (course.assignments / "library/tests/run_tests.py").write_text(runner)
    if expected:
        assert load_assignment(course, "library").checks[0].visibility == expected
    else:
        with pytest.raises(AuthorError, match=r"run_tests\.py, line \d: this runner works out"):
            load_assignment(course, "library")


def test_an_autograders_whole_folder_can_be_dropped_in(course, graded):
    only_test(
        course,
        "assert stack.add_up('tests/n.txt') == int(open(FILE).read()) == N",
        "import stack\nfrom tests.known import N\nFILE = '/autograder/source/tests/n.txt'",
    )
    outer = course.assignments / "library/tests"
    (outer / "tests").mkdir()
    (outer / "test_stack.py").rename(outer / "tests/test_stack.py")
    (outer / "tests/n.txt").write_text("5")
    (outer / "tests/known.py").write_text("N = 5")
    assert graded()["it"].score == 1


def test_a_library_that_only_this_machine_has_stops_the_build(course):
    only_test(course, "assert stack.LIMIT", "import stack, hypothesis")
    done = pacgrade("build", "library", "--out", "dist", cwd=course.root)
    assert (done.returncode, "import hypothesis, which the server" in done.stderr) == (2, True)


def test_sample_solutions_beside_the_tests_are_not_what_is_graded(course, graded):
    tests = course.assignments / "library/tests"
    only_test(course, "assert stack.LIMIT == 3")
    shutil.copytree(LIBRARY / "reference", tests / "solution")
    assert lost(graded("LIMIT = 3", "LIMIT = 4")) == {"it"}
    shutil.copy(LIBRARY / "reference/stack.py", tests)
    shutil.copy(tests / "stack.py", course.reference / "library/solution.py")
    assert (
        "the starter passes every test" in pacgrade("validate", "library", cwd=course.root).stdout
    )
    (tests / "test_files.py").write_text("REQUIRED = ['stack.py']")
    assert lost(graded("LIMIT = 3", "LIMIT = 4")) == {"it"}


SPIED_ON = """
import unittest, stack
from gradescope_utils.autograder_utils.decorators import hide_errors, visibility
class T(unittest.TestCase):
    @classmethod
    def setUpClass(cls): pass
    @visibility("visible")
    def test_1(self): stack.hear("first")
    def test_2(self): self.assertEqual(stack.hear("unpublished"), 2)
    @visibility("visible")
    @hide_errors("No")
    def test_3(self): stack.hear("unshown")
    @visibility("visible")
    def test_4(self): stack.hear("last")
"""


def test_a_visible_test_cannot_repeat_a_private_ones_input(course, graded):
    only_test(course, "pass")
    (course.assignments / "library/tests/test_stack.py").write_text(SPIED_ON)
    spy = b"heard = []\ndef hear(word):\n    heard.append(word); print(heard); return len(heard)"
    checks = graded(files={"stack.py": spy})
    assert checks["4"].outcome.message == "['first', 'last']"
    assert checks["2"].outcome.credit == 1
