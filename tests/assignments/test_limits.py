"""The exact judges of `limits`, against enumeration and numerical integration."""

import itertools
import math
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, stats

from assignments.limits import (
    break_proof,
    memoriser,
    net,
    no_free_lunch,
    representative,
    sigma_algebra,
    spike_and_slab,
    two_concepts,
)
from grader import Rng, Sizes, Wrong


def streams(count):
    return (Rng(b"limits %d" % seed) for seed in range(count))


def weights_with_zeros(rng, count):
    counts = rng.integers(0, 5, size=count)
    counts[rng.integers(0, count)] += 1
    return counts / counts.sum()


def samples(weights, m):
    for sample in itertools.product(range(len(weights)), repeat=m):
        yield list(sample), math.prod(weights[x] for x in sample)


def passes(verify, *arguments):
    try:
        verify(*arguments)
    except Wrong:
        return False
    return True


def test_the_best_learners_error_matches_enumeration():
    for rng in streams(60):
        size, count, m = rng.integers(1, 6), rng.integers(1, 9), rng.integers(1, 4)
        weights, prior = weights_with_zeros(rng, size), weights_with_zeros(rng, count)
        targets = rng.bits((count, size))
        expected = 0
        for sample, chance in samples(weights, m):
            posteriors = defaultdict(lambda size=size: np.zeros((2, size)))
            for target, probability in zip(targets, prior, strict=True):
                posteriors[tuple(target[sample])][target, np.arange(size)] += probability
            expected += chance * sum(each.min(axis=0) @ weights for each in posteriors.values())
        found = no_free_lunch.best_error(no_free_lunch.Instance(weights, targets, prior), m)
        assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("size", [2, 4, 6, 8, 10])
