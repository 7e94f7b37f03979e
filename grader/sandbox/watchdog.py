"""Ends a student's process when it passes a limit, and says whose fault that was."""

import os
import random
import threading
import time
from typing import Literal, NamedTuple

from grader.sandbox import usage
from grader.sandbox.launcher import Child

Breach = Literal["timeout", "blocked", "memory", "disk", "starved"]

_TICK = 0.05
_FIRST_LOOK = 0.15
"""Most processes have ended by then, and so cost no measuring."""
_FREE_LOOK = 0.005
"""Measuring takes longer only if the student has made thousands of files, threads or mappings."""
_SECONDS_TO_GIVE_UP = 0.3
_IDLE_IF_UNKNOWN, _CPU_IF_BUSY = 1.0, 0.01
"""Where a process's state cannot be had, it is asleep once it has had so little CPU for so long."""
_STARVED_FACTOR = 20
_STARVED_GRACE = 30.0
SPARE_MEMORY_MB = 128


class Step(NamedTuple):
    """A call, or a top-level statement. One with a `name` is first asked to give up."""

    number: int
    seconds: float
    name: str = ""


class Watchdog:
    """Charges CPU time, and time spent asleep while the grader waits, to one budget.

    Time spent waiting for a core, or for the grader, is never charged, so a busy machine changes
    no grade. If there is very much of it the process is "starved", which is the grader's fault.
    The thread `talker` talks to the process, and keeps `waiting`, `transfers` and
    `served`, the grader's time spent on its requests, up to date.
    """

    def __init__(self, child: Child, seconds: float, memory_mb: int, isolated: bool) -> None:
        self._child = child
        self.seconds = seconds
        self._memory = (memory_mb + SPARE_MEMORY_MB) << 20  # Any rlimits act first.
        self._isolated = isolated
        self.talker = threading.get_native_id()
        self._pipes = child.requests.fileno(), child.replies.fileno()
        self._done = threading.Event()
        self._step = (0, seconds, "")
        self._cpu_before = usage.cpu_seconds(child.pid) or 0.0
        self._cpu = self._asleep = self._measuring = 0.0
        self.waiting = False
        self.transfers = 0
        self.served = 0.0
        self.longest_step = 0.0
        """The largest share of its limit that one step has used."""
        self.interrupted: dict[str, Breach] = {}
        self.breach: Breach | None = None
        self.detail = ""
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    @property
    def spent(self) -> float:
        if not self._done.is_set():
            self._read_cpu()
        return self._cpu + self._asleep + self._measuring + self.served

    def begin_step(self, seconds: float, name: str = "") -> None:
        self._step = (self._step[0] + 1, seconds, name)

    def stop(self) -> None:
        if not self._done.is_set():
            self._read_cpu()
            self._done.set()
            self._thread.join()

    def _read_cpu(self) -> None:
        if (total := usage.cpu_seconds(self._child.pid)) is not None:
            self._cpu = total - self._cpu_before

    def _watch(self) -> None:
        began = last = last_busy = time.monotonic()
        timed, spent_before_step, asleep_before_step = -1, 0.0, 0.0
        transfers, cpu, busy_cpu = -1, 0.0, 0.0
        if not self._done.wait(_FIRST_LOOK):
            usage.measure(self._child.pid)  # Its imports are nobody's to pay for.
        # Uneven ticks, so that a process cannot wake just in time for each one.
        while not self._done.wait(_TICK * random.uniform(0.5, 1.5)):
            now = time.monotonic()
            quiet_tick, transfers = transfers == self.transfers, self.transfers
            stalled = self._grader_is_stalled(quiet_tick)
            roots = [self._child.scratch, *usage.strays(self._child, self._isolated)]
            looking = time.thread_time()
            used = usage.measure(self._child.pid)
            self._read_cpu()
            if self._cpu > busy_cpu + _CPU_IF_BUSY:
                last_busy, busy_cpu = now, self._cpu
            idle = used is not None and not used.runnable
            if not usage.STATES_ARE_KNOWN:
                idle = now - last_busy > _IDLE_IF_UNKNOWN
            # Only if both sides were at rest together: the student may be waiting for the grader.
            stalled = stalled and idle and self._grader_is_stalled(quiet_tick)
            if stalled and transfers == self.transfers:
                self._asleep += max(0.0, min(now - last, 2 * _TICK) - (self._cpu - cpu))
            cpu, last = self._cpu, now
            overfull = usage.overfull(self._child, roots)
            self._measuring += max(0.0, time.thread_time() - looking - _FREE_LOOK)
            spent, step = cpu + self._asleep + self._measuring, Step(*self._step)
            if step.number != timed or not self.waiting:
                timed, spent_before_step, asleep_before_step = step.number, spent, self._asleep
            in_step = spent - spent_before_step
            self.longest_step = max(self.longest_step, in_step / step.seconds)
            if in_step > step.seconds:
                slept = self._asleep - asleep_before_step > in_step / 2
                self._overran(step, "blocked" if slept else "timeout", in_step)
            elif spent + self.served > self.seconds:
                self.breach = "blocked" if self._asleep > cpu else "timeout"
            if not self.breach and used and used.resident > self._memory:
                self.breach = "memory"
            if not self.breach and overfull:
                self.breach = "disk"
            if not self.breach and now - began > _STARVED_FACTOR * self.seconds + _STARVED_GRACE:
                self.breach = "starved"
            if self.breach:
                return self._child.kill()

    def _overran(self, step: Step, breach: Breach, seconds: float) -> None:
        if step.name and step.name not in self.interrupted and self._child.interrupt():
            self.interrupted[step.name] = breach
        elif step.name not in self.interrupted or seconds > step.seconds + _SECONDS_TO_GIVE_UP:
            self.breach = breach
            self.detail = f"This one call took more than {step.seconds:g} s."

    def _grader_is_stalled(self, quiet_tick: bool) -> bool:
        """Whether it sleeps on the student's wire. Without /proc, a silent tick has to do."""
        try:
            with open(f"/proc/{os.getpid()}/task/{self.talker}/syscall") as state:
                first_argument = state.read().split()[1:2]
        except OSError:
            return self.waiting and quiet_tick
        return any(first_argument == [hex(pipe)] for pipe in self._pipes)
