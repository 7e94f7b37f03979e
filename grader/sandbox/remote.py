"""The grader's stand-in for an object that stays in the student's process.

Calls, attributes and operators go to the object. A comparison with one of the grader's values
does not: the grader makes it itself, on data, so the object never sees what is expected of it.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn, Protocol, TypeVar

import numpy as np

from grader.errors import AuthorError
from grader.sandbox.messages import Invalid
from grader.sandbox.worker.values import data_type

T = TypeVar("T")

OTHER = "<object>"
"""The key of a one-item dict that stands for a value which is not plain data."""
_READABLE = ("__name__", "__qualname__", "__doc__", "__dict__", "__annotations__", "__all__")
"""The only special attributes that are fetched. NumPy would trust the likes of
`__array_interface__`."""
_ARITHMETIC = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift"
_PLAIN = {type(None), bool, int, float, str}
_MEASURE_DISTANCE = ("sub", "truediv")


class Unusable(Invalid, TypeError):
    """A student's object where data is needed."""


class Opaque:
    """An object in a result that is wanted as data. It can be asked nothing: in a batch, the
    student's process has gone on to the next trial."""

    def __init__(self, type_name: str) -> None:
        self.type_name = type_name

    def __repr__(self) -> str:
        return f"<{self.type_name} object>"


class Owner(Protocol):
    def call(
        self, target: int, method: str, arguments: Sequence[Any], keywords: Mapping[str, Any]
    ) -> Any: ...

    def operate(self, name: str, *operands: Any, for_data: bool = False) -> Any: ...

    def refuse(self, error: AuthorError) -> NoReturn: ...


class Handle(NamedTuple):
    """Says which object: number `number` of `owner`'s, or its attribute `method`."""

    owner: Owner
    number: int
    type_name: str
    methods: frozenset[str] = frozenset()
    method: str = ""


