"""Products, integrals and densities, for measures on a finite space."""

from typing import Any

import numpy as np

from grader import Array, Clues, Problem, Rng, Sizes, Wrong, answers

problem = Problem("Products, integrals and densities")

_RELATIVE_ROUNDING = 1e-6
_TINY, _HUGE = 1e-15, 1e15
_MOST = 50
Arrays = tuple[Array, ...]


@problem.formula(lambda p, q, event: float(p @ event @ q))
def product_measure(p: Array, q: Array, event: Array) -> float:
    """The measure of an event under the product of two measures.

    p[i] is the first measure's mass at outcome i, and q[j] the second's at outcome j.
    event[i, j] is 1 if the pair (i, j) is in the event, and 0 if not.
    """


@problem.formula(lambda heights, sets, mu: float(heights @ sets @ mu))
def simple_integral(heights: Array, sets: Array, mu: Array) -> float:
    """The integral, under mu, of the sum over i of heights[i] times the indicator of set i.

    sets[i, x] is 1 if set i holds outcome x, and 0 if not. mu[x] is the mass of outcome x.
    """


product_measure.axes = ("first", "second", "first second")
simple_integral.axes = ("sets", "sets outcomes", "outcomes")


def _read_density(answer: Any, p: Array, mu: Array) -> Array | None:
    return None if answer is None else answers.numbers(answer, len(p))


def _stranded(p: Array, mu: Array) -> Array:
    return np.flatnonzero((mu == 0) & (p > 0))


def _verify_density(values: Array | None, p: Array, mu: Array) -> None:
    stranded = _stranded(p, mu)
    if values is None:
        if not len(stranded):
            raise Wrong("There is a density: p has no mass where mu has none.")
    elif len(stranded):
        raise Wrong(f"There is no density: p has mass at outcome {stranded[0]}, and mu has none.")
    elif values.min() < 0:
        raise Wrong(f"A density is never negative, but yours is at outcome {values.argmin()}.")
    else:
        for x, (value, mass) in enumerate(zip(values.tolist(), mu.tolist(), strict=True)):
            # A tiny mass is not zero, so the only absolute allowance is on a value that should be.
            if abs(value * mass - p[x]) > (_RELATIVE_ROUNDING * p[x] or 1e-12 * mass):
                raise Wrong(f"Your density gives outcome {x} mass {value * mass:g}, not {p[x]:g}.")


@problem.function(
    read=_read_density,
    verify=_verify_density,
    axes=("outcomes", "outcomes"),
    legal=lambda counts, mu: counts.any(),
    arguments=lambda counts, mu: (counts / counts.sum(), mu),
)
def density(p: Array, mu: Array) -> list[float] | None:
    """A density of the probability measure p with respect to the measure mu.

    p[x] and mu[x] are the masses of outcome x.

    Return one finite, non-negative value for each outcome, or None if there is no density. If
    there are several densities, any of them will do.
    """


def _masses(rng: Rng, count: int) -> Array:
    return rng.integers(1, 25, size=count) / 8


def _probabilities(rng: Rng, count: int) -> Array:
    counts = rng.integers(1, 10, size=count)
    return np.asarray(counts / counts.sum())


@product_measure.cases(20)
def rectangles(rng: Rng, s: Sizes) -> Arrays:
    """Two probability measures, and an event of the form A × B."""
    rows, columns = rng.integers(1, 6), rng.integers(1, 6)
    event = np.outer(rng.coins(0.7, rows), rng.coins(0.7, columns))
    return _probabilities(rng, rows), _probabilities(rng, columns), event


@product_measure.cases(20)
def two_draws(rng: Rng, s: Sizes) -> Arrays:
    """Two independent draws from one distribution, and any event."""
    p = _probabilities(rng, rng.integers(2, 7))
    return p, p, rng.bits((len(p), len(p)))


@product_measure.cases(20)
def any_measures(rng: Rng, s: Sizes) -> Arrays:
    """Two measures whose totals need not be 1, and any event."""
    event = rng.bits((rng.integers(2, 6), rng.integers(2, 6)))
    return _masses(rng, len(event)), _masses(rng, event.shape[1]), event


def _heights(rng: Rng, count: int, lowest: int) -> Array:
    return rng.integers(4 * lowest, 21, size=count) / 4


@simple_integral.cases(20)
def disjoint_sets(rng: Rng, s: Sizes) -> Arrays:
    """A non-negative function on disjoint sets, under a probability measure."""
    count, outcomes = rng.integers(1, 5), rng.integers(1, 8)
    sets = rng.integers(0, count + 1, size=outcomes) == np.arange(count)[:, None]
    return _heights(rng, count, 0), sets.astype(np.int64), _probabilities(rng, outcomes)


@simple_integral.cases(20)
def overlapping_sets(rng: Rng, s: Sizes) -> Arrays:
    """Sets that overlap, and heights of either sign."""
    sets = rng.bits((rng.integers(2, 6), rng.integers(2, 8)))
    return _heights(rng, len(sets), -5), sets, _probabilities(rng, sets.shape[1])


@simple_integral.cases(20)
def any_measure(rng: Rng, s: Sizes) -> Arrays:
    """A measure whose total need not be 1, and under which some outcomes have no mass."""
    heights, sets, mu = overlapping_sets(rng, s)
    return heights, sets, _masses(rng, len(mu)) * rng.coins(0.8, len(mu))


def _pair(rng: Rng, mu: Array, shared_zero: bool) -> Arrays:
    """Half the time, p has mass at an outcome where mu has none."""
    counts = rng.integers(1, 10, size=len(mu))
    stranded, empty, only_mu = rng.permutation(len(mu))[:3]
    mu[stranded] *= rng.integers(0, 2)
    if shared_zero:
        counts[empty] = mu[empty] = 0
    counts[only_mu] *= rng.integers(0, 2)
    return counts, mu


