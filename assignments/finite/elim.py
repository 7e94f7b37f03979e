"""Learning disjunctions with ELIM."""

import numpy as np

from grader import Array, Clues, Problem, Rng, Sizes, World, Wrong

from .bit_worlds import WIDEST, add_adversary
from .disjunctions import BOUND, DISJUNCTIONS, SCENARIOS, random_target, satisfying

problem = Problem("Disjunctions by elimination", n=20)


def verify(literals: Array, X: Array, y: Array) -> None:
    negatives = X[y == 0]
    ones = negatives.sum(axis=0)
    times_true = np.array([ones, len(negatives) - ones]).T
    mismatch = (times_true == 0) != literals
    if not mismatch.any():
        return
    variable, negated = np.argwhere(mismatch)[0]
    number = f"{'-' * negated}{variable + 1}"
    name = f"{number} ({'¬' * negated}x{variable + 1}, column {variable})"
    if not literals[variable, negated]:
        raise Wrong(f"Literal {name} is missing, but no negative example makes it true.")
    row = np.flatnonzero((y == 0) & (X[:, variable] != negated))[0]
    raise Wrong(f"Literal {name} was kept, but it is true on row {row}, whose label is 0.")


@problem.learner(DISJUNCTIONS, BOUND, verify=verify, vary="n")
def elim(X: Array, y: Array) -> list[int]:
    """Run ELIM on a sample that some disjunction labels.

    X: an m × n array of bits; column 0 is x1. y: m labels, each 0 or 1.
    1 ≤ m ≤ 6,000 and 1 ≤ n ≤ 300.

    Return every literal that ELIM keeps, counting from 1: 3 is x3 and -3 is ¬x3.
    Both may be present. No literals at all means "always false".
    """


for scenario in SCENARIOS:
    elim.scenario()(scenario)


def _sample(rng: Rng, m: int, n: int, size: int) -> tuple[Array, Array]:
    """About half the rows are negative, and many wrong literals are true on few of them."""
    target = random_target(rng, n, size)
    elsewhere = abs(rng.bits(n) - rng.uniform(0, min(0.5, 6 / m), size=n))
    return rng.coins(satisfying(target, 0.7 / max(size, 1), elsewhere), (m, n)), target


@elim.cases(16)
def no_negatives(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Every label is 1, so nothing can be eliminated."""
    n = rng.integers(1, 7)
    target = random_target(rng, n, 1)
    return rng.coins(satisfying(target, 1.0, np.full(n, 0.5)), (rng.integers(1, 9), n)), target


@elim.cases(16)
def always_false(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """The target has no literals, and often none survives."""
    n = rng.integers(1, 7)
    return rng.bits((rng.integers(1, 20), n)), random_target(rng, n, 0)


@elim.cases(16)
def square(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """As many rows as variables."""
    n = rng.integers(2, 13)
    return _sample(rng, n, n, rng.integers(1, n + 1))


@elim.cases(12)
def wide(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """More variables than a 64-bit number has bits."""
    return _sample(rng, rng.integers(2, 40), (65, 70, 130, 260)[s.case % 4], rng.integers(1, 12))


@elim.cases(8)
def tall(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Hundreds or thousands of rows, some of which alone rule out a literal."""
    if s.case < 2:  # Exactly 256 or 512 negative rows agree, so a count kept in a byte reads 0.
        return np.tile(rng.bits(3), (256 << s.case, 1)), random_target(rng, 3, 0)
    if s.case < 5:
        return _sample(rng, rng.integers(500, 2000), 10, 1)
    X = np.tile(rng.bits(4), ((130, 1100, 5200)[s.case % 3] + rng.integers(0, 9), 1))
    X[[0, rng.integers(1, len(X) - 1), -1], [0, 1, 2]] ^= 1
    return X, random_target(rng, 4, 0)


@elim.cases(20)
def extremes(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """The fewest and the most rows and variables. Only the very last bit sets the last row apart
    from the others, which are all negative or all positive."""
    m, n = ((1, 1), (1, 300), (6000, 1), (6000, 3), (8, 300))[s.case % 5]
    last_bit = s.case % 2
    X = np.tile(rng.bits(n), (m, 1))
    X[:, -1] = 1 - last_bit
    X[-1, -1] = last_bit
    target = np.zeros((n, 2), dtype=np.int64)
    target[-1, last_bit] = s.case // 10
    return X, target


@elim.efficiency()
def large(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """200 variables and 600 rows: there are 3²⁰⁰ disjunctions."""
    return _sample(rng, 600, 200, 30)


add_adversary(elim)


@elim.worlds(1)
def many_variables(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Two points differ in one variable, beyond the 64 that a machine word has room for."""
    X, target = np.tile(rng.bits(WIDEST), (2, 1)), random_target(rng, WIDEST, 0)
    X[:, [0, -1]], X[:, [1, -2]], X[:, -3] = 1, 0, (1, 0)
    target[-3, 0] = 1
    return X, target


@elim.worlds(1)
def rare_witnesses(rng: Rng, s: Sizes) -> World:
    """Each wrong literal is exposed by a point of its own, which weighs 1/200."""
    X = np.eye(WIDEST + 1, WIDEST, -1, dtype=np.int64) ^ rng.bits(WIDEST)
    return World((X, random_target(rng, WIDEST, 0)), [200 - WIDEST] + [1] * WIDEST)


@elim.worlds(2)
def counts_past_a_byte(rng: Rng, s: Sizes) -> World:
    """Every literal is true on about 512 of the 529 examples, or on the rest."""
    X = rng.uniform(size=(62, 46)).argsort(axis=0, kind="stable") >= 2
    return World((X ^ rng.bits(46), random_target(rng, 46, 0)), np.ones(62))


@elim.hint
def flipped(clues: Clues) -> bool:
    """Every literal has the opposite sign. Work through one negative example: which literals does
    it rule out, those that it makes true or those that it makes false?"""
    return clues.fixed_by(lambda answer, X, y: [-literal for literal in answer])


@elim.hint
def from_zero(clues: Clues) -> bool:
    """Your variables are numbered from 0. Literals count from 1, since 0 has no negative."""
    return (
        clues.always(lambda answer, X, y: all(abs(literal) < X.shape[1] for literal in answer))
        and clues.fails_with("0 is not a literal", "Literal")
        and any(0 in each for each in clues.answers)
    )


@elim.hint
def wrong_examples(clues: Clues) -> bool:
    """You eliminate on the positive examples. Which label proves that a literal is not in the
    target?"""
    return clues.right_for(lambda X, y: (X, 1 - y)) or clues.right_for(lambda X, y: (X, 0 * y))


@elim.hint
def no_negative_examples(clues: Clues) -> bool:
    """It goes wrong only when no example is negative. What is left if nothing is eliminated?"""
    return clues.only_when(lambda X, y: y.all(), share=0.9)


@elim.hint
def one_sign(clues: Clues) -> bool:
    """You never return a negated literal. ELIM starts from both literals of every variable."""
    return clues.always(lambda answer, X, y: all(literal > 0 for literal in answer)) and any(
        clues.answers
    )


@elim.hint
def too_wide(clues: Clues) -> bool:
    """It goes wrong only with many variables. Do you pack a row into a fixed-width number?"""
    return clues.only_when(lambda X, y: X.shape[1] > 32, share=0.25)
