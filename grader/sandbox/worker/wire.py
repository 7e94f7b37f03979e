"""The wire between the grader and a student's process.

Both ways, a frame is a marker, a length and a body. The grader's bodies are pickles, which the
student's side may trust. The student's are JSON, which the grader checks and never evaluates.
"""

import struct
from typing import IO, Any

import numpy as np

MARKER = b"PAC1"
HEADER = struct.Struct("<4sI")
MAX_REPLY = 1 << 20


class Garbled(Exception):
    """What arrived is not a frame."""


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


def pack(value: Any) -> tuple[Any, ...]:
    """An argument as builtins. Arrays of small whole numbers travel as one byte each."""
    if not isinstance(value, np.ndarray):
        return ("value", value.item() if isinstance(value, np.generic) else value)
    if value.dtype.kind == "f":
        kind = "d"
    else:
        kind = "B" if 0 <= int(np.bitwise_or.reduce(value, axis=None)) < 256 else "q"
    return ("array", kind, value.shape, value.astype(kind).tobytes())


# Bound now, because the student's code may replace NumPy's attributes.
_ndarray, _float64, _int64 = np.ndarray, np.float64, np.int64


def unpack(packed: tuple[Any, ...]) -> Any:
    """The argument again. An array is fresh, writable, and int64 or float64."""
    if packed[0] == "value":
        return packed[1]
    _, kind, shape, data = packed
    return _ndarray(shape, kind, data).astype(_float64 if kind == "d" else _int64)
