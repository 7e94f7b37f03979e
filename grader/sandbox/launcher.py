"""Starts student processes. Light to import, so that the fork server starts before NumPy loads."""

import json
import os
import site
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from grader.errors import GraderError

Mode = Literal["required", "preferred", "off"]

_PACKAGE = Path(__file__).resolve().parents[1]
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT", "TMPDIR")
_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "LOGNAME": "student",
    "MALLOC_ARENA_MAX": "1",  # Or each thread reserves 64 MB of the memory limit.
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


class Child(NamedTuple):
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    scratch: str
    kill: Callable[[], None]
    reap: Callable[[], tuple[int, float]]
    """Ends the process and clears up. Returns its exit status, and its CPU time if known."""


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
            self._request({"preload": libraries}, [])

    def spawn(self, cpu_seconds: float, memory_mb: int) -> Child:
        if not self._server:
            return _spawn_portably()
        import fcntl

        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        ours = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        with suppress(OSError):  # Room for a whole batch, so that sending it never waits.
            fcntl.fcntl(requests, fcntl.F_SETPIPE_SZ, 1 << 20)
        try:
            limits = {"cpu_seconds": cpu_seconds, "memory_mb": memory_mb}
            child = self._request(limits, [their_requests, their_replies])
        finally:
            os.close(their_requests)
            os.close(their_replies)

        def kill() -> None:
            with suppress(ProcessLookupError):
                os.kill(child["pid"], 9)

        def reap() -> tuple[int, float]:
            ending = self._request({"pid": child["pid"]}, [])
            return ending["status"], ending["cpu"]

        return Child(child["pid"], *ours, child["scratch"], kill, reap)

    def _request(self, message: dict[str, Any], descriptors: list[int]) -> Any:
        try:
            with self._lock:
                socket.send_fds(self._control, [json.dumps(message).encode()], descriptors)
                reply = json.loads(self._control.recv(4096))
        except (OSError, ValueError) as error:
            raise GraderError("The process that starts student code has stopped.") from error
        if "error" in reply:
            raise GraderError(f"A process for student code could not start: {reply['error']}")
        return reply


def _spawn_portably() -> Child:
    import tempfile

    scratch = tempfile.TemporaryDirectory(prefix="pacgrade-", ignore_cleanup_errors=True)
    process = _start_python(
        {"role": "session"},
        {"HOME": scratch.name, "USERPROFILE": scratch.name},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=scratch.name,
    )
    assert process.stdin and process.stdout

    def reap() -> tuple[int, float]:
        process.kill()
        status = process.wait()
        scratch.cleanup()
        return status, 0.0

    return Child(process.pid, process.stdin, process.stdout, scratch.name, process.kill, reap)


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
    numpy = find_spec("numpy")
    if numpy and numpy.origin:
        installed.add(os.path.dirname(os.path.dirname(numpy.origin)))
    return [
        path
        for path in dict.fromkeys(sys.path)
        if path in installed or path == standard or path.endswith(("lib-dynload", "DLLs"))
    ]
