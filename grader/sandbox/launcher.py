"""Starts student processes. Light to import, so that the fork server starts before NumPy loads."""

import json
import os
import signal
import site
import socket
import subprocess
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, Literal

from grader.errors import GraderError

Mode = Literal["required", "preferred", "off"]

_PACKAGE = Path(__file__).resolve().parents[1]
_SECONDS_TO_EXIT = 1.0
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT", "TMPDIR")
_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "LOGNAME": "student",
    "MALLOC_ARENA_MAX": "1",  # Or each thread reserves 64 MB of the memory limit.
    # Or the memory of each call's arrays goes back to the kernel, and is faulted in again.
    "MALLOC_MMAP_THRESHOLD_": str(4 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(16 << 20),
    "MKL_NUM_THREADS": "1",
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}


class NoSandbox(GraderError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Other people's code cannot be sandboxed here: {reason}. Grade in the container "
            "that pacgrade's Dockerfile builds or, only for code that you trust, pass --no-sandbox."
        )


class Child(ABC):
    """A student's process, and the wire to it.

    `uid` is its user, if that is not the grader's. A copy shares its original's `scratch`.
    """

    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    scratch: str
    uid: int | None = None

    @abstractmethod
    def kill(self) -> None:
        """Also wakes any thread that is waiting on the wire."""

    @abstractmethod
    def status(self) -> int | None:
        """How it ended, or None if it has only closed the wire."""

    @abstractmethod
    def reap(self) -> int:
        """Ends it and clears up. Returns the most memory that it held, if that is known."""

    def hang_up(self) -> None:
        for stream in (self.requests, self.replies):
            with suppress(OSError):
                stream.close()

    def interrupt(self) -> bool:
        """Asks it to give up the statement that it is loading, where that can be done."""
        return False


class ForkedChild(Child):
    """A child of the fork server. `ask` sends the server a request."""

    def __init__(
        self, ask: Callable[..., Any], wire: socket.socket, pid: int, scratch: str, uid: int | None
    ) -> None:
        self._ask, self._wire = ask, wire
        self.pid, self.scratch, self.uid = pid, scratch, uid
        # Not `makefile`, whose reads and writes go through Python.
        self.requests = open(wire.fileno(), "wb", closefd=False)  # noqa: SIM115
        self.replies = open(wire.fileno(), "rb", closefd=False)  # noqa: SIM115

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.pid, number)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)
        with suppress(OSError):  # A loaded process may have kept its copy's end open.
            self._wire.shutdown(socket.SHUT_RDWR)

    def status(self) -> int | None:
        status: int | None = self._ask("status", self.pid)
        return status

    def reap(self) -> int:
        return int(self._ask("reap", self.pid))

    def hang_up(self) -> None:
        super().hang_up()
        self._wire.close()

    def interrupt(self) -> bool:
        self._signal(signal.SIGUSR1)
        return True

    def pause(self) -> None:
        self._signal(signal.SIGSTOP)

    def resume(self, awaiting_fork: bool) -> None:
        """Has a loaded process go on, and answer calls itself."""
        self._signal(signal.SIGCONT)
        with suppress(OSError):
            self._wire.send(b"." if awaiting_fork else b"", socket.MSG_DONTWAIT)

    def fork(self, hear_pid: Callable[[], int]) -> "ForkedChild | None":
        """Has a loaded process copy itself once. None if it does anything else."""
        ours, theirs = _wire()
        self._ask("permit", self.pid)
        self._signal(signal.SIGCONT)
        with ExitStack() as failing:
            failing.enter_context(ours)
            with theirs, suppress(OSError):
                socket.send_fds(self._wire, [b"."], [theirs.fileno()])
            pid = hear_pid()
            self.pause()
            if not self._ask("adopt", self.pid, pid):
                return None
            failing.pop_all()
        return ForkedChild(self._ask, ours, pid, self.scratch, self.uid)


