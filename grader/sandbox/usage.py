"""What a running process is using."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from grader.sandbox.launcher import Child

_MAX_SCRATCH_BYTES = 128 << 20
_MAX_SCRATCH_FILES = 4000
_MAX_SCRATCH_DEPTH = 100
_UNMEASURED_FILE_BYTES = 32 << 20
STATES_ARE_KNOWN = os.name != "nt"
"""Windows reports every live process as running."""

Listing = dict[str, tuple[int, int]]
"""Each path's size and time of change. For a folder both are 0."""


class Usage(NamedTuple):
    """`runnable` says whether any thread wants a core."""

    resident: int
    runnable: bool


def cpu_seconds(pid: int) -> float | None:
    if sys.platform == "linux":
        with suppress(OSError):
            return time.clock_gettime(~pid << 3 | 2)  # What clock_getcpuclockid(3) gives.
    import psutil

    with suppress(psutil.Error):
        return float(sum(psutil.Process(pid).cpu_times()[:2]))
    return None


def measure(pid: int) -> Usage | None:
    import psutil  # Most processes end before their first tick.

    try:
        process = psutil.Process(pid)
        with process.oneshot():
            threads: list[Any] = [process]
            if sys.platform == "linux" and process.num_threads() > 1:
                threads = [psutil.Process(each.id) for each in process.threads()]
            runnable = any(each.status() == psutil.STATUS_RUNNING for each in threads)
            return Usage(process.memory_info().rss, runnable)
    except psutil.Error:
        return None


def strays(child: Child, isolated: bool) -> list[str]:
    """What it has put in folders such as /tmp, if it can write there and they can be told apart."""
    if isolated or child.uid is None:
        return []
    from grader.sandbox.worker import users

    return users.leftovers(child.uid)


def listing(roots: list[str]) -> Listing | None:
    """Everything at or below `roots`, or None if that passes a limit."""
    found: Listing = {}
    pending, size = [(root, 0) for root in roots], 0
    while pending:
        path, depth = pending.pop()
        try:
            status = os.lstat(path)
            if stat.S_ISDIR(status.st_mode):
                found[path] = 0, 0
                with os.scandir(path) as entries:
                    for entry in entries:
                        pending.append((entry.path, depth + 1))
                        if len(found) + len(pending) > _MAX_SCRATCH_FILES:
                            return None
            else:
                found[path] = status.st_size, status.st_mtime_ns
                size += status.st_size
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # Closed to us.
            return None
        if size > _MAX_SCRATCH_BYTES or depth > _MAX_SCRATCH_DEPTH:
            return None
    return found


def overfull(child: Child, roots: list[str]) -> bool:
    files = listing(roots)
    if files is None:
        return True
    return sum(size for size, _ in files.values()) + _deleted_bytes(child) > _MAX_SCRATCH_BYTES


def _deleted_bytes(child: Child) -> int:
    """Of files that have no name any more, but are still open or mapped. Linux only."""
    sizes = {}
    with _as_its_user(child), suppress(OSError):
        for entry in os.scandir(f"/proc/{child.pid}/fd"):
            with suppress(OSError):
                status = entry.stat()
                if stat.S_ISREG(status.st_mode) and not status.st_nlink:
                    sizes[status.st_ino] = status.st_size
    # A mapping keeps a whole file, whose size cannot be had once it is closed.
    places = (child.scratch, "/tmp/", "/var/tmp/", "/dev/shm/", "/run/lock/")
    for line in _mappings(child).splitlines():
        if line.endswith(b" (deleted)"):
            *_, inode, path = line.split(maxsplit=5)
            if os.fsdecode(path).startswith(places):
                sizes.setdefault(int(inode), _UNMEASURED_FILE_BYTES)
    return sum(sizes.values())


def shares_memory(child: Child) -> bool:
    """Whether copies of it would see each other's writes."""
    return b" rw-s " in _mappings(child)


def _mappings(child: Child) -> bytes:
    with _as_its_user(child), suppress(OSError), open(f"/proc/{child.pid}/maps", "rb") as maps:
        return maps.read()
    return b""


@contextmanager
def _as_its_user(child: Child) -> Iterator[None]:
    """For this thread alone. In Docker even root may not look into another user's process."""
    if child.uid is None:
        yield
        return
    import ctypes

    libc = ctypes.CDLL(None)
    group, user = libc.setfsgid(child.uid), libc.setfsuid(child.uid)
    try:
        yield
    finally:
        libc.setfsuid(user)
        libc.setfsgid(group)
