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
    return eps > 0 and (exact or margin > _BEYOND_DOUBT)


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
    sample: m example numbers, which may repeat. A gap of exactly eps is within eps.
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
def strict(clues: Clues) -> bool:
    """It goes wrong only when a gap is exactly ε, which still counts as within ε."""
    return _decides_by(clues, lambda gap, eps: abs(gap).max() < eps)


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
