"""A class list: a plain CSV, or a gradebook from Gradescope, Canvas or Moodle."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import asdict

from grader.errors import InputError
from grader.regrade.people import Directory, Person, plain_id
from grader.regrade.sheets import checked_id, heading, read_sheet

TITLES = {
    "name": ("name", "full name", "student name", "student"),
    "first": ("first name", "given name"),
    "last": ("last name", "surname", "family name"),
    "email": ("email", "email address"),
    "sid": ("SID", "student ID", "SIS user ID", "ID number", "student number"),
    "id": ("ID",),
    "canvas": ("Canvas ID", "Canvas user ID"),
    "moodle": ("identifier",),
    "login": ("SIS login ID", "login", "username"),
    "section": ("section", "sections"),
}
_NOT_STUDENTS = ("pointspossible", "studenttest", "teststudent")


def read_roster(path: Path) -> list[Person]:
    sheet = read_sheet(
        path,
        TITLES,
        lambda found: bool(set(found) - {"first", "last", "section"}),
        "a Name, Email, SID or ID column",
    )
    headings = set(map(heading, sheet.header))
    from_canvas = {"student", "id", "section"} <= headings
    people: dict[str, Person] = {}
    for line in sheet.lines:
        fields = dict(line.fields)
        parts = f"{fields.pop('first', '')} {fields.pop('last', '')}".strip()
        fields["name"] = fields.get("name") or parts
        fields.setdefault("canvas" if from_canvas else "sid", fields.pop("id", ""))
        fields["moodle"] = participant(fields.get("moodle", ""))
        if from_canvas and heading(fields["name"]) in _NOT_STUDENTS:
            continue
        for kind in fields.keys() & {"sid", "canvas"}:
            fields[kind] = checked_id(fields[kind], line.where)
        if "@" not in fields.get("email", ""):  # A placeholder, such as "n/a".
            fields["email"] = ""
        if any(value for kind, value in fields.items() if kind != "section"):
            person = Person.of(**fields)
            first = people.setdefault(person.key, person)
            if (first.name, first.ids) != (person.name, person.ids):
                shared = person.key.partition(":")[2]
                raise InputError(f"{line.where}: {shared} also belongs to {first.label}, above.")
    if not people:
        raise InputError(f"{path} lists no students.")
    return list(people.values())


def participant(identifier: str) -> str:
    """The number in Moodle's "Participant 123", in whatever language."""
    return "".join(re.findall(r"\d+", identifier)[-1:])


def match_roster(people: Sequence[Person], roster: Sequence[Person]) -> dict[str, Person]:
    """The roster's entry for each person who has one beyond doubt, by the person's key."""
    directory = Directory((each, each.email.partition("@")[0]) for each in roster)
    claims = {person.key: claim for person in people if (claim := _claim(person, directory))}
    best: dict[str, int] = {}
    for rank, listed in claims.values():
        best[listed.key] = min(rank, best.get(listed.key, rank))
    counts = Counter((rank, listed.key) for rank, listed in claims.values())
    return {
        key: listed
        for key, (rank, listed) in claims.items()
        if rank == best[listed.key] and counts[rank, listed.key] == 1
    }


def _claim(person: Person, directory: Directory) -> tuple[int, Person] | None:
    """The one entry that fits, and how weak the evidence is."""
    clues = [(kind, getattr(person, kind)) for kind in ("email", "canvas", "moodle", "sid")]
    clues += [("folder", person.folder), ("name", person.name)]
    for rank, (kind, clue) in enumerate(clues):
        found = [each for each in directory.matches(clue) if _fits(kind, person, each)]
        if len(found) == 1:
            return rank, found[0]
    return None


def _fits(kind: str, person: Person, listed: Person) -> bool:
    if kind == "name":  # A namesake has other ids.
        return not person.ids.keys() & listed.ids.keys()
    if kind in ("email", "folder"):
        return True
    # Equal numbers mean nothing unless they are the same kind of id.
    return plain_id(getattr(person, kind)) == plain_id(getattr(listed, kind))


def completed(person: Person, listed: Person) -> Person:
    """The roster is right about names and ids, but may have lost an id's leading zeros."""
    fields = {**asdict(person), **{kind: value for kind, value in asdict(listed).items() if value}}
    if plain_id(person.sid) == plain_id(listed.sid):
        fields["sid"] = max(person.sid, listed.sid, key=len)
    return Person(**{**fields, "key": person.key, "email": person.email or listed.email})