class _PortableChild(Child):
    """A new Python, where there is no fork."""

    def __init__(self) -> None:
        import tempfile

        self._folder = tempfile.TemporaryDirectory(prefix="pacgrade-", ignore_cleanup_errors=True)
        self.scratch = self._folder.name
        self._process = _start_python(
            {"role": "session"},
            {"HOME": self.scratch, "USERPROFILE": self.scratch},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.scratch,
        )
        assert self._process.stdin and self._process.stdout
        self.pid = self._process.pid
        self.requests, self.replies = self._process.stdin, self._process.stdout

    def kill(self) -> None:
        self._process.kill()

    def status(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(_SECONDS_TO_EXIT)
        return None

    def reap(self) -> int:
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()
        return 0


class Sandbox:
    """A source of fresh processes for one grading job at a time.

    `mode` says whether confinement is required (other people's code), preferred (one's own) or
    off. Confined code cannot read `protected`, nor this package.
    """

    def __init__(self, mode: Mode = "required", protected: Iterable[Path] = ()) -> None:
        self._server: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        if sys.platform == "linux" and hasattr(os, "fork"):
            self._control, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with far_end:
                self._server = _start_python(
                    {
                        "role": "forkserver",
                        "mode": mode,
                        "control": far_end.fileno(),
                        "protected": [str(path.resolve()) for path in (_PACKAGE, *protected)],
                    },
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[far_end.fileno()],
                    start_new_session=True,
                    cwd="/",
                )
        elif mode == "required":
            raise NoSandbox("the sandbox needs Linux")

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._server:
            self._control.close()
            self._server.wait()

    def preload(self, libraries: list[str]) -> None:
        """Has later processes start with these already imported, where that can be done."""
        if self._server and libraries:
            self._ask("preload", libraries)

    def spawn(self, memory_mb: int) -> Child:
        if not self._server:
            return _PortableChild()
        ours, theirs = _wire()
        with theirs:
            child = self._ask("spawn", memory_mb, descriptors=[theirs.fileno()])
        if "error" in child:
            raise GraderError(f"A process for student code could not start: {child['error']}")
        return ForkedChild(self._ask, ours, **child)

    def _ask(self, *request: Any, descriptors: Iterable[int] = ()) -> Any:
        try:
            with self._lock:
                socket.send_fds(self._control, [json.dumps(request).encode()], list(descriptors))
                return json.loads(self._control.recv(4096))
        except (OSError, ValueError) as error:
            raise GraderError("The process that starts student code has stopped.") from error


def _wire() -> tuple[socket.socket, socket.socket]:
    ours, theirs = socket.socketpair()
    # Room for a whole batch, where the kernel allows it, so that sending one seldom waits.
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)
    return ours, theirs


def _start_python(
    settings: dict[str, Any], variables: dict[str, str] | None = None, **options: Any
) -> "subprocess.Popen[bytes]":
    # On Windows a virtual environment's python.exe only launches the one whose CPU time matters.
    python = getattr(sys, "_base_executable", sys.executable) if os.name == "nt" else sys.executable
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment["PATH"] = os.environ.get("PATH", "") if os.name == "nt" else os.defpath
    script = str(_PACKAGE / "sandbox" / "worker" / "start.py")
    return subprocess.Popen(
        [python, "-S", script, json.dumps({**settings, "path": _library_path()})],
        env={**environment, **_ENVIRONMENT, **(variables or {})},
        **options,
    )


def _library_path() -> list[str]:
    """Python's own folders and installed packages: not the working folder, nor a checkout."""
    standard = os.path.dirname(os.__file__)
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    for library in map(find_spec, ("numpy", "msgspec")):
        if library and library.origin:
            installed.add(os.path.dirname(os.path.dirname(library.origin)))
    return [
        path
        for path in dict.fromkeys(sys.path)
        if path in installed or path == standard or path.endswith(("lib-dynload", "DLLs"))
    ]
