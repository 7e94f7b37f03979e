"""A loaded submission: the source of a fresh process for each check."""

import os
import shutil
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.errors import GraderError
from grader.sandbox import usage
from grader.sandbox.launcher import ForkedChild, Sandbox
from grader.sandbox.loading import load_first, loaded_from
from grader.sandbox.messages import Ended, Failure, Note, printable
from grader.sandbox.process import Process
from grader.sandbox.worker import libraries
from grader.sandbox.worker.wire import Forked, Load, Loaded, serialise

_FORK_SECONDS = 1.0
_QUICK_LOAD_SECONDS = 0.5


@dataclass(frozen=True)
class Submission:
    """File contents by relative POSIX path. `main` is the file that defines the functions."""

    files: Mapping[str, bytes]
    main: str

    @classmethod
    def of(cls, source: str | bytes) -> "Submission":
        """A solution.py alone."""
        content = source.encode() if isinstance(source, str) else source
        return cls({"solution.py": content}, "solution.py")


class Needs(NamedTuple):
    """What an assignment wants of a submission, and allows it.

    `modules` are those that unit tests import; `packages` are modules beyond the usual ones.
    """

    functions: Sequence[str] = ()
    modules: Sequence[str] = ()
    packages: Sequence[str] = ()
    memory_mb: int = 480


@dataclass
class _Original:
    """A process that has loaded the submission, and is only ever copied.

    It has run student code, and its copies could leave things in its memory or its folder. So it
    has one copy at a time, and serves either hidden draws or public ones for all its life.
    """

    process: Process
    files: usage.Listing | None
    hidden: bool | None = None


class Program:
    """Loads a submission. No draw has touched what it then holds, so all of that is public.

    `failure` is set if the submission cannot be loaded at all.
    """

    def __init__(self, sandbox: Sandbox, submission: Submission, needs: Needs) -> None:
        self._sandbox = sandbox
        self._memory_mb = needs.memory_mb
        self._lock = threading.Lock()
        self._idle: list[_Original] = []
        self._busy: dict[Process, _Original] = {}
        self.submission = submission
        self.failure: Failure | None = None
        self.isolated = self.loads_quickly = False
        self.defined: list[str] = []
        self.imports: list[str] = []
        self.notes: list[Note] = []
        sandbox.preload(libraries.worth_preloading(submission.files))
        request = Load(
            files=dict(submission.files),
            main=submission.main,
            functions=list(needs.functions),
            modules=list(needs.modules),
            packages=list(needs.packages),
        )
        try:
            first = load_first(sandbox, request, needs.memory_mb)
        except Ended as ended:
            self.failure = ended.failure
            return
        self._request, self._load_seconds = serialise(first.request), first.left
        self._forks = first.process.ready.forks
        self.isolated = first.process.ready.isolated
        self.loads_quickly = first.seconds < _QUICK_LOAD_SECONDS
        self.defined = first.loaded.defined
        self.imports = [printable(name) for name in first.loaded.imports]
        self.notes = [Note(*each) for each in first.loaded.notes]
        self._idle.append(self._settle(first.process, first.loaded))

    def __enter__(self) -> "Program":
        return self

    def __exit__(self, *exception: object) -> None:
        self._end_idle(lambda original: True)

    def end_public(self) -> None:
        """Ends every loaded process that has served public draws, and clears up after it."""
        self._end_idle(lambda original: original.hidden is False)

    def _end_idle(self, chosen: Callable[[_Original], bool]) -> None:
        with self._lock:
            ended = list(filter(chosen, self._idle))
            self._idle = [each for each in self._idle if not chosen(each)]
        for original in ended:
            original.process.close()

    def start(self, hidden: bool, seconds: float) -> Process:
        """A process in which only loading has happened, with `seconds` to spend. May raise Ended.

        Only if loading has used up its own budget does any more of it come out of `seconds`.
        """
        while True:
            owed = 0.0
            if not (original := self._take(hidden)):
                original, owed = self._reload(seconds)
            original.hidden, process = hidden, original.process
            if not self._forks:
                if isinstance(process.child, ForkedChild):
                    process.child.resume(awaiting_fork=process.ready.forks)
            elif copy := self._copy(process):
                self._busy[copy], process = original, copy
            else:
                self._forks = False
                process.close()
                continue
            process.watch(seconds)
            process.watchdog.served += owed
            return process

    def finish(self, process: Process) -> None:
        """Ends a process from `start`. Its original is used again only if it left no trace."""
        process.close()
        if original := self._busy.pop(process, None):
            if self._restore_files(original):
                with self._lock:
                    self._idle.append(original)
            else:
                original.process.close()

    def _take(self, hidden: bool) -> _Original | None:
        with self._lock:
            fitting = [each for each in self._idle if each.hidden in (None, hidden)]
            if fitting:
                self._idle.remove(fitting[0])
                return fitting[0]
        if not self.isolated:  # Its files would be within the other kind's reach.
            self._end_idle(lambda original: True)
        return None

    def _reload(self, seconds: float) -> tuple[_Original, float]:
        """Also returns the time that loading's own budget did not cover."""
        process = Process.spawn(self._sandbox, self._memory_mb)
        process.watch(self._load_seconds + seconds)
        try:
            process.send(self._request)
            loaded = loaded_from(process, process.receive()[0])
        except BaseException:
            process.close()
            raise
        finally:
            owed = self._spend(process.unwatch())
        return self._settle(process, loaded), owed

    def _spend(self, seconds: float) -> float:
        with self._lock:
            covered = min(seconds, self._load_seconds)
            self._load_seconds -= covered
        return seconds - covered

    def _settle(self, process: Process, loaded: Loaded) -> _Original:
        child, files = process.child, None
        if isinstance(child, ForkedChild):
            child.pause()  # Nothing watches it between copies, so nothing of it may run.
            files = self._files(process)
        if files is None or not loaded.forkable or usage.shares_memory(child):
            self._forks = False
        return _Original(process, files)

    def _copy(self, original: Process) -> Process | None:
        def hear_pid() -> int:
            if isinstance(message := original.receive()[0], Forked):
                return message.pid
            raise original.end(Failure("garbled"))

        assert isinstance(original.child, ForkedChild)
        original.watch(_FORK_SECONDS)
        try:
            child = original.child.fork(hear_pid)
        except (Ended, GraderError):  # If the trouble is ours, loading afresh will show it.
            return None
        finally:
            owed = self._spend(original.unwatch())
        if child is None or owed > _FORK_SECONDS / 20:
            return None
        return Process(child, original.ready, self._memory_mb, original)

    def _files(self, process: Process) -> usage.Listing | None:
        return usage.listing([process.child.scratch, *usage.strays(process.child, self.isolated)])

    def _restore_files(self, original: _Original) -> bool:
        """Removes what a copy added. False if it changed anything else."""
        before, after = original.files or {}, self._files(original.process)
        if after is None or not before.items() <= after.items():
            return False
        try:
            for path in after.keys() - before.keys():
                if os.path.isdir(path):
                    shutil.rmtree(path)
                elif os.path.lexists(path):
                    os.remove(path)
        except OSError:
            return False
        return True
