"""What a running process is using."""

import os
import sys
from typing import Any, NamedTuple

_MAX_SCRATCH_BYTES = 128 << 20
_MAX_SCRATCH_FILES = 4000


class Usage(NamedTuple):
    """`runnable` says whether any thread wants a core or the disk."""

    cpu: float
    resident: int
    runnable: bool


def measure(pid: int) -> Usage | None:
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
            return Usage(times.user + times.system, process.memory_info().rss, runnable)
    except psutil.Error:
        return None


def overfull(scratch: str) -> bool:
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
