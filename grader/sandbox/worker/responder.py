"""Answers the grader's calls, and holds whatever it has a reference to."""

import threading
from collections.abc import Callable
from functools import lru_cache
from inspect import getattr_static
from itertools import count
from pathlib import Path
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

from . import crashes, seeding
from .callbacks import Oracle, Stream
from .operations import OPERATIONS
from .values import Decoder, Encoder, TooLarge
from .wire import OPERATIONS as OPERATIONS_TARGET
from .wire import SOLUTION, Call, Raise, Return, reply_limit, serialise

_MUTABLE = ("list", "set", "deque", "dict", "OrderedDict", "Counter", "array", "bytearray")
_MAX_METHODS = 200
_MAX_MESSAGE = 2000
_SHOWN = 2000
"""Of what one call printed. A unit test may read it, and so gets more."""


class Responder:
    """`ask(body)` sends a call to the grader and gives its reply; `printed()` takes the output."""

    def __init__(
        self,
        modules: dict[str, Any],
        ask: Callable[[bytes], Return | Raise],
        printed: Callable[[], str] = str,
        scratch: str = "",
    ) -> None:
        self._always = {
            SOLUTION: modules["solution"],
            OPERATIONS_TARGET: SimpleNamespace(**vars(OPERATIONS), module=modules.__getitem__),
        }
        self._ask, self._printed, self._scratch = ask, printed, scratch
        self._turn = threading.RLock()
        self._numbers = count(len(self._always))
        self._fewest_draws: dict[bytes, int] = {}
        self._call = Call(SOLUTION, "", [], {})
        self._lent: dict[int, Any] = {}
        self._release()

    def _release(self) -> None:
        # Loans refer back to this dict, so an oracle's examples would wait for a collection.
        self._lent.clear()
        self._objects: dict[int, Any] = dict(self._always)
        self._references: dict[int, list[Any]] = {}
        self._lent = {}
        self._new_oracles: list[Oracle] = []

    def answer(self, call: Call) -> bytes:
        if call.seed is not None:
            self._release()
            seeding.reseed(call.seed)
        if call.target == SOLUTION and not hasattr(self._objects[SOLUTION], call.method):
            return serialise(Raise("missing", call.method))
        outer, self._call, callee = self._call, call, None
        try:
            callee = self._objects[call.target]
            callee = getattr(callee, call.method) if call.method else callee
            return self._within_limit(self._result(call, callee))
        except BaseException as error:
            return serialise(self._failure(error, callee))
        finally:
            self._call = outer

    def _result(self, call: Call, callee: Any) -> Return:
        decode = Decoder(self._resolve).decode
        arguments = list(map(decode, call.arguments))
        keywords = call.keywords and {name: decode(each) for name, each in call.keywords.items()}
        oracles, self._new_oracles = self._new_oracles, []
        situation = serialise((call.method, call.arguments)) if oracles else b""
        for oracle in oracles:
            oracle.expected = self._fewest_draws.get(situation, 0)
        value = callee(*arguments, **keywords)
        for oracle in oracles:
            fewest = self._fewest_draws.get(situation, oracle.used)
            self._fewest_draws[situation] = min(fewest, oracle.used)
        # An instance that was asked for stays an object, even if it extends a list.
        made = isinstance(callee, type) and call.mode != "data" and call.target != OPERATIONS_TARGET
        reply = Return(self._refer(value) if made else self._encoder().encode(value))
        if call.mode == "test":
            sent = [*call.arguments, *call.keywords.values()]
            reply.changed = self._changes(sent, [*arguments, *keywords.values()])
        reply.printed = self._output()
        return reply

    def _changes(self, sent: list[Any], arguments: list[Any]) -> dict[int, Any]:
        changed = {}
        for place, (before, argument) in enumerate(zip(sent, arguments, strict=True)):
            if isinstance(before, list) and before[0] in _MUTABLE:
                after = Encoder(self._refer, keep_objects=True).encode(argument)
                if serialise(after) != serialise(before):
                    changed[place] = after
        return changed

    def _failure(self, error: BaseException, callee: Any) -> Raise:
        testing = self._call.mode == "test"
        failure = crashes.describe(error, self._scratch)
        if isinstance(error, NotImplementedError) and crashes.is_unwritten(callee, testing):
            failure.kind = "unwritten"
        if testing and failure.kind in ("crash", "exit"):
            failure.error = self._exception(error)
        failure.printed = self._output()
        return failure

    def _exception(self, error: BaseException) -> Any:
        if (number := self._lent_number(error)) is not None:
            return ["yours", number]
        encode = Encoder(self._refer, _MAX_MESSAGE, keep_objects=True).encode
        try:
            text, arguments = str(error)[:_MAX_MESSAGE], encode(error.args)
        except Exception:
            text, arguments = "", ["tuple"]
        arguments = arguments if len(serialise(arguments)) < 100 * _MAX_MESSAGE else ["tuple"]
        plain = Encoder(self._refer).encode
        return ["error", plain(type(error)), arguments, plain(text), self._refer(error)]

    def _encoder(self, *, coerce: bool = False) -> Encoder:
        mode = self._call.mode
        coerce = coerce or mode == "data"
        return Encoder(
            self._refer,
            self._call.room,
            keep_objects=not coerce,
            keep_scalars=mode == "test",
            coerce=coerce,
        )

    def _within_limit(self, message: Return | Call) -> bytes:
        if len(body := serialise(message)) > reply_limit(self._call.room):
            raise TooLarge
        return body

    def _output(self) -> str:
        text = self._printed()
        if not text or self._call.mode == "test":
            return text
        return crashes.scrub(text[:_SHOWN], self._scratch)

    def _lent_number(self, value: Any) -> int | None:
        number = getattr_static(value, "_lent_as", None)
        return number if self._lent.get(number) is value else None

    def _refer(self, value: Any) -> list[Any]:
        # A problem's callback stays behind its cap, even if it is handed back as an answer.
        if self._call.mode == "test" and (lent := self._lent_number(value)) is not None:
            return ["yours", lent]
        if id(value) not in self._references:
            number = next(self._numbers)
            self._objects[number] = value
            self._references[id(value)] = self._reference(number, value)
        return self._references[id(value)]

    def _reference(self, number: int, value: Any) -> list[Any]:
        kind: Any = type(value)
        if not issubclass(kind, type):
            return ["object", number, kind.__name__, _methods(kind)]
        if not issubclass(value, Exception):
            return ["class", number, value.__name__]
        encode = Encoder(self._refer).encode
        bases = [encode(each) for each in value.__bases__ if issubclass(each, Exception)]
        return ["error class", number, value.__module__, value.__name__, bases]

    def _resolve(self, tree: list[Any]) -> Any:
        match tree:
            case ["yours", number]:
                return self._objects[number]
            case ["method", number, name]:
                return getattr(self._objects[number], name)
            case ["file", name, content, as_path]:
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(content)
                return Path(name) if as_path else name
        form, number, name = tree
        if number not in self._lent:
            self._lend(number, self._stand_in(form, number, name))
        return self._lent[number]

    def _lend(self, number: int, value: Any) -> None:
        value._lent_as = number
        self._lent[number] = value

    def _stand_in(self, form: str, number: int, name: str) -> Any:
        trial = self._lent

        def callback(*arguments: Any, **keywords: Any) -> Any:
            if self._lent is not trial:
                raise RuntimeError(f"{name} was kept from an earlier trial, and no longer works")
            return self._call_back(number, arguments, keywords)

        callback.__name__ = callback.__qualname__ = name
        if form == "oracle":
            self._new_oracles.append(Oracle(callback))
            return self._new_oracles[-1]
        return Stream(callback) if form == "iterator" else callback

    def _call_back(self, number: int, arguments: Any, keywords: dict[str, Any]) -> Any:
        with self._turn:  # The student's threads share one wire.
            encode = self._encoder(coerce=self._call.mode != "test").encode
            named = {name: encode(each) for name, each in keywords.items()}
            call = Call(number, "", [encode(each) for each in arguments], named)
            reply = self._ask(self._within_limit(call))
        decode = Decoder(self._resolve).decode
        if isinstance(reply, Return):
            return decode(reply.value)
        error_number, kind, text = reply.error
        error = (kind := decode(kind)).__new__(kind)  # Its constructor may want other arguments.
        error.args = (decode(text),) if text else ()
        self._lend(error_number, error)
        raise error


@lru_cache(maxsize=256)
def _methods(kind: type) -> str:
    """The names that the grader can call without first asking what they are."""
    if kind is ModuleType:
        return ""
    members = {name: each for base in kind.__mro__[-2::-1] for name, each in vars(base).items()}
    names = [
        name
        for name, each in members.items()
        if isinstance(each, FunctionType) or (name.startswith("__") and callable(each))
    ]
    return " ".join(filter(str.isidentifier, names[:_MAX_METHODS]))
