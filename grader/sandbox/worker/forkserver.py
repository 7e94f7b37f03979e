"""A process that has imported NumPy and forks a fresh, confined copy of itself on request.

It never sees a secret, a sample or a submission: each child talks to the grader directly.
"""

import gc
import json
import os
import shutil
import signal
import socket
import tempfile
from contextlib import suppress
from typing import Any, NoReturn

from . import libraries, users
from .confine import Confinement, Unavailable


class _Server:
    def __init__(self, control: socket.socket, confinement: Confinement) -> None:
        from .session import Session  # NumPy must be imported after imports are rerouted.

        self._session = Session
        self._control = control
        self._confinement = confinement
        self._scratch: dict[int, str] = {}

    def serve(self) -> None:
        gc.freeze()
        gc.enable()
        try:
            while True:
                message, descriptors, _, _ = socket.recv_fds(self._control, 4096, 2)
                if not message:
                    return
                request = json.loads(message)
                reply = {}
                if "preload" in request:
                    libraries.preload(request["preload"])
                    gc.freeze()
                else:
                    reply = (
                        self._fork(descriptors, request) if descriptors else self._reap(**request)
                    )
                self._control.send(json.dumps(reply).encode())
        finally:
            for pid in list(self._scratch):
                self._reap(pid)

    def _fork(self, descriptors: list[int], limits: dict[str, Any]) -> dict[str, Any]:
        try:
            scratch = os.path.realpath(tempfile.mkdtemp(prefix="pacgrade-"))
            if (pid := os.fork()) == 0:
                self._become_student(descriptors, scratch, limits)
        except OSError as error:
            return {"error": str(error)}
        finally:
            for descriptor in descriptors:
                os.close(descriptor)
        self._scratch[pid] = scratch
        return {"pid": pid, "scratch": scratch}

    def _become_student(self, pipes: list[int], scratch: str, limits: dict[str, Any]) -> NoReturn:
        try:
            self._control.close()
            tempfile.tempdir = None
            session = self._session(os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb"))
            try:
                self._confinement.apply(scratch, **limits)
            except (Unavailable, OSError) as error:
                session.send("Unconfined", reason=str(error))
            else:
                session.serve(self._confinement.isolated)
        finally:
            os._exit(1)

    def _reap(self, pid: int) -> dict[str, Any]:
        os.kill(pid, signal.SIGKILL)
        _, status, usage = os.wait4(pid, 0)
        _remove(self._scratch.pop(pid))
        uid = self._confinement.uid
        if uid is not None and not self._confinement.isolated and not self._scratch:
            for path in users.leftovers(uid):
                _remove(path)
        return {"status": os.waitstatus_to_exitcode(status), "cpu": usage.ru_utime + usage.ru_stime}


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
