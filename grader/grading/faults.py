"""Tells an assignment author's exception from one of the grader's."""

import traceback
from collections.abc import Sequence
from pathlib import Path

from grader.errors import AuthorError, GraderError
from grader.grading.record import Fault


def blame(error: Exception, source: Path) -> Fault:
    """The author is at fault if the exception passed through a file under `source`."""
    if isinstance(error, GraderError):
        return Fault("grader", str(error))
    frames = getattr(error, "stack", None) or traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno) for frame in frames]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    summary = str(error) if isinstance(error, AuthorError) else f"{type(error).__name__}: {error}"
    if place := place_of(places, source):
        return Fault("author", f"{place}: {summary}")
    if isinstance(error, AuthorError):
        return Fault("author", summary)
    return Fault("grader", "".join(traceback.format_exception(error)))


def place_of(places: Sequence[tuple[str, int | None]], source: Path) -> str:
    """The last of these files and lines that is under `source`, if any is."""
    for name, line in reversed(places):
        if Path(name).is_relative_to(source):
            return f"{Path(name).relative_to(source.parent).as_posix()}, line {line}"
    return ""
