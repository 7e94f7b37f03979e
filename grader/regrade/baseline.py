"""The scores that a run is compared with: the export's own, or an earlier run's."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import InputError
from grader.grading.record import Status, round_score
from grader.policy.final import settle
from grader.regrade.records import Change, Column, Handin, Mark, Row, Run
from grader.regrade.standings import standings
from grader.regrade.store import Saved, Store

EXPORT = "export"
_CAUSES = {
    "code": "the problem's code changed",
    "secret": "the secret differs",
    "engine": "pacgrade's code differs",
}


class Before(NamedTuple):
    """One submission then. `floor` is its total without overrides, which can be withdrawn."""

    total: float | None
    floor: float | None
    marks: Mapping[str, Mark]
    points: Mapping[str, float]
    bases: Mapping[str, Mapping[str, str]]
    files: str = ""


class Baseline:
    def __init__(self, store: Store, saved: Saved | None) -> None:
        """With no earlier run, it is the export."""
        self.number = str(saved.number) if saved else ""
        self._earlier: dict[str, Before] | None = None
        if saved:
            run = saved.run
            points = {column.label: column.points for column in run.columns}
            bases = {column.label: column.basis for column in run.columns}
            decided = [each.adjustment for each in store.decisions()[: saved.decisions]]
            self._earlier = {}
            for each in standings(run, decided):
                if row := each.row:
                    terms = replace(each.terms, problems={}, total=None)
                    floor = settle(each.earned, run.late, terms).total
                    floor = row.floor if floor is None else floor
                    totals = (None, None) if run.left_out else (each.final.total, floor)
                    before = Before(*totals, row.marks, points, bases, row.files)
                    self._earlier |= dict.fromkeys(_names(row.handin), before)

    def of(self, handin: Handin) -> Before:
        if self._earlier is not None:
            found = (self._earlier[name] for name in _names(handin) if name in self._earlier)
            return next(found, Before(None, None, {}, {}, {}))
        marks = {name: _exported(*pair) for name, pair in handin.checks.items()}
        points = {name: most for name, (_, most) in handin.checks.items()}
        basis = {"secret": handin.fingerprint, "pacgrade": handin.version}
        basis = {key: value for key, value in basis.items() if value}
        return Before(handin.score, handin.score, marks, points, dict.fromkeys(marks, basis))


def _names(handin: Handin) -> list[str]:
    return [f"handin:{handin.name}", *(person.key for person in handin.people)]


def _exported(score: float, points: float) -> Mark:
    status: Status = "passed" if score >= points else "partial" if score else "failed"
    return Mark(score=score, status=status)


def chosen(
    store: Store, against: str | None, handins: Sequence[Handin], run: Run | None = None
) -> Saved | None:
    """The run that --against means, or None for the export.

    The previous run is the latest that did not find just what `run` finds.
    """
    scored = any(handin.score is not None for handin in handins)
    if against == EXPORT and not scored:
        raise InputError("This export has no scores to compare with. Only Gradescope's has.")
    if against == EXPORT or (not against and scored):
        return None
    if against in (None, "previous"):
        saved = store.run()
        while saved and run and _findings(saved.run) == _findings(run):
            saved = store.run(saved.number - 1)
        return saved
    if against and re.fullmatch(r"[0-9]{1,9}", against) and (saved := store.run(int(against))):
        return saved
    runs = f", or a run from 1 to {saved.number}" if (saved := store.run()) else ""
    raise InputError(f"--against cannot be {against!r}. It takes export or previous{runs}.")


def _findings(run: Run) -> object:
    return run.columns, run.late, [(row.handin.name, row.files, row.marks) for row in run.rows]


def carried(before: Before, columns: Sequence[Column], files: str) -> dict[str, Mark]:
    """The earlier marks of checks that are not being regraded, if they still mean the same."""
    if before.files not in ("", files):
        return {}
    return {
        column.label: mark
        for column in columns
        if (mark := before.marks.get(column.label)) and mark.score is not None
        if before.points[column.label] == column.points
    }


def changes(before: Before, row: Row, columns: Sequence[Column], whole: bool) -> list[Change]:
    """`whole` says that the run has every check, so that one which is absent has been removed."""
    if not before.marks:
        return []
    found = []
    for column in columns:
        then, now = before.marks.get(column.label), row.marks[column.label]
        if now.score is None or now.score == (then.score if then else 0):
            continue
        causes = _causes(before, row, column) if then else ["a new check"]
        why = f"{', '.join(causes)}; now {now.reason or now.status}"
        if then and then.reason and now.status == "passed":
            why += f"; was {then.reason}"
        earlier = then.score if then else None
        found.append(Change(check=column.label, before=earlier, after=now.score, why=why))
    return found + [
        Change(check=name, before=mark.score, after=None, why="the check was removed")
        for name, mark in before.marks.items()
        if whole and name not in row.marks
    ]


def _causes(before: Before, row: Row, column: Column) -> list[str]:
    name = column.label
    if before.marks[name].score is None:
        return ["it had not been graded"]
    causes = ["the files differ"] * (before.files not in ("", row.files))
    if (points := round_score(before.points[name])) != column.points:
        causes.append(f"points {points:g} → {column.points:g}")
    for key, value in sorted(before.bases[name].items()):
        if (now := column.basis.get(key)) != value:
            causes.append(_CAUSES.get(key, f"{key} {value} → {now}"))
    if before.marks[name].close or row.marks[name].close:
        causes.append("near a time limit")
    # An export does not say which code and settings it was graded with.
    return causes or ["the check judges these files differently"]
