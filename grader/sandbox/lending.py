"""What the grader lends to student code for one trial. It crosses as a number, never as itself."""

import io
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from grader.errors import AuthorError
from grader.sandbox.worker.values import Encoder
from grader.sandbox.worker.wire import MAX_VALUES, Call, Mode, serialise

MAX_CALLS = 100_000
_BYTES_A_ROW = 10


class Oracle(NamedTuple):
    """As an argument, lets the learner draw up to `cap` examples.

    `examples(start, stop)` gives those positions of one fixed, endless sample, as (X, y). Single
    draws are fetched, and counted, `batch` at a time, which saves round trips.
    """

    examples: Callable[[int, int], tuple[Any, Any]]
    cap: int
    batch: int = 1


class Callback(NamedTuple):
    """As an argument, a function or an iterator that may be used `cap` times in a trial.

    A bare one may be used 100,000 times.
    """

    function: Callable[..., Any] | Iterator[Any]
    cap: int = MAX_CALLS


Loan = Oracle | Callback


class Request(NamedTuple):
    """A call, ready to send. A reply of up to `free` bytes is what its arguments ask for."""

    body: bytes
    mode: Mode
    loans: tuple[Loan, ...]
    room: int
    free: int

    @property
    def size(self) -> int:
        return len(self.body)

    @property
    def reusable(self) -> bool:
        """Not if a function or an iterator of the author's may remember being used."""
        return not self.loans or all(isinstance(each, Oracle) for each in self.loans)


class Lender:
    """Encodes the grader's values, and numbers what it lends. `refer` may claim a value first."""

    def __init__(self, refer: Callable[[Any], Any] = lambda value: None) -> None:
        self.loans: list[Loan] = []
        self._claim = refer

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return {id(_source(each)): number for number, each in enumerate(self.loans)}

    def encode(self, value: Any) -> Any:
        return self._encode_all([value])[0]

    def _encode_all(self, values: Iterable[Any]) -> list[Any]:
        return list(map(Encoder(self._refer, special=(Oracle, Callback)).encode, values))

    def request(
        self,
        target: int,
        method: str,
        arguments: Sequence[Any],
        keywords: Mapping[str, Any],
        mode: Mode,
        seed: int | None = None,
    ) -> Request:
        """Outside unit tests, an array arrives as int64 or float64."""
        given = [*arguments, *keywords.values()]
        room, rows = MAX_VALUES, 0
        for each in given:
            if type(each) is np.ndarray and each.ndim:
                room, rows = room + each.size, max(rows, len(each))
        trees = self._encode_all(given if mode == "test" else map(widened, given))
        positional, named = (
            trees[: len(arguments)],
            dict(zip(keywords, trees[len(arguments) :], strict=True)),
        )
        body = serialise(Call(target, method, positional, named, mode, room, seed))
        return Request(body, mode, tuple(self.loans), room, _BYTES_A_ROW * rows)

    def _refer(self, value: Any) -> Any:
        if (claimed := self._claim(value)) is not None:
            return claimed
        usable = callable(value) or isinstance(value, Iterator)
        if not isinstance(value, Loan) and (not usable or isinstance(value, io.IOBase)):
            raise AuthorError(
                f"A {type(value).__name__} object cannot cross into the sandbox. Student code can "
                "be given data, functions, iterators and its own objects."
            )
        loan = value if isinstance(value, Loan) else Callback(value)
        source = _source(loan)
        if id(source) not in self._numbers:
            self._numbers[id(source)] = len(self.loans)
            self.loans.append(loan)
        form = "callback" if callable(source) else "iterator"
        return ["oracle" if source is loan else form, self._numbers[id(source)], name_of(loan)]


def _source(loan: Loan) -> Any:
    return loan if isinstance(loan, Oracle) else loan.function


def name_of(loan: Loan) -> str:
    if isinstance(loan, Oracle):
        return "oracle"
    name = getattr(loan.function, "__name__", "")
    usual = "callback" if callable(loan.function) else "stream"
    return name if isinstance(name, str) and name.isidentifier() else usual


def widened(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return np.asarray(value, np.float64 if value.dtype.kind == "f" else np.int64)
    return value


def as_argument(value: Any) -> Any:
    """What a student passed to a problem's callback, in the forms that the grader itself passes.

    A container of numbers is an array, and floats that are all whole are integers.
    """
    if isinstance(value, list | tuple | range | np.ndarray):
        try:
            value = np.asarray(value) if _only_numbers(value) else value
        except ValueError:  # Rows of different lengths.
            return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        small = value.dtype.kind == "f" and bool((np.abs(value) < 2**53).all())
        value = widened(value.astype(np.int64) if small and not (value % 1).any() else value)
        return value if value.ndim else value.item()
    whole = isinstance(value, float) and abs(value) < 2**53 and value == math.floor(value)
    return int(value) if whole else value


def _only_numbers(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_only_numbers, value))
    return isinstance(value, int | float | range | np.ndarray)
