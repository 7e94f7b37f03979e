"""Exact errors and best-in-class values, against brute force and numerical integration."""

import math
from fractions import Fraction
from importlib import import_module
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from support import assignment

from grader import Line, Rng, Sizes

INF = math.inf
EIGHTHS = np.arange(9) / 8
ENDS = [-INF, -1, *np.arange(17) / 16, np.nextafter(0.5, 1), np.nextafter(0.5, 0), 2, INF]
seeded = pytest.mark.parametrize("seed", range(2))


@pytest.fixture(scope="module")
def module():
    stub = assignment("infinite").problems["threshold"].tasks[0].stub
    return lambda name: import_module(f"{stub.__module__.rpartition('.')[0]}.{name}")


def streams(seed, count):
    return [Rng(f"{seed} {i}".encode()) for i in range(count)]


def random_pieces(rng, count):
    """Slabs and atoms on eighths, so that they overlap and share their ends."""
    ends = np.sort(EIGHTHS[rng.integers(0, 9, size=(count, 2))])
    ends[:, 1] = np.where(rng.bits(count), ends[:, 0], ends[:, 1])
    return ends


def nodes(low, high):
    """Midpoints of cells of width 1/32: exact for anything that changes only on sixteenths."""
    return np.array([low]) if low == high else np.arange(low + 1 / 64, high, 1 / 32)


def integral(line, value):
    """E[value(piece, x)]."""
    pieces = enumerate(zip(line.lows, line.highs, strict=True))
    return sum(line.weights[i] * np.mean(value(i, nodes(*ends))) for i, ends in pieces)


def random_line(rng):
    count = rng.integers(1, 6)
    return Line(*random_pieces(rng, count).T, rng.uniform(0.1, 1, size=count))


@seeded
def test_mass_and_cdf_match_integration(seed):
    for rng in streams(seed, 100):
        line, low, high = random_line(rng), rng.choice(ENDS), rng.choice(ENDS)
        expected = integral(line, lambda i, x, low=low, high=high: (low <= x) & (x <= high))
        assert line.mass(low, high) == pytest.approx(expected, abs=1e-12)
        assert line.cdf(high) == pytest.approx(integral(line, lambda i, x, t=high: x <= t))


@seeded
def test_noisy_samples_follow_the_exact_error(module, seed):
    for rng in streams(seed, 5):
        line = random_line(rng)
        source = module("noisy").Noisy(line, rng.uniform(size=len(line.lows)))
        x, y = source.sample(rng, 20_000)
        for theta in EIGHTHS:
            exact = module("agnostic_threshold").true_error(source, theta)
            assert np.mean((x >= theta) != y) == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize(
    ("lows", "highs"), [([1], [0]), ([0, 1], [1]), ([0], [INF]), ([math.nan], [1])]
)
def test_a_line_refuses_bad_pieces(lows, highs):
    with pytest.raises(ValueError, match="got"):
        Line(lows, highs)


@seeded
def test_threshold_error_matches_integration(module, seed):
    for rng in streams(seed, 100):
        line, theta, target = random_line(rng), rng.choice(ENDS), rng.choice(ENDS)
        expected = integral(line, lambda i, x, a=theta, b=target: (x >= a) != (x >= b))
        assert module("threshold").error(theta, target, line) == pytest.approx(expected, abs=1e-12)


@seeded
def test_noisy_threshold_errors_and_their_least_match_integration(module, seed):
    agnostic = module("agnostic_threshold")
    thetas = [*ENDS, *np.nextafter(EIGHTHS, 2)]
    for rng in streams(seed, 20):
        line = random_line(rng)
        p = rng.integers(0, 5, size=len(line.lows)) / 4
        source = module("noisy").Noisy(line, p)
        expected = [integral(line, lambda i, x, t=t, p=p: abs((x >= t) - p[i])) for t in thetas]
        assert [agnostic.true_error(source, t) for t in thetas] == pytest.approx(expected)
        assert agnostic.best_error(source) == pytest.approx(min(expected))


@seeded
def test_a_threshold_is_accepted_exactly_if_no_other_is_better(module, seed):
    for rng in streams(seed, 40):
        m = rng.integers(1, 12)
        x, y = EIGHTHS[rng.integers(0, 9, size=m)], rng.bits(m)
        counts = {theta: int(((x >= theta) != y).sum()) for theta in ENDS}
        for theta, count in counts.items():
            better = module("thresholds").worth_crossing(theta, x, y)
            assert (better is None) == (count == min(counts.values()))
            if better:
                value, saved = better
                assert counts[value if value < theta else min(t for t in ENDS if t > value)] == (
                    count - saved
                )


