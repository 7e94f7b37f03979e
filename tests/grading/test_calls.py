"""Problems with classes, rounds, callbacks and iterators, through real processes."""

import runpy
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import SECRET, pacgrade, run, submission
from support import graded as graded_shipped

from grader import Oracle, assert_pac
from grader.course.load import load_assignment
from grader.course.locate import Course
from grader.feedback import html, terminal
from grader.grading.draws import Draws
from grader.grading.grade import grade
from grader.kit import starter
from grader.sandbox.lending import Lender
from grader.sandbox.local import LocalStudent
from grader.sandbox.worker.wire import SOLUTION

COURSE = Course(Path(__file__).with_name("course"))
CALLS = load_assignment(COURSE, "calls")
RIGHT = (COURSE.reference / "calls/solution.py").read_text()
MINORITY = ("mean() > 0.5", "max()")


def changed(old, new):
    assert old in RIGHT
    return RIGHT.replace(old, new)


@pytest.fixture
def graded(sandbox):
    draws = Draws("calls", SECRET, cache_bytes=1 << 26)

    def run_on(source, only=None):
        return grade(
            CALLS, submission(source), sandbox, draws, checks=CALLS.select(only and [only])
        )

    return run_on


def example_of(result):
    assert not result.faults and not result.checks[0].outcome.evidence.fault
    return result.checks[0].outcome.evidence.example


def pasted(example, source, folder):
    (folder / "solution.py").write_text(source)
    return run(sys.executable, "-c", example.code, cwd=folder)


def test_right_answers_pass_even_after_others_have_used_the_same_draws(graded):
    assert graded(changed(*MINORITY)).score == 14
    assert [graded(RIGHT).score for _ in range(2)] == [22, 22]


def test_the_starter_has_each_class_and_is_not_attempted(graded):
    source = starter.source(CALLS)
    assert (
        '    def update(self, x, y):\n        """Learn that x has label y."""\n        raise'
        in source
    )
    assert {check.outcome.status for check in graded(source).checks} == {"not attempted"}


def test_a_lost_game_is_shrunk_told_and_reproduced(graded, tmp_path):
    source = changed(*MINORITY)
    result = graded(source, "halving")
    example = example_of(result)
    assert example.shape["rounds"] <= 3 and example.shape["hypotheses"] <= 4
    assert example.transcript[0].startswith("halving = Halving([[")
    assert example.transcript[1:3] == ["halving.predict(0) → 1", "halving.update(0, 0)"]
    guesses = [line[-1] for line in example.transcript if "predict" in line]
    assert pasted(example, source, tmp_path).stdout.split() == guesses
    assert result.checks[1].outcome.scenarios[0].verdict == "refuted"
    for text in (terminal.render(result), html.render(result, pictures=False)):
        assert "halving.update(0, 0)" in text


def test_a_long_transcript_keeps_its_ends(graded, tmp_path):
    counting = (
        "self.n = getattr(self, 'n', 0) + 1\n        1 / (self.n - 40)\n        self.left = self"
    )
    source = changed("self.left = self", counting)
    example = example_of(graded(source, "halving"))
    assert len(example.transcript) <= 13 and "more calls" in example.transcript[3]
    assert example.transcript[-1].endswith("raised an exception")
    assert "ZeroDivisionError" in pasted(example, source, tmp_path).stderr


@pytest.mark.parametrize(
    ("problem", "old", "new", "kind", "said"),
    [
        ("halving", "def update", "def learn", "invalid", "Halving object has no attribute update"),
        (
            "halving",
            "return self.left[:, x].mean() > 0.5",
            "return self",
            "invalid",
            "<Halving object>",
        ),
        (
            "halving",
            "return self.left[:, x].mean() > 0.5",
            "raise NotImplementedError",
            "crash",
            "NotImpl",
        ),
        (
            "halving",
            "return self.left[:, x].mean() > 0.5",
            "sum(range(10**10))",
            "timeout",
            "one call",
        ),
        (
            "boosting",
            "range(rounds)",
            "range(rounds + 1)",
            "overcalled",
            "cap on weak_learner is 40",
        ),
        (
            "boosting",
            "weights=weights",
            "w=weights",
            "crash",
            "takes the arguments (X, y, weights)",
        ),
        ("boosting", "weights=weights", "'text'", "crash", "cannot use these arguments"),
        ("boosting", "return lambda points:", "lambda points:", "invalid", "Expected a function"),
        ("queries", "np.eye(n)", "np.eye(n + 1, n)", "overcalled", "cap on member"),
        ("queries", "k=2.0", "2.5", "crash", "cannot draw 2.5 examples"),
        ("queries", "k=2.0", "6", "greedy", "cap here is 5"),
        ("model", "self.theta <= X", "X * 0", "wrong", "labels row 0 as 0"),
    ],
)
def test_each_slip_is_the_students_and_is_named(graded, problem, old, new, kind, said):
    failure = example_of(graded(changed(old, new), problem)).failure
    assert failure.kind == kind and said in failure.detail


