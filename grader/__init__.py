"""pacgrade's public names. Each is imported on first use, so that the command starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.course.assertion import assert_pac as assert_pac
    from grader.grading import answers as answers
    from grader.grading.answers import Invalid as Invalid
    from grader.grading.answers import Wrong as Wrong
    from grader.grading.concepts import Concepts as Concepts
    from grader.grading.evidence.clues import Clues as Clues
    from grader.grading.problem import Problem as Problem
    from grader.grading.record import Mark as Mark
    from grader.grading.record import Picture as Picture
    from grader.grading.task import Task as Task
    from grader.grading.task import Trial as Trial
    from grader.grading.worlds import World as World
    from grader.sandbox.lending import Callback as Callback
    from grader.sandbox.lending import Oracle as Oracle
    from grader.selfcheck.notebook import check as check
    from grader.theory import bounds as bounds
    from grader.theory import distributions as distributions
    from grader.theory.arrays import Array as Array
    from grader.theory.bounds import Sizes as Sizes
    from grader.theory.line import Line as Line
    from grader.theory.rng import Rng as Rng

_HOMES = {
    "Array": "theory.arrays",
    "Callback": "sandbox.lending",
    "Clues": "grading.evidence.clues",
    "Concepts": "grading.concepts",
    "Invalid": "grading.answers",
    "Line": "theory.line",
    "Mark": "grading.record",
    "Oracle": "sandbox.lending",
    "Picture": "grading.record",
    "Problem": "grading.problem",
    "Rng": "theory.rng",
    "Sizes": "theory.bounds",
    "Task": "grading.task",
    "Trial": "grading.task",
    "World": "grading.worlds",
    "Wrong": "grading.answers",
    "answers": "grading.answers",
    "assert_pac": "course.assertion",
    "bounds": "theory.bounds",
    "check": "selfcheck.notebook",
    "distributions": "theory.distributions",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    home = import_module(f"grader.{_HOMES[name]}")
    return home if _HOMES[name].endswith(f".{name}") else getattr(home, name)