@seeded
def test_rectangle_error_matches_integration(module, seed):
    rectangles = module("rectangles")
    for rng in streams(seed, 60):
        boxes = np.hstack([random_pieces(rng, 4), random_pieces(rng, 4)])
        weights = rng.uniform(0.1, 1, size=4)
        answer = np.array([rng.choice(ENDS) for _ in range(4)])
        answer = np.sort(answer.reshape(2, 2)).ravel() if rng.integers(0, 4) else answer
        target = random_pieces(rng, 2).ravel() + np.array([0, 0.25, 0, 0.25])
        wrong = []
        for box in boxes:
            X = np.array(list(product(nodes(*box[:2]), nodes(*box[2:]))))
            held = [((r[::2] <= X) & (r[1::2] >= X)).all(axis=1) for r in (answer, target)]
            wrong.append(np.mean(held[0] != held[1]))
        found = rectangles.error(answer, target, rectangles.Patches(boxes, weights))
        assert found == pytest.approx(np.average(wrong, weights=weights), abs=1e-12)


@seeded
def test_the_shaded_region_is_where_the_rectangles_disagree(module, seed):
    rectangles = module("rectangles")
    square = rectangles.Patches(np.array([[0.0, 1, 0, 1]]))
    for rng in streams(seed, 30):
        answer, target = (np.sort(rng.uniform(size=(2, 2))).ravel() for _ in range(2))
        answer = answer if rng.integers(0, 4) else answer[::-1]
        area = sum(np.ptp(m.x) * np.ptp(m.y) for m in rectangles.error_region(answer, target))
        assert area == pytest.approx(rectangles.error(answer, target, square))


def labellings(count, k):
    """Every labelling of `count` points in a row that has at most k stretches of 1s."""
    every = np.array(list(product([0, 1], repeat=count)))
    return every[(np.diff(every, prepend=0) == 1).sum(axis=1) <= k]


@seeded
def test_fewest_mistakes_and_the_given_fits_match_brute_force(module, seed):
    unions = module("unions")
    for rng in streams(seed, 40):
        grid, m = rng.integers(1, 9), rng.integers(1, 25)
        places, y = rng.integers(0, grid, size=m), rng.bits(m)
        x = places / grid
        for k, fit in enumerate(unions.fit_every_k(places, y, grid, 4), start=1):
            fewest = (labellings(grid, k)[:, places] != y).sum(axis=1).min()
            assert module("intervals").fewest_mistakes(x, y, k) == fewest
            assert len(fit) <= k
            assert unions.mistakes(fit, x, y) == fewest


@seeded
def test_union_errors_their_least_and_their_number_match_brute_force(module, seed):
    unions, intervals = module("unions"), module("intervals")
    for rng in streams(seed, 20):
        grid, k = rng.integers(1, 9), rng.integers(1, 4)
        p, weights = rng.integers(0, 5, size=grid) / 4, rng.uniform(0.1, 1, size=grid)
        source = unions.on_grid(p, weights)
        errors = abs(labellings(grid, k) - p) @ weights / weights.sum()
        assert intervals.best_error(source, k) == pytest.approx(errors.min())
        assert intervals.class_size(Sizes(grid=grid, k=k)) == len(errors)
        pairs = list(combinations_with_replacement(ENDS, 2))
        union = [rng.choice(pairs) for _ in range(rng.integers(0, 4))]
        labels = [any(low <= j / grid <= high for low, high in union) for j in range(grid)]
        expected = np.average(abs(labels - p), weights=weights)
        assert unions.true_error(source, union) == pytest.approx(expected)


@seeded
def test_halfspace_error_matches_rational_arithmetic(module, seed):
    halfspaces = module("halfspaces")

    def label(halfspace, point):
        terms = zip(halfspace[0].tolist(), point.tolist(), strict=True)
        return sum(Fraction(a) * Fraction(x) for a, x in terms) >= halfspace[1]

    for rng in streams(seed, 30):
        points = rng.integers(-2, 3, size=(20, 2)) / 4
        weights = rng.uniform(0.1, 1, size=20)
        target, tied = (
            (rng.integers(-2, 3, size=2) / 2, rng.integers(-2, 3) / 4) for _ in range(2)
        )
        answer = rng.choice([tied, (rng.uniform(-1, 1, size=2), rng.uniform(-1, 1))])
        wrong = [label(answer, point) != label(target, point) for point in points]
        found = halfspaces.error(answer, target, halfspaces.Finite(points, weights))
        assert found == pytest.approx(np.average(wrong, weights=weights))