@pytest.mark.parametrize(
    ("problem", "old", "new", "printed"),
    [
        ("queries", "member(x=row)", "1 - member(list(row))", "[1]"),
        ("model", "self.theta <= X", "X * 0", "[0.]"),
        ("boosting", "range(rounds)", "range(1)", "1.]"),
    ],
)
def test_the_lines_replay_what_callbacks_gave(graded, tmp_path, problem, old, new, printed):
    source = changed(old, new)
    done = pasted(example_of(graded(source, problem)), source, tmp_path)
    assert printed in done.stdout, done.stderr


def test_a_callback_shows_student_code_nothing_of_the_authors(graded):
    spying = """
def learn(n, member, stream, oracle):
    try:
        member(np.ones(n + 7))
    except ValueError as error:
        print(error, [cell.cell_contents for cell in member.__closure__], vars(oracle))
    """
    printed = example_of(graded(RIGHT + spying, "queries")).printed
    assert "member cannot use these arguments (ValueError in queries.py, line" in printed
    assert "array" not in printed and "mismatch" not in printed


def test_objects_are_released_when_their_trial_ends(graded):
    counting = """
    alive = 0
    def __del__(self):
        Halving.alive -= 1
    def __init__(self, H):
        Halving.alive += 1
        assert Halving.alive == 1
"""
    assert graded(changed("    def __init__(self, H):\n", counting), "halving").passed


def test_an_oracles_examples_are_freed_with_its_trial(sandbox):
    source = """
        import gc, weakref
        gc.disable()
        earlier = [lambda: None]
        def learn_from_oracle(oracle, n, eps, delta):
            assert earlier[-1]() is None
            earlier.append(weakref.ref(oracle))
            return []
    """
    (check,) = graded_shipped(sandbox, source, "oracle", kinds={"exact"}).checks
    assert check.outcome.failure_kinds == {"wrong"}


@pytest.mark.parametrize(
    ("wanted", "batch", "counted"), [(1000, 1, 1000), (1001, 1, 1062), (1100, 1, 1100), (9, 8, 16)]
)
def test_long_runs_of_single_draws_are_read_ahead_within_the_cap(wanted, batch, counted):
    oracle = Oracle(
        lambda start, stop: (np.arange(start, stop), np.zeros(stop - start)), 1100, batch
    )
    request = Lender().request(SOLUTION, "f", [oracle], {}, "data", 0)
    reply = LocalStudent(f=lambda draw: [draw()[0] for _ in range(wanted)]).run(request)
    assert (reply.value, reply.drawn) == (list(range(wanted)), counted)


def test_a_predictor_may_label_as_many_points_as_it_is_asked_to(sandbox):
    (check,) = (each for each in CALLS.select(["model"]) if each.kind == "pac")
    check = replace(check, sizes=check.sizes.replace(eps=0.002))
    source = changed("self.theta <= X", "1.0 * (self.theta <= X)")
    assert grade(CALLS, submission(source), sandbox, Draws("calls"), checks=[check]).passed


def test_assert_pac_takes_a_class():
    learner = runpy.run_path(str(COURSE.reference / "calls/solution.py"))["Halving"]
    assert_pac(learner, CALLS.problems["halving"])
    with pytest.raises(AssertionError, match="refuted"):
        assert_pac(
            type("Rash", (learner,), {"predict": lambda self, x: 1}), CALLS.problems["halving"]
        )


@pytest.mark.parametrize(
    ("file", "old", "new", "status", "said"),
    [
        ("queries", "", "", 0, "calls validates"),
        (
            "queries",
            "iter(range(3))",
            "Problem('x')",
            1,
            "in what parities draws: A Problem object cannot cross",
        ),
        (
            "queries",
            "iter(range(3))",
            "(1 // 0 for _ in 'x')",
            1,
            "queries.py, line 15: ZeroDivisionError",
        ),
        (
            "halving",
            "Halving(H), 0",
            "Halving(opponent), 0",
            1,
            "halving.py, line 24: A Opponent object cannot",
        ),
        ("halving", "    play=play,\n", "", 2, "Halving is a class, so it needs a `play`"),
        (
            "halving",
            "answers.integer(learner.predict(x), 0, 1)",
            "int(learner.predict(x))",
            0,
            "code that returns None would be",
        ),
    ],
)
def test_validate_names_what_an_author_got_wrong(tmp_path, file, old, new, status, said):
    course = shutil.copytree(COURSE.root, tmp_path / "course")
    module = course / f"assignments/calls/{file}.py"
    module.write_text(module.read_text().replace(old, new))
    done = pacgrade("validate", "calls", *(["--only", file] if old else []), cwd=course)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done.stdout
    assert old or "Warning" not in done.stdout


@pytest.mark.parametrize("kind", ["exact", "pac"])
def test_an_appeal_shows_a_hidden_game(tmp_path, kind):
    (tmp_path / "upload").mkdir()
    (upload := tmp_path / "upload/solution.py").write_text(changed(*MINORITY))
    options = ["--check", f"halving:{kind}", "--evidence", tmp_path / "failures.jsonl"]
    done = pacgrade("appeal", upload, "--assignment", "calls", *options, cwd=COURSE.root)
    assert done.returncode == 0, done.stderr
    assert "halving.predict(" in done.stdout
    assert '"function": "Halving"' in (tmp_path / "failures.jsonl").read_text()
