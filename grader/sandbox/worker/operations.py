"""What the grader can do to a student's object, besides calling it."""

import builtins
import copy
import operator
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from .values import Record, data_type

_BUILTINS = "delattr dir format getattr hash issubclass iter len next repr reversed setattr str"


class Indiscriminate(Exception):
    """The object would agree with anything, so what it says of one value shows nothing."""


def _refuse_if(claim: Any, value: Any, verb: str) -> None:
    agrees = False
    with suppress(Exception):  # An honest method may well fail on a stranger.
        agrees = bool(claim())
    if agrees:
        raise Indiscriminate(f"Your {type(value).__name__} object says that it {verb} anything.")


def contents(value: Any) -> list[Any]:
    """The data that an object extends, if it does, for the grader to compare for itself."""
    _refuse_if(lambda: value == object(), value, "equals")
    return [value] if data_type(value) else []


def equals(value: Any, other: Any) -> bool:
    """For two of the student's own objects, which the grader has no way to compare."""
    if not value == other:  # noqa: SIM201 (it is == that is being asked about)
        return False
    _refuse_if(lambda: value == object(), value, "equals")
    if getattr(other, "__dict__", None) or getattr(other, "__slots__", None):
        _refuse_if(lambda: value == object.__new__(type(other)), value, "equals")
    return True


def contains(value: Any, item: Any) -> bool:
    if hasattr(type(value), "__contains__"):
        _refuse_if(lambda: object() in value, value, "holds")
    return item in value


def truth(value: Any) -> bool:
    _refuse_if(lambda: value == object(), value, "equals")
    return bool(value)


def instance_of(value: Any, kind: Any) -> bool:
    if type(value) is Record:  # A named tuple that has been to the grader and back.
        return value._fields == getattr(kind, "_fields", None)
    return issubclass(type(value), kind)


def itself(value: Any) -> Any:
    return value


OPERATIONS = SimpleNamespace(
    **{name: getattr(operator, name) for name in operator.__all__ if name not in globals()},
    **{name: getattr(builtins, name) for name in _BUILTINS.split()},
    **{each.__name__: each for each in (contents, equals, contains, truth, instance_of, itself)},
    copy=copy.copy,
    deepcopy=copy.deepcopy,
)
