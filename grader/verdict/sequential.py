"""A sequential test of "this learner fails with probability at most δ".

Every decision compares a mixture of likelihood ratios with a threshold. Under the hypothesis
being tested such a ratio is a non-negative supermartingale, so by Ville's inequality it ever
reaches 1/α with probability at most α, however the test stops. docs/statistics.md has the proof,
and `rates` computes the error rates exactly.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

Verdict = Literal["certified", "refuted", "borderline"]
Mixture = tuple[tuple[float, float], ...]
"""(weight, odds ratio) pairs: each alternative multiplies the odds of failing by its ratio."""

CONFIDENCE = 0.99
UNFAIR_LOSS = 1e-6
"""The chance that a right submission loses pac or adversary points anywhere in an assignment."""
UNEARNED_CERTIFICATE = 8e-4
UNEARNED_BORDERLINE = 2e-4
"""With UNEARNED_CERTIFICATE, the 1e-3 chance that a learner failing at factor·δ gets credit."""

_LOWER_RATES: Mixture = ((0.8, 0.0), (0.1, 0.25), (0.1, 0.5))
_CONVINCING = -math.log(1 - CONFIDENCE)


@dataclass(frozen=True)
class Plan:
    """When to stop one scenario's trials, and with which verdict.

    `shares` is the number of tests among which UNFAIR_LOSS is divided. `misjudged` bounds
    the chance that one trial is scored wrongly, which is zero where the error is exact.
    """

    delta: float
    shares: int = 1
    factor: float = 1.5
    misjudged: float = 0.0

    def __post_init__(self) -> None:
        if not 0 < self.delta < 0.5:
            raise ValueError(f"delta must be between 0 and 1/2, not {self.delta}")
        if not self._fair_rate < self._bad_rate < 1:
            raise ValueError(f"factor {self.factor} does not separate two failure rates")

    def seen_rate(self, multiple: float) -> float:
        """How often a learner that fails at multiple·δ is seen to fail, at the worst.

        That is the most often if it is a right learner, and the least often if it is not.
        """
        rate = multiple * self.delta
        return rate + (1 - rate) * self.misjudged if multiple <= 1 else rate * (1 - self.misjudged)

    @cached_property
    def _fair_rate(self) -> float:
        return self.seen_rate(1)

    @cached_property
    def _bad_rate(self) -> float:
        return self.seen_rate(self.factor)

    @cached_property
    def _higher_rates(self) -> Mixture:
        nearest = _odds(self._bad_rate) / _odds(self._fair_rate)
        hopeless = max(_odds(0.95) / _odds(self._fair_rate), 4 * nearest)
        return ((0.7, nearest), (0.15, 2.5 * nearest), (0.15, hopeless))

    def certifies(self, trials: int, failures: int) -> bool:
        def evidence_against(rate: float) -> float:
            return _log_ratio(trials, failures, rate, _LOWER_RATES)

        if evidence_against(self.delta * (1 - self.misjudged)) < _CONVINCING:
            return False
        return evidence_against(self._bad_rate) >= -math.log(UNEARNED_CERTIFICATE)

    def refutes(self, trials: int, failures: int) -> bool:
        evidence = _log_ratio(trials, failures, self._fair_rate, self._higher_rates)
        return evidence >= math.log(self.shares / UNFAIR_LOSS)

    def verdict(self, trials: int, failures: int) -> Verdict | None:
        """None means that more trials are needed."""
        if self.certifies(trials, failures):
            return "certified"
        if self.refutes(trials, failures):
            return "refuted"
        return "borderline" if trials >= self.cap else None

    def next_stop(self, trials: int, failures: int) -> int:
        """The first trial count at which credit could be given. Failures only postpone it."""
        return _first(trials + 1, self.cap, lambda count: self.certifies(count, failures))

    @cached_property
    def cap(self) -> int:
        """A trial count by which a learner failing at factor·δ has almost surely been refuted."""

        def enough(trials: int) -> bool:
            refuting = _first(0, trials + 1, lambda failures: self.refutes(trials, failures))
            return _lower_tail_bound(refuting - 1, trials, self._bad_rate) <= UNEARNED_BORDERLINE

        limit = 64
        while not enough(limit):
            limit *= 2
        return _first(limit // 2, limit, enough)


@lru_cache(maxsize=4096)
def success_interval(plan: Plan, trials: int, failures: int) -> tuple[float, float]:
    """Bounds on the success rate. Each end holds at 99%, whenever the trials stopped."""
    steps = 100_000

    def rejected(step: int, mixture: Mixture) -> bool:
        return _log_ratio(trials, failures, step / steps, mixture) >= _CONVINCING

    most = _first(1, steps, lambda step: rejected(step, _LOWER_RATES))
    least = _first(1, steps, lambda step: not rejected(step, plan._higher_rates)) - 1
    return (steps - most) / steps, (steps - least) / steps


def _first(low: int, high: int, holds: Callable[[int], bool]) -> int:
    """The first whole number in [low, high) from which `holds` is true, or else `high`."""
    return low + bisect_left(range(low, high), True, key=holds)


def _odds(rate: float) -> float:
    return rate / (1 - rate)


def _log_ratio(trials: int, failures: int, rate: float, mixture: Mixture) -> float:
    """ln Σ weight · r^failures / (1 − rate + r·rate)^trials, over the mixture's odds ratios r."""
    terms = [
        math.log(weight)
        + (failures * math.log(ratio) if failures else 0.0)
        - trials * math.log1p((ratio - 1) * rate)
        for weight, ratio in mixture
        if ratio or not failures
    ]
    top = max(terms)
    return top + math.log(sum(math.exp(term - top) for term in terms))


def _lower_tail_bound(k: int, n: int, p: float) -> float:
    """Bounds P(Binomial(n, p) ≤ k): below the mean the terms shrink at least geometrically."""
    if k >= n * p:
        return 1.0
    log_choose = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
    last_term = math.exp(log_choose + k * math.log(p) + (n - k) * math.log1p(-p))
    return last_term / (1 - k * (1 - p) / ((n - k + 1) * p))
