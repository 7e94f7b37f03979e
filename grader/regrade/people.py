"""Students, and the names and ids by which they can be found."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from grader.errors import InputError
from grader.policy.metadata import identity

ID_FIELDS = ("email", "canvas", "moodle", "folder", "submission", "sid", "login")
"""The most trustworthy first: students type their own SID, and two may type the same."""


class Person(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Every id is text. `key` is the identity that adjustments are filed under."""

    key: str
    name: str = ""
    email: str = ""
    canvas: str = ""
    moodle: str = ""
    folder: str = ""
    submission: str = ""
    sid: str = ""
    login: str = ""
    section: str = ""

    @classmethod
    def of(cls, **fields: str) -> "Person":
        kind = next((kind for kind in ID_FIELDS if fields.get(kind)), "name")
        return cls(key=identity(kind, fields.get(kind, "")), **fields)

    @property
    def ids(self) -> dict[str, str]:
        return {kind: value for kind in ID_FIELDS if (value := getattr(self, kind))}

    @property
    def identities(self) -> set[str]:
        return {self.key, *(identity(kind, value) for kind, value in self.ids.items())}

    @property
    def label(self) -> str:
        return self.name or next(iter(self.ids.values()), "(no name)")


def plain_id(text: str) -> str:
    """Spreadsheets drop leading zeros."""
    return text.casefold().lstrip("0") or text


def name_forms(name: str) -> set[str]:
    """Spellings under which "Ada Lovelace", "Lovelace, Ada" and Canvas's "lovelaceada" meet."""
    last, _, first = unicodedata.normalize("NFKC", name).casefold().partition(",")
    words = re.findall(r"[^\W_]+", f"{first} {last}")
    return {"".join(words[i:] + words[:i]) for i in range(len(words))}


class Directory:
    """Finds people by whatever someone typed."""

    def __init__(self, people: Iterable[tuple[Person, str]]) -> None:
        """Each person comes with the name of their submission, if they have one."""
        self._found: dict[tuple[int, str], dict[str, Person]] = defaultdict(dict)
        for person, submission in people:
            ids = [*person.ids.values(), submission, submission.removeprefix("submission_")]
            for text in filter(None, ids):
                self._found[0, text.casefold()][person.key] = person
                self._found[1, plain_id(text)][person.key] = person
            for form in name_forms(person.name):
                self._found[2, form][person.key] = person

    def matches(self, typed: str) -> list[Person]:
        """By an exact id, or else by one without its zeros, or else by name."""
        names = sorted(name_forms(typed))
        for key in ((0, typed.casefold()), (1, plain_id(typed)), *((2, form) for form in names)):
            if key in self._found:
                return list(self._found[key].values())
        return []

    def one(self, typed: str) -> Person:
        found = self.matches(typed.strip())
        if not found:
            raise InputError(f"{typed!r} matches nobody. Give an email, an id or a full name.")
        if len(found) > 1:
            options = ", ".join(person.key.partition(":")[2] for person in found[:8])
            raise InputError(f"{typed!r} could be any of: {options}. Give one of those.")
        return found[0]
