"""Functions that answer yes or no."""

from collections.abc import Callable
from typing import Any

from grader import Clues, Invalid, Problem, Task, Wrong, answers

Objection = Callable[..., str | None]
"""Given a function's arguments, why the answer is no, or None if it is yes."""


def yes_or_no(
    problem: Problem, objection: Objection, why_yes: str, **options: Any
) -> Callable[[Callable[..., bool]], Task]:
    """Like `problem.function`, which is given the `options`."""

    def verify(answer: bool, *arguments: Any) -> None:
        reason = objection(*arguments)
        if answer != (reason is None):
            raise Wrong(f"The answer is {not answer}: {reason or why_yes}.")

    return problem.function(read=_read, verify=verify, **options)


def _read(answer: Any, *arguments: Any) -> bool:
    try:
        return bool(answers.integer(answer, 0, 1))
    except Invalid:
        raise Invalid(f"Expected True or False, but got {answers.show(answer)}.") from None


def decides(clues: Clues, rule: Callable[..., Any]) -> bool:
    """The student's answer is always `rule(*arguments)`."""
    return clues.always(lambda answer, *arguments: _read(answer) == bool(rule(*arguments)))
