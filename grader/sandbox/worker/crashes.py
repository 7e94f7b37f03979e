"""Describes an exception as the student would see it: their frames, and no machine paths."""

import inspect
import os
import re
import traceback
from typing import Any

from .operations import Indiscriminate
from .streams import OutputFlood
from .values import TooLarge
from .wire import Raise

_KINDS: dict[type[BaseException], Any] = {
    MemoryError: "memory",
    OutputFlood: "flood",
    SystemExit: "exit",
    TooLarge: "oversized",
}


def scrub(text: str, scratch: str) -> str:
    """Drops what differs between two runs of the same code, and spells out lone surrogates."""
    text = text.replace(scratch, ".") if scratch else text
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text).encode(errors="backslashreplace").decode()


def describe(error: BaseException, scratch: str) -> Raise:
    if isinstance(error, Indiscriminate):
        return Raise("invalid", scrub(str(error), scratch))
    kind: Any = next((name for base, name in _KINDS.items() if isinstance(error, base)), "crash")
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if _is_students(frame.filename, sandboxed=bool(scratch))
    ]
    summary = "".join(traceback.format_exception_only(error)).rstrip()
    lines = [
        f'  File "{frame.filename}", line {frame.lineno}, in {frame.name}\n'
        f"    {(frame.line or '')[:500]}\n"
        for frame in frames[-6:]
    ]
    heading = "Traceback (most recent call last):\n" if lines else ""
    return Raise(kind, scrub(heading + "".join(lines) + summary[:1000], scratch))


def _is_students(filename: str, sandboxed: bool) -> bool:
    if not sandboxed:
        return os.path.dirname(filename) != os.path.dirname(__file__)
    return not (
        os.path.isabs(filename) or filename.startswith("<") or filename.endswith((".pyx", ".pxd"))
    )


def is_unwritten(callee: Any, testing: bool) -> bool:
    """Whether a function, or every method of a class, can only raise NotImplementedError.

    A unit test may expect that of a method, as of an abstract class's.
    """
    if inspect.ismethod(callee):
        return not testing and is_unwritten(type(callee.__self__), testing)
    if not isinstance(callee, type):
        return _only_raises(callee)
    methods = list(filter(inspect.isfunction, vars(callee).values()))
    return bool(methods) and all(map(_only_raises, methods))


def _only_raises(function: Any) -> bool:
    import dis

    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None or "NotImplementedError" not in code.co_names:
        return False
    return not any(each.opname.startswith("RETURN") for each in dis.get_instructions(code))
