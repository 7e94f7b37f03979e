"""Parities, and distributions on which they are hard to learn. A parity is a vector of n bits."""

import numpy as np

from grader import Array, Concepts, Rng, Sizes, World, answers, distributions

from .rows import early_row

Product = distributions.Product


def label(bits: Array, X: Array) -> Array:
    return np.asarray(X @ bits & 1)


def error(bits: Array, target: Array, distribution: Product) -> float:
    """The two differ where the parity of their difference is odd: (1 − E[(−1)^parity]) / 2."""
    return (1 - distribution.expectation(if_zero=1.0, if_one=1.0 - 2 * (bits ^ target))) / 2


PARITIES = Concepts(
    label=label,
    read=lambda answer, X, y: answers.integers(answer, 0, 1, X.shape[1]),
    error=error,
    show=lambda bits: " ⊕ ".join(f"x{i + 1}" for i in np.flatnonzero(bits)) or "always 0",
    axes=("rows variables", "variables"),
)


def uniform(rng: Rng, s: Sizes) -> tuple[Product, Array]:
    """Fair bits, so the equations almost surely have one solution."""
    return Product(np.full(s.n, 0.5)), rng.bits(s.n)


def sparse(rng: Rng, s: Sizes) -> tuple[Product, Array]:
    """Most bits are 0, so each equation says little, and any first few leave much undecided."""
    return Product(rng.uniform(0, min(1, 2.5 / s.n), size=s.n)), rng.bits(s.n)


def stuck_bits(rng: Rng, s: Sizes) -> tuple[Product, Array]:
    """Some variables are always 0 and some always 1, so there are columns without a pivot."""
    return Product(rng.integers(0, 3, size=s.n) / 2), rng.bits(s.n)


def low_rank(rng: Rng, s: Sizes) -> tuple[Product, Array]:
    """Fewer distinct examples than variables, so many parities fit and many variables are free."""
    points = rng.bits((s.n // 2 + 1, s.n))
    return Product(points, rng.uniform(0.2, 1, size=len(points))), rng.bits(s.n)


def rare_equations(rng: Rng, s: Sizes) -> tuple[Product, Array]:
    """One example comes up most of the time. The informative ones are rare, and together weigh
    several times ε, so a learner that skips examples misses too many."""
    rare = min(0.9, 5 * s.eps)
    return Product(rng.bits((s.n, s.n)), [1 - rare] + [rare / s.n] * (s.n - 1)), rng.bits(s.n)


SCENARIOS = (uniform, sparse, stuck_bits, low_rank, rare_equations)


def few_equations(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """No more equations than unknowns."""
    n = rng.integers(2, 13)
    return rng.bits((rng.integers(1, n + 1), n)), rng.bits(n)


def dependent_rows(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Rows that are sums of other rows mod 2, with zero rows and equal columns among them."""
    n = rng.integers(3, 11)
    rank = rng.integers(1, n)
    return rng.bits((rng.integers(3, 2 * n), rank)) @ rng.bits((rank, n)) & 1, rng.bits(n)


def late_rank(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Hundreds or thousands of rows, where a few, first, last or in between, settle what the
    others leave open."""
    m = (150, 600, 1100, 5200)[s.case % 4] + rng.integers(0, 9)
    X = np.zeros((m, 5), dtype=np.int64)
    X[:, :2] = rng.bits((m, 2))
    X[[0, rng.integers(1, m - 1), -1], [2, 3, 4]] = 1
    # Half the cases need a 1 in each of those places and half a 0, whatever free variables get.
    target = np.concatenate([rng.bits(2), np.full(3, s.case // 4 % 2)])
    order = rng.permutation(5)
    return X[:, order], target[order]


def wide(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """More variables than a 64-bit number has bits."""
    n = rng.integers(65, 73)
    X = rng.bits(((6, 12, 24, n + 5)[s.case % 4], n))
    # Some rows live wholly beyond the first 64 columns, and some before the last 64.
    X[: len(X) // 3, :64] = 0
    X[len(X) // 3 : 2 * len(X) // 3, -64:] = 0
    return X[rng.permutation(len(X))], rng.bits(n)


def extremes(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """The fewest and the most rows and variables. The last variable is 1 in just one row."""
    m, n = ((1, 1), (1, 100), (6000, 1), (6000, 2), (8, 100))[s.case % 5]
    X, target = rng.bits((m, n)), rng.bits(n)
    X[:, -1] = 0
    X[-1 if s.case < 10 else early_row(m), -1] = 1
    target[-1] = s.case % 2
    return X, target


def word_sized(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Rows that only just fit in a machine integer or a float, or only just do not. The first and
    the last variable are both needed."""
    n = (30, 31, 32, 33, 52, 53, 54, 62, 63, 64)[s.case]
    X, target = rng.bits((8, n)), rng.bits(n)
    X[[2, 4, 6]] = 0
    X[2, 0] = X[4, -1] = target[0] = target[-1] = 1
    return X, target


def distinct_rows(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Over a thousand rows, no two alike, of which one alone says anything about one variable."""
    numbers = np.insert(rng.permutation(1024), (1024, rng.integers(512, 1024))[s.case // 2], 1024)
    target = rng.bits(11)
    target[0] = s.case % 2
    return numbers[:, None] >> np.arange(10, -1, -1) & 1, target


def large(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """100 variables and 160 rows: there are 2¹⁰⁰ parities."""
    return rng.bits((160, 100)), rng.bits(100)


CASES = ((few_equations, 30), (dependent_rows, 30), (late_rank, 8), (wide, 8))
EDGE_CASES = ((extremes, 20), (word_sized, 10), (distinct_rows, 4))


def many_variables(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """A few points that differ only in their first and last variables, over 64 places apart."""
    X = np.zeros((6, 68), dtype=np.int64)
    X[:, [0, 1, 2, -3, -2, -1]] = np.eye(6, dtype=np.int64)
    X[0, -1] = 1
    return X, rng.bits(68) | X[0]


def one_variable_a_point(rng: Rng, s: Sizes) -> tuple[Array, Array]:
    """Each of 70 variables has a point to itself, so no equation says anything of another."""
    return np.eye(70, dtype=np.int64), rng.coins(0.9, 70)


def late_pivots(rng: Rng, s: Sizes) -> World:
    """Three common points have ten equal columns each, and each of the other 30 columns has a rare
    equation to itself."""
    X = np.eye(33, dtype=np.int64).repeat([10] * 3 + [1] * 30, axis=1)
    return World((X, rng.bits(60) | X[3:].sum(axis=0)), [135] * 3 + [1] * 30)
