"""The result of grading one submission. Every rendering and every gradebook starts from it.

Apart from `Fault.detail`, which is for staff, nothing here was shaped by a hidden draw except
verdicts, counts and binned errors.
"""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any, Literal

from msgspec import Struct

from grader.sandbox.messages import Failure, FailureKind, Note
from grader.verdict.sequential import Verdict

Kind = Literal["exact", "pac", "adversary", "efficiency", "suite"]
Status = Literal["passed", "partial", "failed", "not attempted", "not graded"]
Visibility = Literal["visible", "hidden", "after_due_date", "after_published"]

BINS_PER_EPS = 4
ERROR_BINS = 3 * BINS_PER_EPS + 1
"""Errors are counted in steps of ε/4 up to 3ε, each closed above. The last bin takes the rest."""


def round_score(points: float) -> float:
    """The one rounding rule: to hundredths, halves up. Totals add rounded scores."""
    return float(Decimal(f"{points:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))


class GroupResult(Struct, frozen=True):
    """One named kind of input in an exact or efficiency check. `failure` is the first one's."""

    name: str
    description: str
    passed: int
    total: int
    failure: FailureKind | None = None


class ScenarioResult(Struct, frozen=True, kw_only=True):
    """`verdict` is None if `failure` ended the scenario, or if it was never run.

    `interval` bounds the success rate. `tolerance` is above zero where error was estimated.
    `examples` is the sample size or, where `oracle` is set, the mean number drawn. With `excess`,
    errors are measured from the best in the class.
    """

    name: str
    description: str
    eps: float
    delta: float
    examples: float
    oracle: bool = False
    tolerance: float = 0.0
    excess: bool = False
    verdict: Verdict | None = None
    failure: FailureKind | None = None
    trials: int = 0
    failures: int = 0
    interval: tuple[float, float] = (0.0, 1.0)
    error_bins: tuple[int, ...] = ()

    @property
    def credited(self) -> bool:
        return self.verdict in ("certified", "borderline")


class SearchResult(Struct, frozen=True):
    """What the adversary made of so many `worlds`.

    `failure` is "wrong" if one was refuted, by `failures` in `trials`, and None if all went well.
    """

    worlds: int
    failure: FailureKind | None = None
    trials: int = 0
    failures: int = 0


class Table(Struct, frozen=True):
    """Arguments laid out for reading. `omitted` says what was left out of a large one."""

    header: list[str]
    rows: list[list[str]]
    omitted: str = ""


class Mark(Struct, frozen=True):
    """One layer of a picture. A box, or a shaded area, has x = (low, high) and y = (low, high)."""

    style: Literal["points", "line", "box", "area"]
    label: str
    x: list[float]
    y: list[float]


class Picture(Struct, frozen=True):
    title: str
    x_label: str
    y_label: str
    marks: list[Mark]


class Disproof(Struct, frozen=True, kw_only=True):
    """How a learner did in one fixed world, whose points and weights are an example's tables.

    `examples` is the sample size or, where `oracle` is set, the number that one trial drew.
    `interval` bounds the failure rate. `errors` are the least and the greatest among the failures,
    written out, and empty if a call gave no usable answer.
    """

    points: int
    target: str
    examples: int
    oracle: bool
    eps: float
    delta: float
    excess: bool
    trials: int
    failures: int
    interval: tuple[float, float]
    errors: list[str]
    picture: Picture | None


class Example(Struct, frozen=True, kw_only=True):
    """A public input that the student's code gets wrong.

    `code` reproduces it, and is empty if the input is too large to print. `after_other_call` means
    that it goes wrong only after an earlier call, which `code` makes too. `transcript` tells of a
    trial that was more than one call. With a `disproof`, the input is a world to draw samples from.
    """

    function: str
    tables: list[Table]
    shape: dict[str, int]
    returned: str | None
    failure: Failure
    printed: str = ""
    transcript: list[str] = []
    code: str = ""
    after_other_call: bool = False
    disproof: Disproof | None = None


class Hint(Struct, frozen=True):
    name: str
    text: str


class Fault(Struct, frozen=True):
    """Trouble that is not the student's. `detail` may hold hidden draws: show it to staff only."""

    whose: Literal["author", "grader"]
    detail: str


class Evidence(Struct, frozen=True):
    """What public draws showed. A `fault` here means poorer feedback, never another score."""

    example: Example | None = None
    hint: Hint | None = None
    pictures: list[Picture] = []
    fault: Fault | None = None
    seconds: float = 0.0


class LeaderboardEntry(Struct, frozen=True):
    name: str
    value: float | str
    order: str


class Outcome(Struct, frozen=True, kw_only=True):
    """What one check found, whatever points it carries.

    `failure` is set when nothing could be run. `limit_used` is the largest share of a time limit
    that was used; it and `seconds` (the student's CPU time) differ from run to run. `message` is
    what a suite's unit test has to say, and `for_staff` where and why it failed. `functions` are
    the student's that it calls.
    """

    credit: float = 0.0
    groups: list[GroupResult] = []
    scenarios: list[ScenarioResult] = []
    search: SearchResult | None = None
    failure: Failure | None = None
    message: str = ""
    for_staff: str = ""
    functions: list[str] = []
    leaderboard: list[LeaderboardEntry] = []
    evidence: Evidence = Evidence()
    fault: Fault | None = None
    seconds: float = 0.0
    limit_used: float = 0.0

    @property
    def failure_kinds(self) -> set[FailureKind]:
        parts: list[Any] = [*self.groups, *self.scenarios, self.search]
        kinds = {part.failure for part in parts if part and part.failure}
        return kinds | {self.failure.kind} if self.failure else kinds

    @property
    def status(self) -> Status:
        if self.fault:
            return "not graded"
        if self.credit:
            return "passed" if self.credit == 1 else "partial"
        return "not attempted" if self.failure_kinds == {"unwritten"} else "failed"


class CheckResult(Struct, frozen=True, kw_only=True):
    """`number` and `tags` come from a unit test's decorators."""

    problem: str
    title: str
    kind: Kind
    points: float
    cpu_seconds: float
    visibility: Visibility
    outcome: Outcome
    number: str | None = None
    tags: list[str] = []

    @property
    def score(self) -> float:
        return round_score(self.points * self.outcome.credit)


class Result(Struct, frozen=True, kw_only=True):
    """`fingerprint` names the secret, and is None on public draws.

    `failure` is set when the submission could not be loaded at all. `imports` are the packages
    that its functions need.
    """

    assignment: str
    title: str
    fingerprint: str | None
    versions: dict[str, str]
    graded_file: str | None = None
    failure: Failure | None = None
    notes: list[Note] = []
    imports: list[str] = []
    checks: list[CheckResult] = []
    seconds: float = 0.0

    @property
    def score(self) -> float:
        return round_score(sum(check.score for check in self.checks))

    @property
    def max_score(self) -> float:
        return round_score(sum(round_score(check.points) for check in self.checks))

    @property
    def passed(self) -> bool:
        return all(check.outcome.status == "passed" for check in self.checks)

    @property
    def faults(self) -> list[Fault]:
        """If there are any, `score` is not a grade."""
        return [check.outcome.fault for check in self.checks if check.outcome.fault]
