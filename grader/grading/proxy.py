"""Stands in for the student's module inside a unittest suite. Calls go through the sandbox."""

import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from grader.errors import AuthorError
from grader.sandbox.messages import Failure
from grader.sandbox.student import Student, encode_verbatim
from grader.sandbox.worker import typed


class Stopped(BaseException):
    """Ends a test. Not an Exception, so that `assertRaises(Exception)` is no way to pass."""


@dataclass
class Connection:
    """`failure` is what stopped the test, and `traceback` the student's last."""

    student: Student
    calls: int = 0
    failure: Failure | None = None
    traceback: str = ""


_connections: list[Connection] = []


@contextmanager
def connected(student: Student) -> Iterator[Connection]:
    _connections.append(Connection(student))
    try:
        yield _connections[-1]
    finally:
        _connections.pop()


def function(name: str) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        connection = _current(name)
        try:
            request = encode_verbatim(name, arguments, keywords, seed=connection.calls)
        except Exception as error:
            raise AuthorError(f"Only data can be passed to {name}: {error}") from error
        connection.calls += 1
        reply = connection.student.call(request)
        print(reply.printed, end="")
        if not reply.failure:
            try:
                return typed.restore(reply.value)
            except Exception:
                connection.failure = Failure("garbled")
        elif reply.failure.kind == "crash" and reply.raised:
            connection.traceback = reply.failure.detail
            raise _builtin_exception(*reply.raised)
        connection.failure = connection.failure or reply.failure
        raise Stopped

    call.__name__ = name
    return call


def check_submitted_files(paths: list[str], base: str = "") -> list[str]:
    """gradescope-utils' function of this name, for an upload that is in no folder."""
    submission = _current("check_submitted_files").student.submission
    # The graded file answers to the usual name, whatever it was called.
    return [path for path in paths if path not in submission.files and path != "solution.py"]


def _current(name: str) -> Connection:
    if not _connections:
        raise AuthorError(f"{name} can be called only inside a test or its set-up.")
    return _connections[-1]


def _builtin_exception(name: str, message: str) -> Exception:
    kind = getattr(builtins, name, None)
    usable = isinstance(kind, type) and issubclass(kind, Exception)
    try:
        return kind(message) if kind and usable else Exception(message)
    except TypeError:  # A few take more than a message.
        return Exception(message)
