"""The final grade. Gradescope and grades.csv both get it from `settle`."""

import math
from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct

from grader.grading.record import round_score
from grader.policy import loose
from grader.policy.adjustments import Terms
from grader.policy.metadata import our_data
from grader.policy.settings import LatePolicy


class Earned(Struct, frozen=True):
    """Points by problem, before any policy. None stands for a problem that was not graded."""

    problems: dict[str, float | None]
    maximum: float
    submitted: datetime | None = None
    due: datetime | None = None


class Final(Struct, frozen=True, kw_only=True):
    """`problems` includes overrides. `total` is None if there is no grade."""

    problems: dict[str, float | None]
    total: float | None
    days_late: int = 0
    percent: float = 0.0
    penalty: float = 0.0
    floored: bool = False


def settle(earned: Earned, late: LatePolicy | None, terms: Terms) -> Final:
    """In order: overrides of problems, the late penalty, the floor, an override of the total."""
    problems = {name: terms.problems.get(name, score) for name, score in earned.problems.items()}
    if terms.total is not None or not problems or None in problems.values():
        return Final(problems=problems, total=terms.total)
    total = round_score(sum(score or 0 for score in problems.values()))
    days, percent, penalty = 0, 0.0, 0.0
    if late and earned.submitted and (due := terms.extended(earned.due)):
        overdue = earned.submitted - due - timedelta(minutes=late.grace_minutes)
        days = max(0, math.ceil(overdue / timedelta(days=1)))
        percent = min(days * late.percent_per_day, late.max_percent)
        base = total if late.of == "score" else earned.maximum
        penalty = min(total, round_score(base * percent / 100))
    total = round_score(total - penalty)
    # A floor guards against a regrade, not against points that staff took off on purpose.
    taken = sum(max(0, (earned.problems[name] or 0) - (problems[name] or 0)) for name in problems)
    floor = total if terms.floor is None else round_score(terms.floor - taken)
    return Final(
        problems=problems,
        total=max(total, floor),
        days_late=days,
        percent=percent,
        penalty=penalty,
        floored=floor > total,
    )


def notices(final: Final, terms: Terms, *, with_scores: bool = True) -> list[str]:
    """What the student is told. Staff's reasons stay with staff."""

    def set_by_staff(what: str, score: float) -> str:
        return f"Course staff set your {what}{f' to {score:g}' * with_scores}."

    if terms.total is not None:
        return [set_by_staff("total", terms.total)]
    said = [
        set_by_staff(f"score for {name}", score)
        for name, score in terms.problems.items()
        if name in final.problems
    ]
    if terms.extension:
        said.append("Your extension has been taken into account.")
    if final.percent:
        days = f"{final.days_late} day{'s' * (final.days_late > 1)}"
        points = f" ({final.penalty:g} points)" * with_scores
        said.append(f"Submitted {days} late: the penalty is {final.percent:g}%{points}.")
    if final.floored:
        said.append("This regrade would have lowered your total, so your earlier one stands.")
    return said


def check_scores(results: Any) -> dict[tuple[str, str], tuple[float, float]]:
    """(score, points) by (problem, kind of check), from the tests of a results.json."""
    found: dict[tuple[str, str], tuple[float, float]] = {}
    for test in map(loose.mapping, loose.sequence(loose.mapping(results).get("tests"))):
        if (score := loose.number(test.get("score"))) is not None:
            problem, kind, *_ = *map(loose.text, loose.sequence(test.get("tags"))), "", ""
            so_far, points = found.get((problem, kind), (0.0, 0.0))
            points += loose.number(test.get("max_score")) or 0
            found[problem, kind] = round_score(so_far + score), round_score(points)
    return found


def earned_in(results: dict[str, Any], submitted: datetime | None, due: datetime | None) -> Earned:
    """Starts from the tests, which no policy changes, so that a penalty is never taken twice."""
    ours, checks = our_data(results), check_scores(results)
    problems: dict[str, float | None] = {}
    for (problem, _), (score, _) in checks.items():
        problems[problem] = round_score((problems.get(problem) or 0) + score)
    maximum = sum(points for _, points in checks.values())
    if not loose.flag(ours.get("kept")):
        return Earned(problems, maximum, submitted, due)
    if checks and (earlier := loose.moment(ours.get("submitted"))):
        return Earned(problems, maximum, earlier, due)
    # Only the score of the kept attempt is known, and any penalty is already in it.
    return Earned({"": loose.number(results.get("score")) or 0.0}, maximum)
