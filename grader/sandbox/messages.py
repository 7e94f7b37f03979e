"""Everything that a student's process may say, and the one place where it is checked."""

import json
import re
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from grader.sandbox.worker.plain import MAX_ITEMS
from grader.sandbox.worker.wire import Garbled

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
    """A top-level line that did something other than define things."""

    place: str
    line: str
    kind: Literal["printed", "raised", "skipped", "stopped", "unparsed"]
    detail: str = ""


class Ready(Struct, tag=True):
    isolated: bool


class Unconfined(Struct, tag=True):
    reason: str


class Running(Struct, tag=True):
    key: str
    place: str
    line: str
    role: Literal["import", "needed", "spare"]


class Loaded(Struct, tag=True):
    defined: list[str]
    slow: list[str]
    notes: Annotated[list[Note], Meta(max_length=100)]
    imports: list[str]
    libraries: Annotated[list[Annotated[str, Meta(pattern=r"^[a-z.]{1,40}$")]], Meta(max_length=20)]


class Answer(Struct, tag=True):
    value: Any
    printed: str


class Failed(Struct, tag=True):
    kind: Literal["crash", "exit", "flood", "memory", "missing", "oversized", "syntax", "unwritten"]
    detail: str
    printed: str = ""
    raised: tuple[str, str] | None = None


class Draw(Struct, tag=True):
    count: Annotated[int, Meta(ge=1)]


Message = Ready | Unconfined | Running | Loaded | Answer | Failed | Draw
_DECODER = msgspec.json.Decoder(Message)


def decode(body: bytes) -> Message:
    # An empty list is two bytes here and sixty in memory.
    if len(body) > MAX_ITEMS and body.count(b"[") + body.count(b"{") > MAX_ITEMS:
        raise Garbled
    try:
        try:
            message: Message = _DECODER.decode(body)
        except msgspec.DecodeError:  # Slower, but it also reads NaN, infinities and surrogates.
            message = msgspec.convert(json.loads(body), Message)
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise Garbled from error
    return message
