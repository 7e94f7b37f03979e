"""A unit test's conversation with student code, made to feel as if both were in one process.

Values keep their types, arguments change in place, prints are printed, and exceptions are raised.
"""

import os
import sys
import threading
import traceback
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from grader.errors import AuthorError, PacgradeError
from grader.sandbox.conversation import Conversation, Link, Resolve
from grader.sandbox.lending import Callback, Oracle
from grader.sandbox.messages import Ended, Failure, Stopped, printable
from grader.sandbox.remote import Remote
from grader.sandbox.worker import libraries
from grader.sandbox.worker.wire import OPERATIONS, Garbled, Raise, Return

_SECONDS_A_CALL = 2e-5
"""A test may loop for as long as student code tells it to, so its side of a call is charged."""
_MAX_FILE_BYTES = 32 << 20


@dataclass(frozen=True)
class _File:
    name: str
    content: bytes
    as_path: bool


class TestConversation(Conversation):
    """`failure` is what stopped the test, `fault` trouble that is not the student's, and
    `traceback` the student's last. A path in `data_files` that is passed to student code brings
    its file along."""

    __test__ = False
    mode = "test"

    def __init__(self, link: Link, data_files: set[Path]) -> None:
        super().__init__(link, seed=0)
        self.data_files = data_files
        self.calls = 0
        self.failure: Failure | None = None
        self.fault: PacgradeError | None = None
        self.traceback = ""
        self.ended = False
        self.undefined: set[str] = set()
        """What the test file imports, and the student has not defined."""
        self._turn = threading.RLock()
        self._changed: dict[int, Any] = {}
        self._error_classes: dict[type, int] = {}
        self._own_errors: dict[int, Exception] = {}
        self._mentioned: set[str] = set()
        self._sent: set[Path] = set()

    def call(
        self, target: int, method: str, arguments: Sequence[Any], keywords: Mapping[str, Any]
    ) -> Any:
        self.calls += 1
        sent = [self._with_file(each) for each in arguments]
        named = {name: self._with_file(each) for name, each in keywords.items()}
        with self._turn:
            value = self._guarded(target, method, sent, named, self.mode)
            changed, self._changed = self._changed, {}
        for place, original in enumerate([*arguments, *keywords.values()]):
            if place in changed:
                _overwrite(original, changed[place])
        return value

    def operate(self, name: str, *operands: Any, for_data: bool = False) -> Any:
        if for_data:
            return self._guarded(OPERATIONS, name, operands, {}, "data")
        return self.call(OPERATIONS, name, operands, {})

    def module(self, name: str) -> Any:
        return self._guarded(OPERATIONS, "module", [name], {}, self.mode)

    def look_up(self, module: Any, name: str) -> Any:
        """Fetching a function or a class is not yet calling student code."""
        value = self._guarded(OPERATIONS, "getattr", [module, name], {}, self.mode)
        self.calls += 0 if callable(value) else 1
        return value

    @property
    def talked(self) -> bool:
        return self.transcript.length > 0

    def stop(self, failure: Failure) -> NoReturn:
        self.failure = self.failure or failure
        raise Stopped(failure)

    def refuse(self, error: PacgradeError) -> NoReturn:
        """Ends the test in a way that it cannot catch, and keeps where it was."""
        error.stack = traceback.extract_stack()
        self.fault = self.fault or error
        raise Stopped(Failure("crash"))

    def was_mentioned(self, name: str) -> bool:
        """Whether student code has returned this file's name, which a test may then pass on."""
        return name in self._mentioned

    def _guarded(self, *call: Any) -> Any:
        with self._turn:
            if self.ended:
                raise Stopped(self.failure or Failure("exit"))
            try:
                self._link.charge(_SECONDS_A_CALL)
                return self._send(self._request(*call))
            except Stopped as stopped:
                self.ended |= isinstance(stopped, Ended)
                self.stop(stopped.failure)
            except PacgradeError as error:
                self.refuse(error)

    def _outcome(self, reply: Return | Raise, resolve: Resolve) -> Any:
        print(reply.printed, end="")
        if isinstance(reply, Return):
            (value,) = self._decoded([reply.value], resolve)
            changes = [self._decoded([each])[0] for each in list(reply.changed.values())[:50]]
            self._changed = dict(zip(reply.changed, changes, strict=False))
            self._listen([value, *changes])
            return value
        if reply.kind not in ("crash", "exit") or reply.error is None:
            return super()._outcome(reply, resolve)
        if reply.detail.startswith("Traceback"):
            self.traceback = printable(reply.detail)
        raise self._exception(reply.error)

    def _listen(self, values: list[Any]) -> None:
        pending = values
        while pending:
            value = pending.pop()
            if isinstance(value, str | Path):
                self._mentioned.update(os.path.basename(word) for word in str(value).split()[:20])
            elif isinstance(value, dict):
                pending += [*value, *value.values()]
            elif isinstance(value, list | tuple | set | frozenset | deque):
                pending += value

    def _with_file(self, argument: Any) -> Any:
        if not isinstance(argument, str | Path) or not 0 < len(str(argument)) < 1000:
            return argument
        path = Path(os.path.abspath(argument))
        suggested = self.was_mentioned(path.name) and path not in self._sent
        if path not in self.data_files or suggested or not path.is_file():
            return argument
        self._sent.add(path)
        if path.stat().st_size > _MAX_FILE_BYTES:
            self.refuse(AuthorError(f"{path.name} is over {_MAX_FILE_BYTES >> 20} MB."))
        given = Path(argument)
        inside = not given.is_absolute() and ".." not in given.parts
        name = str(argument) if inside else f"given/{path.name}"
        return _File(name, path.read_bytes(), isinstance(argument, Path))

    def _refer(self, value: Any) -> Any:
        if isinstance(value, _File):
            return ["file", value.name, value.content, value.as_path]
        if isinstance(value, type) and value in self._error_classes:
            return ["yours", self._error_classes[value]]
        if isinstance(value, BaseException) and "__remote__" in vars(value):
            return super()._refer(vars(value)["__remote__"])
        return super()._refer(value)

    def _resolve(self, tree: list[Any]) -> Any:
        match tree:
            case ["yours", int(number)] if number >= 0:
                loan = self._lender.loans[number]
                return loan if isinstance(loan, Oracle) else loan.function
            case ["error class", int(number), str(module), str(name), list(bases)]:
                if number not in self._objects:
                    kind = _library_error(module, name) or self._mirror(name, bases)
                    self._error_classes[self._keep(number, kind)] = number
                return self._objects[number]
        return super()._resolve(tree)

    def _mirror(self, name: str, trees: list[Any]) -> type:
        """A class that `except` and `assertRaises` take for one of the student's."""
        bases = self._decoded(trees[:10])
        if not all(isinstance(each, type) and issubclass(each, Exception) for each in bases):
            raise Garbled
        name, _ = self._new_type(name, f"error {len(self._error_classes)}")
        return type(name, (_Mirrored, *bases), {})

    def _exception(self, tree: Any) -> BaseException:
        match tree:
            case ["yours", int(number)] if number in self._own_errors:
                return self._own_errors[number]
            case ["error", *parts] if len(parts) == 4:
                kind, arguments, text, remote = self._decoded(parts)
                if type(arguments) is tuple and type(text) is str and isinstance(remote, Remote):
                    self._listen([arguments, text])
                    return _raised(kind, arguments, text, remote)
        raise self._link.end(Failure("garbled"))

    def _run(self, loan: Callback, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        self._listen([*arguments, *keywords.values()])
        if not callable(loan.function):
            return next(loan.function)
        return loan.function(*arguments, **keywords)

    def _returning(self, value: Any) -> Return:
        return Return(self._lender.encode(value))

    def _raising(self, loan: Callback, error: Exception, provoked: bool) -> Raise:
        """A test's callback raises through student code, as it would in one process."""
        known = (
            each
            for each in type(error).__mro__
            if each in self._error_classes or each.__module__ == "builtins"
        )
        reply = self._error(next(known), str(error))
        self._own_errors[reply.error[0]] = error
        return reply


class _Mirrored:
    """An exception from the sandbox. Any attribute that it lacks here is fetched from there."""

    args: tuple[Any, ...]

    def __str__(self) -> str:
        return str(vars(self).get("__text__", ", ".join(map(str, self.args))))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "__remote__" not in vars(self):
            raise AttributeError(name)
        return getattr(vars(self)["__remote__"], name)


def _library_error(module: str, name: str) -> type | None:
    """Such as NumPy's LinAlgError. Not one of unittest's, which would steer the test."""
    top = module.partition(".")[0]
    if top == "unittest" or not (libraries.is_standard(top) or top in ("numpy", "scipy")):
        return None
    kind = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    usable = isinstance(kind, type) and issubclass(kind, Exception)
    return kind if usable and not kind.__module__.startswith(("unittest", "grader")) else None


def _raised(kind: Any, arguments: tuple[Any, ...], text: str, remote: Remote) -> BaseException:
    if not (isinstance(kind, type) and issubclass(kind, Exception | SystemExit)):
        kind = Exception
    if kind.__module__ == "builtins" and all(type(each) in (str, int) for each in arguments):
        with suppress(Exception):
            if str(error := kind(*arguments)) == text:
                return error  # type: ignore[no-any-return]
    try:
        kind = kind if issubclass(kind, _Mirrored) else type(kind.__name__, (_Mirrored, kind), {})
        error = kind.__new__(kind)
    except Exception:  # A few cannot be made without their arguments.
        return Exception(text)
    error.args = arguments
    vars(error).update(__text__=text, __remote__=remote)
    return error  # type: ignore[no-any-return]


def _overwrite(original: Any, new: Any) -> None:
    """Gives a test's argument the contents that student code left in it."""
    with suppress(TypeError, ValueError):  # It has become something that it cannot be here.
        if isinstance(original, np.ndarray) and isinstance(new, np.ndarray):
            original[...] = new
        elif isinstance(original, list | bytearray) and isinstance(new, list | bytearray):
            original[:] = new
        elif isinstance(original, dict | set | deque) and isinstance(new, dict | set | deque):
            original.clear()
            (original.extend if isinstance(original, deque) else original.update)(new)
