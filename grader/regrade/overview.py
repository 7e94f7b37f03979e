"""The figures behind index.html and the summary in the terminal."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grader.regrade.gradebooks import differences
from grader.regrade.marks import UNATTEMPTED
from grader.regrade.records import Change, Run
from grader.regrade.standings import Standing, added
from grader.regrade.store import Decision, Saved

_BINS = 10


class Bin(NamedTuple):
    low: float
    high: float
    submissions: int


class Rate(NamedTuple):
    check: str
    points: float
    passed: int
    partial: int
    graded: int


class Shared(NamedTuple):
    """Something that several submissions have in common."""

    where: str
    text: str
    who: list[Standing]


@dataclass(frozen=True)
class Overview:
    saved: Saved
    standings: Sequence[Standing]
    decisions: Sequence[Decision]
    warnings: Sequence[str]

    @property
    def run(self) -> Run:
        return self.saved.run

    @property
    def against(self) -> str:
        against = self.run.against
        return f"run {against}" if against.isdecimal() else against and "the export"

    @property
    def points(self) -> dict[str, float | None]:
        """Of each column of the gradebook."""
        points = self.run.problems
        return {name: added([*map(points.get, each)]) for name, each in self.run.headings.items()}

    @cached_property
    def totals(self) -> list[float]:
        return [s.final.total for s in self.standings if s.row and s.final.total is not None]

    @property
    def mean(self) -> float:
        return round(statistics.fmean(self.totals), 2)

    @property
    def median(self) -> float:
        return statistics.median(self.totals)

    @property
    def ungraded(self) -> list[Standing]:
        return [each for each in self.standings if each.status == "not graded"]

    @property
    def absent(self) -> list[Standing]:
        return [each for each in self.standings if not each.row]

    @property
    def close(self) -> list[Standing]:
        return [each for each in self.standings if each.close]

    @property
    def rate_limited(self) -> list[Standing]:
        return [each for each in self.standings if each.row and each.row.handin.kept]

    @cached_property
    def changed(self) -> list[tuple[Standing, list[Change]]]:
        """The largest loss first."""
        pairs = [(each, found) for each in self.standings if (found := differences(each))]
        return sorted(pairs, key=lambda pair: pair[0].change or 0)

    @property
    def up(self) -> int:
        return sum((each.change or 0) > 0 for each, _ in self.changed)

    @property
    def down(self) -> int:
        return sum((each.change or 0) < 0 for each, _ in self.changed)

    @cached_property
    def faults(self) -> list[Shared]:
        found: dict[tuple[str, str], list[Standing]] = defaultdict(list)
        for each in self.standings:
            checks = defaultdict(list)
            for name, mark in sorted(each.faults.items()):
                checks[mark.reason].append(name)
            for reason, names in checks.items():
                every = len(names) == len(self.run.columns) > 1
                found["every check" if every else ", ".join(names), reason].append(each)
        return _commonest_first(found)

    @property
    def mistakes(self) -> list[Shared]:
        """One for each problem of a submission, from its first failed check. Blanks come last."""
        found: dict[tuple[str, str], list[Standing]] = defaultdict(list)
        by_problem = self.run.by_problem
        for each in (each for each in self.standings if each.row):
            own = {
                problem: next(filter(None, (each.marks[c.label].mistake for c in columns)), "")
                for problem, columns in by_problem.items()
            }
            if len(own) > 1 and len(set(own.values())) == 1:
                own = {"every problem": own.popitem()[1]}
            for problem, mistake in own.items():
                if mistake:
                    found[problem, mistake].append(each)
        return sorted(_commonest_first(found), key=lambda each: each.text == UNATTEMPTED)

    @property
    def bins(self) -> list[Bin]:
        """Tenths of the maximum, each closed below. The last also takes full marks and more."""
        step = (self.run.maximum or 1) / _BINS
        counts = Counter(min(math.floor(total / step + 1e-9), _BINS - 1) for total in self.totals)
        return [Bin(round(i * step, 2), round((i + 1) * step, 2), counts[i]) for i in range(_BINS)]

    @property
    def rates(self) -> list[Rate]:
        made = []
        for column in self.run.columns:
            tally = Counter(row.marks[column.label].status for row in self.run.rows)
            graded = len(self.run.rows) - tally["not graded"]
            made.append(
                Rate(column.label, column.points, tally["passed"], tally["partial"], graded)
            )
        return made


def _commonest_first(found: dict[tuple[str, str], list[Standing]]) -> list[Shared]:
    shared = [Shared(*key, who) for key, who in found.items()]
    return sorted(shared, key=lambda each: (-len(each.who), each.where, each.text))
