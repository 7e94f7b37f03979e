"""Learning parities of literals, which are parities with a constant term.

As for a disjunction, row i of an n × 2 array says whether x_i is in it, and whether ¬x_i is.
So dropping a variable from a failing case leaves a target.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from grader import Array, Clues, Concepts, Problem, Rng, Sizes, answers, bounds

from . import parities
from .bit_worlds import add_adversary
from .disjunctions import names
from .parity import not_reduced, too_wide

problem = Problem("Parities of literals", n=12)

Draw = Callable[[Rng, Sizes], tuple[Any, Array]]


def as_literals(bits: Array, constant: int) -> Array:
    literals = np.stack([bits, np.zeros_like(bits)], axis=1)
    literals[0] ^= constant  # x₁ ⊕ ¬x₁ is 1.
    return literals


def _bits(literals: Array) -> Array:
    return np.asarray(literals[:, 0] ^ literals[:, 1])


def _constant(literals: Array) -> int:
    return int(literals[:, 1].sum()) & 1


def label(literals: Array, X: Array) -> Array:
    return parities.label(_bits(literals), X) ^ _constant(literals)


def error(literals: Array, target: Array, distribution: parities.Product) -> float:
    apart = parities.error(_bits(literals), _bits(target), distribution)
    return 1 - apart if _constant(literals ^ target) else apart


def _read(answer: Any, X: Array, y: Array) -> Array:
    entries = answers.integers(answer, 0, 1, X.shape[1] + 1)
    return as_literals(entries[:-1], entries[-1])


LITERAL_PARITIES = Concepts(
    label=label,
    read=_read,
    error=error,
    axes=("rows variables", "variables"),
    show=lambda literals: " ⊕ ".join(names(literals)) or "always 0",
)


@problem.learner(LITERAL_PARITIES, bounds.realizable(lambda s: 2 ** (s.n + 1)), vary="n")
def learn_literal_parity(X: Array, y: Array) -> list[int]:
    """Find a parity of literals that agrees with a sample which one of them labels.

    X: an m × n array of bits. y: m labels, each 0 or 1. 1 ≤ m ≤ 6,000 and 1 ≤ n ≤ 100.

    Return n + 1 bits: a, one for each column, and then the constant b, with (X @ a + b) % 2
    equal to y. If several fit, any of them will do.
    """


def _with_constant(draw: Draw) -> Draw:
    @wraps(draw)
    def drawn(rng: Rng, s: Sizes) -> tuple[Any, Array]:
        examples, bits = draw(rng, s)
        return examples, as_literals(bits, rng.integers(0, 2))

    return drawn


def _with_each_constant(draw: Draw, count: int) -> Draw:
    @wraps(draw)
    def drawn(rng: Rng, s: Sizes) -> tuple[Any, Array]:
        constant, case = divmod(s.case, count)
        examples, bits = draw(rng, s.replace(case=case))
        return examples, as_literals(bits, constant)

    return drawn


for scenario in parities.SCENARIOS:
    learn_literal_parity.scenario()(_with_constant(scenario))
for cases, count in parities.CASES:
    learn_literal_parity.cases(count)(_with_constant(cases))
for cases, count in parities.EDGE_CASES:
    learn_literal_parity.cases(2 * count)(_with_each_constant(cases, count))
learn_literal_parity.efficiency()(_with_constant(parities.large))
add_adversary(learn_literal_parity)
for worlds in (parities.many_variables, parities.one_variable_a_point):
    learn_literal_parity.worlds(1)(_with_constant(worlds))


@learn_literal_parity.cases(20)
def constant_needed(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """No row is all zeros, yet no parity without a constant fits."""
    n = rng.integers(2, 9)
    X = rng.bits((rng.integers(3, 3 * n), n))
    X[:, :2] |= ~X.any(axis=1, keepdims=True)
    X[0, :2], X[1, :2] = (1, 0), (0, 1)
    X[2] = X[0] ^ X[1]
    return X[rng.permutation(len(X))], as_literals(rng.bits(n), 1)


learn_literal_parity.hint(not_reduced)


@learn_literal_parity.hint
def no_constant(clues: Clues) -> bool:
    """Your answer never has a constant term. Negating one variable flips every label: which
    unknown of your equations can express that?"""
    return clues.always(lambda answer, X, y: not any(answer[X.shape[1] :]))


@learn_literal_parity.hint
def constant_first(clues: Clues) -> bool:
    """Your constant comes first. It belongs after the n bits of the variables."""
    return clues.fixed_by(lambda answer, X, y: answer[1:] + answer[:1])


@learn_literal_parity.hint
def wrong_constant(clues: Clues) -> bool:
    """Your n bits fit the sample, but the constant that goes with them is the other one."""
    return clues.fixed_by(lambda answer, X, y: [*answer[:-1], int(y[0] + X[0] @ answer[:-1]) % 2])


learn_literal_parity.hint(too_wide)


@learn_literal_parity.hint
def constant_guessed(clues: Clues) -> bool:
    """It goes wrong only when no row is all zeros. The constant cannot be read off one label: it
    is an unknown like the others."""
    return clues.only_when(lambda X, y: X.any(axis=1).all(), share=0.1)
