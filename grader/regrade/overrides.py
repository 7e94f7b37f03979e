"""Overrides and extensions as staff type them, on the command line or in a spreadsheet."""

import getpass
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import InputError
from grader.policy import loose
from grader.policy.adjustments import Adjustment
from grader.regrade.people import Directory, Person
from grader.regrade.records import Run
from grader.regrade.sheets import checked_id, read_sheet
from grader.regrade.store import Decision, Store, now
from grader.sandbox.messages import printable

_WHO = {
    "email": ("email", "email address"),
    "sid": ("SID", "student ID", "ID"),
    "student": ("student", "name", "full name", "student name"),
}
_TITLES = {
    **_WHO,
    "problem": ("problem",),
    "score": ("score", "points", "override", "grade"),
    "extension": ("extension", "due", "due date"),
    "reason": ("reason", "comment", "note"),
}
_WITHDRAW = "none"
_SCORE = re.compile(r"\+?(\d{1,6}([.,](\d{1,2})?)?|[.,]\d{1,2})")
_DURATION = re.compile(r"\+?(\d{1,4}(?:[.,]\d{1,2})?) ?(?:(d|days?)|h|hours?)", re.I)


class Wish(NamedTuple):
    """One line, as typed. `who` has every name and id that it gives."""

    who: list[str]
    problem: str
    score: str
    extension: str
    reason: str
    where: str = ""


def read_wishes(path: Path) -> list[Wish]:
    sheet = read_sheet(
        path,
        _TITLES,
        lambda found: bool(_WHO.keys() & found and {"score", "extension"} & set(found)),
        "a Student, Email or SID column and a Score or Extension column",
    )
    return [
        Wish(
            [checked_id(line.fields[key], line.where) for key in _WHO if line.fields.get(key)],
            where=f"{line.where}: ",
            **{key: line.fields.get(key, "") for key in _TITLES.keys() - _WHO.keys()},
        )
        for line in sheet.lines
    ]


def decide(store: Store, wishes: Sequence[Wish], above_max: bool) -> tuple[int, list[str]]:
    """Records the wishes that change something, or none at all if one is malformed.

    Returns how many were recorded, and a message for each that matches nobody or several.
    """
    run = store.latest().run
    directory = Directory(run.people)
    fresh: dict[tuple[str, str, str], Decision] = {}
    unmatched = []
    for wish in wishes:
        try:
            asked = _asked(wish, run, above_max)
        except InputError as error:
            raise InputError(f"{wish.where}{error}") from error
        try:
            person = _person(wish, directory)
        except InputError as error:
            unmatched.append(f"{wish.where}{error}")
            continue
        for each in asked:
            made = decision(replace(each, who=person.key), person.label, wish.reason)
            if fresh.setdefault(matter(made.adjustment), made).adjustment != made.adjustment:
                raise InputError(f"{wish.where}an earlier line says otherwise for {person.label}.")
    standing = {matter(each.adjustment): each for each in store.decisions()}
    changed = [
        new
        for key, new in fresh.items()
        if not (old := standing.get(key))
        or (old.adjustment, old.reason) != (new.adjustment, new.reason)
    ]
    store.add_decisions(changed)
    return len(changed), unmatched


def matter(adjustment: Adjustment) -> tuple[str, str, str]:
    """A later adjustment on the same matter replaces an earlier one."""
    return adjustment.who, adjustment.kind, adjustment.problem


def decision(adjustment: Adjustment, student: str, reason: str) -> Decision:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        user = ""
    return Decision(adjustment, student, printable(reason.strip()), user, now())


def describe(adjustment: Adjustment) -> str:
    what = "extension" if adjustment.kind == "extension" else adjustment.problem or "total"
    if adjustment.withdraws:
        return f"{what}: withdrawn"
    if adjustment.until:
        return f"{what}: until {adjustment.until:%Y-%m-%d %H:%M %z}"
    return (
        f"{what}: {adjustment.hours:g} h" if adjustment.hours else f"{what}: {adjustment.score:g}"
    )


def _person(wish: Wish, directory: Directory) -> Person:
    if not wish.who:
        raise InputError("it names no student.")
    person = directory.one(wish.who[0])
    for other in wish.who[1:]:
        if (found := directory.matches(other)) and person not in found:
            raise InputError(f"{wish.who[0]!r} and {other!r} are different students.")
    return person


def _asked(wish: Wish, run: Run, above_max: bool) -> list[Adjustment]:
    """The adjustments, for nobody as yet."""
    if not (wish.score or wish.extension):
        raise InputError("Give a score or an extension.")
    if not wish.reason.strip():
        raise InputError("Give a reason: it goes in the audit trail.")
    asked = [_extension(wish.extension)] if wish.extension else []
    if wish.score:
        points = {"": run.maximum, **run.problems}
        names = {"total": "", **{name.casefold(): name for name in points}}
        problem = names.get(wish.problem.casefold())
        if problem is None:
            known = ", ".join(run.problems)
            raise InputError(f"There is no problem {wish.problem!r}. Give total, or: {known}.")
        score = _score(wish.score)
        if score and score > points[problem] and not above_max:
            raise InputError(
                f"{score:g} is above the maximum of {points[problem]:g} for "
                f"{problem or 'the total'}. For extra credit, pass --above-max."
            )
        asked.append(Adjustment("", "score", problem, score))
    return asked


def _score(text: str) -> float | None:
    if text.casefold() == _WITHDRAW:
        return None
    if not _SCORE.fullmatch(text):
        raise InputError(
            f"{text!r} is not a score. Give a number from 0 up with at most two decimals, "
            f'or "{_WITHDRAW}" to withdraw an override.'
        )
    return float(text.replace(",", "."))


def _extension(text: str) -> Adjustment:
    if text.casefold() == _WITHDRAW:
        return Adjustment("", "extension")
    if found := _DURATION.fullmatch(text):
        hours = float(found[1].replace(",", ".")) * (24 if found[2] else 1)
        return Adjustment("", "extension", hours=hours or None)
    return Adjustment(
        "", "extension", until=typed_time(text, 'a length such as "2d" or "36h", or ')
    )


def typed_time(text: str, or_else: str = "") -> datetime:
    """A time with no offset would be a guess at the course's time zone."""
    if time := loose.moment(text):
        return time
    raise InputError(
        f'Cannot use {text!r}. Give {or_else}a time with its offset: "2031-02-03 23:59 -0500".'
    )
