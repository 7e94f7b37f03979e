"""The one encoding of values, used in both directions.

None, booleans, floats, bytes, and ordinary integers and text stand for themselves. All other data
is a list that begins with its form's name, as in ["tuple", 1, 2]. What is not data is left to each
side's `refer` and `resolve`, which number it. Only the types named here can come out of a
`Decoder`, whatever it is given.
"""

import builtins
import math
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from numbers import Integral
from pathlib import Path, PurePath
from types import FunctionType, SimpleNamespace
from typing import Any

# By name, because the student's code may replace NumPy's attributes.
from numpy import asarray, bitwise_or, dtype, empty, generic, ndarray

from .wire import Garbled

MAX_DEPTH = 60
_MAX_BITS = 1 << 17
_MAX_EXPONENT = 10_000
_ITSELF = {type(None), bool, float, bytes}
_BARE = {*_ITSELF, int, str}
_NAMES = {dtype(code): dtype(code).name for code in "?bhiqBHIQefdFD"}
"""NumPy is slow to work out a type's name."""
_USUAL_SCALARS = {dtype(code).type for code in "?lqd"}
_DTYPES = set(_NAMES.values())
_COLLECTIONS = {each.__name__: each for each in (list, tuple, set, frozenset, deque)}
_MAPPINGS = {each.__name__: each for each in (dict, OrderedDict, Counter)}
_MOMENTS: dict[str, Any] = {each.__name__: each for each in (date, datetime, time)}
_BUILTINS: dict[str, Any] = {
    name: each
    for name, each in vars(builtins).items()
    if isinstance(each, type)
    and each.__name__ == name
    and (
        issubclass(each, Exception | SystemExit)
        or each in (bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict)
    )
}
_DATA = {
    *(int, float, complex, str, bytes, bytearray, Fraction, Decimal, ndarray, generic),
    *(range, slice, timedelta, PurePath),
    *(*_COLLECTIONS.values(), *_MAPPINGS.values(), *_MOMENTS.values()),
}


class TooLarge(Exception):
    pass


class Record(tuple[Any, ...]):
    """A named tuple from the other side. `collections.namedtuple` would evaluate its names."""

    _fields: tuple[str, ...] = ()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(name)
        return self[self._fields.index(name)]

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))


def data_type(value: Any) -> type | None:
    """The kind of data that `value` is or extends. Its own `__class__` is not asked."""
    return next((each for each in type(value).__mro__ if each in _DATA), None)


