"""How a student's function behaved on public draws, as questions that a hint can ask."""

from collections.abc import Callable
from typing import Any

from grader.grading.cases import Case, Observation
from grader.grading.task import Parts
from grader.sandbox.student import Reply, Student

_ENOUGH_CASES = 8


class Clues:
    """Each question is true only if it accounts for all that was seen. A test or a change that
    raises, as it may on a malformed answer, accounts for nothing.

    `smallest` is the shrunk failing case's arguments; `answers` are all the raw answers.
    """

    def __init__(self, student: Student, seen: list[Observation], shrunk: Observation) -> None:
        self._student = student
        self._task = shrunk.case.task
        self._seen = [each for each in seen if each.case.task is self._task]
        self._failed = [each for each in self._seen if each.failure]
        self.smallest = shrunk.case.arguments
        self.answers = [each.reply.value for each in self._seen if not each.reply.failure]

    def _right(self, answer: Any, arguments: Parts) -> bool:
        return self._task.judge(Reply(answer), arguments) is None

    def _always(self, holds: Callable[[Any, Parts], bool]) -> bool:
        # Failures first: they refute most guesses at once.
        ordered = self._failed + [each for each in self._seen if not each.failure]
        try:
            return all(
                not each.reply.failure and holds(each.reply.value, each.case.arguments)
                for each in ordered
            )
        except Exception:
            return False

    def always(self, test: Callable[..., Any]) -> bool:
        """`test(answer, *arguments)` holds for every answer."""
        return self._always(lambda answer, arguments: bool(test(answer, *arguments)))

    def fixed_by(self, change: Callable[..., Any]) -> bool:
        """Every answer is right once it is replaced by `change(answer, *arguments)`."""
        return self._always(lambda answer, given: self._right(change(answer, *given), given))

    def right_for(self, change: Callable[..., Parts]) -> bool:
        """Every answer is right for `change(*arguments)`: the code solves that problem instead."""
        return self._always(lambda answer, given: self._right(answer, change(*given)))

    def right_given(self, change: Callable[..., Parts]) -> bool:
        """Called again on `change(*arguments)`, the code answers the original inputs rightly."""
        cases = [each.case for each in self._failed[:: len(self._failed) // 12 + 1]]
        cases += [each.case for each in self._seen[:: len(self._seen) // 12 + 1]]
        for case in map(Case.unused, cases):
            reply = self._student.run(self._task.script(change(*case.arguments), case.seed))
            if self._task.judge(reply, case.arguments):
                return False
        return True

    def only_when(self, condition: Callable[..., Any], *, share: float = 0.5) -> bool:
        """Only inputs that meet `condition(*arguments)` fail, and at least `share` of those do."""
        if not all(condition(*each.case.arguments) for each in self._failed):
            return False
        meeting = sum(bool(condition(*each.case.arguments)) for each in self._seen)
        return len(self._seen) - meeting >= _ENOUGH_CASES and len(self._failed) >= share * meeting

    def fails_with(self, *texts: str, share: float = 1.0) -> bool:
        """At least `share` of the failures' tracebacks or reasons hold one of `texts`."""
        details = [each.failure.detail for each in self._failed if each.failure]
        holding = sum(any(text in detail for text in texts) for detail in details)
        return holding >= share * len(details)
