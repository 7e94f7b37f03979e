"""The first load of a submission, which finds the top-level statements to pass over."""

from typing import NamedTuple

from msgspec.structs import replace

from grader.sandbox.launcher import Sandbox
from grader.sandbox.messages import Ended, Failure
from grader.sandbox.process import Process
from grader.sandbox.worker.wire import (
    OUT_OF_BUDGET,
    Load,
    Loaded,
    Proceed,
    Raise,
    Running,
    StatementKind,
    serialise,
)

LOAD_SECONDS = 14.0
"""For all the loading of one submission. It is charged to no check."""
_STATEMENT_SECONDS = 2.0
_DEFINITION_SECONDS = 6.0
_HURRIED_SECONDS = 0.5
_KEPT_SECONDS = 3.5
"""Statements that finish must run again in each later load, so they get only this much in all."""
_PATIENT_STOPS = 3
_LAST_START: dict[StatementKind, float] = {"work": 11.0, "call": 12.5}
"""No statement of the kind is begun once this much of the budget is spent or spoken for."""
_SECONDS_AN_ATTEMPT = 0.1
_NOTHING = Running("", "definition")


class FirstLoad(NamedTuple):
    """`request` repeats it, and takes about `seconds`. `left` is what remains of the budget."""

    process: Process
    loaded: Loaded
    request: Load
    seconds: float
    left: float


def load_first(sandbox: Sandbox, request: Load, memory_mb: int) -> FirstLoad:
    """Loads until every statement that is begun also ends. Raises Ended if that cannot be.

    A statement that was interrupted has done some of its work, and how much depends on the
    machine. So the process that is kept is always one in which it never began.
    """
    supervisor = _Supervisor(request)
    while True:
        process = Process.spawn(sandbox, memory_mb)
        if first := supervisor.attempt(process):
            return first


def loaded_from(process: Process, message: object) -> Loaded:
    if isinstance(message, Loaded):
        return message
    if isinstance(message, Raise) and message.kind in ("syntax", "memory"):
        raise process.end(Failure(message.kind, message.detail if message.kind == "syntax" else ""))
    raise process.end(Failure("garbled"))


class _Supervisor:
    def __init__(self, request: Load) -> None:
        self._request = request
        self._passed_over: dict[str, str] = {}
        self._begun: set[str] = set()
        self._finished: set[str] = set()
        """In an earlier attempt."""
        self._left = LOAD_SECONDS
        self._running = _NOTHING
        self._kept = self._kept_work = 0.0
        """The time of this attempt's statements that finished; and of those but the definitions."""

    def attempt(self, process: Process) -> FirstLoad | None:
        process.watch(self._left)
        self._running, self._kept, self._kept_work = _NOTHING, 0.0, 0.0
        try:
            loaded = self._supervise(process)
        except Ended as ended:
            self._left -= process.unwatch() + _SECONDS_AN_ATTEMPT
            if not self._running.key or self._left <= 0 or ended.failure.kind == "syntax":
                raise
            self._passed_over |= {self._running.key: ended.failure.kind}
            self._passed_over |= process.watchdog.interrupted
            return None
        except BaseException:
            process.close()
            raise
        seconds = process.unwatch()
        self._left -= seconds
        if process.watchdog.interrupted or process.watchdog.breach:
            process.close()
            self._passed_over |= process.watchdog.interrupted
            self._left -= _SECONDS_AN_ATTEMPT
            if self._left <= 0:
                raise Ended(Failure("timeout"))
            return None
        request = replace(self._request, passed_over=self._passed_over, supervised=False)
        return FirstLoad(process, loaded, request, seconds, self._left)

    def _supervise(self, process: Process) -> Loaded:
        watchdog, began = process.watchdog, 0.0
        self._finished |= self._begun - self._passed_over.keys()
        request = replace(self._request, passed_over=self._passed_over, supervised=True)
        process.send(serialise(request))
        while isinstance(message := process.receive()[0], Running):
            spent, last = watchdog.spent, self._running
            if last.key not in watchdog.interrupted:
                self._begun.add(last.key)
                self._kept += spent - began
                self._kept_work += spent - began if last.kind != "definition" else 0.0
            self._running, began = message, spent
            seconds = self._allowance(message, spent, len(watchdog.interrupted))
            if not seconds:
                self._passed_over[message.key] = OUT_OF_BUDGET
            watchdog.begin_step(seconds or _HURRIED_SECONDS, message.key)
            process.send(serialise(Proceed(bool(seconds))))
        return loaded_from(process, message)

    def _allowance(self, statement: Running, spent: float, interrupted: int) -> float:
        """How long a statement may take, or 0 if it is not to be begun."""
        if statement.kind == "definition" or not statement.key or statement.key in self._finished:
            return _DEFINITION_SECONDS
        # What has finished may run twice more: without what was stopped, and for public draws.
        # Imports count only once more, so that a heavy library leaves room for a file's set-up.
        committed = LOAD_SECONDS - self._left + spent + self._kept + self._kept_work
        if committed > _LAST_START.get(statement.kind, float("inf")):
            return 0.0
        stops = sum(why in ("timeout", "blocked") for why in self._passed_over.values())
        if stops + interrupted >= _PATIENT_STOPS:
            return _HURRIED_SECONDS
        return min(max(_KEPT_SECONDS - self._kept_work, _HURRIED_SECONDS), _STATEMENT_SECONDS)
