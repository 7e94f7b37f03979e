"""Runs an exact or efficiency check: groups of inputs, each answer verified."""

from collections.abc import Iterator
from itertools import tee

from grader.errors import AuthorError
from grader.grading import answers
from grader.grading.assignment import Check
from grader.grading.cases import Case, Observation
from grader.grading.draws import Draws
from grader.grading.record import GroupResult, Outcome
from grader.grading.task import Group, Task
from grader.sandbox.student import Student
from grader.theory.rng import Rng

_DRAWS_FOR_A_LEGAL_CASE = 200
_LARGEST_ANSWER_KEPT = 16 << 10
"""Answers are kept for hints, and hundreds of huge ones would exhaust the grader's memory."""


def run_exact(check: Check, student: Student, draws: Draws) -> tuple[Outcome, list[Observation]]:
    """Each group is an equal share of the credit, earned if every case in it is right."""
    groups = check.groups
    seen: list[list[Observation]] = [[] for _ in groups]
    remaining = list(range(len(groups)))
    # One stream of calls for all groups. If the process dies, the next group starts a new one.
    while remaining:
        stream = ((i, case) for i in remaining for case in cases(check, *groups[i], draws))
        sent, awaited = tee(stream)
        for reply in student.map(case.call for _, case in sent):
            position, case = next(awaited)
            failure = case.task.judge(reply, case.arguments)
            if reply.size > _LARGEST_ANSWER_KEPT:
                reply = reply._replace(value=answers.show(reply.value))
            seen[position].append(Observation(case, reply, failure))
        remaining = [i for i in remaining if i > position]
        if reply.failure and reply.failure.kind in ("unwritten", "missing"):
            for i in [i for i in remaining if groups[i][0] is case.task]:
                seen[i].append(seen[position][-1])
                remaining.remove(i)
    several = len(check.functions) > 1
    results = [
        GroupResult(
            f"{task.name}: {group.name}" if several else group.name,
            group.description,
            sum(each.failure is None for each in observations),
            group.cases,
            next((each.failure.kind for each in observations if each.failure), None),
        )
        for (task, group), observations in zip(groups, seen, strict=True)
    ]
    credit = sum(result.passed == result.total for result in results) / len(results)
    return Outcome(credit=credit, groups=results), [each for group in seen for each in group]


def cases(check: Check, task: Task, group: Group, draws: Draws) -> Iterator[Case]:
    def build(rng: Rng, seed: int) -> tuple[Case, int]:
        sizes = check.sizes.replace(case=index)
        for _ in range(_DRAWS_FOR_A_LEGAL_CASE):
            parts = group.draw(rng, sizes)
            if not task.legal or task.legal(*parts):
                case = Case.of(task, parts, seed)
                return case, 9 * len(case.call.payload)
        raise AuthorError(f"{task.name}: the cases of {group.name} are hardly ever legal.")

    for index in range(group.cases):
        yield draws.make((check.name, check.kind, task.name, group.name, index), build)
