"""One input for a student's function, and what came of it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from grader.grading.task import Parts, Task
from grader.sandbox.lending import Oracle
from grader.sandbox.messages import Failure
from grader.sandbox.student import Play, Reply, Script, Student


class Case(NamedTuple):
    """`redraw` gives the parts anew, as they were before any callback or opponent was used."""

    task: Task
    parts: Parts
    arguments: Parts
    seed: int
    script: Script
    redraw: Callable[[], Parts] = tuple

    @classmethod
    def of(cls, task: Task, parts: Parts, seed: int, redraw: Callable[[], Parts]) -> "Case":
        arguments = task.arguments(*parts)
        return cls(task, parts, arguments, seed, task.script(arguments, seed), redraw)

    @property
    def has_oracle(self) -> bool:
        return any(isinstance(each, Oracle) for each in self.arguments)

    @property
    def cost_to_keep(self) -> float:
        """In bytes. One that remembers being run must never reach the next submission."""
        if not self.script.reusable:
            return math.inf
        lends = isinstance(self.script, Play) or self.script.loans
        return 9 * self.script.size + (1 << 16 if lends else 0)

    def with_parts(self, parts: Parts) -> "Case":
        """A case that has not been run, with these arrays in place of its own."""
        if not self.script.reusable:
            pairs = zip(parts, self.redraw(), strict=True)
            parts = tuple(old if isinstance(old, np.ndarray) else new for old, new in pairs)
        return Case.of(self.task, parts, self.seed, self.redraw)

    def unused(self) -> "Case":
        return self if self.script.reusable else self.with_parts(self.parts)


class Observation(NamedTuple):
    case: Case
    reply: Reply
    failure: Failure | None

    @property
    def size(self) -> int:
        """How much a reader would have to take in."""
        messages = self.reply.transcript.length if self.reply.transcript else 0
        return self.case.script.size + 8 * messages


def observe(student: Student, case: Case) -> Observation:
    reply = student.run(case.script)
    return Observation(case, reply, case.task.judge(reply, case.arguments))
