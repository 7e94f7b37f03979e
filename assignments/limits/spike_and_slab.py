"""A variable that is neither discrete nor continuous: one atom, and a normal slab."""

import math
from statistics import NormalDist

from grader import Clues, Problem, Rng, Sizes

from .listed import Numbers, add_listed

problem = Problem("Spike and slab")


def cdf(t: float, spike: float, chance: float, mu: float, sigma: float) -> float:
    return chance * (t >= spike) + (1 - chance) * NormalDist(mu, sigma).cdf(t)


@problem.formula(cdf)
def spike_and_slab_cdf(t: float, spike: float, chance: float, mu: float, sigma: float) -> float:
    """P(X <= t), where X is exactly `spike` with probability `chance`, and is otherwise normal
    with mean mu and standard deviation sigma."""


@problem.formula(lambda spike, chance, mu, sigma: chance * spike + (1 - chance) * mu)
def spike_and_slab_mean(spike: float, chance: float, mu: float, sigma: float) -> float:
    """E[X], for the same X."""


def _variable(rng: Rng, spike: float) -> Numbers:
    chance, mu = rng.integers(1, 20) / 20, spike + rng.integers(-6, 7) / 4
    return spike, chance, mu, rng.choice([0.5, 1.0, 1.0, 2.0, 3.0])


@spike_and_slab_mean.cases(15)
def spike_at_zero(rng: Rng, s: Sizes) -> Numbers:
    """The spike is at 0."""
    return _variable(rng, 0.0)


@spike_and_slab_mean.cases(15)
def spike_elsewhere(rng: Rng, s: Sizes) -> Numbers:
    """The spike is to the left or right of 0."""
    return _variable(rng, rng.choice([-1, 1]) * rng.integers(1, 13) / 4)


@spike_and_slab_cdf.cases(30)
def either_side(rng: Rng, s: Sizes) -> Numbers:
    """t is on either side of the spike, sometimes by a hair."""
    variable = rng.choice([spike_at_zero, spike_elsewhere])(rng, s)
    return variable[0] + rng.choice([-1, 1]) * rng.choice([2**-40, 0.25, 1.0, 2.5]), *variable


@spike_and_slab_cdf.cases(15)
def on_the_spike(rng: Rng, s: Sizes) -> Numbers:
    """t is exactly at the spike."""
    variable = rng.choice([spike_at_zero, spike_elsewhere])(rng, s)
    return variable[0], *variable


@spike_and_slab_cdf.cases(15)
def pure(rng: Rng, s: Sizes) -> Numbers:
    """X is all spike, or all slab."""
    t, spike, _, mu, sigma = either_side(rng, s)
    return t, spike, rng.choice([0.0, 1.0]), mu, sigma


_HAIR = 2.0**-45

add_listed(
    spike_and_slab_cdf,
    "extremes",
    "Huge and tiny numbers, a coin that is all but certain, and the far tails of the slab.",
    [
        (math.nextafter(1e6, 0), 1e6, 0.5, -1e6, 1e6),
        (math.nextafter(-1e6, 0), -1e6, 0.25, 1e6, 1e6),
        (-1e-300, 0.0, 0.75, 0.0, 1e-6),
        (0.0, 1e-300, 0.75, 1e-6, 1e-6),
        (1e6, 1e6, 0.25, 999_999.0, 2.0),
        (-1e6, -1e6, 0.25, -999_999.0, 0.5),
        (0.0, -1.0, 2.0**-34, 40.0, 1.0),
        (0.0, 1.0, 1 - 2.0**-34, -40.0, 1.0),
        (-6.25, 0.0, 0.125, 0.0, 1.0),
        (4.25, 0.0, 0.125, 0.0, 1.0),
        (-1e6, 0.0, 0.5, 1e6, 1e-6),
        (1e6, 0.0, 0.5, -1e6, 1e-6),
    ],
)
add_listed(
    spike_and_slab_mean,
    "extremes",
    "Huge and tiny numbers, and a coin that is certain or all but certain.",
    [
        (1e6, 0.0, -3.0, 1e6),
        (-3.0, 1.0, 1e6, 1e-6),
        (-1e6, 0.25, 1e6, 1.0),
        (1e6, 0.25, -1e6, 1.0),
        (2.0**19, _HAIR, 0.0, 1.0),
        (0.0, 1 - _HAIR, 2.0**19, 1.0),
        (3e-10, 0.25, 7.7e-10, 1.0),
    ],
)


@spike_and_slab_cdf.hint
def strict(clues: Clues) -> bool:
    """It goes wrong only when t is on the spike. Is the event X < t, or X ≤ t?"""
    return clues.only_when(lambda t, spike, *others: t == spike, share=0.9)


@spike_and_slab_cdf.hint
def standard_deviation(clues: Clues) -> bool:
    """You mix up the standard deviation and the variance. sigma is the standard deviation."""
    return any(
        clues.right_for(lambda *given, power=power: (*given[:-1], math.pow(given[-1], power)))
        for power in (0.5, 2)
    )


@spike_and_slab_cdf.hint
@spike_and_slab_mean.hint
def chances_swapped(clues: Clues) -> bool:
    """You give `chance` to the slab. It is the probability of the spike."""
    return clues.right_for(lambda *given: (*given[:-3], 1 - given[-3], *given[-2:]))


@spike_and_slab_cdf.hint
@spike_and_slab_mean.hint
def spike_assumed_zero(clues: Clues) -> bool:
    """It is right only when the spike is at 0."""
    return clues.right_for(lambda *given: (*given[:-4], 0.0, *given[-3:]))


@spike_and_slab_cdf.hint
def slab_unweighted(clues: Clues) -> bool:
    """Your slab has a total probability of 1, on top of the spike's. What is left for it?"""
    return clues.fixed_by(
        lambda answer, t, spike, chance, mu, sigma: answer - chance * NormalDist(mu, sigma).cdf(t)
    )
