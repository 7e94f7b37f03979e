"""Student text stays text, in a terminal and in a real browser."""

import re

import pytest

from grader.feedback import gradescope, html, terminal
from grader.grading.record import Evidence, Example, GroupResult, Hint, Outcome, Table
from grader.sandbox.messages import Failure, Note

MARKUP = "\"'></pre></title><script id=evil>document.title='owned'</script>{{ 7 * 7 }}"
NASTY = f"{MARKUP}\x1b[2J\x1b]0;title\x07\x00\r\x9b\u202e\udc80{'w' * 200}"


@pytest.fixture(scope="module")
def hostile(records):
    failure = Failure("crash", NASTY)
    example = Example(
        function=NASTY,
        tables=[Table([NASTY], [[NASTY]], NASTY)],
        shape={NASTY: 1},
        returned=NASTY,
        failure=failure,
        printed=NASTY,
        code=NASTY,
    )
    outcome = Outcome(
        groups=[GroupResult(NASTY, NASTY, 0, 1, "crash")],
        scenarios=[records.scenario("refuted", 9, 9, name=NASTY, description=NASTY)],
        evidence=Evidence(example, Hint("hint", NASTY)),
    )
    checks = [
        records.check(outcome, title=NASTY),
        records.check(Outcome(failure=failure, message=NASTY), "suite", problem="s", title=NASTY),
    ]
    notes = [Note(NASTY, NASTY, "raised", NASTY)]
    fields = {"graded_file": NASTY, "notes": notes, "imports": [NASTY], "fingerprint": None}
    return records.result(*checks, **fields), records.result(*checks, failure=failure, **fields)


def test_no_control_code_reaches_a_terminal_or_gradescope(hostile):
    for result in hostile:
        coloured = terminal.render(result, colour=True)
        assert "\x1b[31m" in coloured
        results = gradescope.results(result, pictures=False)
        texts = [re.sub(r"\x1b\[\d+m", "", coloured), terminal.render(result), results["output"]]
        texts += [test[field] for test in results["tests"] for field in ("name", "output")]
        for text in texts:
            assert text.replace("\n", "").isprintable()
            assert "\\x1b[2J" in text


def test_markup_is_shown_and_never_run(visit, hostile):
    for result in hostile:
        report = html.render(result, notices=[NASTY], pictures=False)
        tests = gradescope.results(result, pictures=False)["tests"]
        for page in (report, *(test["output"] for test in tests)):
            value = visit(page, 360)
            assert value("document.querySelectorAll('script, #evil').length") == 0
            assert MARKUP in value("document.body.innerText")


@pytest.mark.parametrize("width", [360, 1100])
def test_the_report_fits_the_screen_and_needs_no_other_file(visit, flipped, hostile, width):
    overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    assert visit(html.render(hostile[0], pictures=False), width)(overflow) == 0
    value = visit(html.render(flipped, notices=["Two hours late."]), width)
    assert value(overflow) == 0
    assert value("performance.getEntriesByType('resource').length") == 0
    drawn = value("[...document.images].filter(image => image.naturalWidth && image.alt).length")
    assert drawn == len(flipped.checks[1].outcome.scenarios)
    assert value("[...document.links].every(a => document.getElementById(a.hash.slice(1)))")
    text = value("document.body.innerText")
    assert text.index("Two hours late.") < text.index("Every literal has the opposite sign")
