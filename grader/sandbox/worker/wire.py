"""The wire between the grader and a student's process: its frames, and every message.

Both ways, a frame is a marker, a length and a message in MessagePack. Arguments and results are
in the form that `values` gives them.
"""

import struct
from typing import IO, Annotated, Any, Literal

from msgspec import Meta, Raw, Struct, msgpack

MARKER = b"PAC2"
HEADER = struct.Struct("<4sI")
MAX_VALUES = 100_000
"""In one reply, beyond as many as the call's own arrays held."""
MAX_NOTES = 300

OUT_OF_BUDGET = "unrun"
"""The reason for passing over a statement that was never tried."""

SOLUTION, OPERATIONS = 0, 1
"""The targets that are always there: the student's module, and `operations`."""

Mode = Literal["data", "play", "test"]
"""How a result comes back. "data" turns whatever it can into data. "play" leaves objects where
they are. "test" also keeps NumPy's scalar types, and reports exceptions and changed arguments."""
NoteKind = Literal[
    "absent",
    "dormant",
    "guarded",
    "magic",
    "printed",
    "raised",
    "replaced",
    "self-check",
    "skipped",
    "stopped",
    "unparsed",
    "unrun",
]
StatementKind = Literal["definition", "plain", "call", "work"]
"""A definition or import; one that calls nothing; one that calls only libraries; any other."""


class Message(Struct, tag=True, array_like=True):
    pass


class Ready(Message):
    """The process is confined, and no student code has run."""

    isolated: bool
    forks: bool


class Unconfined(Message):
    reason: str


class Load(Message):
    """`passed_over` gives a reason for each statement that must not run. If the load is
    `supervised`, each of the others is announced, and waits for leave to proceed."""

    files: dict[str, bytes]
    main: str
    functions: list[str]
    modules: list[str]
    packages: list[str]
    passed_over: dict[str, str] = {}
    supervised: bool = False


class Running(Message):
    key: Annotated[str, Meta(max_length=1200)]
    kind: StatementKind


class Proceed(Message):
    run: bool


class Loaded(Message):
    """A note is a place, its line, a kind, a detail and the function that it is about."""

    defined: list[str]
    notes: Annotated[list[tuple[str, str, NoteKind, str, str]], Meta(max_length=MAX_NOTES)]
    imports: Annotated[list[str], Meta(max_length=100)]
    forkable: bool


class Forked(Message):
    pid: Annotated[int, Meta(gt=0, lt=1 << 31)]


class Call(Message):
    """In either direction: calls a method of the other side's `target`, or the target itself.

    A `seed` begins a new trial, and so releases the objects and callbacks of the last.
    """

    target: int
    method: str
    arguments: list[Any]
    keywords: dict[str, Any]
    mode: Mode = "data"
    room: int = MAX_VALUES
    seed: int | None = None


class Return(Message):
    """`changed` has the new contents of any argument that was changed in place."""

    value: Any
    printed: str = ""
    changed: dict[int, Any] = {}


class Raise(Message):
    """`error` is the exception as a value, where the other side is to raise it."""

    kind: Literal[
        "crash", "exit", "flood", "invalid", "memory", "missing", "oversized", "syntax", "unwritten"
    ]
    detail: str
    printed: str = ""
    error: Any = None


class Batch(Message):
    """Calls that are each a whole trial."""

    calls: list[Raw]


class Garbled(Exception):
    """What arrived is not a frame, a message or a value."""


serialise = msgpack.Encoder().encode


def reply_limit(room: int = MAX_VALUES) -> int:
    """The longest reply, in bytes, that may carry `room` values."""
    return (1 << 20) + 24 * (room - MAX_VALUES)


def write_frame(stream: IO[bytes], body: bytes) -> None:
    stream.write(HEADER.pack(MARKER, len(body)) + body)
    stream.flush()


def read_frame(stream: IO[bytes], limit: int = 1 << 32) -> bytes:
    header = stream.read(HEADER.size)
    if len(header) < HEADER.size:
        raise EOFError
    marker, length = HEADER.unpack(header)
    if marker != MARKER or length > limit:
        raise Garbled
    body = stream.read(length)
    if len(body) < length:
        raise EOFError
    return body
