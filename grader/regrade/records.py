"""What a run leaves in the store: enough to write every output again without the export."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.grading.record import CheckResult, Outcome, Status, round_score
from grader.policy.final import Earned
from grader.policy.settings import LatePolicy
from grader.regrade.people import Person


def label(problem: str, kind: str) -> str:
    return f"{problem}:{kind}"


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass


class Handin(Record, frozen=True, kw_only=True):
    """What an export says about one submission. Only Gradescope's says more than who made it.

    `checks` has (score, points) by label. `kept` is set if the submission was over the rate limit.
    """

    name: str
    people: list[Person]
    notes: list[str] = []
    submitted: datetime | None = None
    due: datetime | None = None
    score: float | None = None
    checks: dict[str, tuple[float, float]] = {}
    kept: Earned | None = None
    assignment: str = ""
    fingerprint: str = ""
    version: str = ""


class Column(Record, frozen=True, kw_only=True):
    """One check, with an empty outcome. `basis` is all that decides it, but for the submission."""

    check: CheckResult
    basis: dict[str, str]

    @property
    def label(self) -> str:
        return label(self.check.problem, self.check.kind)

    @property
    def points(self) -> float:
        return round_score(self.check.points)

    def filled(self, outcome: Outcome) -> CheckResult:
        return replace(self.check, outcome=outcome)


class Mark(Record, frozen=True, kw_only=True):
    """One submission's result in one check. `key` finds the whole outcome, if it is stored."""

    score: float | None
    status: Status
    reason: str = ""
    mistake: str = ""
    close: bool = False
    key: str = ""


class Change(Record, frozen=True, kw_only=True):
    check: str
    before: float | None
    after: float | None
    why: str


class Row(Record, frozen=True, kw_only=True):
    """One submission. `files` is the digest of what was graded, and `marks` go by label."""

    handin: Handin
    files: str
    marks: dict[str, Mark]
    before: float | None = None
    floor: float | None = None
    changes: list[Change] = []


class Worksheet(Record, frozen=True, kw_only=True):
    """Moodle's grading worksheet as it was downloaded. `columns` has positions by meaning."""

    header: list[str]
    columns: dict[str, int]
    rows: list[list[str]]


class Run(Record, frozen=True, kw_only=True):
    """`course` is the digest of the assignment's files.

    `against` is "export", an earlier run's number, or empty. `left_out` names the problems that
    have no scores, which makes the totals partial.
    """

    assignment: str
    title: str
    course: str
    fingerprint: str
    version: str
    columns: list[Column]
    rows: list[Row]
    late: LatePolicy | None = None
    against: str = ""
    never_lower: bool = False
    left_out: list[str] = []
    absent: list[Person] = []
    warnings: list[str] = []
    worksheet: Worksheet | None = None
    canvas_column: str = ""
    pictures: bool = False

    @property
    def problems(self) -> dict[str, float]:
        """Each problem's points."""
        return {
            problem: round_score(sum(each.points for each in columns))
            for problem, columns in self.by_problem.items()
        }

    @property
    def by_problem(self) -> dict[str, list[Column]]:
        grouped: dict[str, list[Column]] = {}
        for column in self.columns:
            grouped.setdefault(column.check.problem, []).append(column)
        return grouped

    @property
    def headings(self) -> dict[str, list[str]]:
        """The problems in each column of a gradebook: one, or all the tests of one suite."""
        grouped: dict[str, list[str]] = {}
        for problem in self.by_problem:
            grouped.setdefault(problem.partition(".")[0], []).append(problem)
        return grouped

    @property
    def maximum(self) -> float:
        return round_score(sum(each.points for each in self.columns))

    @property
    def people(self) -> list[tuple[Person, str]]:
        """Everyone, with the name of their submission."""
        listed = [(person, row.handin.name) for row in self.rows for person in row.handin.people]
        return listed + [(person, "") for person in self.absent]
