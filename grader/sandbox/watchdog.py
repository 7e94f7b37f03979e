"""Ends a student's process when it passes a limit, and says whose fault that was."""

import os
import random
import threading
import time
from typing import Literal

from grader.sandbox import usage
from grader.sandbox.launcher import Child

Breach = Literal["timeout", "blocked", "memory", "disk", "starved"]

_TICK = 0.05
_FIRST_LOOK = 0.15
"""Most processes have ended by then, and so cost no measuring."""
_STARVED_FACTOR = 20
_STARVED_GRACE = 30.0


class Watchdog:
    """Charges CPU time, and time spent asleep while the grader waits, to one budget.

    Time spent waiting for a core, or for the grader, is never charged, so a busy machine changes
    no grade. If there is very much of it the process is "starved", which is the grader's fault.
    The thread that makes a watchdog talks to the process, and keeps `waiting`, `transfers` and
    `served`, the grader's time spent on its requests, up to date.
    """

    def __init__(self, child: Child, seconds: float, memory_mb: int) -> None:
        self._child = child
        self._seconds = seconds
        self._memory = (memory_mb + 128) << 20  # Where there are rlimits, they act first.
        self._talker = threading.get_native_id()
        self._pipes = child.requests.fileno(), child.replies.fileno()
        self._done = threading.Event()
        self._step = (0, seconds)
        self.waiting = False
        self.transfers = 0
        self.cpu = 0.0
        self.asleep = 0.0
        self.served = 0.0
        self.longest_step = 0.0
        """The largest share of its limit that one step has used."""
        self.breach: Breach | None = None
        self.detail = ""
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def begin_step(self, seconds: float) -> None:
        """Starts a call, or a top-level statement, with a limit of its own."""
        self._step = (self._step[0] + 1, seconds)

    def stop(self) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        began = last = time.monotonic()
        step, spent_before_step, asleep_before_step = -1, 0.0, 0.0
        transfers = -1
        self._done.wait(_FIRST_LOOK)
        # Uneven ticks, so that a process cannot wake just in time for each one.
        while not self._done.wait(_TICK * random.uniform(0.5, 1.5)):
            now = time.monotonic()
            quiet_tick, transfers = transfers == self.transfers, self.transfers
            stalled = self._grader_is_stalled(quiet_tick)
            if not (used := usage.measure(self._child.pid)):
                continue
            # Only if both sides were at rest together: the student may be waiting for the grader.
            stalled = stalled and not used.runnable and self._grader_is_stalled(quiet_tick)
            if stalled and transfers == self.transfers:
                self.asleep += max(0.0, min(now - last, 2 * _TICK) - (used.cpu - self.cpu))
            self.cpu, last = used.cpu, now
            spent = self.cpu + self.asleep
            current, step_seconds = self._step
            if current != step or not self.waiting:
                step, spent_before_step, asleep_before_step = current, spent, self.asleep
            in_step = spent - spent_before_step
            self.longest_step = max(self.longest_step, in_step / step_seconds)
            if in_step > step_seconds:
                slept = self.asleep - asleep_before_step > in_step / 2
                self.breach = "blocked" if slept else "timeout"
                self.detail = f"This one call took more than {step_seconds:g} s."
            elif spent + self.served > self._seconds:
                self.breach = "blocked" if self.asleep > self.cpu else "timeout"
            elif used.resident > self._memory:
                self.breach = "memory"
            elif usage.overfull(self._child.scratch):
                self.breach = "disk"
            elif now - began > _STARVED_FACTOR * self._seconds + _STARVED_GRACE:
                self.breach = "starved"
            if self.breach:
                return self._child.kill()

    def _grader_is_stalled(self, quiet_tick: bool) -> bool:
        """Whether it sleeps on the student's pipes. Without /proc, a silent tick has to do."""
        try:
            with open(f"/proc/{os.getpid()}/task/{self._talker}/syscall") as state:
                first_argument = state.read().split()[1:2]
        except OSError:
            return self.waiting and quiet_tick
        return any(first_argument == [hex(pipe)] for pipe in self._pipes)
