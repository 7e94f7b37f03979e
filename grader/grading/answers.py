"""Reads what a student's code gave, or raises `Invalid` with the reason.

A number may come alone in a container, and a vector as a column or as a single row.
"""

import math
import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.sandbox.messages import Invalid as Invalid
from grader.sandbox.messages import Wrong as Wrong
from grader.sandbox.messages import printable
from grader.sandbox.remote import OTHER, Function, Remote, plain
from grader.theory.arrays import Array

_NOT_YET_PLAIN = (Remote, np.ndarray, np.generic, tuple)
_NUMBER = (int, float, bool)


class _Brief(reprlib.Repr):
    def repr_dict(self, x: dict[Any, Any], level: int) -> str:
        if isinstance(x.get(OTHER), str):
            return f"<{x[OTHER][:40]} object>"
        return super().repr_dict(x, level)

    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to print more than a few thousand digits.
        return super().repr_int(x, level) if x.bit_length() < 10_000 else "<a huge number>"


_brief = _Brief()
_brief.maxlist, _brief.maxlevel, _brief.maxstring = 24, 3, 60


def show(answer: Any) -> str:
    return printable(_brief.repr(_data(answer))[:300])


def number(answer: Any, *, infinite: bool = False) -> float:
    """One real number, bare or alone in a container. Never NaN."""
    return _real(answer, infinite)


def integer(answer: Any, low: float = -math.inf, high: float = math.inf) -> int:
    """One whole number in [low, high], of any size, bare or alone in a container."""
    return _whole(answer, low, high)


def numbers(answer: Any, length: int | None = None, *, infinite: bool = False) -> Array:
    """A flat container of real numbers."""
    return np.array([_real(each, infinite) for each in _vector(answer, length)], dtype=np.float64)


def integers(answer: Any, low: int, high: int, length: int | None = None) -> Array:
    """A flat container of whole numbers in [low, high]."""
    values = [
        each
        if type(each) in _NUMBER and low <= each <= high and not each % 1
        else _whole(each, low, high)
        for each in _vector(answer, length)
    ]
    return np.array(values, dtype=np.int64)


def items(answer: Any, length: int | None = None) -> list[Any]:
    """Any container."""
    entries = _data(answer)
    if not isinstance(entries, list):
        raise Invalid(f"Expected a list, tuple, set or array, but got {show(entries)}.")
    if length is not None and len(entries) != length:
        raise Invalid(f"Expected {length} value{'s' * (length != 1)}, but got {len(entries)}.")
    return entries


def predictor(answer: Any) -> Callable[..., Any]:
    """In a play: a function, or the `predict` method of an object."""
    predict = getattr(answer, "predict", answer)
    if not isinstance(predict, Function):
        raise Invalid(
            f"Expected a function, or an object with a predict method, but got {show(answer)}."
        )
    return predict


def _data(value: Any) -> Any:
    """A play may hold a student's object, and a callback an array."""
    return plain(value) if isinstance(value, _NOT_YET_PLAIN) else value


def _vector(answer: Any, length: int | None) -> list[Any]:
    entries = answer if type(answer) is list else items(answer)
    while len(entries) == 1 and isinstance(row := _data(entries[0]), list):
        entries = row
    return entries if length in (None, len(entries)) else items(entries, length)


def _alone(value: Any) -> Any:
    while isinstance(value := _data(value), list) and len(value) == 1:
        value = value[0]
    return value


def _real(value: Any, infinite: bool) -> float:
    if not isinstance(value, _NUMBER) and not isinstance(value := _alone(value), _NUMBER):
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
    value = value if isinstance(value, _NUMBER) else _alone(value)
    if not isinstance(value, int) and not _real(value, infinite=False).is_integer():
        raise Invalid(f"Expected a whole number, but got {show(value)}.")
    if not low <= value <= high:
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise Invalid(f"Expected a whole number {span}, but got {show(value)}.")
    return int(value)
