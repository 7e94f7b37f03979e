"""Calls a student's functions, in batches, within one time budget."""

import pickle
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from grader.sandbox.launcher import Sandbox
from grader.sandbox.messages import Answer, Draw, Failed, Failure, Loaded, printable
from grader.sandbox.process import Ended, Process
from grader.sandbox.program import Program
from grader.sandbox.worker.wire import pack

_BATCH_CALLS = 16
_BATCH_BYTES = 1 << 19
_LARGE_CALL_BYTES = 4096
_LARGE_CALL_FACTOR = 4
"""A slow right answer spends most of its time on the few large inputs."""
_FATAL = ("flood", "memory", "unwritten", "missing")
"""Failures that later calls would only repeat, at some cost."""


class Oracle(NamedTuple):
    """As a function's first argument, lets the learner draw up to `cap` examples.

    `examples(start, stop)` gives those positions of one fixed, endless sample, as (X, y).
    """

    examples: Callable[[int, int], tuple[Any, Any]]
    cap: int


class Call(NamedTuple):
    payload: bytes
    oracle: Oracle | None


class Reply(NamedTuple):
    """After a crash, `raised` has the nearest built-in exception's name, and the message."""

    value: Any = None
    failure: Failure | None = None
    printed: str = ""
    drawn: int = 0
    raised: tuple[str, str] | None = None
    size: int = 0


def encode_call(function: str, arguments: Sequence[Any], seed: int, queries: Any = None) -> Call:
    """With `queries`, the function returns a predictor and the reply is its labels for them."""
    oracle = arguments[0] if arguments and isinstance(arguments[0], Oracle) else None
    packed = [("oracle",) if each is oracle is not None else pack(each) for each in arguments]
    request = (function, packed, seed, None if queries is None else pack(queries))
    return Call(pickle.dumps(request, protocol=5), oracle)


def encode_verbatim(function: str, arguments: Any, keywords: Any, seed: int) -> Call:
    """Arguments keep their types, and the reply is for `worker.typed.restore`."""
    request = (function, [("verbatim", arguments, keywords)], seed, None)
    return Call(pickle.dumps(request, protocol=5), None)


class Answerer(Protocol):
    def map(self, calls: Iterable[Call]) -> Generator[Reply, None, None]: ...


class Student:
    """A submission's functions behind a process, which is replaced if it dies."""

    def __init__(
        self,
        sandbox: Sandbox,
        program: Program,
        functions: Collection[str],
        *,
        seconds: float,
        call_seconds: float,
        seed: int = 0,
    ) -> None:
        self._sandbox = sandbox
        self._program = program
        self._start = program.start_message(functions, seed)
        self._seconds = seconds
        self._call_seconds = call_seconds
        self._process: Process | None = None
        self._longest_step = 0.0
        self.submission = program.submission
        self.seconds_used = 0.0

    def __enter__(self) -> "Student":
        return self

    def __exit__(self, *exception: object) -> None:
        self.restart()

    @property
    def out_of_time(self) -> bool:
        return self.seconds_used >= self._seconds

    @property
    def limit_used(self) -> float:
        """The largest share of a time limit that ended processes have used."""
        return max(self.seconds_used / self._seconds, self._longest_step)

    def restart(self) -> None:
        """Ends the process, so that the next call meets freshly loaded code."""
        if process := self._process:
            self._process = None
            process.close()
            self.seconds_used += process.seconds_used
            self._longest_step = max(self._longest_step, process.watchdog.longest_step)

    def call(self, call: Call) -> Reply:
        (reply,) = self.map([call])
        return reply

    def map(self, calls: Iterable[Call]) -> Generator[Reply, None, None]:
        """One reply a call. It ends early, with a failure, if the process does.

        The next batch is drawn, and the last one judged, while the student's code is running.
        """
        batches = _batches(iter(calls))
        in_flight = next(batches, [])
        try:
            if in_flight:
                process = self._live_process()
                process.send([call.payload for call in in_flight])
            while in_flight:
                upcoming = next(batches, [])
                replies = []
                try:
                    for call in in_flight:
                        replies.append(self._receive(process, call))
                except Ended:
                    yield from replies
                    raise
                if in_flight := upcoming:
                    process.send([call.payload for call in in_flight])
                yield from replies
        except Ended as ended:
            yield Reply(failure=ended.failure)
        finally:
            if in_flight:
                self.restart()

    def _live_process(self) -> Process:
        if self._process:
            return self._process
        if self.out_of_time:
            raise Ended(Failure("timeout"))
        seconds = self._seconds - self.seconds_used
        self._sandbox.preload(self._program.libraries)
        process = self._process = Process(self._sandbox, seconds, self._program.memory_mb)
        process.send(self._start)
        if not isinstance(process.receive(), Loaded):
            raise process.end(Failure("garbled"))
        return process

    def _receive(self, process: Process, call: Call) -> Reply:
        large = len(call.payload) > _LARGE_CALL_BYTES
        process.watchdog.begin_step(self._call_seconds * (_LARGE_CALL_FACTOR if large else 1))
        drawn = 0
        while isinstance(message := process.receive(), Draw) and call.oracle:
            if drawn + message.count > call.oracle.cap:
                raise process.end(Failure("greedy", f"The cap here is {call.oracle.cap:,}."))
            examples = call.oracle.examples(drawn, drawn + message.count)
            process.send([pack(each) for each in examples])
            drawn += message.count
        if isinstance(message, Answer):
            printed = message.printed and printable(message.printed)
            return Reply(message.value, None, printed, drawn, size=process.last_size)
        if not isinstance(message, Failed):
            raise process.end(Failure("garbled"))
        failure = Failure(message.kind, message.detail)
        if failure.kind in _FATAL:
            raise process.end(failure)
        return Reply(None, failure, printable(message.printed), drawn, message.raised)


def _batches(calls: Iterator[Call]) -> Iterator[list[Call]]:
    batch, size = [], 0
    for call in calls:
        batch.append(call)
        size += len(call.payload)
        if len(batch) == _BATCH_CALLS or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
