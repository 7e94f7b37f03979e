"""The rows of grades.csv, changes.csv, audit.csv and Canvas's import file."""

from collections.abc import Iterator, Sequence

from grader.regrade.overrides import describe
from grader.regrade.people import Person
from grader.regrade.records import Change, Run
from grader.regrade.sheets import Cell
from grader.regrade.standings import Standing
from grader.regrade.store import Decision

Rows = Iterator[Sequence[Cell]]


def by_student(standings: Sequence[Standing]) -> list[tuple[Person, Standing]]:
    pairs = [(person, standing) for standing in standings for person in standing.people]
    return sorted(pairs, key=lambda pair: (pair[0].label.casefold(), pair[0].key))


def grades(run: Run, standings: Sequence[Standing]) -> Rows:
    headings, maximum = run.headings, run.maximum
    totals = ["Raw", "Late penalty", "Total", "Max", "Before", "Change", "Notes"]
    yield ["Name", "SID", "Email", "Submission", "Status", *headings, *totals]
    for person, each in by_student(standings):
        final = each.final
        yield [
            *(person.label, person.sid, person.email, each.row.handin.name if each.row else None),
            each.status,
            *map(each.score, headings.values()),
            *(each.raw, None if final.total is None else final.penalty, final.total, maximum),
            *(each.before, each.change, "; ".join(each.notes)),
        ]


def differences(standing: Standing) -> list[Change]:
    """Each check that moved, and then the total."""
    checks = standing.row.changes if standing.row else []
    if not (standing.change or (checks and standing.before is not None)):
        return checks
    why = "; ".join(standing.policy) or "the sum of the checks"
    if not (checks or standing.policy):
        known = standing.row and standing.row.handin.checks
        why = "a penalty or override no longer applies" if known else "no earlier scores by check"
    return [
        *checks,
        Change(check="total", before=standing.before, after=standing.final.total, why=why),
    ]


def changes(standings: Sequence[Standing]) -> Rows:
    yield ["Name", "SID", "Email", "Check", "Before", "After", "Why"]
    for person, standing in by_student(standings):
        for each in differences(standing):
            yield (
                person.label,
                person.sid,
                person.email,
                each.check,
                each.before,
                each.after,
                each.why,
            )


def audit(decisions: Sequence[Decision]) -> Rows:
    yield ["Time", "By", "Student", "Id", "Decision", "Reason"]
    for each in decisions:
        who = each.adjustment.who.partition(":")[2]
        yield each.time, each.by, each.student, who, describe(each.adjustment), each.reason


def importable(standings: Sequence[Standing]) -> list[tuple[Person, float]]:
    """Those with one grade. An import leaves everyone else's as it is."""
    return [
        (person, each.final.total)
        for person, each in by_student(standings)
        if each.final.total is not None and not each.repeated
    ]


def canvas(run: Run, totals: Sequence[tuple[Person, float]]) -> Rows:
    yield [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Section",
        run.canvas_column or run.title,
    ]
    yield ["Points Possible", "", "", "", "", run.maximum]
    for person, total in totals:
        login = person.login or person.email
        yield person.label, person.canvas, person.sid, login, person.section, total
