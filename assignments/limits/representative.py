"""Whether a sample is ε-representative.

A case holds whole-number counts, which become the weights, so that shrinking keeps a distribution.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader import Array, Clues, Problem, Rng, Sizes

from .questions import decides, yes_or_no

problem = Problem("Representative samples")

Case = tuple[Array, Array, Array, float]
_BEYOND_DOUBT = 1e-6
_HAIR = 2.0**-29
"""No gap is over ε by less, so an answer may allow itself the 1e-9 that the grader's checks do."""


def gaps(losses: Array, weights: Array, sample: Array) -> Array:
    """Each hypothesis's loss on the sample, less its true loss."""
    return np.asarray(losses[:, sample].mean(axis=1) - losses @ weights)


def objection(losses: Array, weights: Array, sample: Array, eps: float) -> str | None:
    gap = gaps(losses, weights, sample)
    worst = abs(gap).argmax()
    if abs(gap[worst]) <= eps:
        return None
    side = "above" if gap[worst] > 0 else "below"
    return f"hypothesis {worst}'s sample loss is {abs(gap[worst]):.6g} {side} its true loss"


def _is_clear(losses: Array, counts: Array, sample: Array, eps: float) -> bool:
    """No gap is near ε, unless floats compute it exactly in whatever order they add."""
    total = int(counts.sum())
    if not total or not counts[sample].all():
        return False
    exact = total.bit_count() == len(sample).bit_count() == 1 and not (losses * 4 % 1).any()
    margin = abs(abs(gaps(losses, counts / total, sample)).max() - eps)
    return eps > 0 and (margin > _BEYOND_DOUBT or (exact and not 0 < margin < _HAIR))


@yes_or_no(
    problem,
    objection,
    "every hypothesis's sample loss is within ε of its true loss",
    axes=("hypotheses examples", "examples", "rows -> examples"),
    legal=_is_clear,
    arguments=lambda losses, counts, sample, eps: (losses, counts / counts.sum(), sample, eps),
)
def is_representative(losses: Array, weights: Array, sample: Array, eps: float) -> bool:
    """Is every hypothesis's mean loss on the sample within eps of its true loss?

    losses[j, z] is hypothesis j's loss on example z, and weights[z] is the probability of z.
    sample: 1 to 2,048 example numbers, which may repeat. A gap of exactly eps is within eps.
    """


def _largest_gap(losses: Array, counts: Array, sample: Array) -> float:
    """Losses are in quarters, so only the division rounds, and draws are the same everywhere."""
    total, m = int(counts.sum()), len(sample)
    scaled = losses[:, sample].sum(axis=1) * total - losses @ counts * m
    return float(abs(scaled).max() / (total * m))


def _case(rng: Rng, losses: Array, m: int) -> Case:
    """ε is a tenth above or below the largest gap."""
    counts = rng.integers(1, 10, size=losses.shape[1])
    sample = rng.categorical(counts, m)
    eps = round(_largest_gap(losses, counts, sample) * rng.choice([0.9, 1.1]), 4)
    return losses, counts, sample, eps


@is_representative.cases(40)
def tiny(rng: Rng, s: Sizes) -> Case:
    """Up to three hypotheses, up to six rows, and losses of 0 or 1."""
    losses = rng.bits((rng.integers(1, 4), rng.integers(2, 5))).astype(float)
    return _case(rng, losses, rng.integers(1, 7))


@is_representative.cases(40)
def real_losses(rng: Rng, s: Sizes) -> Case:
    """Losses of any sign, and samples with many repeats."""
    losses = rng.integers(-4, 9, size=(rng.integers(2, 9), rng.integers(2, 9))) / 4
    return _case(rng, losses, rng.choice([10, 30, 100, 2000]))


@is_representative.cases(30)
def one_outlier(rng: Rng, s: Sizes) -> Case:
    """Among dozens of hypotheses only one, first, last or in between, has a large gap."""
    losses = rng.bits((rng.integers(20, 60), 8)) / 4
    losses[(0, -1, rng.integers(0, len(losses)))[s.case % 3]] *= 64
    return _case(rng, losses, rng.integers(5, 40))


@is_representative.cases(30)
def on_the_edge(rng: Rng, s: Sizes) -> Case:
    """The largest gap is exactly ε, or just over it. Floats hold every number here exactly."""
    losses = rng.bits((rng.integers(1, 5), 4)).astype(float)
    counts = np.bincount(rng.integers(0, 4, size=16), minlength=4)
    sample = rng.categorical(counts, rng.choice([2, 4, 8]))
    return losses, counts, sample, _largest_gap(losses, counts, sample) - rng.choice([0, 2**-10])


def _at_the_gap(s: Sizes, losses: Array, counts: Array, sample: Array) -> Case:
    """In turn, ε is exactly the largest gap and a hair under it."""
    gap = float(abs(gaps(losses, counts / counts.sum(), sample)).max())
    return losses, counts, sample, gap - _HAIR if s.case % 2 else gap


