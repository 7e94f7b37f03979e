import sys
from typing import get_args, get_type_hints

import pytest
from msgspec.structs import replace
from support import graded, run

from grader.errors import AuthorError
from grader.feedback import console, gradescope, html, terminal, troubles
from grader.grading.record import Evidence, Fault, GroupResult, Outcome
from grader.sandbox.messages import Failure, FailureKind, Note

SEARCH = "pacgrade check --assignment finite --only elim --search 50"


def failing(kind):
    return Outcome(groups=[GroupResult("tiny", "One to six rows.", 3, 50, kind)])


def test_a_mistake_gets_its_example_and_hint_once(records, flipped):
    evidence = flipped.checks[0].outcome.evidence
    for text in records.texts(flipped):
        assert text.count(evidence.hint.text) == 1
        assert text.count("elim goes wrong on this input") == 1
        assert evidence.example.failure.detail in text
        assert "Graded solution.py" in text
        assert "equal share" in text and "All or nothing" in text
        assert "--search" not in text
        for check in flipped.checks:
            for part in (*check.outcome.groups, *check.outcome.scenarios):
                assert part.description in text


def test_one_check_stands_alone(flipped):
    text = terminal.render_check(flipped, flipped.checks[-1])
    assert "efficiency: failed, 0 / 5" in text
    assert "elim goes wrong on this input" in text


def test_the_lines_to_paste_reproduce_the_answer(flipped, flipped_source, tmp_path):
    (tmp_path / "solution.py").write_text(flipped_source)
    pasted = terminal.render(flipped).partition("into Python:\n\n")[2].partition("\n\n")[0]
    ran = run(sys.executable, "-c", pasted.replace("print(", "print(*"), cwd=tmp_path)
    assert (
        f"[{', '.join(ran.stdout.split())}]" == flipped.checks[0].outcome.evidence.example.returned
    )


@pytest.mark.parametrize("kind", get_args(FailureKind))
def test_a_failure_is_explained_from_its_kind_alone(records, kind):
    expected = troubles.label(kind) if kind == "wrong" else troubles.advice(kind)
    for text in records.texts(records.result(records.check(failing(kind)))):
        assert expected in text
        assert (SEARCH in text) == (kind not in ("unwritten", "missing"))


def test_each_kind_of_note_has_its_own_words(records):
    notes = [
        Note("a.py, line 7", "demo()", kind) for kind in get_args(get_type_hints(Note)["kind"])
    ]
    assert len({troubles.note(note) for note in notes}) == len(notes)


def test_notes_are_grouped_by_reason_and_harmless_ones_fold_into_one(records):
    notes = [Note(f"a.py, line {line}", "print(1)", "printed") for line in (1, 2)]
    notes.append(Note("a.py, line 3", "%matplotlib", "magic"))
    notes += [Note(f"a.py, line {n}", f"train({n})", "stopped", "timeout") for n in (8, 9)]
    for text in records.texts(records.result(records.check(failing("wrong")), notes=notes)):
        assert "a.py, lines 8, 9: each was stopped, so grading went on without it (out of" in text
        assert "train(8)" in text and "train(9)" in text and "print(1)" not in text
        assert "These cost you nothing: a.py, lines 1, 2: each printed" in text
        assert "a.py, line 3 is for IPython" in text and text.count("cost you nothing") == 1


@pytest.mark.parametrize(("visibility", "folded"), [("visible", True), ("hidden", False)])
def test_folding_does_not_tell_that_hidden_checks_were_passed(records, visibility, folded):
    check = replace(records.check(Outcome(credit=1)), visibility=visibility)
    result = records.result(check, notes=[Note("a.py, line 8", "1 / 0", "raised", "Zero")])
    output = gradescope.results(result, pictures=False)["output"]
    assert "a.py, line 8 raised" in output
    assert ("cost you nothing" in output) == folded


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def elim(X, y):\n    raise NotImplementedError", "not attempted"),
        ("def other(): pass", "does not define elim"),
        ("def elim(X, y):\n    print 'x'", "looks like Python 2"),
        ("def elim(X, y):\n    return 1 // 0", 'File "solution.py", line 2, in elim'),
        ("import os\ndef elim(X, y):\n    os.fork() or os._exit(0)", "may not start processes"),
        ("def elim(X, y):\n    input()", "Nobody is at the keyboard"),
    ],
)
def test_real_troubles_are_named(records, sandbox, source, expected):
    for text in records.texts(graded(sandbox, source, "elim", kinds=["efficiency"])):
        assert expected in text


