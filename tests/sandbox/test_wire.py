"""Whatever a student's process sends is either understood or refused. Nothing else happens."""

import io
import unittest
from collections import deque
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cache, reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec import msgpack
from support import COURSE, assignment, plain

from grader import Invalid, Oracle, answers
from grader.errors import GraderError
from grader.grading.checks.pac import ScenarioRun
from grader.grading.draws import Draws
from grader.grading.suites.conversation import TestConversation
from grader.sandbox import messages
from grader.sandbox.conversation import Conversation
from grader.sandbox.lending import widened
from grader.sandbox.messages import Ended, Failure, Stopped
from grader.sandbox.student import Reply
from grader.sandbox.worker import wire
from grader.sandbox.worker.values import Decoder, Encoder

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
FORMS = """list tuple set frozenset deque dict Counter OrderedDict namespace record array scalar
cells
text int bytearray complex Fraction Decimal PurePath range slice timedelta date builtin object class
yours method file error"""
WORDS = [
    *FORMS.split(),
    "error class",
    "int64",
    "float64",
    "object",
    "U9",
    "ValueError",
    "1e9999999",
]
TREES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.sampled_from([-1, 0, 1, 2, 3, 2**62, *WORDS, b"", bytes(8), "__len__ __call__"]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.tuples(st.sampled_from(WORDS), st.lists(inner, max_size=4)).map(
            lambda x: [x[0], *x[1]]
        )
    ),
    max_leaves=12,
)
KEYS = st.one_of(st.integers(), st.text(st.characters()), st.fractions(), st.dates(), st.binary())
DATA = st.recursive(
    KEYS
    | LEAVES
    | st.complex_numbers(allow_nan=False)
    | st.decimals(allow_nan=False, places=3, min_value=-9, max_value=9)
    | st.timedeltas()
    | st.builds(range, st.integers(-9, 9), st.integers(-9, 9))
    | st.sampled_from([np.float32(1.5), np.int8(-3), np.True_, int, KeyError]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.lists(inner, max_size=3).map(deque)
        | st.frozensets(KEYS, max_size=1)
        | st.dictionaries(KEYS, inner, max_size=3)
    ),
)


class Forger:
    """A link whose student's end sends the given messages, whatever it is asked."""

    def __init__(self, *sent):
        self.bodies = [msgpack.encode(each) for each in sent]

    def exchange(self, request, serve, sent):
        for body in self.bodies:
            try:
                message = messages.decode(body)
            except wire.Garbled:
                raise self.end(Failure("garbled")) from None
            if not isinstance(message, wire.Call):
                return message, body
            serve(message, body)
        raise self.end(Failure("exit"))

    def charge(self, seconds):
        assert seconds > 0

    def end(self, failure):
        return Ended(failure)


def outcome(conversation):
    """Anything else that comes out of a call would be blamed on the author or the grader."""
    try:
        conversation.call(
            wire.SOLUTION, "f", [lambda x: x + 1, Oracle(lambda a, b: ([], []), 5), []], {}
        )
    except Stopped as stopped:
        return stopped.failure.kind
    return "returned"


@settings(seeded, max_examples=1500)
@given(TREES, st.integers(-1, 3))
def test_any_forged_value_is_understood_or_is_the_students_fault(tree, target):
    kinds = {"returned", "garbled", "greedy", "oversized"}
    assert outcome(Conversation(Forger(["Return", tree]))) in kinds
    assert outcome(Conversation(Forger(["Call", target, "", [tree], {}], ["Return", 0]))) in kinds
    assert outcome(TestConversation(Forger(["Return", tree, "", {2: tree}]), set())) in kinds


@settings(seeded, max_examples=500)
@given(TREES, TREES)
def test_a_forged_exception_is_an_ordinary_one_or_garbled(kind, arguments):
    error = ["error", kind, ["tuple", arguments], "text", ["object", 9, "E", ""]]
    conversation = TestConversation(Forger(["Raise", "crash", "", "", error]), set())
    with pytest.raises((Exception, Stopped)) as raised:
        conversation.call(wire.SOLUTION, "f", [], {})
    assert str(raised.value) == "text" or conversation.failure.kind == "garbled"


