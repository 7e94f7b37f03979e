"""An instructor's first day, outside the checkout, with the tutorial's own files."""

import re
import shutil

import pytest
from bundles import submit, unpack
from support import ROOT, pacgrade

from grader.course.load import load_assignment
from grader.course.locate import Course

NO_SECRET = {"PACGRADE_SECRET": None}
TUTORIAL = re.findall(
    r"^`(\S+/\S+)`\n\n```\w+\n(.*?)^```",
    "".join((ROOT / "docs" / page).read_text() for page in ("tutorial.md", "calls.md")),
    re.M | re.S,
)


def command(course, *arguments):
    done = pacgrade(*arguments, cwd=course, env=NO_SECRET)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    course = tmp_path_factory.mktemp("instructor") / "my course"
    assert command(course.parent, "init", course)[0] == 0
    assert command(course, "new", "conjunctions")[0] == 0
    for name, text in TUTORIAL:
        (course / name).parent.mkdir(parents=True, exist_ok=True)
        (course / name).write_text(text)
    return course


@pytest.fixture
def course(made, tmp_path):
    return shutil.copytree(made, tmp_path / "course")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("name", ["conjunctions", "lists", "nearest"])
def test_a_short_problem_validates_builds_and_grades(course, tmp_path, name):
    (module,) = (course / "assignments" / name).glob("*.py")
    assert sum(map(bool, module.read_text().splitlines())) <= 40
    status, said = command(course, "build", name, "--out", "dist")
    assert (status, "Warning" in said) == (0, False), said
    root = unpack((course / "dist/autograder.zip").read_bytes(), tmp_path / "autograder")
    assert submit(root, (course / "reference" / name / "solution.py").read_text())["score"] == 10
    function = load_assignment(Course(course), name).functions[0]
    assert submit(root, f"def {function}(X, y): return []")["score"] < 5


def test_a_class_and_a_callback_validate_build_and_grade(course, tmp_path):
    status, said = command(course, "build", "online", "--out", "dist")
    assert (status, "Warning" in said) == (0, False), said
    assert "class Halving:" in (course / "dist/handout.html").read_text()
    root = unpack((course / "dist/autograder.zip").read_bytes(), tmp_path / "autograder")
    right = (course / "reference/online/solution.py").read_text()
    assert submit(root, right)["score"] == 10
    results = submit(root, right.replace("mean() > 0.5", "max()"))
    assert results["score"] == 5 and "halving.update(" in results["tests"][0]["output"]


def test_the_same_input_builds_the_same_bytes(course, tmp_path):
    elsewhere = shutil.copytree(course, tmp_path / "elsewhere", copy_function=shutil.copy)
    for folder in (course, elsewhere):
        assert command(folder, "build", "conjunctions", "--out", "dist")[0] == 0
    for file in ("autograder.zip", "student-kit.zip", "handout.html"):
        assert (course / "dist" / file).read_bytes() == (elsewhere / "dist" / file).read_bytes()


def test_validate_prints_the_matrix_and_flags_an_easy_scenario(course):
    edit(course / "assignments/conjunctions/conjunction.py", "1 - 0.7 / s.n", "0.999")
    status, said = command(course, "validate", "conjunctions")
    assert status == 0, said
    assert re.search(r"solution.py +reference +5/5 +3/3 +2/2 +ok", said)
    assert re.search(r"skips_last_row.py +mistake +[0-4]/5 +3/3 +2/2 +ignored-rows +ok", said)
    assert re.search(r"starter +0/5 +0/3 +0/2 +ok", said)
    assert re.search(r"46 to \d+ +1 - \S+e-0[89] +0\.\d+ +0\.000\d+", said)
    assert "Worst-case running time" in said
    assert "passes rare-zeros" in said
    assert "passes balanced" not in said


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        (
            "assignments/lists/decision_list.py",
            "lambda x: 1)",
            "lambda x: 1 / 0)",
            "py, line 42: Zero",
        ),
        ("assignments/lists/decision_list.py", "import math", "import math)", "py, line 1: Syntax"),
        (
            "assignments/lists/decision_list.py",
            "n=8",
            "n=50_000",
            r"line \d+: scenario .* examples",
        ),
        ("reference/lists/solution.py", "rules = []", "rules = oops", r"(?s)reference .* line 2"),
        (
            "reference/lists/mistakes/decision-list/one_pass.py",
            "exact, adversary",
            "x",
            "caught by",
        ),
        (
            "reference/lists/mistakes/decision-list/one_pass.py",
            "exact, adversary",
            "exact\n# passes: adversary",
            "is meant to pass the adversary check",
        ),
        ("reference/lists/mistakes/decision-list/one_pass.py", "adversary", "adversery", "Did you"),
        ("assignments/lists/assignment.toml", "2 }", "2 }\ncpu_seconds.pac = 400", "outlast"),
    ],
)
def test_an_authors_mistake_is_named_and_stops_the_build(course, file, old, new, expected):
    edit(course / file, old, new)
    status, said = command(course, "build", "lists", "--out", "dist")
    assert status != 0
    assert re.search(expected, said), said
    assert not list(course.glob("dist/*"))


def test_a_broken_template_is_found_before_release(course):
    (course / "templates").mkdir()
    (course / "templates/terminal.txt").write_text("{{ result.no_such_field }}")
    status, said = command(course, "validate", "nearest")
    assert (status, "no_such_field" in said) == (2, True)


def test_a_kit_that_leaks_is_refused(course):
    shutil.copy(course / "reference/lists/solution.py", course / "assignments/lists/notes.txt")
    shutil.copy(course / ".pacgrade-secret", course / "assignments/lists/key.txt")
    status, said = command(course, "validate", "lists")
    assert status == 1
    assert "notes.txt holds reference/lists/solution.py" in said
    assert "key.txt holds the secret" in said


def test_problems_can_be_mixed_without_copying(course, tmp_path):
    (course / "assignments/exam").mkdir()
    (course / "assignments/exam/assignment.toml").write_text(
        'title = "Exam"\n'
        'problems.one = { source = "finite/sample-size", points.exact = 3 }\n'
        'problems.two = { source = "lists/decision-list", points.pac = 4, sizes.n = 5 }\n'
    )
    status, said = command(course, "build", "exam", "--out", "dist")
    assert status == 0, said
    root = unpack((course / "dist/autograder.zip").read_bytes(), tmp_path / "autograder")
    both = [
        (course / "reference" / each / "solution.py").read_text() for each in ("finite", "lists")
    ]
    assert [test["score"] for test in submit(root, "\n".join(both))["tests"]] == [3, 4]


def test_a_clone_cannot_grade_under_another_secret(course):
    grade = ["grade", "reference/nearest/solution.py", "--assignment", "nearest"]
    old = (course / ".pacgrade-secret").read_text()
    assert ".pacgrade-secret" in (course / ".gitignore").read_text()
    assert command(course, "rotate-secret")[0] == command(course, *grade)[0] == 0
    assert [each.read_text() for each in course.glob(".pacgrade-secret-*")] == [old]
    (course / ".pacgrade-secret").write_text(old)
    assert "is not the one" in command(course, *grade)[1]
    (course / ".pacgrade-secret").unlink()
    assert "has no secret" in command(course, *grade)[1]
    assert not (course / ".pacgrade-secret").exists()


def test_nothing_is_overwritten(course):
    for arguments in (["init", "."], ["new", "lists"]):
        status, said = command(course, *arguments)
        assert (status, "exists already" in said) == (2, True)
    assert "cannot name" in command(course, "new", "../outside")[1]
