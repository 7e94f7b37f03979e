"""Gradescope's submission_metadata.yml, which can run to gigabytes: it is read as a stream."""

import base64
import re
from collections.abc import Iterator
from typing import IO, Any

import yaml

from grader.errors import InputError
from grader.policy import loose
from grader.policy.final import check_scores, earned_in
from grader.policy.metadata import our_data
from grader.regrade.people import Person
from grader.regrade.records import Handin, label
from grader.sandbox.messages import printable

LISTING = "submission_metadata.yml"

_MARKER = re.compile(rb"^(?:\.\.\.|---)[ \t]*(?=\r?$)", re.M)
_NULLS = ("", "~", "null")
_MAX_DEPTH = 100


class _WithoutMarkers:
    """Real exports have a stray `...` between entries, which would end the document."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def read(self, size: int = 0, /) -> bytes:
        return _MARKER.sub(b" ", self._file.read(1 << 16) + self._file.readline())


def read_listing(file: IO[bytes]) -> list[Handin]:
    try:
        handins = [_handin(name, entry) for name, entry in _entries(file)]
    except (yaml.YAMLError, ValueError) as error:
        detail = " ".join(str(error).replace('in "<file>",', "at").split())
        raise InputError(f"{LISTING} is damaged: {detail}. Download the export again.") from error
    if len({handin.name for handin in handins}) < len(handins):
        raise InputError(f"{LISTING} lists a submission twice. Download the export again.")
    return handins


def _entries(file: IO[bytes]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Built from the parser's events, one entry at a time. Every scalar stays text, as ids must."""
    parser = yaml.CBaseLoader(_WithoutMarkers(file))
    event_after: Any = parser.get_event
    anchors: dict[str, Any] = {}

    def build(event: Any, depth: int) -> Any:
        kind = type(event)
        value: Any
        if kind is yaml.ScalarEvent:
            value = None if event.implicit[0] and event.value in _NULLS else event.value
            if event.tag == "!binary":  # How Ruby writes text of unknown encoding.
                value = base64.b64decode(event.value).decode(errors="replace")
        elif kind is yaml.AliasEvent:
            return anchors.get(event.anchor)
        elif depth > _MAX_DEPTH:
            raise ValueError("it is nested too deeply")
        elif kind is yaml.MappingStartEvent:
            value = {key: each for key, each in pairs(depth + 1) if key != "output"}
        else:
            value = []
            while type(item := event_after()) is not yaml.SequenceEndEvent:
                value.append(build(item, depth + 1))
        if event.anchor:
            anchors[event.anchor] = value
        return value

    def pairs(depth: int) -> Iterator[tuple[str, Any]]:
        while type(event := event_after()) is not yaml.MappingEndEvent:
            key = build(event, depth)
            yield key.removeprefix(":") if type(key) is str else "", build(event_after(), depth)

    if type([event_after() for _ in range(3)][-1]) is not yaml.MappingStartEvent:
        raise ValueError("it does not list submissions")
    for name, entry in pairs(1):
        if not isinstance(entry, dict):
            raise ValueError(f"{printable(name)[:60]!r} is not a submission")
        yield printable(name), entry
    if type([event_after() for _ in range(2)][-1]) is not yaml.StreamEndEvent:
        raise ValueError("it holds a second document")


def _handin(name: str, entry: dict[str, Any]) -> Handin:
    results = loose.mapping(entry, "results")
    ours = our_data(results)
    submitted = loose.moment(entry.get("created_at"))
    history = [loose.mapping(each) for each in loose.sequence(entry.get("history"))]
    times = [loose.moment(each.get("created_at")) for each in history]
    # A timeout leaves no results of ours, but another attempt may know the due date.
    dues = [loose.moment(our_data(each.get("results")).get("due")) for each in history]
    due = loose.moment(ours.get("due")) or max(filter(None, dues), default=None)
    score = loose.number(entry.get("score"))
    notes = []
    if submitted and any(time and time > submitted for time in times):
        notes.append("an earlier attempt is the active one")
    if loose.flag(ours.get("not_graded")):
        notes.append("Gradescope could not grade it")
    limited = loose.flag(ours.get("rate_limited"))
    # Such results are incomplete, or those of other files.
    checks = {} if limited or loose.flag(ours.get("not_graded")) else check_scores(results)
    return Handin(
        name=name,
        people=_people(entry) or [anonymous(name)],
        notes=notes,
        submitted=submitted,
        due=due,
        score=loose.number(results.get("score")) if score is None else score,
        checks={label(*check): pair for check, pair in checks.items() if check[1]},
        kept=earned_in(results, submitted, due) if limited else None,
        assignment=_text(ours, "assignment"),
        fingerprint=_text(ours, "fingerprint"),
        version=_text(loose.mapping(ours, "versions"), "pacgrade"),
    )


def anonymous(name: str) -> Person:
    return Person.of(name=name, submission=name.removeprefix("submission_"))


def _people(entry: dict[str, Any]) -> list[Person]:
    listed = [
        {field: _text(loose.mapping(each), field) for field in ("name", "sid", "email")}
        for each in loose.sequence(entry.get("submitters"))
    ]
    return [Person.of(**fields) for fields in listed if any(fields.values())]


def _text(holder: dict[str, Any], key: str) -> str:
    return printable(" ".join(loose.text(holder.get(key)).split()))
