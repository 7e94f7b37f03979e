import json
import sys
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import run

from grader.errors import InputError
from grader.policy.adjustments import Adjustment, read_adjustments
from grader.policy.apply import final_results, refusal
from grader.policy.metadata import Metadata, kept_results, our_data, read_metadata, upload_identity
from grader.policy.settings import LatePolicy, RateLimit

DUE = datetime(2031, 2, 3, 23, 59, tzinfo=timezone(timedelta(hours=-8)))
LATE = LatePolicy(percent_per_day=10)
TWO_A_DAY = RateLimit(attempts=2)
ADA = "email:ada@example.edu"


def at(hours):
    return (DUE + timedelta(hours=hours)).isoformat(timespec="microseconds")


def results(a=30.0, b=20.0, **more):
    tests = [
        {"score": a, "max_score": 30, "tags": ["a", "exact"]},
        {"score": b, "max_score": 70, "tags": ["b", "exact"], **more},
    ]
    return {"score": a + b, "output": "Summary", "output_format": "text", "tests": tests}


@pytest.fixture
def metadata(tmp_path):
    def make(hours, previous=(), users=({"email": "Ada@example.edu", "sid": None},)):
        data = {
            "id": 7,
            "created_at": at(hours),
            "assignment": {"due_date": at(0), "late_due_date": None},
            "users": list(users),
            "previous_submissions": list(previous),
        }
        (tmp_path / "metadata.json").write_text(json.dumps(data))
        return read_metadata(tmp_path / "metadata.json")

    return make


@pytest.fixture
def submit(metadata):
    """Keeps a history as Gradescope does: scores as text, and only the latest results."""
    history = []

    def attempt(hours, fresh=None, fault=False, adjustments=(), rerun=False):
        earlier = [{k: v for k, v in each.items() if k != "results"} for each in history[:-1]]
        known = metadata(hours, history[-1:] + earlier)
        if fault:
            published = kept_results(known, "Not graded", "not_graded")
        else:
            published = refusal(known, TWO_A_DAY) or fresh or results()
            published = final_results(published, known, LATE, adjustments)
        if not rerun:
            entry = {"submission_time": at(hours), "score": str(published["score"])}
            history.append({**entry, "results": json.loads(json.dumps(published))})
        return published

    return attempt


@pytest.mark.parametrize(
    ("hours", "late", "score"),
    [
        (0, LATE, 50),
        (0.001, LATE, 45),
        (24, LATE, 45),
        (24.001, LATE, 40),
        (500, LATE, 0),
        (500, None, 50),
        (0.25, LatePolicy(percent_per_day=10, grace_minutes=15), 50),
        (0.26, LatePolicy(percent_per_day=10, grace_minutes=15), 45),
        (500, LatePolicy(percent_per_day=10, max_percent=30), 35),
        (30, LatePolicy(percent_per_day=10, of="maximum"), 30),
        (200, LatePolicy(percent_per_day=10, of="maximum"), 0),
    ],
)
def test_late_penalty(metadata, hours, late, score):
    final = final_results(results(), metadata(hours), late)
    assert final["score"] == score
    ours = our_data(final)
    assert (ours["raw_score"], ours["penalty"], ours["due"]) == (50, 50 - score, DUE.isoformat())
    assert ("penalty" in final["output"]) == (score < 50)


def test_penalty_is_taken_once(metadata):
    once = final_results(results(), metadata(1), LATE)
    assert final_results(once, metadata(1), LATE)["score"] == once["score"] == 45


def test_a_group_has_its_latest_own_due_date(metadata):
    users = [{"email": "a@x"}, {"email": "b@x", "assignment": {"due_date": at(48)}}]
    assert final_results(results(), metadata(50, users=users), LATE)["score"] == 45
    assert final_results(results(), metadata(50, users=[]), LATE)["score"] == 35


@pytest.mark.parametrize(
    ("adjustments", "score"),
    [
        ([Adjustment(ADA, "score", "b", 70)], 80),
        ([Adjustment(ADA, "score", "", 99)], 99),
        ([Adjustment(ADA, "score", "", 0)], 0),
        ([Adjustment(ADA, "score", "", 99), Adjustment(ADA, "score")], 40),
        ([Adjustment("email:bob@example.edu", "score", "", 99)], 40),
        ([Adjustment(ADA, "score", "gone", 5)], 40),
        ([Adjustment(ADA, "extension", hours=24)], 45),
        ([Adjustment(ADA, "extension", until=DUE + timedelta(days=3))], 50),
        ([Adjustment(ADA, "extension", until=DUE - timedelta(days=3))], 40),
        ([Adjustment(ADA, "extension", hours=48), Adjustment(ADA, "extension")], 40),
        ([Adjustment("submission:7", "floor", score=60)], 60),
        ([Adjustment("submission:7", "floor", score=10)], 40),
        ([Adjustment("submission:8", "floor", score=60)], 40),
        ([Adjustment("submission:7", "floor", score=60), Adjustment(ADA, "score", "", 5)], 5),
        ([Adjustment("submission:7", "floor", score=60), Adjustment(ADA, "score", "a", 0)], 30),
    ],
)
def test_adjustments_when_two_days_late(metadata, adjustments, score):
    assert final_results(results(), metadata(30), LATE, adjustments)["score"] == score


