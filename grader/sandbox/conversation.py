"""One trial: the grader's calls to student code, and that code's calls back."""

import inspect
import os
import re
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NoReturn, Protocol

from grader.errors import AuthorError, PacgradeError
from grader.sandbox.lending import (
    Callback,
    Lender,
    Oracle,
    Request,
    as_argument,
    name_of,
    widened,
)
from grader.sandbox.messages import Ended, Failure, Invalid, Stopped, Wrong, printable
from grader.sandbox.remote import Class, Function, Handle, Opaque, Remote, plain, stand_in_type
from grader.sandbox.worker.values import Decoder
from grader.sandbox.worker.wire import (
    MAX_VALUES,
    OPERATIONS,
    SOLUTION,
    Call,
    Garbled,
    Mode,
    Raise,
    Return,
    serialise,
)

_SINGLE_DRAWS, _READ_AHEAD = 1000, 16
"""After so many examples, a request for one brings a sixteenth more, to save round trips."""
_SECONDS_A_CALLBACK = 4e-5
_MAX_NESTING = 20
_MAX_OBJECTS = 100_000
_MAX_TYPES = 200
_MAX_PRINTED = 2000
_FATAL = ("flood", "memory", "unwritten", "missing")
"""Failures that later calls would only repeat, at some cost."""


Resolve = Callable[[list[Any]], Any]


class Link(Protocol):
    """The way to the code that answers."""

    def exchange(
        self, request: Request, serve: Callable[[Call, bytes], bytes], sent: bool
    ) -> tuple[Return | Raise, bytes]:
        """The reply to a request, which may have been `sent` ahead. `serve` answers callbacks."""

    def charge(self, seconds: float) -> None: ...

    def end(self, failure: Failure) -> Ended: ...


class Missing(Invalid, AttributeError):
    """The student's object lacks an attribute."""


class Transcript:
    """A trial's messages, each with whether the student sent it. A long one loses its middle.

    The body of a very long message from the student is None.
    """

    _HEAD_BYTES = 60_000
    _LONGEST = 16 << 10

    def __init__(self) -> None:
        self.head: list[tuple[bool, bytes | None]] = []
        self.tail: list[tuple[bool, bytes | None]] = []
        self.length = self._bytes = 0

    def add(self, from_student: bool, body: bytes) -> None:
        size = len(body)
        too_long = size > self._LONGEST and (from_student or self.length > 0)
        message = from_student, None if too_long else body
        self._bytes += size + 8
        self.length += 1
        if self.length <= 4 or self._bytes <= self._HEAD_BYTES:
            self.head.append(message)
        else:
            self.tail = [*self.tail[-15:], message]

    @property
    def ends_unrecorded(self) -> bool:
        """Whether its last message was too long to keep."""
        return bool(self.length) and (self.tail or self.head)[-1][1] is None

    @property
    def whole(self) -> bool:
        return self.length == len(self.head) + len(self.tail)


