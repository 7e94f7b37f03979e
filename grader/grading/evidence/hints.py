"""Names the likely cause of a failure. These hints apply to every problem."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.grading.cases import Case
from grader.grading.evidence.clues import Clues
from grader.grading.record import Hint
from grader.grading.task import Parts, Task
from grader.sandbox.messages import Failure

STATE = Hint(
    "state",
    "The same input gets a right answer when it comes first, so something survives from one call "
    "to the next. Look for a global, a mutable default argument or a cache.",
)
PYTHON_2 = Hint("python-2", "This looks like Python 2. The grader runs Python 3.")
NO_RETURN = Hint("no-return", "Your function always returns None. Does it print its answer?")
SIGNED_LABELS = Hint(
    "signed-labels", "Your code works when the labels are −1 and +1. Here they are 0 and 1."
)
IGNORED_ROWS = Hint(
    "ignored-rows",
    "Your answers are right for part of the sample, so some rows are never used. "
    "Check where your loop or slice starts and stops.",
)

_PYTHON_2_SIGNS = re.compile(
    r"Missing parentheses in call to '(print|exec)'|multiple exception types must be parenthesized"
    r"|name '(xrange|raw_input|unicode|long|reduce|cmp)' is not defined"
    r"|no attribute '(iteritems|iterkeys|itervalues|has_key|maxint)'"
)
_PARTS_OF_A_SAMPLE = [
    slice(1, None),
    slice(-1),
    slice(None, None, 2),
    *(slice(rows) for rows in (50, 64, 100, 128, 200, 256, 500, 512, 1000, 1024, 2000)),
]


def from_failure(failure: Failure) -> Hint | None:
    return PYTHON_2 if _PYTHON_2_SIGNS.search(failure.detail) else None


def from_clues(case: Case, clues: Clues) -> Hint | None:
    task = case.task
    # What a play returns is its author's, and a callback cannot follow changed labels.
    common = _common_cause(task, clues) if case.script.reusable else None
    return common or next((hint for hint, fits in task.hints if fits(clues)), None)


def _common_cause(task: Task, clues: Clues) -> Hint | None:
    if clues.always(lambda answer, *arguments: answer is None):
        return NO_RETURN
    if task.parameters[-1:] == ["y"] or task.parameters[1:2] == ["y"]:
        at = task.parameters.index("y")
        if clues.right_given(lambda *given: (*given[:at], 2 * given[at] - 1, *given[at + 1 :])):
            return SIGNED_LABELS
        if at and any(clues.right_for(_only(rows, at)) for rows in _PARTS_OF_A_SAMPLE):
            return IGNORED_ROWS
    return None


def _only(rows: slice, labels_at: int) -> Callable[..., Parts]:
    """Cuts down the labels and the points, which are the argument before them."""

    def cut(*arguments: Any) -> Parts:
        return tuple(
            np.asarray(each)[rows] if i in (labels_at - 1, labels_at) else each
            for i, each in enumerate(arguments)
        )

    return cut
