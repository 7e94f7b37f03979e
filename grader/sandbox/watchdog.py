"""Ends a student's process when it passes a limit, and says whose fault that was."""

import os
import random
import sys
import threading
import time
from typing import Any, Literal

from grader.sandbox.launcher import Child

Breach = Literal["timeout", "blocked", "memory", "disk", "starved"]

_TICK = 0.05
_MAX_SCRATCH_BYTES = 128 << 20
_MAX_SCRATCH_FILES = 4000
_STARVED_FACTOR = 20
_STARVED_GRACE = 30.0


class Watchdog:
    """Charges CPU time, and time spent asleep while the grader waits, to one budget.

    Time spent waiting for a core is never charged, so a busy machine changes no grade. If there is
    very much of it the process is "starved", which is the grader's fault.
    """

    def __init__(self, child: Child, seconds: float, memory_mb: int) -> None:
        self._child = child
        self._seconds = seconds
        self._memory = (memory_mb + 128) << 20  # Where there are rlimits, they act first.
        self._done = threading.Event()
        self._step = (0, seconds)
        self.waiting = False
        self.cpu = 0.0
        self.asleep = 0.0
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
        # Uneven ticks, so that a process cannot wake just in time for each one.
        while not self._done.wait(_TICK * random.uniform(0.5, 1.5)):
            now = time.monotonic()
            if not (usage := _usage(self._child.pid)):
                continue
            cpu, resident, runnable = usage
            if self.waiting and not runnable:
                self.asleep += max(0.0, min(now - last, 2 * _TICK) - (cpu - self.cpu))
            self.cpu, last = cpu, now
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
            elif spent > self._seconds:
                self.breach = "blocked" if self.asleep > self.cpu else "timeout"
            elif resident > self._memory:
                self.breach = "memory"
            elif _overfull(self._child.scratch):
                self.breach = "disk"
            elif now - began > _STARVED_FACTOR * self._seconds + _STARVED_GRACE:
                self.breach = "starved"
            if self.breach:
                return self._child.kill()


def _usage(pid: int) -> tuple[float, int, bool] | None:
    """CPU seconds, resident bytes, and whether any thread wants a core or the disk."""
    import psutil  # Most processes end before their first tick.

    try:
        process = psutil.Process(pid)
        with process.oneshot():
            times = process.cpu_times()
            threads: list[Any] = [process]
            if sys.platform == "linux" and process.num_threads() > 1:
                threads = [psutil.Process(each.id) for each in process.threads()]
            # Windows reports every live process as running.
            runnable = os.name != "nt" and any(
                each.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
                for each in threads
            )
            return times.user + times.system, process.memory_info().rss, runnable
    except psutil.Error:
        return None


def _overfull(scratch: str) -> bool:
    folders, files, size = [scratch], 0, 0
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    files += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if files > _MAX_SCRATCH_FILES or size > _MAX_SCRATCH_BYTES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # Closed to us, or nested too deep to measure.
            return True
    return False
