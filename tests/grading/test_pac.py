"""Verdicts on learners rigged to fail at known rates, through real processes."""

import numpy as np
import pytest
from support import ROOT, submission

from grader import Concepts, Problem, Sizes, Trial, answers, bounds, distributions
from grader.grading.assignment import Assignment
from grader.grading.checks.pac import PacCheck
from grader.grading.concepts import holdout_size
from grader.grading.draws import Draws
from grader.grading.grade import grade

ONE_ROW = bounds.Bound("one example", lambda s: 1)


def outcome(sandbox, problem, source, secret="secret", **options):
    sizes = Sizes(eps=0.1, delta=0.1)
    check = PacCheck(name="p", title="P", problem=problem, sizes=sizes, sharing=16, **options)
    assignment = Assignment(name="a", title="A", checks=[check], source=ROOT / "tests")
    return grade(assignment, submission(source), sandbox, Draws("a", secret)).checks[0].outcome


def own_error(scenarios=1):
    """The learner's answer is its error. It is told which scenario it is in."""
    problem = Problem("Rigged")

    @problem.function(read=lambda answer, which: answers.number(answer), bound=ONE_ROW)
    def learn(which): ...

    for which in range(scenarios):

        def draw(rng, s, which=which):
            """Anything."""
            return Trial((which,), lambda error: error)

        draw.__name__ = f"scenario_{which}"
        learn.scenario()(draw)
    return problem


def failing(rate):
    return f"import random\ndef learn(which): return random.random() < {rate}"


@pytest.mark.parametrize(
    ("rate", "verdict", "credit"),
    [
        (0, "certified", 1),
        (0.05, "certified", 1),
        (0.1, "borderline", 1),
        (0.15, "refuted", 0),
        (1, "refuted", 0),
    ],
)
def test_a_known_failure_rate_gets_its_verdict(sandbox, rate, verdict, credit):
    for secret in ("one", "two"):
        found = outcome(sandbox, own_error(), failing(rate), secret)
        (scenario,) = found.scenarios
        assert (scenario.verdict, found.credit) == (verdict, credit)
        assert scenario.interval[0] <= 1 - rate <= scenario.interval[1]
        assert sum(scenario.error_bins) == scenario.trials
        assert sum(scenario.error_bins[4:]) == scenario.failures


def test_scenarios_are_never_averaged(sandbox):
    found = outcome(sandbox, own_error(5), failing("0.2 * (which == 3)"))
    assert [each.credited for each in found.scenarios] == [True, True, True, False, True]
    assert found.credit == 0


@pytest.mark.parametrize(("error", "credit"), [(0.1 + 1e-13, 1), (0.1 + 1e-11, 0)])
def test_an_error_at_eps_is_a_success(sandbox, error, credit):
    assert outcome(sandbox, own_error(), f"def learn(which): return {error}").credit == credit


@pytest.mark.parametrize(("trouble", "kind"), [("1 / 0", "crash"), ("'text'", "invalid")])
def test_one_crash_is_not_an_allowed_failure(sandbox, trouble, kind):
    source = f"""
        calls = []
        def learn(which):
            calls.append(1)
            return {trouble} if len(calls) == 30 else 0
    """
    (scenario,) = outcome(sandbox, own_error(), source).scenarios
    assert (scenario.verdict, scenario.failure, scenario.trials) == (None, kind, 29)


def test_running_out_of_time_is_never_borderline(sandbox):
    source = "import random\ndef learn(which): sum(range(50_000)); return random.random() < 0.1"
    found = outcome(sandbox, own_error(), source, cpu_seconds=0.3)
    assert (found.credit, found.scenarios[0].verdict) == (0, None)
    assert found.failure_kinds == {"timeout"}


def test_only_certified_learners_reach_the_leaderboard(sandbox):
    assert outcome(sandbox, own_error(), failing(0), leaderboard=True).leaderboard
    assert not outcome(sandbox, own_error(), failing(0.1), "one", leaderboard=True).leaderboard
    assert not outcome(sandbox, own_error(), failing(0)).leaderboard


class Uniform:
    def sample(self, rng, m):
        return rng.uniform(size=m)


@pytest.mark.parametrize(
    ("distribution", "tolerance"),
    [(Uniform(), 0.05), (distributions.Finite(np.arange(100) / 100 + 0.005), 0)],
)
@pytest.mark.parametrize(("error", "credit"), [(0.1, 1), (0.151, 0)])
@pytest.mark.parametrize("predictor", ["lambda X: X > T", "Model()"])
def test_a_predictor_is_judged_within_the_stated_tolerance(
    sandbox, distribution, tolerance, error, credit, predictor
):
    problem = Problem("Thresholds")

    @problem.learner(Concepts(label=lambda t, X: t < X), ONE_ROW)
    def learn(X, y): ...

    @learn.scenario()
    def middle(rng, s):
        """The threshold is a half."""
        return distribution, 0.5

    source = f"""
        T = {0.5 + error}
        class Model:
            def predict(self, X): return [int(x > T) for x in X]
        def learn(X, y): return {predictor}
    """
    found = outcome(sandbox, problem, source)
    assert (found.credit, found.scenarios[0].tolerance) == (credit, tolerance)


def test_a_holdout_misjudges_at_most_one_trial_in_a_hundred_deltas():
    from scipy.stats import binom

    for eps, delta in ((0.1, 0.1), (0.02, 0.3), (0.45, 0.01)):
        n = holdout_size(eps, delta, eps / 2)
        line = np.floor(1.25 * eps * n)
        assert max(binom.sf(line, n, eps), binom.cdf(line, n, 1.5 * eps)) <= delta / 100


def test_a_sampler_that_raises_is_the_authors_fault(sandbox):
    problem = own_error()

    @problem.tasks[0].scenario()
    def broken(rng, s):
        """Broken."""
        return {}["oops"]

    found = outcome(sandbox, problem, failing(0))
    assert (found.status, found.fault.whose) == ("not graded", "author")
    assert f"test_pac.py, line {broken.__code__.co_firstlineno + 3}" in found.fault.detail
