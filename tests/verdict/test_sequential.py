import math

import numpy as np
import pytest
from scipy import stats

from grader.verdict.rates import rates
from grader.verdict.sequential import Plan, success_interval

SHARES = 80


@pytest.mark.parametrize("misjudged", [0, 0.01])
@pytest.mark.parametrize(
    ("delta", "factor"),
    [(0.02, 1.5), (0.05, 1.5), (0.1, 1.5), (0.1, 2), (0.2, 1.25), (0.3, 1.5), (0.49, 2)],
)
def test_the_promises_hold_exactly(delta, factor, misjudged):
    plan = Plan(delta, SHARES, factor, misjudged * delta)
    assert 0 < SHARES * rates(plan, plan.seen_rate(1)).refuted <= 1e-6
    assert rates(plan, delta * (1 - plan.misjudged)).certified <= 0.01
    assert rates(plan, plan.seen_rate(factor)).credit <= 1e-3


def test_a_flawless_learner_needs_at_most_50_trials():
    flawless = rates(Plan(0.1, SHARES), 0.0)
    assert flawless.certified == 1
    assert flawless.mean_trials <= 50


def test_credit_falls_as_the_failure_rate_rises():
    outcomes = [rates(Plan(0.1, SHARES), rate) for rate in (0.05, 0.11, 0.125, 0.14, 0.15, 0.3, 1)]
    credits = [each.credit for each in outcomes]
    assert credits == sorted(credits, reverse=True)
    assert all(math.isclose(each.credit + each.refuted, 1) for each in outcomes)


def simulate(plan, rate, runs):
    """The test as docs/statistics.md states it, from binomial likelihoods and whole paths."""
    failures = (np.random.default_rng(7).random((runs, plan.cap)) < rate).cumsum(axis=1)
    n = np.arange(1, plan.cap + 1)[:, None]
    k = np.arange(failures.max() + 1)

    def ratio(null, mixture):
        odds = null / (1 - null)
        alternatives = [(weight, r * odds / (1 + r * odds)) for weight, r in mixture]
        with np.errstate(all="ignore"):
            base = stats.binom.logpmf(k, n, null)
            return sum(w * np.exp(stats.binom.logpmf(k, n, q) - base) for w, q in alternatives)

    delta, bad = plan.delta, plan.factor * plan.delta
    lower = [(0.8, 0), (0.1, 0.25), (0.1, 0.5)]
    r = (bad / (1 - bad)) / (delta / (1 - delta))
    higher = [(0.7, r), (0.15, 2.5 * r), (0.15, max(19 * (1 - delta) / delta, 4 * r))]
    certify = (ratio(delta, lower) >= 100) & (ratio(bad, lower) >= 1 / 8e-4)
    refute = ratio(delta, higher) >= plan.shares / 1e-6
    certified, refuted = (table[n.T - 1, failures] for table in (certify, refute))
    stopped = certified | refuted
    stopped[:, -1] = True
    at = np.arange(runs), stopped.argmax(axis=1)
    return certified[at].mean(), refuted[at].mean(), at[1] + 1


@pytest.mark.parametrize("rate", [0.2, 0.27, 0.3, 0.39, 0.6])
def test_the_exact_rates_agree_with_an_independent_simulation(rate):
    plan, runs = Plan(0.3, SHARES), 2000
    certified, refuted, trials = simulate(plan, rate, runs)
    exact = rates(plan, rate)
    for seen, chance in ((certified, exact.certified), (refuted, exact.refuted)):
        assert stats.binomtest(round(seen * runs), runs, min(chance, 1)).pvalue > 1e-4
    assert abs(trials.mean() - exact.mean_trials) <= 4 * trials.std() / math.sqrt(runs) + 1


def test_next_stop_is_the_first_count_that_can_certify():
    plan = Plan(0.1, SHARES)
    for failures in range(20):
        stop = plan.next_stop(failures, failures)
        assert plan.verdict(stop, failures) == "certified"
        assert plan.verdict(stop - 1, failures) != "certified"


def test_the_interval_agrees_with_the_verdict():
    plan = Plan(0.1, SHARES)
    assert success_interval(plan, plan.next_stop(0, 0), 0)[0] >= 0.9
    assert success_interval(plan, 10, 10)[1] < 0.9
    low, high = success_interval(plan, plan.cap, plan.cap // 10)
    assert 0.85 < low < 0.9 < high < 0.95


def test_the_interval_holds_even_when_stopping_at_the_worst_moment():
    plan, rate, rng = Plan(0.1, SHARES), 0.2, np.random.default_rng(1)
    paths = (rng.random((600, 100)) < rate).cumsum(axis=1).tolist()
    missed = sum(
        any(
            not (interval := success_interval(plan, n, k))[0] <= 1 - rate <= interval[1]
            for n, k in enumerate(path, 1)
        )
        for path in paths
    )
    assert missed <= 0.02 * len(paths)


@pytest.mark.parametrize("arguments", [(0,), (0.5,), (0.1, 1, 1.0)])
def test_an_impossible_plan_is_refused(arguments):
    with pytest.raises(ValueError):
        Plan(*arguments)
