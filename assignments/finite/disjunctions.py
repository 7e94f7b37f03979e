"""Disjunctions of literals, and distributions on which they are hard to learn.

A disjunction is an n × 2 array of 0/1: row i says whether it holds x_i, and whether it holds ¬x_i.
"""

from typing import Any

import numpy as np

from grader import Array, Concepts, Invalid, Rng, Sizes, answers, bounds, distributions

Product = distributions.Product


def label(literals: Array, X: Array) -> Array:
    true_literals = X @ (literals[:, 0] - literals[:, 1]) + literals[:, 1].sum()
    return np.asarray(true_literals > 0, dtype=np.int64)


def read_literals(answer: Any, n: int) -> Array:
    numbers = answers.integers(answer, -n, n)
    if not numbers.all():
        raise Invalid("0 is not a literal: 1 stands for x₁, and -1 for ¬x₁.")
    literals = np.zeros((n, 2), dtype=np.int64)
    literals[abs(numbers) - 1, (numbers < 0).astype(int)] = 1
    return literals


def error(literals: Array, target: Array, distribution: Product) -> float:
    """P(h ≠ c) = P(h = 0) + P(c = 0) − 2·P(both are 0), and each of those is a conjunction."""

    def all_false(held: Array) -> float:
        return distribution.expectation(if_zero=1 - held[:, 1], if_one=1 - held[:, 0])

    return all_false(literals) + all_false(target) - 2 * all_false(literals | target)


def names(literals: Array) -> list[str]:
    return [f"{'¬' if negated else ''}x{i + 1}" for i, negated in np.argwhere(literals)]


DISJUNCTIONS = Concepts(
    label=label,
    read=lambda answer, X, y: read_literals(answer, X.shape[1]),
    error=error,
    show=lambda literals: " ∨ ".join(names(literals)) or "always false",
    axes=("rows variables", "variables"),
)
# ELIM may also return "every literal", but that adds no hypothesis which could be ε-bad more
# often: the target is never ε-bad, so at most 3ⁿ of the 3ⁿ + 1 are.
BOUND = bounds.realizable(lambda s: 3**s.n)


def random_target(rng: Rng, n: int, size: int) -> Array:
    """A disjunction of `size` literals on distinct variables, or of n if that is fewer."""
    chosen = rng.permutation(n)[:size]
    target = np.zeros((n, 2), dtype=np.int64)
    target[chosen, rng.bits(len(chosen))] = 1
    return target


def satisfying(target: Array, chance: float, elsewhere: Array) -> Array:
    """Bit probabilities that make each of the target's literals true with this chance."""
    return np.where(target[:, 0], chance, np.where(target[:, 1], 1 - chance, elsewhere))


def uniform(rng: Rng, s: Sizes) -> tuple[Product, Array]:
    """Fair bits and a target of one to three literals, so that both labels are common."""
    return Product(np.full(s.n, 0.5)), random_target(rng, s.n, rng.integers(1, 4))


def skewed(rng: Rng, s: Sizes) -> tuple[Product, Array]:
    """Lopsided bits and a long target whose literals are each seldom true. Every one of them
    explains only a few positive examples, so none can be spared."""
    size = rng.integers(s.n // 3, s.n) + 1
    target = random_target(rng, s.n, size)
    return Product(satisfying(target, 0.7 / size, rng.uniform(size=s.n))), target


def rare_negatives(rng: Rng, s: Sizes) -> tuple[Product, Array]:
    """Only a little more than ε of the examples are negative, yet they carry all the information,
    and answering "always true" is just over ε wrong."""
    target = random_target(rng, s.n, 1)
    return Product(satisfying(target, 1 - 1.3 * s.eps, rng.uniform(size=s.n))), target


def rare_witnesses(rng: Rng, s: Sizes) -> tuple[Product, Array]:
    """Each bit almost always has the same value, so each wrong literal is exposed by only a rare
    example. A learner that skips examples keeps too many of them."""
    target = random_target(rng, s.n, 1 + s.n // 30)
    flips = min(0.5, 3 * s.eps / s.n)
    return Product(satisfying(target, 1.3 * s.eps, abs(rng.bits(s.n) - flips))), target


def clusters(rng: Rng, s: Sizes) -> tuple[Product, Array]:
    """Examples lie near a few centres, so the bits are strongly correlated, and one rare cluster
    alone is positive."""
    target = random_target(rng, s.n, rng.integers(1, 6))
    centres = abs(rng.bits((4, s.n)) - 0.02)
    centres[1:] = satisfying(target, 0.0, centres[1:])
    centres[0] = satisfying(target, 0.6, centres[0])
    return Product(centres, [1.5 * s.eps, *(rng.uniform(0.1, 0.5, size=3))]), target


SCENARIOS = (uniform, skewed, rare_negatives, rare_witnesses, clusters)
