"""Takes a class through the pool, grading only what the store does not already know."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import msgpack
from msgspec.structs import replace

from grader.grading.assignment import Assignment
from grader.grading.record import Fault, Outcome, Result
from grader.regrade import keys
from grader.regrade.exports import Upload
from grader.regrade.marks import mark
from grader.regrade.pools import Pending, Pool, WorkerDied
from grader.regrade.records import Column, Handin, Mark, Row, label
from grader.regrade.store import Store
from grader.regrade.worker import Job
from grader.sandbox.messages import Failure
from grader.sandbox.program import Submission
from grader.uploads.discover import submission_from_entries

Carry = Callable[[Handin, str], dict[str, Mark]]
"""The marks that a submission, with files of this digest, keeps from before."""

_TRIES = 2
_POLL_SECONDS = 5


def packed(upload: Submission | Failure) -> bytes:
    return msgpack.encode(upload, order="deterministic")


def unpacked_upload(content: bytes) -> Submission | Failure:
    fields = msgpack.decode(content)
    return Submission(**fields) if "files" in fields else Failure(**fields)


@dataclass
class _Errand:
    """One job, for every row that has these same files."""

    job: Job
    files: str
    rows: list[Row] = field(default_factory=list)
    tries: int = 0


class Batch:
    """`graded` counts the checks that were really run."""

    def __init__(
        self,
        store: Store,
        columns: Sequence[Column],
        assignment: Assignment,
        open_pool: Callable[[], AbstractContextManager[Pool]],
        advance: Callable[[], None],
        retry_close: bool = False,
    ) -> None:
        self._store, self._open_pool = store, open_pool
        self._wanted = assignment.functions, assignment.modules
        self._columns = {column.label: column for column in columns}
        self._advance, self._retry_close = advance, retry_close
        self._stack = ExitStack()
        self._out: dict[Pending, _Errand] = {}
        self.graded = 0

    @cached_property
    def _pool(self) -> Pool:
        """An unchanged run starts no process."""
        return self._stack.enter_context(self._open_pool())

    def rows(self, uploads: Iterable[Upload], carry: Carry) -> list[Row]:
        """Only the submissions being graded are held in memory."""
        with self._stack:
            rows = [self._start(upload, carry) for upload in uploads]
            while self._out:
                self._collect()
        return rows

    def _start(self, upload: Upload, carry: Carry) -> Row:
        try:
            found = submission_from_entries(upload.files(), *self._wanted)
            content = packed(found)
        except Exception as error:
            row = Row(handin=upload.handin, files="", marks={})
            fault = Fault("grader", f"Its files cannot be read: {error}")
            self._finish([row], dict.fromkeys(self._columns, Outcome(fault=fault)))
            return row
        files = keys.digest(content)
        row = Row(handin=upload.handin, files=files, marks=carry(upload.handin, files))
        self._store.add_file(files, content)
        if missing := [name for name in self._columns if not self._recall(row, name)]:
            self._dispatch(row, Job(found, missing))
        else:
            self._advance()
        return row

    def _recall(self, row: Row, name: str) -> bool:
        if name not in row.marks:
            key = keys.outcome_key(self._columns[name], row.files)
            if stored := self._store.outcome(key):
                known = mark(self._columns[name], stored.checks[0].outcome, key)
                if not (known.close and self._retry_close):
                    row.marks[name] = known
        return name in row.marks

    def _dispatch(self, row: Row, job: Job) -> None:
        for errand in self._out.values():
            if (errand.files, errand.job.labels) == (row.files, job.labels):
                errand.rows.append(row)
                return
        while len(self._out) >= self._pool.width:
            self._collect()
        self._out[self._pool.submit(job)] = _Errand(job, row.files, [row])

    def _collect(self) -> None:
        done, _ = wait(self._out, _POLL_SECONDS, FIRST_COMPLETED)
        if not done:
            _ = self._pool.width  # Raises if a cluster has lost its last worker.
        for future in done:
            errand = self._out.pop(future)
            errand.tries += 1
            try:
                result = self._pool.collect(future)
            except WorkerDied:
                result = Fault("grader", "The process that was grading it died, twice.")
            faults = [result] if isinstance(result, Fault) else result.faults
            if errand.tries < _TRIES and any(each.whose == "grader" for each in faults):
                self._out[self._pool.submit(errand.job)] = errand
            elif isinstance(result, Fault):
                self._finish(errand.rows, dict.fromkeys(errand.job.labels, Outcome(fault=result)))
            else:
                self._keep(errand, result)

    def _keep(self, errand: _Errand, result: Result) -> None:
        """A fault is never stored, so the next run tries again."""
        checks = {label(check.problem, check.kind): check for check in result.checks}
        self._store.add_outcomes(
            {
                keys.outcome_key(self._columns[name], errand.files): replace(result, checks=[check])
                for name, check in checks.items()
                if not check.outcome.fault
            }
        )
        self.graded += len(checks)
        self._finish(errand.rows, {name: check.outcome for name, check in checks.items()})

    def _finish(self, rows: list[Row], outcomes: dict[str, Outcome]) -> None:
        for row in rows:
            for name, outcome in outcomes.items():
                column = self._columns[name]
                row.marks[name] = mark(column, outcome, keys.outcome_key(column, row.files))
            self._advance()