@pytest.mark.parametrize(
    "tree",
    [
        ["array", "int64", [10**9, 0], True, b""],
        ["array", "object", [1], False, bytes(8)],
        ["array", "int64", [-1], False, bytes(8)],
        ["cells", False, [10**9, 0]],
        ["range", 0, 2**62, 1],
        ["Decimal", "1e999999999"],
        ["int", "0x" + "f" * 100_000],
        ["set", *(["int", hex(i * (2**61 - 1))] for i in range(1, 5000))],
        ["namespace", ["__class__"], [1]],
        ["builtin", "eval"],
        ["builtin", "KeyboardInterrupt"],
        ["object", 0, "module", ""],
        ["yours", 0],
        ["file", "x", b"", False],
        ["list", *[0] * 200_000],
        reduce(lambda inner, _: ["list", inner], range(200), 0),
    ],
    ids=lambda tree: tree[0],
)
def test_a_value_that_would_cost_the_grader_dear_or_reach_into_it_is_garbled(tree):
    assert outcome(Conversation(Forger(["Return", tree]))) == "garbled"


@pytest.mark.parametrize(
    ("module", "name"),
    [("unittest.case", "SkipTest"), ("grader.errors", "GraderError"), ("os", "system")],
)
def test_a_forged_exception_is_never_one_that_steers_the_test(module, name):
    kind = ["error class", 5, module, name, [["builtin", "Exception"]]]
    error = ["error", kind, ["tuple"], "", ["object", 9, "E", ""]]
    with pytest.raises(Exception) as raised:
        TestConversation(Forger(["Raise", "crash", "", "", error]), set()).call(0, "f", [], {})
    assert type(raised.value).__name__ == name
    assert not isinstance(raised.value, unittest.SkipTest | GraderError)


@seeded
@given(
    st.binary()
    | st.tuples(st.sampled_from(["Return", "Call", "Loaded"]), TREES).map(msgpack.encode),
    st.integers(0, 99),
)
def test_any_bytes_are_a_message_or_garbled(body, cut):
    stream = io.BytesIO()
    wire.write_frame(stream, body)
    whole = stream.getvalue()
    assert wire.read_frame(io.BytesIO(whole), wire.reply_limit()) == body
    with pytest.raises(EOFError):
        wire.read_frame(io.BytesIO(whole[: cut % len(whole)]))
    with suppress(wire.Garbled):
        assert isinstance(messages.decode(body), messages.Message)


@pytest.mark.parametrize(
    "value", [b"\x91" * 400_000, b"\xa1\xff", b"\xdd\xff\xff\xff\xff", b"\x81\x80\0"]
)
def test_a_pathological_message_is_garbled(value):
    with pytest.raises(wire.Garbled):
        messages.decode(b"\x92\xa6Return" + value)


def test_a_long_reply_is_refused_unread():
    with pytest.raises(wire.Garbled):
        wire.read_frame(io.BytesIO(wire.HEADER.pack(wire.MARKER, 2**31)), wire.reply_limit())


def crossed(value):
    tree = msgpack.decode(msgpack.encode(Encoder(pytest.fail, 10**5).encode(value)))
    return Decoder(pytest.fail, 10**5).decode(tree)


@settings(seeded, max_examples=400)
@given(DATA)
def test_data_keeps_its_value_and_type(value):
    assert repr(crossed(value)) == repr(value)


@seeded
@given(
    arrays.arrays(st.sampled_from(["?", "i1", "u1", "i8", "f8"]), arrays.array_shapes(min_side=0))
)
def test_arrays_arrive_equal_and_fresh_and_a_problems_are_wide(array):
    wide = np.float64 if array.dtype.kind == "f" else np.int64
    for sent, dtype in ((array.T, array.dtype), (widened(array.T), wide)):
        arrived = crossed(sent)
        assert np.array_equal(arrived, array.T, equal_nan=True)
        assert arrived.dtype == dtype and arrived.flags.writeable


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
        np.array([[0], [1]]),
        np.array([[0.0, 1.0]]),
        [np.array([0]), 1],
        iter([0, 1]),
    ],
)
def test_any_ordinary_container_is_an_answer(answer):
    assert answers.integers(plain(answer), 0, 1, 2).tolist() == [0, 1]


@pytest.mark.parametrize("answer", [[[3]], np.array([[3.0]]), (np.array([3]),)])
def test_a_number_may_come_wrapped(answer):
    assert answers.integer(plain(answer)) == answers.number(plain(answer)) == 3


def test_a_matrix_is_no_vector():
    with pytest.raises(Invalid, match="shape"):
        answers.numbers(plain(np.eye(2)))


@cache
def judges():
    """One way to judge an answer for each function of each assignment."""
    found = {}
    for name in COURSE.names:
        for check in assignment(name).checks:
            for task, group in check.groups:
                if (name, task.name) not in found:
                    case = next(check.cases(task, group, Draws(name)))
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