def test_borderline_is_said_with_an_interval_rounded_outwards(records):
    scenario = records.scenario("borderline", 4400, 440, interval=(0.88679, 0.91201))
    check = records.check(Outcome(credit=1, scenarios=[scenario]), "pac")
    for text in records.texts(records.result(check)):
        assert "4,400 trials, 440 failures, success rate 88.6% to 91.3%" in text
        assert "borderline" in text and "it earns credit" in text


def test_a_passing_check_still_gives_tolerance_and_examples_drawn(records):
    scenario = records.scenario("certified", oracle=True, examples=1234.5, tolerance=0.05)
    check = records.check(Outcome(credit=1, scenarios=[scenario]), "pac")
    for text in records.texts(records.result(check)):
        assert "drew 1,234.5 examples" in text and "tolerance of 0.05" in text


@pytest.mark.parametrize(("whose", "named"), [("author", "assignment"), ("grader", "grader")])
def test_a_fault_is_owned_and_its_detail_withheld(records, whose, named):
    fault = Fault(whose, "HIDDEN DRAW")
    passed = records.check(Outcome(credit=1, evidence=Evidence(fault=fault)), "efficiency")
    for text in records.texts(records.result(records.check(Outcome(fault=fault)), passed)):
        assert f"not graded because of a fault in the {named}" in text
        assert "No total" in text
        assert "HIDDEN DRAW" not in text


def test_unit_tests_and_unknown_kinds_are_shown(records):
    outcome = Outcome(message="AssertionError: 3 != 4", failure=Failure("signal", "Bus error"))
    test = records.check(outcome, "suite", problem="old.Tests.test_sum", title="Adds up")
    novel = records.check(Outcome(credit=0.5, groups=failing("wrong").groups), "novel")
    for text in records.texts(records.result(test, novel)):
        for expected in ("Adds up", "3 != 4", "Bus error", "novel", "3 of 50 right"):
            assert expected in text
        assert "--only old" not in text


def test_only_a_self_check_says_what_it_leaves_out(records):
    for text in records.texts(records.result(fingerprint=None))[:2]:
        assert "not your grade" in text
    assert "not your grade" not in terminal.render(records.result())


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("utf-8", "ε ≥ 1 − δ, 3²⁰⁰, ¬x₃, n², é 好"),
        ("cp1252", "eps >= 1 - delta, 3^200, ¬x3, n², é \\u597d"),
        ("ascii", "eps >= 1 - delta, 3^200, not x3, n^2, \\xe9 \\u597d"),
    ],
)
def test_symbols_stay_readable(encoding, expected):
    assert console.readable("ε ≥ 1 − δ, 3²⁰⁰, ¬x₃, n², é 好", encoding) == expected


def test_a_course_overrides_templates_by_name(flipped, tmp_path):
    (tmp_path / "example.txt").write_text("Ours: {{ section.example.function }}\n", "utf-8-sig")
    (tmp_path / "report.html").write_text(
        '{% extends "pacgrade/report.html" %}{% block footer %}Office hours{% endblock %}'
    )
    assert "Ours: elim" in terminal.render(flipped, templates=tmp_path)
    assert "Ours: elim" in str(gradescope.results(flipped, templates=tmp_path, pictures=False))
    page = html.render(flipped, templates=tmp_path, pictures=False)
    assert "Office hours" in page and "What was tested" in page


@pytest.mark.parametrize(
    ("content", "named"), [("\n{% if %}", "file.txt, line 2"), ("{{ nothing }}", "nothing")]
)
def test_a_broken_template_is_the_authors_fault(flipped, tmp_path, content, named):
    (tmp_path / "file.txt").write_text(content)
    with pytest.raises(AuthorError, match=named):
        terminal.render(flipped, templates=tmp_path)