@is_representative.cases(20)
def extremes(rng: Rng, s: Sizes) -> Case:
    """Huge losses, tiny weights, and ε of any size. A gap may be over ε by only 2⁻²⁹."""
    rare = [2**30 - 1, 1]
    if s.case < 2:
        losses, counts = [([[3.0]], [1]), ([[0.0, 2048.0]], rare)][int(s.case)]
        return np.array(losses), np.array(counts), np.array([0]), 1e-6
    losses, counts, sample = [
        ([[0.0, 1.0]], [1, 1], [0]),
        ([[0.0, 1.0]], [1, 1], [1]),
        ([[1e6, 1e6 - 0.25]], [3, 13], [0, 1, 1, 1, 1, 1, 1, 1]),
        ([[-1e6, 0.25 - 1e6]], [3, 13], [0, 1, 1, 1, 1, 1, 1, 1]),
        ([[-1e6, 1e6]], [1, 1], [0]),
        ([[-1e6, 1e6]], [1, 1], [1]),
        ([[0.0, 2.0**19]], rare, [0]),
        ([[0.0, 2.0]], rare, [1]),
        ([[0.0, -2.0]], rare[::-1], [0]),
    ][int(s.case) // 2 - 1]
    return _at_the_gap(s, np.array(losses), np.array(counts), np.array(sample))


@is_representative.cases(8)
def one_deciding_row(rng: Rng, s: Sizes) -> Case:
    """Up to 100 hypotheses, 100 examples and 2,048 rows. The first or last of each decides."""
    hypotheses, examples, m = [(3, 3, 4), (100, 100, 2048)][int(s.case) // 4]
    end = (0, -1)[int(s.case) // 2 % 2]
    losses = rng.bits((hypotheses, examples)) / 4
    losses[end, end] = rng.choice([-8, 8]) * m
    counts = np.ones(examples, np.int64)
    counts[1] = 2**20 - (examples - 1)
    sample = rng.integers(1, examples - 1, size=m)
    sample[end] = end % examples
    return _at_the_gap(s, losses, counts, sample)


def _decides_by(clues: Clues, rule: Callable[[Array, float], Any]) -> bool:
    return decides(
        clues, lambda losses, weights, sample, eps: rule(gaps(losses, weights, sample), eps)
    )


@is_representative.hint
def one_direction(clues: Clues) -> bool:
    """You notice a gap in one direction only. A sample can flatter a hypothesis or slight it."""
    return _decides_by(clues, lambda gap, eps: gap.max() <= eps) or _decides_by(
        clues, lambda gap, eps: -gap.min() <= eps
    )


@is_representative.hint
def absolute_value_last(clues: Clues) -> bool:
    """You pick one signed gap and then take its absolute value. Is the largest gap always the one
    that is farthest from 0?"""
    return _decides_by(clues, lambda gap, eps: abs(gap.max()) <= eps) or _decides_by(
        clues, lambda gap, eps: abs(gap.min()) <= eps
    )


@is_representative.hint
def strict(clues: Clues) -> bool:
    """It goes wrong only when a gap is exactly ε, which still counts as within ε."""
    return _decides_by(clues, lambda gap, eps: abs(gap).max() < eps)


@is_representative.hint
def tolerance(clues: Clues) -> bool:
    """It goes wrong only when the largest gap is very close to ε, compared with the size of the
    numbers. Do you round, or compare with a tolerance? `np.isclose` and `np.allclose` add one of
    their own."""

    def is_close(losses: Array, weights: Array, sample: Array, eps: float) -> bool:
        excess = abs(gaps(losses, weights, sample)).max() - eps
        return bool(0 < excess <= 1e-5 * abs(losses).max())

    return clues.only_when(is_close, share=0.5)


@is_representative.hint
def half_eps(clues: Clues) -> bool:
    """You test for ε/2. That is what the lemma about ERM needs, but not what the word means."""
    return _decides_by(clues, lambda gap, eps: abs(gap).max() <= eps / 2)


@is_representative.hint
def not_every_hypothesis(clues: Clues) -> bool:
    """You look at one hypothesis, or at an average. The gap must be small for each of them."""
    return clues.only_when(lambda losses, *others: len(losses) > 1, share=0.1) and clues.fails_with(
        "The answer is False"
    )


@is_representative.hint
def weights_ignored(clues: Clues) -> bool:
    """Your true loss treats all examples as equally likely."""
    return clues.right_for(
        lambda losses, weights, sample, eps: (
            losses,
            np.full(len(weights), 1 / len(weights)),
            sample,
            eps,
        )
    )


@is_representative.hint
def repeats_dropped(clues: Clues) -> bool:
    """An example that was drawn several times counts only once in your sample loss."""
    return clues.right_for(
        lambda losses, weights, sample, eps: (losses, weights, np.unique(sample), eps)
    )
