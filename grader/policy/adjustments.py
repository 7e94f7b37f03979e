"""What staff decided about single students: overrides, extensions and score floors."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from grader.errors import InputError

ADJUSTMENTS_FILE = "adjustments.json"


class Adjustment(Struct, frozen=True, omit_defaults=True):
    """`who` is an identity. A score with no `problem` is the total.

    An extension has `until` or `hours`. With no value at all, it withdraws an earlier one.
    """

    who: str
    kind: Literal["score", "extension", "floor"]
    problem: str = ""
    score: float | None = None
    until: datetime | None = None
    hours: float | None = None

    @property
    def withdraws(self) -> bool:
        return self.score is None and self.until is None and self.hours is None


class Terms(Struct, frozen=True):
    """The adjustments in force for one submission."""

    problems: dict[str, float] = {}
    total: float | None = None
    floor: float | None = None
    extension: Adjustment | None = None

    def extended(self, due: datetime | None) -> datetime | None:
        """An extension never brings a due date forward."""
        if not self.extension:
            return due
        if until := self.extension.until:
            return max(until, due or until)
        return due and due + timedelta(hours=self.extension.hours or 0)


def terms_for(adjustments: Iterable[Adjustment], identities: Collection[str]) -> Terms:
    """The last word on each matter wins. A group shares one score, and so its adjustments."""
    last = {(each.kind, each.problem): each for each in adjustments if each.who in identities}
    scores = {matter: each.score for matter, each in last.items() if each.score is not None}
    extension = last.get(("extension", ""))
    return Terms(
        {problem: score for (_, problem), score in scores.items() if problem},
        scores.get(("score", "")),
        scores.get(("floor", "")),
        None if not extension or extension.withdraws else extension,
    )


def decode_adjustments(content: bytes) -> list[Adjustment]:
    try:
        return msgspec.json.decode(content, type=list[Adjustment])
    except msgspec.MsgspecError as error:
        raise InputError(f"{ADJUSTMENTS_FILE} is damaged: {error}") from error


def read_adjustments(path: Path) -> list[Adjustment]:
    """A bundle without the file has none."""
    return decode_adjustments(path.read_bytes()) if path.exists() else []
