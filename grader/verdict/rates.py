"""The exact chance of each verdict, by dynamic programming over (trials, failures)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from grader.verdict.sequential import Plan


@dataclass(frozen=True)
class Rates:
    certified: float
    refuted: float
    borderline: float
    mean_trials: float

    @property
    def credit(self) -> float:
        return self.certified + self.borderline


@lru_cache(maxsize=32)
def _boundaries(plan: Plan, most: int) -> list[tuple[int, int]]:
    """For each trial count, the range [low, high) of failure counts that decide nothing."""
    low = high = 0
    ranges = []
    for trials in range(1, most + 1):
        while plan.certifies(trials, low):
            low += 1
        while high <= trials and not plan.refutes(trials, high):
            high += 1
        ranges.append((low, high))
    return ranges


def rates(plan: Plan, failure_rate: float, most_trials: int | None = None) -> Rates:
    """What `plan` says of a learner whose trials fail independently at `failure_rate`.

    `most_trials` replaces the plan's own cap.
    """
    step = np.array([1 - failure_rate, failure_rate])
    undecided, fewest = np.ones(1), 0
    certified = refuted = mean_trials = 0.0
    for low, high in _boundaries(plan, most_trials or plan.cap):
        mean_trials += float(undecided.sum())
        mass = np.convolve(undecided, step)
        certified += float(mass[: low - fewest].sum())
        refuted += float(mass[high - fewest :].sum())
        undecided, fewest = mass[low - fewest : high - fewest], low
        if not undecided.size:
            break
    return Rates(certified, refuted, float(undecided.sum()), mean_trials)
