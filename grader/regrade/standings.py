"""A run's final grades, once the late policy and staff's decisions are applied."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from grader.grading.record import round_score
from grader.policy.adjustments import Adjustment, Terms, terms_for
from grader.policy.final import Earned, Final, settle
from grader.regrade.people import Person
from grader.regrade.records import Mark, Row, Run


@dataclass(frozen=True)
class Standing:
    """One submission or, with no `row`, one student who made none.

    `repeated` means that one of its students has another submission too.
    """

    people: list[Person]
    row: Row | None
    earned: Earned
    terms: Terms
    final: Final
    repeated: bool = False

    @property
    def names(self) -> str:
        return ", ".join(person.label for person in self.people)

    @property
    def marks(self) -> dict[str, Mark]:
        return self.row.marks if self.row else {}

    @property
    def faults(self) -> dict[str, Mark]:
        return {name: mark for name, mark in self.marks.items() if mark.score is None}

    @property
    def close(self) -> list[str]:
        return sorted(name for name, mark in self.marks.items() if mark.close)

    @property
    def status(self) -> str:
        if not self.row:
            return "no submission"
        return "not graded" if self.final.total is None else "graded"

    @property
    def raw(self) -> float | None:
        return added(list(self.earned.problems.values()))

    def score(self, problems: Sequence[str]) -> float | None:
        return added([self.final.problems.get(problem) for problem in problems])

    @property
    def before(self) -> float | None:
        return self.row.before if self.row else None

    @property
    def change(self) -> float | None:
        if self.before is None or self.final.total is None:
            return None
        return round_score(self.final.total - self.before) + 0.0  # Never -0.0.

    @property
    def policy(self) -> list[str]:
        """Each way in which the total differs from the checks' sum."""
        final, terms = self.final, self.terms
        said = [f"{name} overridden to {score:g}" for name, score in terms.problems.items()]
        if terms.total is not None:
            said = [f"total overridden to {terms.total:g}"]
        if self.row and self.row.handin.kept:
            own = added([mark.score for mark in self.marks.values()])
            would = "" if own is None else f"; these files would earn {own:g}"
            said.append(f"over the rate limit, so the attempt before counts{would}")
        if terms.extension:
            said.append("extension")
        if final.percent:
            said.append(f"{final.days_late} d late, {final.penalty:g} off")
        return said + ["not lowered"] * final.floored

    @property
    def notes(self) -> list[str]:
        faults = [f"not graded: {', '.join(sorted(self.faults))}"] * bool(self.faults)
        close = [f"near a time limit: {', '.join(self.close)}"] * bool(self.close)
        repeated = ["more than one submission"] * self.repeated
        return faults + repeated + self.policy + close + (self.row.handin.notes if self.row else [])


def added(scores: Sequence[float | None]) -> float | None:
    return None if not scores or None in scores else round_score(sum(filter(None, scores)))


class Ledger:
    """Finds each submission's adjustments without going through everyone's."""

    def __init__(self, adjustments: Sequence[Adjustment]) -> None:
        self._adjustments = adjustments
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, each in enumerate(adjustments):
            self._positions[each.who].append(position)

    def terms(self, identities: set[str]) -> Terms:
        positions = sorted(at for who in identities for at in self._positions.get(who, ()))
        return terms_for((self._adjustments[at] for at in positions), identities)


def identities(people: Sequence[Person]) -> set[str]:
    return {each for person in people for each in person.identities}


def standings(run: Run, adjustments: Sequence[Adjustment]) -> list[Standing]:
    """In the order of the run's rows, and then those who did not submit."""
    ledger, by_problem, maximum = Ledger(adjustments), run.by_problem, run.maximum
    submissions = Counter(key for row in run.rows for key in {p.key for p in row.handin.people})
    made = []
    for row in run.rows:
        handin = row.handin
        problems = {
            problem: added([row.marks[column.label].score for column in columns])
            for problem, columns in by_problem.items()
        }
        earned = handin.kept or Earned(problems, maximum, handin.submitted)
        earned = replace(earned, due=handin.due)
        terms = replace(ledger.terms(identities(handin.people)), floor=row.floor)
        final = settle(earned, run.late, terms)
        repeated = any(submissions[person.key] > 1 for person in handin.people)
        made.append(Standing(handin.people, row, earned, terms, final, repeated))
    for person in run.absent:
        terms = ledger.terms(person.identities)
        earned = Earned(dict.fromkeys(by_problem, 0.0) if terms.problems else {}, maximum)
        made.append(Standing([person], None, earned, terms, settle(earned, None, terms)))
    return made
