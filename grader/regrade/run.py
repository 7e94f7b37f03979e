"""`pacgrade regrade`, from the export to a stored run."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from msgspec import msgpack
from msgspec.structs import replace

from grader.course.locate import find_course
from grader.errors import InputError
from grader.grading.draws import fingerprint
from grader.regrade import baseline, keys
from grader.regrade.baseline import EXPORT, Baseline
from grader.regrade.batch import Batch, Carry
from grader.regrade.cautions import cautions
from grader.regrade.edition import Edition
from grader.regrade.enrol import with_policy, with_roster
from grader.regrade.exports import Upload, open_export
from grader.regrade.moodle import read_worksheet
from grader.regrade.pools import open_pool
from grader.regrade.pushback import adopt, floors
from grader.regrade.records import Column, Handin, Mark, Row, Run, label
from grader.regrade.roster import read_roster
from grader.regrade.store import Store
from grader.regrade.worker import Brief
from grader.version import __version__


@dataclass(frozen=True, kw_only=True)
class Request:
    """The command's options."""

    export: Path
    out: Path
    autograder: Path | None = None
    secret_from: Path | None = None
    only: list[str] | None = None
    jobs: int | None = None
    scheduler: str | None = None
    roster: Path | None = None
    worksheet: Path | None = None
    canvas_column: str | None = None
    against: str | None = None
    never_lower: bool = False
    due: datetime | None = None
    retry_close: bool = False
    pictures: bool = False
    no_sandbox: bool = False

    def __post_init__(self) -> None:
        export, out = self.export.resolve(), self.out.resolve()
        if out.is_relative_to(export):
            raise InputError("--out is inside the export, where it would pass for a submission.")

    @property
    def protected(self) -> list[Path]:
        given = (self.autograder, self.secret_from, self.roster, self.worksheet)
        return [*find_course().protected, self.export, self.out, *filter(None, given)]


Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]
"""Given the number of submissions, provides what to call as each is done."""


def regrade(
    request: Request, edition: Edition, store: Store, warn: Callable[[str], None], bar: Progress
) -> int:
    """Saves a run, unless it equals the latest. Returns the number of checks that were graded."""
    name, latest = edition.assignment.name, store.run()
    if latest and latest.run.assignment != name:
        raise InputError(f"{request.out} holds {latest.run.assignment}. Use another --out folder.")
    columns = keys.columns(edition, not request.no_sandbox)
    worksheet = request.worksheet and read_worksheet(request.worksheet)
    roster_path = request.roster or request.worksheet
    roster = read_roster(roster_path) if roster_path else []
    with open_export(request.export, store.listing) as export:
        handins, absent = with_roster([each.handin for each in export.uploads], roster)
        handins = with_policy(handins, edition.settings, request.due)
        earlier = baseline.chosen(store, request.against, handins)
        for warning in cautions(edition, handins, earlier):
            warn(warning)
        if latest and latest.run.never_lower and not request.never_lower:
            warn(f"Run {latest.number} had --never-lower, and this one does not.")
        columns, left_out, carry = _narrowed(request, edition, store, columns, handins)
        brief = Brief(edition, request.protected, not request.no_sandbox)
        pool = partial(open_pool, brief, request.jobs, request.scheduler)
        with bar(len(handins)) as advance:
            batch = Batch(store, columns, edition.assignment, pool, advance, request.retry_close)
            uploads = map(Upload, handins, (each.files for each in export.uploads))
            rows = batch.rows(uploads, carry)
    course = msgpack.encode(edition.files, order="sorted")
    store.add_file(keys.digest(course), course)
    run = Run(
        assignment=name,
        title=edition.assignment.title,
        course=keys.digest(course),
        fingerprint=fingerprint(edition.secret),
        version=__version__,
        columns=columns,
        rows=rows,
        late=edition.settings.late,
        never_lower=request.never_lower,
        left_out=left_out,
        absent=absent,
        worksheet=worksheet or None,
        canvas_column=request.canvas_column or "",
        pictures=request.pictures,
    )
    earlier = baseline.chosen(store, request.against, handins, run)
    run = _compared(run, Baseline(store, earlier), edition)
    run = replace(run, warnings=cautions(edition, handins, earlier) + export.warnings)
    if edition.bundle and edition.bundle.assignment == name:
        adopt(store, edition.bundle.adjustments, run)
    if not latest or latest.run != run:
        store.add_run(run)
    return batch.graded


def _narrowed(
    request: Request,
    edition: Edition,
    store: Store,
    columns: list[Column],
    handins: Sequence[Handin],
) -> tuple[list[Column], list[str], Carry]:
    """Under --only, other checks keep their latest scores. If nobody has one, they are left out."""
    wanted = {label(check.name, check.kind) for check in edition.assignment.select(request.only)}
    others = [column for column in columns if column.label not in wanted]
    latest = store.run() if others else None
    sources = [Baseline(store, None), *([Baseline(store, latest)] if latest else [])]
    known = {name for source in sources for each in handins for name in source.of(each).marks}
    left_out = dict.fromkeys(each.check.problem for each in others if each.label not in known)
    others = [column for column in others if column.check.problem not in left_out]
    if left_out and request.never_lower:
        raise InputError(
            f"--never-lower needs whole totals, but {', '.join(left_out)} is left out."
        )

    def carry(handin: Handin, files: str) -> dict[str, Mark]:
        found: dict[str, Mark] = {}
        for source in sources if others else ():
            found |= baseline.carried(source.of(handin), others, files)
        return found

    return [each for each in columns if each.check.problem not in left_out], [*left_out], carry


def _compared(run: Run, earlier: Baseline, edition: Edition) -> Run:
    embedded = floors(edition.bundle.adjustments if edition.bundle else [])

    def compared(row: Row) -> Row:
        before = earlier.of(row.handin)
        changes = baseline.changes(before, row, run.columns, not run.left_out)
        if run.left_out:
            return replace(row, changes=changes)
        lowest = [embedded(row.handin), before.floor if run.never_lower else None]
        floor = max((each for each in lowest if each is not None), default=None)
        return replace(row, before=before.total, floor=floor, changes=changes)

    rows = [compared(row) for row in run.rows]
    scored = any(row.handin.score is not None for row in rows)
    return replace(run, against=earlier.number or EXPORT * scored, rows=rows)
