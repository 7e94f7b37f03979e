"""One live student process, seen from the grader."""

import signal
import threading
from contextlib import suppress

from grader.errors import GraderError
from grader.sandbox import messages, usage
from grader.sandbox.launcher import Child, NoSandbox, Sandbox
from grader.sandbox.messages import Ended, Failure, Message
from grader.sandbox.watchdog import SPARE_MEMORY_MB, Watchdog
from grader.sandbox.worker.wire import (
    Garbled,
    Ready,
    Unconfined,
    read_frame,
    reply_limit,
    write_frame,
)

_SECONDS_A_BYTE = 1e-7
"""What a message costs the grader is charged to its sender, or long replies could make a run
outlast the sum of its budgets."""
_FROM_OUTSIDE = (1, 2, 9, 15)
"""SIGHUP, SIGINT, SIGKILL and SIGTERM. Confined code can send no signal, even to itself."""


class Process:
    """It is watched from `watch` until `unwatch` or `close`. A copy knows its `original`."""

    watchdog: Watchdog

    def __init__(
        self, child: Child, ready: Ready, memory_mb: int, original: "Process | None" = None
    ) -> None:
        self.child, self.ready, self.original = child, ready, original
        self._memory_mb = memory_mb
        self.closed = False

    @classmethod
    def spawn(cls, sandbox: Sandbox, memory_mb: int) -> "Process":
        child = sandbox.spawn(memory_mb)
        # No student code has run yet, so any trouble here is ours.
        try:
            greeting = messages.decode(read_frame(child.replies, reply_limit()))
        except (EOFError, OSError, Garbled):
            greeting = None
        if isinstance(greeting, Ready):
            return cls(child, greeting, memory_mb)
        child.hang_up()
        child.reap()
        if isinstance(greeting, Unconfined):
            raise NoSandbox(greeting.reason)
        raise GraderError("A process for student code stopped before it was ready.")

    @property
    def alive(self) -> bool:
        """As far as the grader has had a hand in it."""
        return not (self.closed or self.watchdog.breach)

    def watch(self, seconds: float) -> None:
        breach = self.watchdog.breach if hasattr(self, "watchdog") else None
        self.watchdog = Watchdog(self.child, seconds, self._memory_mb, self.ready.isolated)
        # Or a kill at the very end of the last watch would seem to have come from outside.
        self.watchdog.breach = self.watchdog.breach or breach

    def unwatch(self) -> float:
        """Returns the time charged since `watch`."""
        self.watchdog.stop()
        return self.watchdog.spent

    def send(self, body: bytes) -> None:
        self.watchdog.waiting = True
        self.watchdog.talker = threading.get_native_id()  # A unit test may call from a thread.
        # If the process has died, `receive` says why, after any replies that it did send.
        with suppress(OSError):
            write_frame(self.child.requests, body)
        self._transferred()

    def receive(self, limit: int = reply_limit(), free: int = 0) -> tuple[Message, bytes]:
        """The next message, and its body. The first `free` bytes are not charged for."""
        self.watchdog.waiting = True
        try:
            body = read_frame(self.child.replies, limit)
            self.watchdog.served += _SECONDS_A_BYTE * max(0, len(body) - free)
            if self.watchdog.served > self.watchdog.seconds:
                raise self.end(Failure("timeout"))
            return messages.decode(body), body
        except Garbled:
            raise self.end(Failure("garbled")) from None
        except (EOFError, ConnectionError):
            raise self._why_it_ended() from None
        finally:
            self._transferred()

    def _transferred(self) -> None:
        self.watchdog.waiting = False
        self.watchdog.transfers += 1

    def end(self, failure: Failure) -> Ended:
        self.close()
        return Ended(failure)

    def _why_it_ended(self) -> Ended:
        self.watchdog.stop()
        breach = self.watchdog.breach
        status = None if breach else self.child.status()
        peak_memory = self.close(wait=True)
        if breach == "starved":
            raise GraderError("This machine is too busy to give student code its CPU time.")
        if breach:
            return Ended(Failure(breach, self.watchdog.detail))
        if status is None or status >= 0:
            return Ended(Failure("exit"))
        name = signal.strsignal(-status) or ""
        if -status not in _FROM_OUTSIDE:
            return Ended(Failure("signal", name))
        if self._held_too_much(peak_memory):
            return Ended(Failure("memory"))
        raise GraderError(
            f"The process of the student's code was ended from outside ({name}), as happens when "
            "the machine runs out of memory."
        )

    def _held_too_much(self, peak_memory: int) -> bool:
        """A copy and its original are limited one by one, but can fill a machine together."""
        original = usage.measure(self.original.child.pid) if self.original else None
        held = peak_memory + (original.resident if original else 0)
        return bool(original) and held > (self._memory_mb + 2 * SPARE_MEMORY_MB) << 20

    def close(self, wait: bool = False) -> int:
        """Returns the most memory that it held, if it was waited for. A copy need not be."""
        if self.closed:
            return 0
        self.closed = True
        self.watchdog.stop()
        self.child.kill()
        self.child.hang_up()
        return self.child.reap() if wait or not self.original else 0
