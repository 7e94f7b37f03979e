"""Plain data that remembers its types, for unit tests that tell a tuple from a list.

Only these few types can come out of `restore`, whatever it is given.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .plain import plain

_CONTAINERS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}


def describe(value: Any) -> Any:
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        kind = "array" if isinstance(value, np.ndarray) else "scalar"
        return [kind, value.dtype.name, list(value.shape), plain(np.ravel(value))]
    if isinstance(value, Mapping):
        return ["dict", *([describe(key), describe(item)] for key, item in value.items())]
    for name, container in _CONTAINERS.items():
        if isinstance(value, container):
            return [name, *map(describe, value)]
    if isinstance(value, bytes):
        return ["bytes", value.hex()]
    if isinstance(value, complex):
        return ["complex", value.real, value.imag]
    return ["other", plain(value)]


def restore(described: Any) -> Any:
    """May raise anything on what `describe` did not write."""
    match described:
        case ["array" | "scalar" as kind, str(name), list(shape), list(values)]:
            if np.dtype(name).kind not in "biuf":
                raise ValueError(name)
            array = np.array(values, name).reshape(shape)
            return array if kind == "array" else array[()]
        case ["dict", *pairs]:
            return {restore(key): restore(item) for key, item in pairs}
        case ["bytes", digits]:
            return bytes.fromhex(digits)
        case ["complex", real, imaginary]:
            return complex(real, imaginary)
        case ["other", value]:
            return value
        case [name, *items]:
            return _CONTAINERS[name](map(restore, items))
    return described
