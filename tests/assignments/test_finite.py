"""finite's closed forms against enumeration, and what its mistakes cost."""

import itertools
import math

import numpy as np
import pytest
from support import COURSE, REFERENCE, graded

from assignments.finite import disjunctions, erm, parities
from grader import Rng
from grader.course.known import mistakes
from grader.theory.distributions import Product

CORE = ("elim", "parity", "erm", "sample-size")


def random_mixture(rng):
    n, parts = rng.integers(1, 6), rng.integers(1, 4)
    p = np.clip(rng.uniform(-0.3, 1.3, size=(parts, n)), 0, 1)
    return n, Product(p, rng.uniform(0.1, 1, size=parts))


def enumerated(mixture, differ):
    return sum(
        weight * math.prod(q if bit else 1 - q for q, bit in zip(p, x, strict=True))
        for weight, p in zip(mixture.weights, mixture.p, strict=True)
        for x in itertools.product((0, 1), repeat=len(p))
        if differ(x)
    )


def test_the_error_of_a_disjunction_equals_enumeration():
    rng = Rng(b"disjunctions")

    def value(literals, x):
        return any(literals[i, 0] if bit else literals[i, 1] for i, bit in enumerate(x))

    for _ in range(300):
        n, mixture = random_mixture(rng)
        h, c = rng.coins(0.3, (n, 2)), rng.coins(0.3, (n, 2))
        expected = enumerated(mixture, lambda x, h=h, c=c: value(h, x) != value(c, x))
        assert disjunctions.error(h, c, mixture) == pytest.approx(expected, abs=1e-13)
        X = rng.bits((4, n))
        assert list(disjunctions.label(h, X)) == [value(h, x) for x in X]


def test_the_error_of_a_parity_equals_enumeration():
    rng = Rng(b"parities")
    for _ in range(300):
        n, mixture = random_mixture(rng)
        h, c = rng.bits(n), rng.bits(n)
        expected = enumerated(mixture, lambda x, h=h, c=c: h @ x % 2 != c @ x % 2)
        assert parities.error(h, c, mixture) == pytest.approx(expected, abs=1e-13)


def test_the_errors_of_a_table_equal_enumeration():
    rng = Rng(b"tables")
    for _ in range(100):
        H, weights, ones = rng.bits((3, 4)), rng.uniform(size=4), rng.uniform(size=4)
        expected = [
            sum(weights[x] * (1 - ones[x] if row[x] else ones[x]) for x in range(4)) for row in H
        ]
        assert erm.true_errors(H, weights, ones) == pytest.approx(expected, abs=1e-13)


def test_trials_use_the_lectures_sample_sizes(sandbox):
    result = graded(sandbox, REFERENCE, "elim,parity,erm", kinds={"pac"})
    sizes = {c.problem: {s.examples for s in c.outcome.scenarios} for c in result.checks}
    assert sizes == {"elim": {243}, "parity": {162}, "erm": {65, 1431}}


@pytest.mark.parametrize("problem", CORE)
def test_a_mistake_costs_its_own_problem_and_no_other(sandbox, problem):
    for known in (each for each in mistakes(COURSE, "finite") if each.problem == problem):
        source = REFERENCE + known.path.read_text()
        result = graded(sandbox, source, ",".join(CORE), kinds={"exact"})
        assert {c.problem for c in result.checks if c.score < c.points} == {problem}, known.path
        example = next(c for c in result.checks if c.problem == problem).outcome.evidence.example
        # The others go wrong only on large inputs.
        large = ("byte", "fifty", "thousand", "64", "round", "9999", "distinct_rows", "table")
        if not any(word in known.path.stem for word in large):
            assert example.shape.get("rows", 0) <= 6, known.path
            assert example.shape.get("variables", 0) <= 4, known.path


def test_a_long_counterexample_shows_its_odd_row(sandbox):
    source = (COURSE.reference / "finite/mistakes/elim/first_fifty_rows.py").read_text()
    example = graded(sandbox, source, "elim", kinds={"exact"}).checks[0].outcome.evidence.example
    assert [row[0] for row in example.tables[0].rows] == ["0-49", "50"]
