"""Describes an exception as the student would see it: their frames, and no machine paths."""

import os
import re
import traceback
from typing import Any

from .plain import TooLarge
from .streams import OutputFlood

_KINDS: dict[type[BaseException], str] = {
    NotImplementedError: "unwritten",
    MemoryError: "memory",
    OutputFlood: "flood",
    SystemExit: "exit",
    TooLarge: "oversized",
}


def scrub(text: str, scratch: str) -> str:
    """Drops what differs between two runs of the same code."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text.replace(scratch, "."))


def describe(error: BaseException, scratch: str) -> dict[str, Any]:
    kind = next((name for base, name in _KINDS.items() if isinstance(error, base)), "crash")
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not os.path.isabs(frame.filename)
        and not frame.filename.startswith("<")
        and not frame.filename.endswith((".pyx", ".pxd"))
    ]
    summary = "".join(traceback.format_exception_only(error)).rstrip()
    lines = [
        f'  File "{frame.filename}", line {frame.lineno}, in {frame.name}\n    {frame.line}\n'
        for frame in frames[-6:]
    ]
    heading = "Traceback (most recent call last):\n" if lines else ""
    builtin = next(base for base in type(error).__mro__ if base.__module__ == "builtins")
    return {
        "kind": kind,
        "detail": scrub(heading + "".join(lines) + summary[:1000], scratch),
        "raised": [builtin.__name__, summary.partition(": ")[2][:1000]],
    }