class Conversation:
    """Results come back as plain data or as stand-ins. A crash in a call raises `Stopped`."""

    mode: Mode = "play"

    def __init__(self, link: Link, seed: int | None = None) -> None:
        self._link = link
        self._seed = seed
        self._objects: dict[int, Any] = {}
        self._types: set[str] = set()
        self._uses: dict[int, int] = defaultdict(int)
        self._nesting = 0
        self._room = MAX_VALUES
        self._open = True
        self.drawn = 0
        """The examples drawn from oracles."""
        self.printed = ""
        self.transcript = Transcript()

    @cached_property
    def _lender(self) -> Lender:
        return Lender(self._refer)

    def close(self) -> None:
        """Lets go of the trial's objects and loans, without waiting for the garbage collector."""
        self._open = False
        self._objects.clear()
        vars(self).pop("_lender", None)

    @property
    def student(self) -> Any:
        """The student's module. Any attribute of it is taken for a function or a class."""
        return _Solution(self)

    def call(
        self, target: int, method: str, arguments: Sequence[Any], keywords: Mapping[str, Any]
    ) -> Any:
        value = self._send(self._request(target, method, arguments, keywords, self.mode))
        return plain(value, keep_objects=True)

    def operate(self, name: str, *operands: Any, for_data: bool = False) -> Any:
        """Applies one of the worker's `operations`."""
        if for_data:
            return self._send(self._request(OPERATIONS, name, operands, {}, "data"))
        try:
            return self.call(OPERATIONS, name, operands, {})
        except Stopped as stopped:
            last_line = stopped.failure.detail.rpartition("\n")[2]
            if name == "next" and last_line.startswith("StopIteration"):
                raise StopIteration from None
            if name == "getattr" and re.match(f"AttributeError.*{operands[1]}", last_line):
                kind = operands[0].__handle__.type_name
                raise Missing(f"Your {kind} object has no attribute {operands[1]}.") from None
            raise

    def for_data(self, function: Any, *arguments: Any) -> Any:
        """Calls a function of the student's whose result is wanted only as data."""
        handle = function.__handle__
        return plain(self._send(self._request(handle.number, handle.method, arguments, {}, "data")))

    def begin(self, request: Request, *, sent: bool = False) -> Any:
        """The result of a first call that was prepared, with its seed, ahead of the trial."""
        self._seed = None
        if request.loans:
            self._lender.loans = list(request.loans)
        return self._send(request, sent)

    def refuse(self, error: PacgradeError) -> NoReturn:
        raise error

    def _request(
        self,
        target: int,
        method: str,
        arguments: Sequence[Any],
        keywords: Mapping[str, Any],
        mode: Mode,
    ) -> Request:
        if not self._open:
            raise AuthorError("A student's object cannot be used after its trial has ended.")
        request = self._lender.request(target, method, arguments, keywords, mode, self._seed)
        self._seed = None
        return request

    def _send(self, request: Request, sent: bool = False) -> Any:
        self.transcript.add(False, request.body)
        self._room = request.room
        reply, body = self._link.exchange(request, self._serve, sent)
        self.transcript.add(True, body)
        self._room = request.room
        return self._outcome(reply, _opaque if request.mode == "data" else self._resolve)

    def _outcome(self, reply: Return | Raise, resolve: Resolve) -> Any:
        if reply.printed:
            self.printed = printable((self.printed + reply.printed)[:_MAX_PRINTED])
        if isinstance(reply, Return):
            bare = type(reply.value) in (int, float, bool)
            return reply.value if bare else self._decoded([reply.value], resolve)[0]
        if reply.kind == "syntax":
            raise self._link.end(Failure("garbled"))
        failure = Failure(reply.kind, reply.detail)
        raise self._link.end(failure) if reply.kind in _FATAL else Stopped(failure)

    def _decoded(self, trees: Sequence[Any], resolve: Resolve | None = None) -> list[Any]:
        decode = Decoder(resolve or self._resolve, self._room + 100).decode
        try:
            return list(map(decode, trees))
        except (Garbled, RecursionError):
            raise self._link.end(Failure("garbled")) from None

    def _refer(self, value: Any) -> Any:
        if not isinstance(value, Remote):
            return None
        handle = value.__handle__
        if handle.owner is not self:
            raise AuthorError("A student's object cannot be used outside its own trial.")
        return (
            ["method", handle.number, handle.method] if handle.method else ["yours", handle.number]
        )

    def _resolve(self, tree: list[Any]) -> Any:
        match tree:
            case ["object" | "class" | "error class", int(number), *_] if number in self._objects:
                return self._objects[number]
            case ["object", int(number), str(name), str(methods)]:
                kind, names = stand_in_type(*self._new_type(name, methods))
                return self._keep(number, kind(Handle(self, number, kind.__name__, names)))
            case ["class", int(number), str()] | ["error class", int(number), str(), str(), list()]:
                return self._keep(number, Class(Handle(self, number, "type")))
        raise Garbled

    def _new_type(self, name: str, methods: str) -> tuple[str, str]:
        name, methods = printable(name[:60]), methods[:4000]
        self._types.add(f"{name} {methods}")
        if len(self._types) > _MAX_TYPES:
            raise self._link.end(Failure("oversized"))
        return name, methods

    def _keep(self, number: int, stand_in: Any) -> Any:
        if number <= OPERATIONS:
            raise Garbled
        if len(self._objects) >= _MAX_OBJECTS:
            raise self._link.end(Failure("oversized"))
        self._objects[number] = stand_in
        return stand_in

    def _serve(self, call: Call, body: bytes) -> bytes:
        """Answers a callback. What that costs the grader is charged to the student."""
        began = time.thread_time()
        self.transcript.add(True, body)
        if not 0 <= call.target < len(self._lender.loans) or call.method:
            raise self._link.end(Failure("garbled"))
        if self._nesting == _MAX_NESTING:
            detail = f"Callbacks were nested more than {_MAX_NESTING} deep."
            raise self._link.end(Failure("overcalled", detail))
        values = self._decoded([*call.arguments, *call.keywords.values()])
        arguments = values[: len(call.arguments)]
        keywords = dict(zip(call.keywords, values[len(arguments) :], strict=True))
        self._nesting += 1
        try:
            reply = serialise(self._use(call.target, arguments, keywords))
        except Stopped as stopped:  # The student's code is still waiting, so it cannot go on.
            raise self._link.end(stopped.failure) from None
        finally:
            self._nesting -= 1
        self.transcript.add(False, reply)
        self._link.charge(max(_SECONDS_A_CALLBACK, time.thread_time() - began))
        return reply

    def _use(self, number: int, arguments: list[Any], keywords: dict[str, Any]) -> Return | Raise:
        loan = self._lender.loans[number]
        if isinstance(loan, Oracle):
            return self._returning(self._draw(number, loan, arguments))
        self._uses[number] += 1
        if self._uses[number] > loan.cap:
            raise Stopped(Failure("overcalled", f"The cap on {name_of(loan)} is {loan.cap:,}."))
        try:
            value = self._run(loan, arguments, keywords)
        except PacgradeError:
            raise
        except Wrong as wrong:
            raise Stopped(Failure("wrong", str(wrong))) from None
        except Exception as error:
            return self._raising(loan, error, provoked=bool(arguments or keywords))
        return self._returning(value)

    def _draw(self, number: int, oracle: Oracle, arguments: list[Any]) -> Any:
        if len(arguments) != 1 or type(count := arguments[0]) is not int or count < 1:
            raise Stopped(Failure("garbled"))
        start, stop = self._uses[number], self._uses[number] + count
        if stop > oracle.cap:
            raise Stopped(Failure("greedy", f"The cap here is {oracle.cap:,}."))
        if count == 1:
            ahead = start // _READ_AHEAD if start >= _SINGLE_DRAWS else 1
            stop = min(start + max(ahead, oracle.batch), oracle.cap)
        self._uses[number], self.drawn = stop, self.drawn + stop - start
        return tuple(oracle.examples(start, stop))

    def _run(self, loan: Callback, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if not callable(loan.function):
            return next(loan.function)
        named = {name: as_argument(each) for name, each in keywords.items()}
        return loan.function(*map(as_argument, arguments), **named)

    def _returning(self, value: Any) -> Return:
        wide = tuple(map(widened, value)) if type(value) is tuple else widened(value)
        return Return(self._lender.encode(wide))

    def _raising(self, loan: Callback, error: Exception, provoked: bool) -> Raise:
        """An exception's own text could give away a hidden target, so only `Invalid`'s is sent."""
        name = name_of(loan)
        if isinstance(error, StopIteration):
            return self._error(StopIteration, "")
        if isinstance(error, Invalid):
            return self._error(ValueError, f"{name}: {error}")
        frames = traceback.extract_tb(error.__traceback__)[2:]  # Below `_use` and `_run`.
        if isinstance(error, TypeError) and not frames and callable(loan.function):
            return self._error(TypeError, f"{name} takes {_parameters(loan.function)}")
        if callable(loan.function) and provoked:
            where = [f" in {os.path.basename(f.filename)}, line {f.lineno}" for f in frames[:1]]
            cause = "".join([type(error).__name__, *where])
            return self._error(ValueError, f"{name} cannot use these arguments ({cause})")
        raise error

    def _error(self, kind: type, text: str) -> Raise:
        """It has a number, below 0, by which it is known again if student code lets it through."""
        encode = self._lender.encode
        return Raise("crash", "", error=[-self.transcript.length, encode(kind), encode(text)])


def _opaque(tree: list[Any]) -> Opaque:
    match tree:
        case ["object", int(number), str(name), str()] if number > OPERATIONS:
            return Opaque(printable(name[:60]))
        case ["class" | "error class", *_]:
            return Opaque("type")
    raise Garbled


def _parameters(function: Callable[..., Any]) -> str:
    try:
        return f"the arguments ({', '.join(inspect.signature(function).parameters)})"
    except ValueError:  # Some builtins do not say.
        return "other arguments"


class _Solution:
    def __init__(self, conversation: Conversation) -> None:
        self.__conversation = conversation

    def __getattr__(self, name: str) -> Function:
        return Function(Handle(self.__conversation, SOLUTION, "function", method=name))
