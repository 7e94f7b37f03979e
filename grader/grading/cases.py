"""One input for a student's function, and what came of it."""

from typing import NamedTuple

from grader.grading.task import Parts, Task
from grader.sandbox.messages import Failure
from grader.sandbox.student import Call, Reply, Student


class Case(NamedTuple):
    task: Task
    parts: Parts
    arguments: Parts
    seed: int
    call: Call

    @classmethod
    def of(cls, task: Task, parts: Parts, seed: int) -> "Case":
        arguments = task.arguments(*parts)
        return cls(task, parts, arguments, seed, task.call(arguments, seed))


class Observation(NamedTuple):
    case: Case
    reply: Reply
    failure: Failure | None


def observe(student: Student, case: Case) -> Observation:
    reply = student.call(case.call)
    return Observation(case, reply, case.task.judge(reply, case.arguments))
