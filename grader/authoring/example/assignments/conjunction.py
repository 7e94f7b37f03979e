"""Learning monotone conjunctions. A conjunction is n bits, which say what variables it holds."""

import numpy as np

from grader import Array, Concepts, Problem, Rng, Sizes, answers, bounds, distributions

problem = Problem("Monotone conjunctions", n=12)

CONJUNCTIONS = Concepts(
    label=lambda held, X: (held <= X).all(axis=1),
    read=lambda answer, X, y: answers.integers(answer, 0, 1, X.shape[1]),
    axes=("rows variables", "variables"),
)


@problem.learner(CONJUNCTIONS, bounds.realizable(lambda s: 2**s.n), vary="n")
def learn_conjunction(X: Array, y: Array) -> list[int]:
    """Find an AND of variables that agrees with the sample.

    X: an m × n array of bits. y: m labels, each 0 or 1.
    Return n bits: 1 where the variable is in the conjunction.
    """


@learn_conjunction.scenario()
def balanced(rng: Rng, s: Sizes) -> tuple[distributions.Product, Array]:
    """The target's variables are usually 1, so that both labels are common."""
    held = rng.coins(0.3, s.n)
    return distributions.Product(np.where(held, 0.85, 0.5)), held


@learn_conjunction.scenario()
def rare_zeros(rng: Rng, s: Sizes) -> tuple[distributions.Product, Array]:
    """Every bit is almost always 1, so each needless variable is exposed by only a few rows."""
    return distributions.Product(np.full(s.n, 1 - 0.7 / s.n)), rng.bits(s.n)
