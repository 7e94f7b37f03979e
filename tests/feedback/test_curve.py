import pytest

from grader.errors import InputError
from grader.grading.checks.pac import PacCheck
from grader.grading.curve import measure
from grader.grading.draws import Draws
from grader.grading.problem import Problem
from grader.grading.task import Trial
from grader.sandbox.local import LocalStudent
from grader.theory.bounds import Bound, Sizes

problem = Problem("The answer is its own error")


@problem.function(read=lambda answer, m: answer, bound=Bound("m = 8/ε", lambda s: 8 / s.eps))
def learner(m):
    """Return an error."""


@learner.scenario()
def told(rng, s):
    """The learner is told the sample size."""
    return Trial((s.m,), lambda error: error)


CHECK = PacCheck(name="own", title="Own", problem=problem, sizes=Sizes(eps=0.125, delta=0.1))


def curve_of(function, secret=None):
    return measure(
        CHECK, *CHECK.scenarios[0], LocalStudent(learner=function), Draws("own", secret), 10
    )


@pytest.mark.parametrize(
    ("needed", "reached"), [(1, 1), (11, 11), (48, 48), (64, 64), (100, 104), (300, None)]
)
def test_it_closes_in_on_the_size_that_is_needed(needed, reached):
    curve = curve_of(lambda m: 0.125 * needed / m)
    assert (curve.bound, curve.reached) == (64, reached)
    assert all(point.median == 0.125 * needed / point.examples for point in curve.points)
    assert all(examples * eps == pytest.approx(8) for examples, eps in curve.promise)


def test_luck_at_a_small_size_does_not_count():
    assert curve_of(lambda m: 0.0 if m == 2 or m >= 32 else 1.0).reached == 32


@pytest.mark.parametrize(("bad", "quantile", "reached"), [(1, 0.0, 1), (2, 1.0, None)])
def test_a_delta_share_of_the_trials_may_fail(bad, quantile, reached):
    errors = iter(([1.0] * bad + [0.0] * (10 - bad)) * 20)
    curve = curve_of(lambda m: next(errors))
    assert {(point.failures, point.quantile) for point in curve.points} == {(bad, quantile)}
    assert curve.reached == reached


def test_hidden_draws_are_refused():
    with pytest.raises(InputError, match="public"):
        curve_of(lambda m: 0.0, "a secret")
