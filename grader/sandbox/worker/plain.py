"""Turns what a student's function returned into numbers, lists and dicts."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from numbers import Integral
from typing import Any

from numpy import generic, ndarray

MAX_ITEMS = 100_000
MAX_DEPTH = 8
OTHER = "<object>"
"""The key of a one-item dict that stands for a value which is not plain data."""


class TooLarge(Exception):
    pass


def plain(answer: Any) -> Any:
    room = MAX_ITEMS

    def convert(value: Any, depth: int) -> Any:
        nonlocal room
        room -= value.size if isinstance(value, ndarray) else 1
        if room < 0 or depth > MAX_DEPTH:
            raise TooLarge
        if isinstance(value, ndarray | generic):
            if value.dtype.kind in "biuf" and value.itemsize <= 8:
                return value.tolist()
            if isinstance(value, ndarray):
                return convert(value.tolist(), depth + 1)
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, Integral):
            return int(value)
        if isinstance(value, Mapping):
            return {str(key): convert(item, depth + 1) for key, item in value.items()}
        if isinstance(value, Iterable):
            items = [convert(item, depth + 1) for item in value]
            if isinstance(value, Set):
                with suppress(TypeError):
                    items.sort()
            return items
        if hasattr(value, "__float__") and not isinstance(value, complex):
            return float(value)
        return {OTHER: type(value).__name__}

    return convert(answer, 0)