class Remote:
    """Its own names are special ones, which cannot clash with the object's."""

    __slots__ = ("__distance__", "__handle__", "__weakref__")
    __handle__: Handle
    __distance__: bool
    """Whether it is the result of subtracting or dividing by one of the grader's values."""

    def __init__(self, handle: Handle) -> None:
        object.__setattr__(self, "__handle__", handle)
        object.__setattr__(self, "__distance__", False)

    def __getattr__(self, name: str) -> Any:
        handle = self.__handle__
        if name.startswith("__") and name not in (*_READABLE, "__init__"):
            raise AttributeError(name)
        if name in handle.methods:
            return Function(Handle(handle.owner, handle.number, "method", method=name))
        return _operate("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        _operate("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        _operate("delattr", self, name)

    def __dir__(self) -> list[str]:
        return _typed(list, _operate("dir", self))

    def __repr__(self) -> str:
        return _typed(str, _operate("repr", self))

    def __str__(self) -> str:
        return _typed(str, _operate("str", self))

    def __format__(self, specification: str) -> str:
        return _typed(str, _operate("format", self, specification))

    def __hash__(self) -> int:
        return _typed(int, _operate("hash", self))

    def __bool__(self) -> bool:
        return _operate("truth", self) is True

    def __copy__(self) -> Any:
        return _operate("copy", self)

    def __deepcopy__(self, memo: Any) -> Any:
        return _operate("deepcopy", self)

    def __eq__(self, other: object) -> Any:
        if isinstance(other, Remote):
            return self is other or _operate("equals", self, other) is True
        return next((data == other for data in _contents(self)), False)

    def __ne__(self, other: object) -> Any:
        if isinstance(other, Remote):
            return not self == other
        return next((data != other for data in _contents(self)), True)

    def __float__(self) -> float:
        return float(_data(self))

    def __int__(self) -> int:
        return int(_data(self))

    def __index__(self) -> int:
        return operator.index(_data(self))

    def __round__(self, *digits: int) -> Any:
        return round(_data(self), *digits)

    def __abs__(self) -> Any:
        return abs(_data(self)) if self.__distance__ else _operate("abs", self)


class Function(Remote):
    __slots__ = ()

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        handle = self.__handle__
        return handle.owner.call(handle.number, handle.method, arguments, keywords)


class Class(Function):
    __slots__ = ()

    def __instancecheck__(self, value: Any) -> bool:
        may_be = isinstance(value, Remote | tuple)
        return may_be and _operate("instance_of", value, self, via=self) is True

    def __subclasscheck__(self, kind: Any) -> bool:
        return isinstance(kind, Class) and _operate("issubclass", kind, self) is True

    def __mro_entries__(self, bases: Any) -> NoReturn:
        self.__handle__.owner.refuse(AuthorError(NO_SUBCLASSES))


NO_SUBCLASSES = "A class here cannot extend one of the student's, which stays in the sandbox."


def _operate(name: str, *operands: Any, via: Remote | None = None) -> Any:
    remote = operands[0] if via is None else via
    return remote.__handle__.owner.operate(name, *operands)


def _typed(kind: type[T], value: Any) -> T:
    if not isinstance(value, kind):
        raise Unusable(f"Expected a value of type {kind.__name__}.")
    return value


def _contents(remote: Remote) -> list[Any]:
    """The data that the object extends, as a subclass of list does, or nothing."""
    if remote.__distance__:
        return []
    found = remote.__handle__.owner.operate("contents", remote, for_data=True)
    return [each for each in found[:1] if data_type(each)] if type(found) is list else []


def _data(remote: Remote) -> Any:
    for data in _contents(remote):
        return data
    raise Unusable(f"Expected a number or other data, but got {_named(remote)}.")


def _named(remote: Remote) -> str:
    return f"<{remote.__handle__.type_name} object>"


def _ordering(name: str) -> Callable[[Remote, Any], Any]:
    def compare(self: Remote, other: Any) -> Any:
        if isinstance(other, Remote):
            return _operate(name, self, other) is True
        return getattr(operator, name)(_data(self), other)

    return compare


def _arithmetic(name: str, prefix: str) -> Callable[[Remote, Any], Any]:
    function = f"i{name}" if prefix == "i" else f"{name}_" if name in ("and", "or") else name

    def apply(self: Remote, other: Any) -> Any:
        # As in assertAlmostEqual, which would let the object say how far off it is.
        distance = name in _MEASURE_DISTANCE and not isinstance(other, Remote)
        numbers = [each for each in _contents(self) if np.isscalar(each)] if distance else []
        operands = [next(iter(numbers), self), other][:: -1 if prefix == "r" else 1]
        if numbers:
            return getattr(operator, function)(*operands)
        result = _operate(function, *operands, via=self)
        if distance or self.__distance__:
            if not isinstance(result, Remote):
                raise Unusable(f"Expected a number, but got {_named(self)}.")
            object.__setattr__(result, "__distance__", True)
        return result

    return apply


for _name in ("lt", "le", "gt", "ge"):
    setattr(Remote, f"__{_name}__", _ordering(_name))
for _name in _ARITHMETIC.split():
    for _prefix in ("", "r", "i"):
        setattr(Remote, f"__{_prefix}{_name}__", _arithmetic(_name, _prefix))


def _forwarded(name: str) -> Callable[..., Any]:
    return lambda self, *operands: _operate(name, self, *operands)


def _method(name: str) -> Callable[..., Any]:
    def call(self: Remote, *arguments: Any) -> Any:
        return self.__handle__.owner.call(self.__handle__.number, name, arguments, {})

    return call


def _contains(self: Remote, item: Any) -> bool:
    return _operate("contains", self, item) is True


def _exit(self: Remote, *error: Any) -> None:
    """The object is not told of an exception, so it cannot swallow a failed assertion."""
    _method("__exit__")(self, None, None, None)


_PROTOCOLS: dict[str, Callable[..., Any]] = {
    **{
        f"__{name}__": _forwarded(name)
        for name in ("len", "iter", "next", "reversed", "getitem", "setitem", "delitem")
    },
    **{f"__{name}__": _forwarded(name) for name in ("neg", "pos", "invert")},
    "__contains__": _contains,
    "__enter__": _method("__enter__"),
    "__exit__": _exit,
}


@lru_cache(maxsize=256)
def stand_in_type(name: str, methods: str) -> tuple[type[Remote], frozenset[str]]:
    """A class with the object's name and protocols, so that `len` or `for` works if it should."""
    names = frozenset(methods.split())
    protocols = {special: _PROTOCOLS[special] for special in names & _PROTOCOLS.keys()}
    base = Function if "__call__" in names else Remote
    return type(name, (base,), {"__slots__": (), **protocols}), names


def plain(value: Any, keep_objects: bool = False) -> Any:
    """A value as lists, dicts, text and Python numbers, which is how a problem's `read` sees it.

    A student's object is asked for its data, unless it is to be kept.
    """
    if type(value) in _PLAIN or (type(value) is list and set(map(type, value)) <= _PLAIN):
        return value
    if isinstance(value, Remote):
        owner = value.__handle__.owner
        return value if keep_objects else plain(owner.operate("itself", value, for_data=True))
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist() if value.dtype.kind in "biuf" else plain(value.tolist(), keep_objects)
    if isinstance(value, Fraction | Decimal):
        return _as_float(value)
    if isinstance(value, Mapping):
        return {_key(key): plain(item, keep_objects) for key, item in value.items()}
    if isinstance(value, Sequence | set | frozenset):
        items = [plain(each, keep_objects) for each in value]
        return _in_order(items) if isinstance(value, set | frozenset) else items
    return {OTHER: value.type_name if isinstance(value, Opaque) else type(value).__name__}


def _as_float(number: Fraction | Decimal) -> float:
    try:
        return float(number)
    except OverflowError:
        return float("inf") if number > 0 else -float("inf")


def _key(key: Any) -> str:
    try:
        return _named(key) if isinstance(key, Remote) else str(key)
    except ValueError:  # A number with too many digits to print.
        return "..."


def _in_order(items: list[Any]) -> list[Any]:
    try:
        return sorted(items)
    except TypeError:
        return sorted(items, key=_key)
