"""Reading the parts of a construction, and the allowances that judging one makes for floats."""

from typing import Any

import numpy as np

from grader import Array, Clues, Invalid, answers

ROUNDING = 1e-9
"""A value that must be "at least" or "at most" something may miss it by this much."""
TIE = 1e-12
"""A value that must be "over" something has to clear it by this much."""
_TOTAL_ROUNDING = 1e-6
_BAD_TOTAL = "must add up to 1"


def named_parts(answer: Any, *names: str) -> list[Any]:
    if not isinstance(answer, list) or len(answer) != len(names):
        raise Invalid(f"Expected ({', '.join(names)}), but got {answers.show(answer)}.")
    return answer


def at_most(answer: Any, limit: int, name: str) -> list[Any]:
    if len(entries := answers.items(answer)) > limit:
        raise Invalid(f"There may be at most {limit:,} {name}, but there are {len(entries):,}.")
    return entries


def probabilities(answer: Any, length: int, name: str) -> Array:
    """Rescaled so as to add up to 1, since even single precision should do for writing them."""
    weights = answers.numbers(answer, length)
    if (weights < -TIE).any():
        raise Invalid(f"The {name} must not be negative, but one is {weights.min():g}.")
    if abs((total := sum(weights.tolist())) - 1) > _TOTAL_ROUNDING:
        raise Invalid(f"The {name} {_BAD_TOTAL}, not {total:.9g}.")
    return np.asarray(np.maximum(weights, 0) / total)


def not_normalised(clues: Clues) -> bool:
    """Your probabilities do not add up to 1. Every bit of weight has to sit somewhere."""
    return clues.fails_with(_BAD_TOTAL)