def test_a_floor_follows_the_upload_and_not_the_student(metadata):
    floor = [Adjustment(upload_identity("ada@example.edu", DUE), "floor", score=60)]
    assert final_results(results(), metadata(0), None, floor)["score"] == 60
    assert final_results(results(), metadata(1), None, floor)["score"] == 50


def test_notices_do_not_give_away_a_hidden_total(metadata):
    assert "(5 points)" in final_results(results(), metadata(1), LATE)["output"]
    output = final_results(results(visibility="after_due_date"), metadata(1), LATE)["output"]
    assert "10%" in output
    assert "5" not in output


def test_rate_limit_keeps_the_earlier_score_and_its_lateness(submit):
    submit(-5)
    assert submit(-4, results(b=40))["score"] == 70
    for hours in (1, 2):
        refused = submit(hours, results(b=70))
        assert (refused["score"], our_data(refused)["rate_limited"]) == (70, True)
        assert refused["tests"] == results(b=40)["tests"]
        assert "2031-02-04 18:59 (UTC-0800)" in refused["output"]
    # The two refusals did not use up attempts.
    again = submit(19, results(b=70))
    assert (again["score"], our_data(again).get("rate_limited")) == (90, None)


def test_a_kept_late_score_is_not_penalised_again_but_can_be_adjusted(submit):
    submit(1)
    assert submit(2)["score"] == submit(3)["score"] == submit(24.5, rerun=True)["score"] == 45
    extension = [Adjustment(ADA, "extension", hours=2)]
    assert submit(24.5, adjustments=extension, rerun=True)["score"] == 50


def test_faults_never_count_though_their_results_are_gone(submit):
    submit(-9)
    for hours in (-8, -7, -6):
        assert submit(hours, fault=True)["score"] == 50
    assert submit(-5, results(b=30))["score"] == 60
    assert our_data(submit(-4))["rate_limited"]


def test_a_rerun_gives_the_same_answer(submit):
    submit(-9)
    submit(-8, fault=True)
    first = {hours: submit(hours, results(b=20 - hours)) for hours in (-7, -6, 30)}
    for hours, published in first.items():
        again = submit(hours, results(b=20 - hours), rerun=True)
        assert again["score"] == published["score"]
        assert our_data(again).get("rate_limited") == our_data(published).get("rate_limited")


def test_gradescopes_own_errors_neither_count_nor_are_kept(metadata):
    history = [
        {"submission_time": at(-3), "score": "12.5"},
        {"submission_time": at(-2), "score": "0.0", "autograder_error": True},
    ]
    assert refusal(metadata(1, history), TWO_A_DAY) is None
    assert refusal(metadata(1, history), None) is None
    refused = refusal(metadata(1, history), RateLimit(attempts=1))
    assert final_results(refused, metadata(1, history), LATE)["score"] == 12.5


KEYS = """id created_at assignment due_date users email sid previous_submissions submission_time
    score results tests tags extra_data pacgrade uncounted submitted not_graded max_score"""
ANYTHING = st.recursive(
    st.sampled_from([None, True, 3, 10**400, "nan", "4.5", "", at(-1), "2031-13-45T00:00:00Z"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=12,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(ANYTHING, ANYTHING, ANYTHING)
def test_metadata_of_any_shape_gives_a_result(tmp_path_factory, users, score, earlier):
    previous = [{"submission_time": at(-1), "score": score, "results": earlier}, earlier]
    path = tmp_path_factory.getbasetemp() / "fuzzed.json"
    data = {"created_at": at(1), "users": users, "previous_submissions": previous}
    path.write_text(json.dumps(data))
    known = read_metadata(path)
    final = final_results(refusal(known, RateLimit(attempts=1)) or results(), known, LATE)
    assert json.loads(json.dumps(final, allow_nan=False))["score"] >= 0


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff", b"[" * 100_000])
def test_unreadable_metadata_is_empty(tmp_path, content):
    (tmp_path / "m.json").write_bytes(content)
    assert read_metadata(tmp_path / "m.json") == read_metadata(tmp_path / "absent") == Metadata()


def test_metadata_needs_no_installed_package():
    assert run(sys.executable, "-S", "-c", "import grader.policy.metadata").returncode == 0


def test_damaged_adjustments_are_not_ignored(tmp_path):
    assert read_adjustments(tmp_path / "a.json") == []
    (tmp_path / "a.json").write_text('[{"who": 3}]')
    with pytest.raises(InputError, match="damaged"):
        read_adjustments(tmp_path / "a.json")