@density.cases(30)
def counting_measure(rng: Rng, s: Sizes) -> Arrays:
    """mu counts the outcomes, or all but one of them."""
    return _pair(rng, np.ones(rng.integers(3, 7)), shared_zero=False)


@density.cases(30)
def uneven_measure(rng: Rng, s: Sizes) -> Arrays:
    """mu is uneven, and at some outcomes tiny but not zero."""
    mu = _masses(rng, rng.integers(3, 7))
    mu[0] *= rng.choice([1, 2**-40])
    return _pair(rng, mu, shared_zero=False)


@density.cases(30)
def null_outcomes(rng: Rng, s: Sizes) -> Arrays:
    """At some outcome neither measure has any mass."""
    return _pair(rng, _masses(rng, rng.integers(3, 7)), shared_zero=True)


def _extreme_masses(rng: Rng, count: int, scale: float) -> Array:
    """All about `scale`, so that no way of adding them loses one. One is at the range's end."""
    factors = np.append(1, rng.integers(8, 25, size=count - 1) / 8)
    return np.asarray(scale * factors if scale <= 1 else scale / factors)


@product_measure.cases(10)
def extreme_products(rng: Rng, s: Sizes) -> Arrays:
    """Tiny, huge and zero masses, 1 outcome and 50, and events from empty to full."""
    last_pair = np.arange(_MOST * _MOST).reshape(_MOST, _MOST) == _MOST * _MOST - 1
    full = np.ones((2, 3), np.int64)
    event, first, second = [
        (full, _TINY, _HUGE),
        (full, _HUGE, _TINY),
        (full, _HUGE, _HUGE),
        (full, 1e-5 / 3, 1e-5),
        (full, 0, 1),
        (full, 1, 0),
        (full[:1, :1], 3, 0.5),
        (np.zeros_like(full), 1, 1),
        (last_pair.astype(np.int64), 1, 1),
        (rng.bits((_MOST, _MOST)), 1, 1),
    ][int(s.case)]
    rows, columns = event.shape
    return _extreme_masses(rng, rows, first), _extreme_masses(rng, columns, second), event


@simple_integral.cases(10)
def extreme_integrals(rng: Rng, s: Sizes) -> Arrays:
    """Tiny, huge and zero values, 1 set and 50, and sets that are empty or the same."""
    same = np.ones((3, 2), np.int64)
    if s.case == 0:
        # Doubles add these heights exactly, and single precision does not.
        return np.array([2.0**30 + 1, -(2.0**30)]), same[:2], _masses(rng, 2)
    sets, height, mass = [
        (same, _TINY, _HUGE),
        (same, _HUGE, _TINY),
        (same, _HUGE, _HUGE),
        (same, 1e-5 / 3, 1e-5),
        (same, 0, 1),
        (same, 1, 0),
        (same[:1, :1], 3, 0.5),
        (np.zeros_like(same), 1, 1),
        (np.eye(_MOST, dtype=np.int64), 1, 1),
    ][int(s.case) - 1]
    heights = _extreme_masses(rng, len(sets), height) * (1, -1)[int(s.case) % 2]
    return heights, sets, _extreme_masses(rng, sets.shape[1], mass)


@density.cases(14)
def extreme_densities(rng: Rng, s: Sizes) -> Arrays:
    """Tiny and huge masses, and 1 outcome or 50. Half the time mu has none at the first or last."""
    rest, many = 10**15 - 1, rng.integers(1, 10, size=_MOST)
    counts, mu = [
        ([1], [_TINY]),
        ([1], [_HUGE]),
        ([1, rest], [3.0, 1.0]),
        ([rest, 1], [1.0, _TINY]),
        ([1, 0, rest], [_HUGE, _TINY, _TINY]),
        (many, _masses(rng, _MOST)),
        (many, _masses(rng, _MOST)),
    ][int(s.case) // 2]
    masses = np.array(mu)
    if s.case % 2:
        masses[(0, -1)[int(s.case) // 2 % 2]] = 0
    return np.array(counts), masses


@product_measure.hint
def rectangles_only(clues: Clues) -> bool:
    """It is right only for events of the form A × B. Any other event has to be split into such
    parts first."""
    return clues.only_when(
        lambda p, q, event: (event != np.outer(event.any(axis=1), event.any(axis=0))).any()
    )


@simple_integral.hint
def overlaps(clues: Clues) -> bool:
    """It goes wrong only when sets overlap. What is the function's value where they do?"""
    return clues.only_when(lambda heights, sets, mu: sets.sum(axis=0).max() > 1, share=0.7)


@simple_integral.hint
def averaged(clues: Clues) -> bool:
    """You divide by the total mass. An integral is an average only when that total is 1."""
    return clues.right_for(lambda heights, sets, mu: (heights, sets, mu / (mu.sum() or 1)))


@density.hint
def zero_over_zero(clues: Clues) -> bool:
    """It goes wrong only when some outcome has no mass under either measure. Does the density's
    value there matter?"""
    return clues.only_when(lambda p, mu: ((p == 0) & (mu == 0)).any(), share=0.1)


@density.hint
def never_none(clues: Clues) -> bool:
    """It goes wrong only when there is no density. Can any value turn no mass into some?"""
    return clues.only_when(lambda p, mu: len(_stranded(p, mu)))


@density.hint
def upside_down(clues: Clues) -> bool:
    """You give the density of mu with respect to p."""
    return clues.right_for(lambda p, mu: (mu, p))
