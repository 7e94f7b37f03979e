"""Reads submission_metadata.json. Standard library only, so that a last resort can use it."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from grader.policy import loose


def identity(kind: str, value: str) -> str:
    """One way to name a student or a submission, such as "email:ada@example.edu"."""
    return f"{kind}:{value.casefold()}"


def upload_identity(email: str, submitted: datetime) -> str:
    """Names a submission by what Gradescope promises to keep on a rerun, as its id is not."""
    return identity("upload", f"{email} {int(submitted.timestamp())}")


def our_data(results: Any) -> dict[str, Any]:
    """What pacgrade recorded for itself in a results.json."""
    return loose.mapping(results, "extra_data", "pacgrade")


@dataclass(frozen=True)
class Attempt:
    """An earlier submission. Gradescope passes on the `results` of the latest one only."""

    time: datetime
    score: float | None
    results: dict[str, Any]
    grader_fault: bool


@dataclass(frozen=True)
class Metadata:
    """`due` is the student's own date, and in a group the latest. `attempts` are oldest first."""

    submitted: datetime | None = None
    due: datetime | None = None
    identities: frozenset[str] = frozenset()
    attempts: tuple[Attempt, ...] = ()

    @property
    def previous(self) -> Attempt | None:
        """The latest earlier attempt whose score stands."""
        for attempt in reversed(self.attempts):
            kept_a_score = our_data(attempt.results).get("not_graded")
            if attempt.score is not None and (kept_a_score or not attempt.grader_fault):
                return attempt
        return None

    @property
    def record(self) -> dict[str, Any]:
        """What every results.json carries: exports lack due dates, and later runs old results."""
        return {
            "due": self.due and self.due.isoformat(),
            "uncounted": [each.time.isoformat() for each in self.attempts if each.grader_fault],
        }


def read_metadata(path: Path) -> Metadata:
    """Never raises: what is missing or unreadable is left out."""
    try:
        data = loose.mapping(json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return Metadata()
    submitted = loose.moment(data.get("created_at"))
    users = [loose.mapping(user) for user in loose.sequence(data.get("users"))]
    named = [("submission", data.get("id"))]
    named += [(kind, user.get(kind)) for user in users for kind in ("email", "sid")]
    identities = {identity(kind, loose.text(value)) for kind, value in named if loose.text(value)}
    if submitted:
        identities |= {upload_identity(loose.text(user.get("email")), submitted) for user in users}
    dues = [_due(user) or _due(data) for user in users or [data]]
    return Metadata(
        submitted,
        max(filter(None, dues), default=None),
        frozenset(identities),
        _attempts(loose.sequence(data.get("previous_submissions")), submitted),
    )


def _due(holder: dict[str, Any]) -> datetime | None:
    return loose.moment(loose.mapping(holder, "assignment").get("due_date"))


def _attempts(listed: list[Any], submitted: datetime | None) -> tuple[Attempt, ...]:
    entries = [loose.mapping(entry) for entry in listed]
    # A rerun may list later attempts. They do not count, but they remember the faults.
    uncounted = {
        loose.moment(time)
        for entry in entries
        for time in loose.sequence(our_data(entry.get("results")).get("uncounted"))
    }
    attempts = []
    for entry in entries:
        time = loose.moment(entry.get("submission_time"))
        if time and submitted and time < submitted:
            results = loose.mapping(entry, "results")
            flags = entry.get("autograder_error"), our_data(results).get("not_graded")
            fault = time in uncounted or any(map(loose.flag, flags))
            attempts.append(Attempt(time, loose.number(entry.get("score")), results, fault))
    return tuple(sorted(attempts, key=lambda attempt: attempt.time))


def kept_results(metadata: Metadata, notice: str, why: str) -> dict[str, Any]:
    """The previous attempt's results under a new message, or a zero if there is none.

    `why` is "not_graded" or "rate_limited".
    """
    previous = metadata.previous
    results = previous.results if previous else {}
    ours = {**our_data(results), "not_graded": False, "rate_limited": False, why: True}
    return {
        **{key: value for key, value in results.items() if value is not None},
        "score": previous.score if previous else 0.0,
        "output": notice,
        "output_format": "text",
        "extra_data": {"pacgrade": {**ours, **metadata.record, "kept": True}},
    }
