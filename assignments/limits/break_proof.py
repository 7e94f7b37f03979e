"""A counterexample to the first, flawed, proof that thresholds can be learnt."""

import math
from typing import Any, NamedTuple

import numpy as np

from grader import Array, Clues, Invalid, Problem, Rng, Sizes, Wrong, answers

from .constructions import TIE, at_most, named_parts, not_normalised, probabilities
from .listed import add_listed

problem = Problem("Break Proof I")

_MAX_POINTS = 100
_MAX_ENTRIES = 10_000
_NO_ENTRY = "Your rule has no entry"
_INCONSISTENT = "is not consistent"
_TOO_RARE = "which is not over δ"


class Instance(NamedTuple):
    """Points that have no weight are left out."""

    points: Array
    weights: Array
    target: float
    rule: dict[tuple[float, float], float]

    @property
    def lows(self) -> Array:
        """What the largest negative example can be, towards the target."""
        return np.append(-math.inf, np.unique(self.points[self.points < self.target]))

    @property
    def highs(self) -> Array:
        """What the smallest positive example can be, towards the target."""
        return np.append(math.inf, np.unique(self.points[self.points >= self.target])[::-1])


def read(answer: Any, *question: float) -> Instance:
    points, weights, target, entries = named_parts(answer, "points", "weights", "target", "rule")
    points = answers.numbers(at_most(points, _MAX_POINTS, "points"))
    weights = probabilities(weights, len(points), "weights")
    target = answers.number(target)
    if min(target, points.min()) < 0 or max(target, points.max()) > 1:
        raise Invalid("The points and the target must lie in [0, 1].")
    rule: dict[tuple[float, float], float] = {}
    for entry in at_most(entries, _MAX_ENTRIES, "entries in the rule"):
        low, high, theta = answers.numbers(entry, 3, infinite=True).tolist()
        if rule.setdefault((low, high), theta) != theta:
            raise Invalid(f"Your rule gives two thresholds for low = {low} and high = {high}.")
    return Instance(points[weights > 0], weights[weights > 0], target, rule)


def _choice(instance: Instance, low: float, high: float) -> float:
    if (low, high) == (-math.inf, math.inf):
        return instance.target  # Only the empty sample has neither label.
    if (theta := instance.rule.get((low, high))) is None:
        raise Wrong(f"{_NO_ENTRY} for low = {low} and high = {high}, which a sample can give.")
    if theta > high or -math.inf < low >= theta:
        raise Wrong(
            f"For low = {low} and high = {high}, the threshold {theta} {_INCONSISTENT}: it must "
            "give low the label 0 and high the label 1."
        )
    return theta


def signed_errors(instance: Instance) -> Array:
    """The rule's error for each low and high: negative if its threshold is left of the target."""
    points, weights, target, _ = instance
    highs = instance.highs.tolist()
    chosen = [[_choice(instance, low, high) for high in highs] for low in instance.lows.tolist()]
    return np.asarray(
        (points < np.array(chosen)[..., None]) @ weights - (points < target) @ weights
    )


def failure_probability(instance: Instance, eps: float, m: int) -> float:
    points = instance.points
    outside = (points <= instance.lows[:, None, None]) | (points >= instance.highs[:, None])
    at_least_as_wide = (outside @ instance.weights) ** m
    exactly = np.diff(np.diff(at_least_as_wide, axis=0, prepend=0), axis=1, prepend=0)
    return float(exactly[abs(signed_errors(instance)) > eps + TIE].sum())


def verify(instance: Instance, eps: float, delta: float, m: int) -> None:
    if (failure := failure_probability(instance, eps, m)) <= delta + TIE:
        raise Wrong(f"Your rule's error is over ε with probability {failure:.6g}, {_TOO_RARE}.")


def _proof_size(eps: float, delta: float) -> float:
    return math.log(1 / delta) / eps


@problem.function(
    read=read,
    verify=verify,
    legal=lambda eps, delta: 0.001 < _proof_size(eps, delta) % 1 < 0.999,
    arguments=lambda eps, delta: (eps, delta, math.ceil(_proof_size(eps, delta))),
)
def break_proof(
    eps: float, delta: float, m: int
) -> tuple[list[float], list[float], float, list[tuple[float, float, float]]]:
    """Make a consistent learner of thresholds fail with probability over delta, on m examples.

    eps is from 0.002 to 0.1, delta is from 0.02 to 0.25, and m is Proof I's sample size for them.
    A threshold θ labels x as 1 when x >= θ.

    Return (points, weights, target, rule): at most 100 points of [0, 1], their probabilities, the
    target threshold, and a list of triples (low, high, θ). A triple says that the learner answers
    θ when the largest negative example is low and the smallest positive one is high. With no
    negative example low is -inf, and with no positive one high is inf.
    """


@break_proof.cases(1)
def lecture_numbers(rng: Rng, s: Sizes) -> tuple[float, float]:
    """ε = δ = 0.1, so m = 24."""
    return 0.1, 0.1


@break_proof.cases(12)
def other_delta(rng: Rng, s: Sizes) -> tuple[float, float]:
    """ε = 0.1, and δ is from 0.02 to 0.25."""
    return 0.1, rng.integers(2, 26) / 100


@break_proof.cases(12)
def smaller_eps(rng: Rng, s: Sizes) -> tuple[float, float]:
    """ε is from 0.002 to 0.06, and δ varies too."""
    return rng.integers(2, 61) / 1000, rng.integers(2, 26) / 100


# The last leaves the least room: its m is rounded up by almost a whole example.
add_listed(
    break_proof,
    "extremes",
    "ε and δ are at the ends of their ranges.",
    [(0.002, 0.02), (0.002, 0.25), (0.1, 0.02), (0.1, 0.25), (0.1, 0.0202)],
)

break_proof.hint(not_normalised)


def _bad_sides(answer: Any, eps: float) -> int:
    errors = signed_errors(read(answer))
    return int(errors.min() < -eps - TIE) + int(errors.max() > eps + TIE)


@break_proof.hint
def missing_entries(clues: Clues) -> bool:
    """Your rule does not cover every sample. All the examples may have the same label, and then
    low or high is infinite."""
    return clues.fails_with(_NO_ENTRY)


@break_proof.hint
def inconsistent(clues: Clues) -> bool:
    """Your learner contradicts its own sample, so the proof says nothing about it. Mind that a
    threshold gives the label 1 to a point that lies exactly on it."""
    return clues.fails_with(_INCONSISTENT)


@break_proof.hint
def never_bad(clues: Clues) -> bool:
    """None of your rule's thresholds has an error over ε, and exactly ε is a success. Does your
    learner use all the freedom that the sample leaves it?"""
    return clues.always(lambda answer, eps, delta, m: _bad_sides(answer, eps) == 0)


@break_proof.hint
def one_side(clues: Clues) -> bool:
    """Your learner can be bad on only one side of the target, and for such a learner the proof's
    conclusion is true. Why does the repaired proof need two intervals?"""
    return clues.always(lambda answer, eps, delta, m: _bad_sides(answer, eps) == 1)


@break_proof.hint
def too_heavy(clues: Clues) -> bool:
    """Your learner can be bad on both sides, but the sample seldom lets it. How little weight
    does it have to miss for its error to be over ε?"""
    return clues.always(lambda answer, eps, delta, m: _bad_sides(answer, eps) == 2)
