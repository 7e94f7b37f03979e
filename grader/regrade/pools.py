"""Where jobs run: in local processes, or on a Dask cluster."""

import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, Protocol

from grader.errors import GraderError, InputError
from grader.grading.record import Fault, Result
from grader.regrade.worker import Brief, Job, release, work

Pending = Future[Result | Fault]

_BYTES_FOR_A_JOB = 1 << 30
_CLUSTER_SECONDS = 30


class WorkerDied(Exception):
    """The process that had the job is gone. Another may do better."""


class Pool(Protocol):
    @property
    def width(self) -> int:
        """How many jobs to have out at once."""

    def submit(self, job: Job) -> Pending: ...

    def collect(self, future: Pending) -> Result | Fault: ...

    def close(self) -> None: ...


def default_jobs() -> int:
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().available // _BYTES_FOR_A_JOB))


class LocalPool:
    """An executor for each process, so that one's death costs no other job anything."""

    def __init__(self, brief: Brief, jobs: int) -> None:
        self.width = jobs
        self._brief = brief
        self._context = multiprocessing.get_context("spawn")
        self._their_end, self._lifeline = self._context.Pipe(duplex=False)
        self._scratch = tempfile.TemporaryDirectory(prefix="pacgrade-", ignore_cleanup_errors=True)
        self._idle: list[ProcessPoolExecutor] = []
        self._busy: dict[Pending, ProcessPoolExecutor] = {}

    def submit(self, job: Job) -> Pending:
        while True:
            executor = self._idle.pop() if self._idle else self._executor()
            with suppress(BrokenProcessPool):  # It died while it was idle.
                future = executor.submit(work, self._brief, job)
                self._busy[future] = executor
                return future

    def _executor(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, self._context, _enlist, (self._their_end, self._scratch.name))

    def collect(self, future: Pending) -> Result | Fault:
        executor = self._busy.pop(future)
        if isinstance(future.exception(), BrokenProcessPool):
            executor.shutdown()
            raise WorkerDied
        self._idle.append(executor)
        return future.result()

    def close(self) -> None:
        self._lifeline.close()
        for executor in (*self._idle, *self._busy.values()):
            executor.shutdown()
        self._scratch.cleanup()


def _enlist(lifeline: Connection, scratch: str) -> None:
    """A worker ends when its lifeline closes, which kill -9 of the parent does too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = scratch

    def end_with_parent() -> None:
        with suppress(OSError):
            lifeline.poll(None)
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()


class ClusterPool:
    def __init__(self, brief: Brief, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise InputError("--scheduler needs Dask: pip install distributed") from error
        self._brief, self._address = brief, address
        self._dask: Any = distributed
        with self._reachable():
            self._client = self._dask.Client(address, timeout=_CLUSTER_SECONDS)
            self._executor = self._client.get_executor(pure=False)

    @property
    def width(self) -> int:
        """A second job waits at each worker, to hide the network's delay."""
        with self._reachable():
            if not (workers := self._client.nthreads()):
                self._client.wait_for_workers(1, timeout=_CLUSTER_SECONDS)
            return 2 * max(len(workers), 1)

    def submit(self, job: Job) -> Pending:
        with self._reachable():
            future: Pending = self._executor.submit(work, self._brief, job)
        return future

    def collect(self, future: Pending) -> Result | Fault:
        try:
            with self._reachable():
                return future.result()
        except self._dask.KilledWorker as error:
            raise WorkerDied from error

    def close(self) -> None:
        with suppress(Exception):  # The cluster may be what went wrong.
            self._executor.shutdown(wait=False)
            self._client.run(release, callback_timeout=_CLUSTER_SECONDS)
        self._client.close(timeout=2)

    @contextmanager
    def _reachable(self) -> Iterator[None]:
        timeout = self._dask.TimeoutError  # Not the built-in one before Python 3.11.
        try:
            yield
        except (OSError, CancelledError, RuntimeError, ValueError, timeout) as error:
            raise GraderError(
                f"The Dask cluster at {self._address} cannot be used: "
                f"{str(error) or 'it is gone'}. What has been graded is kept."
            ) from error


def open_pool(brief: Brief, jobs: int | None, scheduler: str | None) -> closing[Pool]:
    if scheduler:
        return closing(ClusterPool(brief, scheduler))
    return closing(LocalPool(brief, jobs or default_jobs()))
