"""Reads what a student's function returned, or raises `Invalid` with the reason.

By now every container is a list or a dict, and every number is a Python one.
"""

import math
import reprlib
from typing import Any

import numpy as np

from grader.sandbox.messages import printable
from grader.sandbox.worker.plain import OTHER
from grader.theory.arrays import Array


class Wrong(Exception):
    """Raised by a problem's `verify` for a well-formed answer that is not right. Say why."""


class Invalid(Exception):
    """Raised by a problem's `read` for an answer that is not of the form asked for. Say why."""


class _Brief(reprlib.Repr):
    def repr_dict(self, x: dict[Any, Any], level: int) -> str:
        if isinstance(x.get(OTHER), str):
            return f"<{x[OTHER][:40]} object>"
        return super().repr_dict(x, level)


_brief = _Brief()
_brief.maxlist, _brief.maxlevel, _brief.maxstring = 24, 3, 60


def show(answer: Any) -> str:
    return printable(_brief.repr(answer)[:300])


def number(answer: Any, *, infinite: bool = False) -> float:
    """One real number, bare or alone in a container. Never NaN."""
    if isinstance(answer, list) and len(answer) == 1:
        answer = answer[0]
    return _real(answer, infinite)


def integer(answer: Any, low: float = -math.inf, high: float = math.inf) -> int:
    """One whole number in [low, high], of any size, bare or alone in a container."""
    if isinstance(answer, list) and len(answer) == 1:
        answer = answer[0]
    return _whole(answer, low, high)


def numbers(answer: Any, length: int | None = None, *, infinite: bool = False) -> Array:
    """A flat container of real numbers."""
    return np.array([_real(each, infinite) for each in items(answer, length)], dtype=np.float64)


def integers(answer: Any, low: int, high: int, length: int | None = None) -> Array:
    """A flat container of whole numbers in [low, high]."""
    values = [
        each if type(each) is int and low <= each <= high else _whole(each, low, high)
        for each in items(answer, length)
    ]
    return np.array(values, dtype=np.int64)


def items(answer: Any, length: int | None = None) -> list[Any]:
    """Any container."""
    if not isinstance(answer, list):
        raise Invalid(f"Expected a list, tuple, set or array, but got {show(answer)}.")
    if length is not None and len(answer) != length:
        raise Invalid(f"Expected {length} value{'s' * (length != 1)}, but got {len(answer)}.")
    return answer


def _real(value: Any, infinite: bool) -> float:
    if not isinstance(value, int | float):
        found = "a container (is the shape right?): " * isinstance(value, list) + show(value)
        raise Invalid(f"Expected a number, but got {found}.")
    try:
        real = float(value)
    except OverflowError:
        real = math.inf if value > 0 else -math.inf
    if math.isnan(real) or (math.isinf(real) and not infinite):
        raise Invalid(f"Expected a {'' if infinite else 'finite '}number, but got {show(value)}.")
    return real


def _whole(value: Any, low: float, high: float) -> int:
    if not isinstance(value, int) and not _real(value, infinite=False).is_integer():
        raise Invalid(f"Expected a whole number, but got {show(value)}.")
    if not low <= value <= high:
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise Invalid(f"Expected a whole number {span}, but got {show(value)}.")
    return int(value)
