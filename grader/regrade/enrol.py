"""Completes what an export says of each submission, from a roster and the assignment's policy."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from grader.course.settings import Settings
from grader.errors import InputError
from grader.regrade.people import Person
from grader.regrade.records import Handin
from grader.regrade.roster import completed, match_roster


def with_roster(
    handins: Sequence[Handin], roster: Sequence[Person]
) -> tuple[list[Handin], list[Person]]:
    """Also returns those on the roster who did not submit."""
    if not roster:
        return list(handins), []
    listed = match_roster([person for each in handins for person in each.people], roster)
    made = []
    for handin in handins:
        people = [completed(p, listed[p.key]) if p.key in listed else p for p in handin.people]
        strangers = [f"{p.label} is not on the roster" for p in people if p.key not in listed]
        made.append(replace(handin, people=people, notes=handin.notes + strangers))
    present = {person.key for person in listed.values()}
    return made, [person for person in roster if person.key not in present]


def with_policy(
    handins: Sequence[Handin], settings: Settings, due: datetime | None
) -> list[Handin]:
    """Gives a due date to each that lacks one, and lifts a rate limit that is no longer set."""
    known = Counter(handin.due for handin in handins if handin.due)
    usual = due or next((date for date, _ in known.most_common(1)), None)
    made = []
    for handin in handins:
        if settings.late and handin.submitted and not handin.due:
            if not usual:
                raise InputError(
                    "The assignment has a late policy, but the export records no due date. "
                    'Give it as --due "2031-02-03 23:59 -0500".'
                )
            assumed = ["the class's due date is assumed"] * (handin.submitted > usual)
            handin = replace(handin, due=usual, notes=handin.notes + assumed)
        if handin.kept and not settings.rate_limit:
            handin = replace(handin, kept=None, notes=[*handin.notes, "was over the rate limit"])
        made.append(handin)
    return made