class Encoder:
    """Encodes up to `room` values.

    With `keep_objects`, an instance of a subclass that has methods or attributes of its own is
    referred to, though it extends a list or a number. With `coerce`, any container or library's
    number is data. Instances of `special` are always referred to.
    """

    def __init__(
        self,
        refer: Callable[[Any], Any],
        room: float = math.inf,
        *,
        keep_objects: bool = False,
        keep_scalars: bool = True,
        coerce: bool = False,
        special: tuple[type, ...] = (),
    ) -> None:
        self._special = special
        self._refer = refer
        self._room = room
        self._bounded = room < math.inf
        self._keep_objects, self._keep_scalars, self._coerce = keep_objects, keep_scalars, coerce

    def encode(self, value: Any, depth: int = 0) -> Any:
        self._take(1)
        kind = type(value)
        if kind in _ITSELF or (kind is int and -(1 << 63) <= value < 1 << 63):
            return value
        if kind in _USUAL_SCALARS and not self._keep_scalars:
            return value.item()
        if kind is ndarray:
            return self._array(value, depth)
        if depth > MAX_DEPTH and self._bounded:
            raise TooLarge
        base = kind if kind in _DATA else data_type(value)
        if base is None:
            return self._other(value, depth)
        if kind in self._special or (
            self._keep_objects and base is not kind and _is_object(value, base)
        ):
            return self._refer(value)
        if issubclass(kind, generic) and base is not str:
            return self._scalar(value, depth)
        if base is ndarray:
            return self._array(value, depth)
        if base.__name__ in _COLLECTIONS:
            return self._collection(base, value, depth)
        if base.__name__ in _MAPPINGS:
            return self._mapping(base.__name__, value, depth)
        return self._simple(base, value, depth)

    def _take(self, values: int) -> None:
        self._room -= values
        if self._room < 0:
            raise TooLarge

    def _each(self, items: Iterable[Any], depth: int) -> list[Any]:
        if type(items) is list and _all_small_numbers(items):
            self._take(len(items))
            return items
        return [self.encode(each, depth + 1) for each in items]

    def _collection(self, base: type, value: Any, depth: int) -> list[Any]:
        if base is tuple and hasattr(value, "_fields"):
            return ["record", list(value._fields), *self._each(value, depth)]
        return [base.__name__, *self._each(value, depth)]

    def _mapping(self, form: str, value: Mapping[Any, Any], depth: int) -> list[Any]:
        return [form, self._each(value.keys(), depth), self._each(value.values(), depth)]

    def _scalar(self, value: Any, depth: int) -> Any:
        if value.dtype.kind == "f" and value.itemsize > 8:
            return float(value)
        if self._keep_scalars and value.dtype in _NAMES:
            return ["scalar", _NAMES[value.dtype], value.tobytes()]
        return self.encode(value.item(), depth + 1)

    def _array(self, value: Any, depth: int) -> Any:
        if type(value) is not ndarray and hasattr(value, "mask") and value.mask.any():
            return self.encode(value.tolist(), depth)
        array, shape = asarray(value), list(value.shape)
        kind, name = array.dtype.kind, _NAMES.get(array.dtype)
        if name is None:
            return ["cells", kind == "U", shape, *self._each(array.ravel().tolist(), depth)]
        self._take(array.size or _weight(shape))
        # Bits and other small whole numbers travel as one byte each.
        narrow = kind in "biu" and 0 <= int(bitwise_or.reduce(array, axis=None)) < 256
        stored = array.astype("B" if narrow else name, copy=False)
        return ["array", name, shape, narrow, stored.tobytes()]

    def _simple(self, base: type, value: Any, depth: int) -> Any:
        if base is str:
            text = str.__str__(value)
            return text if text.isascii() else ["text", text.encode(errors="surrogatepass")]
        if base is int:
            number = int.__int__(value)
            if self._bounded and number.bit_length() > _MAX_BITS:
                raise TooLarge
            return number if number.bit_length() < 64 else ["int", hex(number)]
        if base is float:
            return float.__float__(value)
        if base in (bytes, bytearray):
            return bytes(value) if base is bytes else ["bytearray", bytes(value)]
        if base in (Decimal, PurePath):
            return [base.__name__, self.encode(str(value))]
        if base.__name__ in _MOMENTS:
            return [base.__name__, value.isoformat()]
        if base is range and _length(value) > self._room:
            return self._other(value, depth)
        parts = {
            complex: ("real", "imag"),
            Fraction: ("numerator", "denominator"),
            timedelta: ("days", "seconds", "microseconds"),
        }.get(base, ("start", "stop", "step"))
        self._take(_length(value) if base is range else 0)
        return [base.__name__, *self._each((getattr(value, part) for part in parts), depth)]

    def _other(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is SimpleNamespace:
            return self._mapping("namespace", vars(value), depth)
        if kind is type and _BUILTINS.get(name := value.__name__) is value:
            return ["builtin", name]
        if self._coerce:
            if issubclass(kind, Mapping):
                return self._mapping("dict", value, depth)
            if issubclass(kind, Integral):
                return self.encode(int(value), depth)
            if hasattr(kind, "__array__"):
                return self.encode(asarray(value), depth + 1)
            if issubclass(kind, Iterable):
                return ["list", *self._each(value, depth)]
            if hasattr(kind, "__float__") and not is_students(kind.__float__):
                return float(value)
        return self._refer(value)


def is_students(function: Any) -> bool:
    """Whether it was compiled from the upload, whose files have relative names."""
    code = getattr(function, "__code__", None)
    return bool(code and not PurePath(code.co_filename).is_absolute())


def _is_object(value: Any, base: type) -> bool:
    kind = type(value)
    if kind.__module__.partition(".")[0] in ("builtins", "collections", "numpy", "pathlib"):
        return False
    if issubclass(kind, Enum) or (getattr(value, "__dict__", None) and kind is not Record):
        return True
    return any(
        isinstance(member, FunctionType | property) and (name == "__call__" or name[0] != "_")
        for each in kind.__mro__[: kind.__mro__.index(base)]
        for name, member in vars(each).items()
    )


def _all_small_numbers(items: list[Any]) -> bool:
    kinds = set(map(type, items))
    if kinds == {int}:
        return bool(min(items) >= -(1 << 63) and max(items) < 1 << 63)
    return kinds <= {bool, float}


def _weight(shape: list[int]) -> int:
    """A billion empty rows are still a billion lists."""
    return math.prod(max(length, 1) for length in shape)


def _length(numbers: range) -> int:
    return max(0, (numbers.stop - numbers.start) // numbers.step)


class Decoder:
    """Decodes up to `room` values, or raises `Garbled`. `resolve` is given any other form."""

    def __init__(self, resolve: Callable[[list[Any]], Any], room: float = math.inf) -> None:
        self._resolve = resolve
        self._room = room
        self._bounded = room < math.inf

    def decode(self, tree: Any) -> Any:
        try:
            return self._value(tree, 0)
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise Garbled from error

    def _require(self, condition: object) -> None:
        if self._bounded and not condition:
            raise Garbled

    def _take(self, values: int) -> None:
        self._room -= values
        if self._room < 0:
            raise Garbled

    def _each(self, trees: list[Any], depth: int) -> list[Any]:
        if set(map(type, trees)) <= {int, float, bool}:
            self._take(len(trees))
            return trees[:]
        return [self._value(each, depth + 1) for each in trees]

    def _keys(self, trees: list[Any], depth: int) -> list[Any]:
        keys = self._each(trees, depth)
        # Keys that were made to collide would take quadratic time to store.
        self._require(len(keys) < 100 or 8 * len(set(map(hash, keys))) > len(keys))
        return keys

    def _value(self, tree: Any, depth: int) -> Any:
        if type(tree) is not list:
            if type(tree) not in _BARE:
                raise Garbled
            self._take(1)
            return tree
        form = tree[0]
        if form == "array":
            return self._array(*tree[1:])
        self._take(1)
        self._require(depth <= MAX_DEPTH + 1)
        if form in _COLLECTIONS:
            read = self._keys if form in ("set", "frozenset") else self._each
            return _COLLECTIONS[form](read(tree[1:], depth))
        match tree:
            case ["scalar", str(name), bytes(data)] if name in _DTYPES:
                return ndarray((), name, data)[()]
            case ["cells", bool(text), list(shape), *trees]:
                self._take(0 if trees else _weight(self._shape(shape)))
                cells = empty(len(trees), object)
                for index, cell in enumerate(self._each(trees, depth)):
                    cells[index] = cell
                # Text of one width takes the longest's room for each, so the grader goes without.
                return (cells.astype(str) if text and not self._bounded else cells).reshape(shape)
            case ["dict" | "OrderedDict" | "Counter" | "namespace", list(keys), list(values)]:
                pairs = dict(zip(self._keys(keys, depth), self._each(values, depth), strict=True))
                if form != "namespace":
                    return _MAPPINGS[form](pairs)
                self._require(not any(str(name).startswith("_") for name in pairs))
                return SimpleNamespace(**pairs)
            case ["record", list(names), *trees] if len(names) == len(trees):
                record = Record(self._each(trees, depth))
                record._fields = tuple(name for name in names if type(name) is str)
                self._require(len(record._fields) == len(record))
                return record
        return self._simple(tree, depth)

    def _array(self, name: Any, shape: Any, narrow: Any, data: Any) -> Any:
        # Without `match`, which is slow, since most of what crosses is arrays.
        if name not in _DTYPES or type(data) is not bytes or type(shape) is not list:
            raise Garbled
        stored = ndarray(
            self._shape(shape) if self._bounded else shape, "B" if narrow else name, data
        )
        self._take(stored.size or _weight(shape))
        return stored.astype(name)

    def _shape(self, shape: list[Any]) -> list[int]:
        if len(shape) > 32 or (shape and min(shape) < 0):
            raise Garbled
        return list(map(int.__int__, shape))

    def _simple(self, tree: list[Any], depth: int) -> Any:
        match tree:
            case ["text", bytes(data)]:
                return data.decode(errors="surrogatepass")
            case ["int", str(digits)]:
                self._require(len(digits) <= _MAX_BITS // 4 + 3)
                return int(digits, 16)
            case ["bytearray", bytes(data)]:
                return bytearray(data)
            case ["complex", float(real), float(imaginary)]:
                return complex(real, imaginary)
            case ["Fraction", *parts]:
                return Fraction(*map(int.__int__, self._each(parts, depth)))
            case ["Decimal", str(digits)]:
                number = Decimal(digits)
                self._require(len(digits) + abs(number.adjusted()) < _MAX_EXPONENT)
                self._require(not number.is_snan())
                return number
            case ["PurePath", name]:
                return Path(self._value(name, depth + 1))
            case ["range", *parts]:
                numbers = range(*self._each(parts, depth))
                self._take(_length(numbers))
                return numbers
            case ["slice", *parts]:
                return slice(*self._each(parts, depth))
            case ["timedelta", int(days), int(seconds), int(microseconds)]:
                return timedelta(days, seconds, microseconds)
            case ["date" | "datetime" | "time" as form, str(text)]:
                return _MOMENTS[form].fromisoformat(text)
            case ["builtin", str(name)]:
                return _BUILTINS[name]
        return self._resolve(tree)
