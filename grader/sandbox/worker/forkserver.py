"""A process that has imported NumPy and forks a fresh, confined copy of itself on request.

It never sees a secret, a sample or a submission: each child talks to the grader directly. Every
student process is its child, so only it ends them and says how they ended.
"""

import gc
import json
import os
import select
import shutil
import signal
import socket
import tempfile
from contextlib import suppress
from typing import Any, NoReturn

from . import forking, libraries, users
from .confine import Confinement, Unavailable


class _Server:
    """A spawned process leads a process group, which holds its copies and its scratch folder."""

    def __init__(self, control: socket.socket, confinement: Confinement) -> None:
        from . import session, wire  # Libraries must be imported after imports are rerouted.

        self._session, self._unconfined = session.Session, wire.Unconfined
        self._control = control
        self._confinement = confinement
        self._gate = confinement.gate
        self._scratch: dict[int, str] = {}
        self._latest_copy: dict[int, int] = {}

    def serve(self) -> None:
        gc.freeze()
        gc.enable()
        watched: list[Any] = [each for each in (self._control, self._gate) if each]
        try:
            while True:
                ready = select.select(watched, [], [])[0]
                if self._gate and self._gate in ready:
                    self._gate.answer()
                if self._control not in ready:
                    continue
                message, descriptors, _, _ = socket.recv_fds(self._control, 4096, 1)
                if not message:
                    return
                action, *arguments = json.loads(message)
                reply = getattr(self, action)(*descriptors, *arguments)
                self._control.send(json.dumps(reply).encode())
        finally:
            for pid in list(self._scratch):
                self.reap(pid)

    def preload(self, names: list[str]) -> None:
        libraries.preload(names)
        gc.freeze()

    def spawn(self, descriptor: int, memory_mb: int) -> dict[str, Any]:
        try:
            scratch = os.path.realpath(tempfile.mkdtemp(prefix="pacgrade-"))
            if (pid := os.fork()) == 0:
                self._become_student(descriptor, scratch, memory_mb)
        except OSError as error:
            return {"error": str(error)}
        finally:
            os.close(descriptor)
        os.setpgid(pid, pid)
        self._scratch[pid] = scratch
        return {"pid": pid, "scratch": scratch, "uid": self._confinement.uid}

    def _become_student(self, descriptor: int, scratch: str, memory_mb: int) -> NoReturn:
        try:
            self._control.close()
            tempfile.tempdir = None
            channel = socket.socket(fileno=descriptor)
            session = self._session(*forking.streams(descriptor))
            try:
                self._confinement.apply(scratch, memory_mb)
            except (Unavailable, OSError) as error:
                session.send(self._unconfined(str(error)))
            else:
                forks = self._confinement.forks
                session.serve(self._confinement.isolated, channel if forks else None)
        finally:
            os._exit(1)

    def permit(self, pid: int) -> None:
        """Lets a loaded process make one copy of itself."""
        if self._gate:
            self._gate.permits.add(pid)

    def adopt(self, pid: int, copy: int) -> bool:
        """Whether `copy`, which student code has named, really is the copy that was permitted."""
        if self._gate and pid in self._gate.permits:
            return False
        # The grader kills a copy without waiting for it to go. By now it has gone.
        if (earlier := self._latest_copy.pop(pid, None)) is not None:
            self.reap(earlier)
        try:
            os.waitid(os.P_PID, copy, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            if copy == pid or os.getpgid(copy) != pid:
                return False
        except OSError:
            return False
        self._latest_copy[pid] = copy
        return True

    def status(self, pid: int) -> int | None:
        """How a process that has gone quiet ended, or None if it is still alive."""
        # A process that is on its way out ignores this, so the answer needs no time limit.
        os.kill(pid, signal.SIGSTOP)
        found = os.waitid(os.P_PID, pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
        if found is None or found.si_code == os.CLD_STOPPED:
            return None
        return found.si_status if found.si_code == os.CLD_EXITED else -found.si_status

    def reap(self, pid: int) -> int:
        """Ends a process, with any copies of it. Returns the most memory that it held."""
        os.kill(pid, signal.SIGKILL)
        peak = os.wait4(pid, 0)[2].ru_maxrss << 10
        self._latest_copy = {a: b for a, b in self._latest_copy.items() if pid not in (a, b)}
        if pid in self._scratch:
            if self._gate:
                self._gate.permits.discard(pid)
            with suppress(ProcessLookupError, ChildProcessError):
                os.killpg(pid, signal.SIGKILL)
                while True:
                    os.waitpid(-pid, 0)
            self._clear_up(self._scratch.pop(pid))
        return peak

    def _clear_up(self, scratch: str) -> None:
        _remove(scratch)
        uid = self._confinement.uid
        if uid is not None and not self._confinement.isolated and not self._scratch:
            for path in users.leftovers(uid):
                _remove(path)


def _remove(path: str) -> None:
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):  # A plain file, a closed folder, or folders nested very deep.
        import subprocess

        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, "--", path], stderr=subprocess.DEVNULL, check=False)


def main(settings: dict[str, Any]) -> NoReturn:
    gc.disable()
    confinement = Confinement(settings["mode"], settings["protected"])
    with suppress(ConnectionError):  # The grader has gone.
        _Server(socket.socket(fileno=settings["control"]), confinement).serve()
    os._exit(0)