def test_a_uniform_prior_costs_half_of_the_unseen_weight(size):
    targets = list(map(list, itertools.product([0, 1], repeat=size)))
    instance = no_free_lunch.read([[1 / size] * size, targets, [0.5**size] * 2**size], size)
    expected = (1 - 1 / size) ** (size // 2) / 2
    assert no_free_lunch.best_error(instance, size // 2) == pytest.approx(expected, abs=1e-11)


def test_two_concepts_match_a_search_over_hypotheses_and_samples():
    outcomes = set()
    for rng in streams(150):
        size, m = rng.integers(1, 6), rng.integers(1, 4)
        counts = np.bincount(rng.integers(0, size, size=10), minlength=size)
        concepts, tenths = rng.bits((2, size)), rng.integers(1, 5)
        instance = two_concepts.Instance(counts / 10, *concepts)
        good = {
            h: (concepts != h) @ counts <= tenths for h in itertools.product([0, 1], repeat=size)
        }
        found = two_concepts.compromise(instance, tenths / 10)
        outcomes.add(found is None)
        if found is not None:
            assert good[tuple(found)].all()
            continue
        assert not any(each.all() for each in good.values())
        failure = 0
        for sample, chance in samples(instance.weights, m):
            for labels in {tuple(concept[sample]) for concept in concepts}:
                possible = (concepts[:, sample] == labels).all(axis=1)
                failure += chance * min((possible & ~each).sum() for each in good.values()) / 2
        assert two_concepts.least_failure(instance.disagreement, m) == pytest.approx(failure)
    assert outcomes == {True, False}


def random_rule(rng, points, target):
    lows = {-math.inf, *points[points < target].tolist()}
    highs = {math.inf, *points[points >= target].tolist()}
    options = [-math.inf, *(np.arange(17) / 16).tolist(), math.inf]
    return {
        (low, high): rng.choice([t for t in options if (low < t or low < 0) and t <= high])
        for low in sorted(lows)
        for high in sorted(highs)
    }


def test_a_rules_failure_probability_matches_enumeration():
    failures = []
    for rng in streams(120):
        size, m, tenths = rng.integers(1, 6), rng.integers(1, 5), rng.integers(1, 4)
        points, target = rng.integers(0, 9, size=size) / 8, rng.integers(0, 9) / 8
        counts = np.bincount(rng.integers(0, size, size=10), minlength=size)
        rule = random_rule(rng, points, target)
        expected = 0
        for sample, chance in samples(counts / 10, m):
            x = points[sample]
            theta = rule[x[x < target].max(initial=-math.inf), x[x >= target].min(initial=math.inf)]
            expected += chance * (counts @ ((points >= theta) != (points >= target)) > tenths)
        entries = [[*bracket, theta] for bracket, theta in rule.items()]
        instance = break_proof.read([points.tolist(), (counts / 10).tolist(), target, entries])
        failures.append(break_proof.failure_probability(instance, tenths / 10, m))
        assert failures[-1] == pytest.approx(expected, abs=1e-12)
    assert sum(failure > 0.01 for failure in failures) > 20


def test_the_memorisers_judge_matches_a_fine_grid():
    cells, grid = (np.arange(64) + 0.5) / 64, np.arange(65) / 64
    verdicts = []
    for rng in streams(300):
        x, target = rng.integers(0, 17, size=rng.integers(1, 4)) / 16, rng.uniform()
        y = (x >= target).astype(np.int64)
        pairs = (rng.integers(-2, 19, size=(rng.integers(0, 4), 2)) / 16).tolist()
        pairs += [[point, point] for point in x[y == 1].tolist()]

        def says_one(points, pairs=pairs):
            return np.array([any(a <= point <= b for a, b in pairs) for point in points])

        intervals = memoriser.read(pairs)
        errors = (says_one(cells) != (cells >= grid[:, None])).mean(axis=1)
        assert (memoriser.predictions(intervals, grid) == says_one(grid)).all()
        assert memoriser.true_errors(intervals, grid) == pytest.approx(errors)
        possible = (grid >= x[y == 0].max(initial=0)) & (grid <= x[y == 1].min(initial=1))
        useless = (errors >= np.minimum(grid, 1 - grid))[possible].all()
        verdicts.append(passes(memoriser.verify, intervals, x, y))
        assert verdicts[-1] == (useless and (says_one(x) == y).all())
    assert 50 < sum(verdicts) < 250


def test_gap_masses_match_exact_fractions():
    for rng in streams(200):
        pieces = np.sort(rng.integers(0, 11, size=2 * rng.integers(1, 6))).reshape(-1, 2)
        mass = weights_with_zeros(rng, len(pieces))
        cuts = sorted({0, 20, *rng.integers(0, 21, size=rng.integers(0, 7)).tolist()})
        expected = [
            sum(
                weight
                * (
                    Fraction(max(0, min(b, high) - max(a, low)), high - low)
                    if low < high
                    else a < low < b
                )
                for (low, high), weight in zip((2 * pieces).tolist(), mass.tolist(), strict=True)
            )
            for a, b in itertools.pairwise(cuts)
        ]
        found = net.gap_masses(net.read([cut / 20 for cut in cuts]), *pieces.T / 10, mass)
        assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("offset", "valid"), [(1e-10, True), (-1e-10, True), (1e-8, False)])
def test_a_cut_holds_an_atom_only_within_rounding(offset, valid):
    atom = np.array([0.3])
    assert passes(net.verify, net.read([0.3 + offset]), atom, atom, np.ones(1), 0.1) == valid


def test_every_family_on_three_outcomes_is_judged_by_its_atoms():
    rows = np.array(list(itertools.product([0, 1], repeat=3)))
    algebras = 0
    for chosen in itertools.islice(itertools.product([False, True], repeat=8), 1, None):
        events = rows[list(chosen)]
        expected = len(events) == 2 ** len(set(map(tuple, events.T)))
        assert (sigma_algebra.not_an_algebra(events) is None) == expected
        algebras += expected
    assert algebras == 5  # One for each partition of three things.


def test_the_axioms_hold_just_for_sums_of_probabilities():
    events = np.array(list(itertools.product([0, 1], repeat=2)))
    for chances in itertools.product([-0.5, 0, 0.5, 1, 1.5], repeat=4):
        expected = any(list(chances) == [0, p, 1 - p, 1] for p in (0, 0.5, 1))
        assert (sigma_algebra.broken_axiom(events, np.array(chances)) is None) == expected


def test_representative_cases_are_decided_as_exact_fractions_decide_them():
    task = representative.is_representative
    for group, (index, rng) in itertools.product(task.groups, enumerate(streams(40))):
        losses, counts, sample, eps = parts = group.draw(rng, Sizes(case=index % group.cases))
        if task.legal(*parts):
            true_losses = [Fraction(total) / int(counts.sum()) for total in losses @ counts]
            means = [Fraction(total) / len(sample) for total in losses[:, sample].sum(axis=1)]
            expected = all(abs(a - b) <= eps for a, b in zip(true_losses, means, strict=True))
            assert (representative.objection(*task.arguments(*parts)) is None) == expected


def test_the_spike_and_slab_cdf_matches_integration():
    for rng in streams(12):
        spike, chance, mu, sigma = (
            rng.uniform(-2, 2),
            rng.uniform(),
            rng.uniform(),
            rng.uniform(1, 2),
        )
        for t, atom in ((spike - 1e-9, 0), (spike, chance), (spike + 1, chance)):
            slab = integrate.quad(lambda x, a=mu, b=sigma: stats.norm.pdf(x, a, b), -20, t)[0]
            found = spike_and_slab.cdf(t, spike, chance, mu, sigma)
            assert found == pytest.approx(atom + (1 - chance) * slab)
