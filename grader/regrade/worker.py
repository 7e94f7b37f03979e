"""Grades one submission at a time, in a process of the local pool or of a Dask cluster."""

import shutil
import sys
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

from grader.course.load import load_assignment, load_settings
from grader.errors import GraderError, PacgradeError
from grader.grading.draws import Draws
from grader.grading.faults import blame
from grader.grading.grade import grade
from grader.grading.record import Fault, Result
from grader.regrade import keys
from grader.regrade.edition import Edition, unpacked
from grader.regrade.records import label
from grader.sandbox.launcher import Sandbox
from grader.sandbox.messages import Failure
from grader.sandbox.program import Needs, Program, Submission

_DRAW_CACHE_BYTES = 200 << 20
_SCRATCH_BYTES = 64 << 20


class Brief:
    """All that a worker is told. It has no repr of its own, which keeps the secret out of logs."""

    def __init__(self, edition: Edition, protected: list[Path], sandboxed: bool) -> None:
        self.name, self.files, self.secret = edition.assignment.name, edition.files, edition.secret
        self.protected = [str(path.resolve()) for path in protected]
        self.sandboxed = sandboxed
        self.engine = keys.engine()
        self.token = keys.digest(vars(self))


class Job:
    def __init__(self, upload: Submission | Failure, labels: list[str]) -> None:
        self.upload, self.labels = upload, labels


class _Bench:
    """Lasts for a run, so that the class shares one fork server and one set of draws."""

    def __init__(self, brief: Brief) -> None:
        if brief.engine != keys.engine():
            raise GraderError("A worker has another pacgrade than this one. Install the same.")
        self.token = brief.token
        with ExitStack() as stack:
            course = stack.enter_context(unpacked(brief.files))
            stack.callback(_forget_modules, course.root)
            protected = [*map(Path, brief.protected), *course.protected]
            sandbox = Sandbox("required" if brief.sandboxed else "off", protected)
            self._sandbox = stack.enter_context(sandbox)
            settings = load_settings(course, brief.name)
            keys.installed(settings.packages)
            self._assignment = load_assignment(course, brief.name, settings)
            # If nothing can be run here, the run is refused before anyone is graded.
            with Program(self._sandbox, Submission.of(""), Needs()):
                pass
            self.close = stack.pop_all().close
        self._draws = Draws(brief.name, brief.secret, cache_bytes=_DRAW_CACHE_BYTES)

    def grade(self, job: Job) -> Result | Fault:
        assignment = self._assignment
        checks = [each for each in assignment.checks if label(each.name, each.kind) in job.labels]
        try:
            result = grade(assignment, job.upload, self._sandbox, self._draws, checks=checks)
        except Exception as error:
            return blame(error, assignment.source)
        scratch = tempfile.gettempdir()
        if not result.passed and shutil.disk_usage(scratch).free < _SCRATCH_BYTES:
            return Fault("grader", f"The disk of {scratch} is full, which may be why it failed.")
        return result


def _forget_modules(root: Path) -> None:
    """A cluster's worker outlives the run, and the next may bring a mended module."""
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(root)):
            del sys.modules[name]


_benches: list[_Bench] = []
# Unit-test suites use process-wide state, so a worker's threads take turns.
_turn = threading.RLock()


def work(brief: Brief, job: Job) -> Result | Fault:
    """Raises only if this worker can grade nobody."""
    with _turn:
        if not _benches or _benches[0].token != brief.token:
            release()
            try:
                _benches.append(_Bench(brief))
            except PacgradeError as error:  # Not every subclass survives pickling.
                raise GraderError(str(error)) from None
        result = _benches[0].grade(job)
        if isinstance(result, Fault) or any(each.whose == "grader" for each in result.faults):
            release()  # The sandbox may be broken, and the next submission deserves a new one.
        return result


def release() -> None:
    with _turn:
        while _benches:
            _benches.pop().close()
