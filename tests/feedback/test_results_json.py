import json
import re
from base64 import b64decode
from html import unescape

import pytest
from support import graded

from grader.feedback import gradescope
from grader.grading.record import (
    Evidence,
    GroupResult,
    LeaderboardEntry,
    Mark,
    Outcome,
    Picture,
)

INF, NAN = float("inf"), float("nan")


def images(test):
    return [
        b64decode(each) for each in re.findall(r'png;base64,([^"]+)"', unescape(test["output"]))
    ]


def test_one_test_a_check(flipped):
    results = gradescope.results(flipped, pictures=False)
    assert [(t["number"], t["tags"], t["max_score"], t["status"]) for t in results["tests"]] == [
        ("1.1", ["elim", "exact"], 10, "failed"),
        ("1.2", ["elim", "pac"], 7, "failed"),
        ("1.3", ["elim", "adversary"], 3, "failed"),
        ("1.4", ["elim", "efficiency"], 5, "failed"),
    ]
    assert results["tests"][0]["extra_data"]["hint"] == "flipped"
    assert results["extra_data"]["pacgrade"]["fingerprint"] == flipped.fingerprint
    assert results["output_format"] == results["test_name_format"] == "text"


def test_a_second_run_differs_only_in_timings(sandbox, flipped, flipped_source):
    def untimed(result):
        text = json.dumps(gradescope.results(result), allow_nan=False)
        return re.sub(r'"(execution_time|seconds|limit_used)": [\d.]+', "", text)

    assert untimed(graded(sandbox, flipped_source, "elim")) == untimed(flipped)


def test_the_total_adds_rounded_scores(records):
    third = records.check(Outcome(credit=1 / 3), points=1)
    results = gradescope.results(records.result(third, third, third))
    assert ([test["score"] for test in results["tests"]], results["score"]) == ([0.33] * 3, 0.99)


def test_the_summary_says_nothing_of_checks_that_are_not_visible(records):
    def summary(credit):
        shown = records.check(Outcome(credit=1))
        later = records.check(Outcome(credit=credit), problem="erm", visibility="after_due_date")
        results = gradescope.results(records.result(shown, later))
        assert [test["visibility"] for test in results["tests"]] == ["visible", "after_due_date"]
        return results["output"]

    assert summary(0) == summary(1)
    assert "elim, exact: passed, 10 / 10" in summary(0)


def test_pictures_are_for_checks_in_doubt_and_add_to_whole_text(records):
    marks = [
        Mark("points", "$\\bad{$", [0, 1, NAN], [0, 1, 2]),
        Mark("box", "yours", [-INF, 1e308], [0.5, INF]),
        Mark("area", "empty", [1, 0], [NAN, 0]),
    ]
    evidence = Evidence(pictures=[Picture("A picture", "x", "y", marks)])
    checks = [
        records.check(Outcome(credit=1, scenarios=[records.scenario("certified")]), "pac"),
        records.check(Outcome(credit=1, scenarios=[records.scenario("borderline")]), "pac"),
        records.check(Outcome(credit=1, evidence=evidence)),
        records.check(Outcome(credit=0.5, evidence=evidence)),
    ]
    tests = gradescope.results(records.result(*checks))["tests"]
    plain = gradescope.results(records.result(*checks), pictures=False)["tests"]
    assert [[png[1:4] for png in images(test)] for test in tests] == [[], [b"PNG"], [], [b"PNG"]]
    for test, text in zip(tests, plain, strict=True):
        assert test["output"].startswith(text["output"])
        assert set(re.findall(r"<(\w+)", test["output"])) <= {"pre", "img"}


def test_a_picture_that_cannot_be_drawn_costs_no_points(records):
    uneven = Picture("A picture", "x", "y", [Mark("line", "uneven", [0, 1], [0])])
    check = records.check(Outcome(credit=0.5, evidence=Evidence(pictures=[uneven])))
    with pytest.warns(UserWarning, match="No pictures for elim"):
        assert gradescope.results(records.result(check))["score"] == 5


def test_long_output_loses_pictures_and_then_its_end_but_stays_whole(records):
    def long(groups):
        rows = [GroupResult("g", "<" * 1000, 0, 1, "wrong")] * groups
        outcome = Outcome(groups=rows, scenarios=[records.scenario("refuted", 9, 9)] * 3)
        (test,) = gradescope.results(records.result(records.check(outcome)))["tests"]
        assert len(test["output"]) <= gradescope.MAX_OUTPUT < 100_000
        assert "</pre>" in test["output"]
        return len(images(test)), "too long to show" in test["output"]

    assert long(21) == (0, False)
    assert long(200) == (0, True)


def test_unit_tests_keep_their_decorators(records):
    outcome = Outcome(credit=1, leaderboard=[LeaderboardEntry("size", 3.0, "asc")])
    fields = {"problem": "old.Tests.test_a", "title": "Adds up"}
    scored = records.check(Outcome(), "suite", number="7.2", tags=["easy"], **fields)
    results = gradescope.results(
        records.result(scored, records.check(outcome, "suite", points=0, **fields))
    )
    first, second = results["tests"]
    assert (first["name"], first["number"], first["score"]) == ("Adds up", "7.2", 0)
    assert first["tags"] == ["old.Tests.test_a", "suite", "easy"]
    assert "score" not in second and second["status"] == "passed"
    assert results["leaderboard"] == [{"name": "size", "value": 3.0, "order": "asc"}]
