"""One live student process, seen from the grader."""

import pickle
import signal
from contextlib import suppress
from typing import Any

from grader.errors import GraderError
from grader.sandbox import messages
from grader.sandbox.launcher import NoSandbox, Sandbox
from grader.sandbox.messages import Draw, Failure, Message, Ready, Unconfined
from grader.sandbox.watchdog import Watchdog
from grader.sandbox.worker.wire import MAX_REPLY, Garbled, read_frame, write_frame

# What a message costs the grader is charged to its sender, or long replies and one-at-a-time
# draws could make a run outlast the sum of its budgets. Fixed prices keep that reproducible.
_SECONDS_A_BYTE = 1e-7
_SECONDS_A_DRAW = 4e-5


class Ended(Exception):
    """The process is gone, by the student's fault."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Process:
    def __init__(self, sandbox: Sandbox, seconds: float, memory_mb: int) -> None:
        self._child = sandbox.spawn(seconds, memory_mb)
        self._status: int | None = None
        self.seconds_used = 0.0
        self.last_size = 0
        # No student code has run yet, so any trouble here is ours.
        try:
            greeting = messages.decode(read_frame(self._child.replies, MAX_REPLY))
        except (EOFError, Garbled):
            greeting = None
        self.watchdog = Watchdog(self._child, seconds, memory_mb)
        if not isinstance(greeting, Ready):
            self.close()
            if isinstance(greeting, Unconfined):
                raise NoSandbox(greeting.reason)
            raise GraderError("A process for student code stopped before it was ready.")
        self.isolated = greeting.isolated

    def send(self, request: Any) -> None:
        self.watchdog.waiting = True
        # If the process has died, `receive` says why, after any replies that it did send.
        with suppress(OSError):
            write_frame(self._child.requests, pickle.dumps(request, protocol=5))
        self._transferred()

    def receive(self) -> Message:
        self.watchdog.waiting = True
        try:
            body = read_frame(self._child.replies, MAX_REPLY)
            self.last_size = len(body)
            message = messages.decode(body)
            self.watchdog.served += _SECONDS_A_BYTE * len(body)
            self.watchdog.served += _SECONDS_A_DRAW * isinstance(message, Draw)
            return message
        except Garbled:
            raise self.end(Failure("garbled")) from None
        except EOFError:
            raise self.end(None) from None
        finally:
            self._transferred()

    def _transferred(self) -> None:
        self.watchdog.waiting = False
        self.watchdog.transfers += 1

    def end(self, failure: Failure | None) -> Ended:
        """Ends the process for `failure`, or else finds out why it ended."""
        status = self.close()
        breach = self.watchdog.breach
        if breach == "starved":
            raise GraderError("This machine is too busy to give student code its CPU time.")
        if failure is None and breach:
            failure = Failure(breach, self.watchdog.detail)
        elif failure is None and status < 0 and status != -9:
            failure = Failure("signal", signal.strsignal(-status) or "")
        return Ended(failure or Failure("exit"))

    def close(self) -> int:
        if self._status is None:
            self.watchdog.stop()
            self._status, cpu = self._child.reap()
            self.seconds_used = (
                max(cpu, self.watchdog.cpu) + self.watchdog.asleep + self.watchdog.served
            )
            for stream in (self._child.requests, self._child.replies):
                with suppress(OSError):
                    stream.close()
        return self._status
