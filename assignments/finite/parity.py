"""Learning parities by solving linear equations mod 2."""

from typing import Any

import numpy as np

from grader import Array, Clues, Problem, bounds

from .bit_worlds import add_adversary
from .parities import (
    CASES,
    EDGE_CASES,
    PARITIES,
    SCENARIOS,
    large,
    late_pivots,
    many_variables,
    one_variable_a_point,
)

problem = Problem("Parities", n=20)


@problem.learner(PARITIES, bounds.realizable(lambda s: 2**s.n), vary="n")
def learn_parity(X: Array, y: Array) -> list[int]:
    """Find a parity that agrees with a sample which some parity labels.

    X: an m × n array of bits. y: m labels, each 0 or 1. 1 ≤ m ≤ 6,000 and 1 ≤ n ≤ 100.

    Return n bits a with (X @ a) % 2 equal to y. If several fit, any of them will do.
    """


for scenario in SCENARIOS:
    learn_parity.scenario()(scenario)
for cases, count in CASES + EDGE_CASES:
    learn_parity.cases(count)(cases)
learn_parity.efficiency()(large)
add_adversary(learn_parity)
learn_parity.worlds(1)(many_variables)
learn_parity.worlds(1)(one_variable_a_point)
learn_parity.worlds(3)(late_pivots)


def _has_free_variable(X: Array, y: Array) -> bool:
    """Whether some non-zero parity is 0 on every row. Decided by search, for small n only."""
    m, n = X.shape
    if m < n or n > 10:
        return True
    candidates = np.arange(1, 2**n)[:, None] >> np.arange(n) & 1
    rows = np.unique(X @ (1 << np.arange(n)))[:, None] >> np.arange(n) & 1
    return bool((~(candidates @ rows.T & 1).any(axis=1)).any())


def _near_least_squares(answer: Any, X: Array, y: Array) -> bool:
    if X.size > 400:
        return True
    real = np.linalg.lstsq(X, y, rcond=None)[0]
    gap = (np.array(answer) - real) % 2
    return bool((np.minimum(gap, 2 - gap) < 0.51).all() or (abs(answer - real) < 1).all())


@learn_parity.hint
def not_reduced(clues: Clues) -> bool:
    """Your answer is right mod 2, but its entries are not all 0 or 1."""
    return clues.fixed_by(lambda answer, X, y: [entry % 2 for entry in answer])


@learn_parity.hint
def reversed_bits(clues: Clues) -> bool:
    """Your bits come out in reverse order. Entry i belongs to column i of X."""
    return clues.fixed_by(lambda answer, X, y: answer[::-1])


@learn_parity.hint
def positions(clues: Clues) -> bool:
    """You return the numbers of the variables in the parity. Return one bit for each variable."""
    return any(
        clues.fixed_by(
            lambda answer, X, y, first=first: [i + first in answer for i in range(X.shape[1])]
        )
        for first in (0, 1)
    )


@learn_parity.hint
def over_the_reals(clues: Clues) -> bool:
    """You solve the equations over the real numbers. Here 1 + 1 = 0."""
    return clues.fails_with("LinAlgError", share=0.2) or clues.always(_near_least_squares)


@learn_parity.hint
def too_wide(clues: Clues) -> bool:
    """It goes wrong only with many variables. Do you pack a row into a fixed-width number?"""
    return clues.only_when(lambda X, y: X.shape[1] > 32, share=0.25)


@learn_parity.hint
def first_rows_only(clues: Clues) -> bool:
    """Your answer fits the first n rows, but not later ones. The first n may be dependent."""
    return clues.right_for(lambda X, y: (X[: X.shape[1]], y[: X.shape[1]]))


@learn_parity.hint
def missing_pivot(clues: Clues) -> bool:
    """It goes wrong only when several parities fit the sample. What does your elimination do
    with a column that has no pivot, or when the rows run out?"""
    return clues.only_when(_has_free_variable, share=0.1)
