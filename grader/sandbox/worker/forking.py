"""Copies a process that has loaded a submission, once for each check.

The copy is made with CLONE_PARENT, so it is the fork server's child and not the student's. Its
id, its exit status and its end are then known to a process that has run no student code.
"""

import ctypes
import os
import signal
import socket
import stat
import sys
from contextlib import suppress
from typing import IO

CLONE_FLAGS = 0x8000 | signal.SIGCHLD  # CLONE_PARENT
PR_SET_PDEATHSIG = 1
MAX_OPEN_FILES = 64
_CLONE = {"x86_64": 56, "aarch64": 220}.get(os.uname().machine) if sys.maxsize > 1 << 32 else None
SUPPORTED = _CLONE is not None

_libc = ctypes.PyDLL(None, use_errno=True)  # Unlike CDLL, it keeps the interpreter's lock.
_syscall, _prctl = _libc.syscall, _libc.prctl
_syscall.argtypes, _prctl.argtypes = [ctypes.c_long] * 6, [ctypes.c_int] + [ctypes.c_ulong] * 4
_before, _after_in_parent, _after_in_child = hooks = [
    ctypes.pythonapi[f"PyOS_{name}"]
    for name in ("BeforeFork", "AfterFork_Parent", "AfterFork_Child")
]
for hook in hooks:
    hook.restype = None


def streams(descriptor: int) -> tuple[IO[bytes], IO[bytes]]:
    return open(descriptor, "rb", closefd=False), open(descriptor, "wb", closefd=False)


def has_threads() -> bool:
    """A copy would lack them, and might wait for them for ever."""
    try:
        return os.stat("/proc/self/task").st_nlink != 3
    except OSError:
        return True


def file_positions(wire: int) -> dict[int, int] | None:
    """Where each open file is, or None if one could carry something from a copy to the next."""
    positions = {}
    for descriptor in set(range(3, MAX_OPEN_FILES)) - {wire}:
        try:
            status = os.fstat(descriptor)
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode) and status.st_nlink:
            positions[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
        elif not (stat.S_ISDIR(status.st_mode) or stat.S_ISCHR(status.st_mode)):
            return None
    return positions


def rewind(positions: dict[int, int] | None) -> None:
    for descriptor, position in (positions or {}).items():
        with suppress(OSError):  # Some libraries close their files after a fork, as fonts are.
            os.lseek(descriptor, position, os.SEEK_SET)


def next_request(channel: socket.socket) -> int | None:
    """The wire for the next copy, or None if this process is to answer calls itself."""
    descriptors = socket.recv_fds(channel, 1, 1)[1]
    return descriptors[0] if descriptors else None


def fork_sibling() -> int:
    """Like `os.fork`, in a process with one thread."""
    _before()
    pid: int = _syscall(_CLONE, CLONE_FLAGS, 0, 0, 0, 0)
    if pid == 0:
        _after_in_child()
        _prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        return 0
    _after_in_parent()
    if pid < 0:
        raise OSError(ctypes.get_errno(), "the process could not be copied")
    return pid
