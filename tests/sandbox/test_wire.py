"""Whatever a student's process sends is either understood or refused. Nothing else happens."""

import io
import json
from collections import deque
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from support import COURSE, assignment

from grader import Invalid, answers
from grader.grading.draws import Draws
from grader.grading.exact import cases
from grader.grading.pac import ScenarioRun
from grader.sandbox import messages
from grader.sandbox.student import Reply
from grader.sandbox.worker import wire
from grader.sandbox.worker.plain import plain

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
LEAVES = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-3, 9),
    st.sampled_from([2**63, -(2**64), 10**400, 1e308, -1e308, 5e-324, 0.5, "\ud800", "\x1b"]),
    st.floats(),
    st.text(max_size=3),
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, max_size=5) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
)
FIELDS = [
    "value",
    "printed",
    "kind",
    "detail",
    "count",
    "notes",
    "defined",
    "slow",
    "imports",
    "raised",
]
MESSAGES = st.fixed_dictionaries(
    {"type": st.sampled_from(["Answer", "Failed", "Draw", "Loaded", "Running", "Ready"])},
    optional=dict.fromkeys(FIELDS, VALUES),
)


@seeded
@given(st.binary() | MESSAGES.map(lambda each: json.dumps(each).encode()), st.integers(0, 99))
def test_any_bytes_are_a_message_or_garbled(body, cut):
    stream = io.BytesIO()
    wire.write_frame(stream, body)
    assert wire.read_frame(io.BytesIO(stream.getvalue()), wire.MAX_REPLY) == body
    for sent in (stream.getvalue(), stream.getvalue()[:cut], stream.getvalue()[cut:]):
        with suppress(wire.Garbled, EOFError):
            message = messages.decode(wire.read_frame(io.BytesIO(sent), wire.MAX_REPLY))
            assert isinstance(message, messages.Message)


@pytest.mark.parametrize("value", [b"[" * 400_000, b'"\xff"', b"{}}"])
def test_pathological_json_is_garbled(value):
    with pytest.raises(wire.Garbled):
        messages.decode(b'{"type":"Answer","printed":"","value":' + value + b"}")


def test_a_long_reply_is_refused_unread():
    with pytest.raises(wire.Garbled):
        wire.read_frame(io.BytesIO(wire.HEADER.pack(wire.MARKER, 2**31)), wire.MAX_REPLY)


@seeded
@given(
    arrays.arrays(st.sampled_from(["?", "i1", "u1", "i8", "f8"]), arrays.array_shapes(min_side=0))
)
def test_arrays_arrive_equal_fresh_and_wide(array):
    arrived = wire.unpack(wire.pack(array.T))
    assert np.array_equal(arrived, array.T, equal_nan=True)
    assert arrived.dtype == (np.float64 if array.dtype.kind == "f" else np.int64)
    assert arrived.flags.writeable


@pytest.mark.parametrize(
    "answer",
    [
        (0, 1),
        {1, 0},
        range(2),
        deque([False, np.True_]),
        np.array([0, 1], np.float16),
        np.array([0, 1], np.longdouble),
        np.array([0, 1], object),
        [np.uint8(0), np.array(1.0)],
        [Fraction(0), Decimal(1)],
        {0: "a", 1: "b"}.keys(),
    ],
)
def test_any_ordinary_container_is_an_answer(answer):
    sent = json.loads(json.dumps(plain(answer)))
    assert answers.integers(sent, 0, 1, 2).tolist() == [0, 1]


@cache
def judges():
    """One way to judge an answer for each function of each assignment."""
    found = {}
    for name in COURSE.names:
        for check in assignment(name).checks:
            for task, group in check.groups:
                if (name, task.name) not in found:
                    case = next(cases(check, task, group, Draws(name)))
                    found[name, task.name] = lambda value, case=case: case.task.judge(
                        Reply(value), case.arguments
                    )
            for task, scenario in check.scenarios[:1]:
                trial = ScenarioRun(check, task, scenario, Draws(name)).trial(0)
                found[name, task.name, "pac"] = lambda value, task=task, trial=trial: trial.error(
                    task.read(value, *trial.arguments)
                )
    return found


@settings(seeded, max_examples=400)
@given(VALUES | st.lists(st.lists(LEAVES, max_size=4), max_size=4))
def test_no_answer_can_make_a_checker_raise(value):
    for name, judge in judges().items():
        with suppress(Invalid):
            verdict = judge(value)
            assert verdict == verdict, name  # An error of NaN would be the author's fault.
