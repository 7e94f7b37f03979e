"""What a student's process may say, as the grader keeps it: checked, and safe to show."""

import re
from typing import Literal

import msgspec
from msgspec import Struct

from grader.sandbox.worker import wire

FailureKind = Literal[
    "blocked",
    "crash",
    "disk",
    "exit",
    "flood",
    "garbled",
    "greedy",
    "invalid",
    "memory",
    "missing",
    "overcalled",
    "oversized",
    "signal",
    "syntax",
    "timeout",
    "unwritten",
    "upload",
    "wrong",
]
_MAX_TEXT = 4000
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """Student text, cut short, with control codes spelt out so that it stays text anywhere."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text[:_MAX_TEXT])


class _Text(Struct):
    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            if isinstance(value := getattr(self, name), str):
                setattr(self, name, printable(value))


class Failure(_Text):
    """Why a call earned nothing. Student code can shape `detail`, so a hidden run drops it."""

    kind: FailureKind
    detail: str = ""


class Note(_Text):
    """A top-level line that was passed over, or that did something other than define things.

    `name` is set if the note says why the function of that name is not there.
    """

    place: str
    line: str
    kind: wire.NoteKind
    detail: str = ""
    name: str = ""


class Wrong(Exception):
    """Raised by a problem's `verify` for a well-formed answer that is not right. Say why."""


class Invalid(Exception):
    """Raised by a problem's `read` for an answer that is not of the form asked for. Say why."""


class Stopped(BaseException):
    """Ends a trial by the student's fault. Not an Exception, so that no test can hide it."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Ended(Stopped):
    """The student's process has gone too."""


Message = (
    wire.Ready
    | wire.Unconfined
    | wire.Running
    | wire.Loaded
    | wire.Forked
    | wire.Call
    | wire.Return
    | wire.Raise
)
_DECODER = msgspec.msgpack.Decoder(Message)


def decode(body: bytes) -> Message:
    try:
        message: Message = _DECODER.decode(body)
    except (ValueError, TypeError, OverflowError, RecursionError, msgspec.MsgspecError) as error:
        raise wire.Garbled from error
    return message
