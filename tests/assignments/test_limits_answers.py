"""How `limits` treats odd, malformed and borderline answers, and its handouts' examples."""

import math
import runpy
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from support import COURSE, assignment, draws, plain

from grader import Rng
from grader.sandbox.student import Reply

CHECKS = {
    task.name: (check, task) for check in assignment("limits").checks for task, _ in check.groups
}
REFERENCE = runpy.run_path(str(COURSE.reference / "limits/solution.py"))
JUNK = [None, "1", {}, {"a": 1}, [], [[]], [None], -1, 0, 2, 0.5, True, 10**400, 1e308, -1e308]
JUNK += [math.nan, math.inf, -math.inf, [1e308, 1e308], [0.5] * 20_000]
inf = math.inf


def judged(name, answer, *arguments):
    arguments = tuple(np.array(each) if isinstance(each, list) else each for each in arguments)
    return CHECKS[name][1].judge(Reply(plain(answer)), arguments)


def drawn(name, group, count):
    check, task = CHECKS[name]
    for index in range(count):
        rng = Rng(f"{group.name} {index}".encode())
        parts = group.draw(rng, check.sizes.replace(case=index % group.cases))
        if not task.legal or task.legal(*parts):
            yield task.arguments(*parts)


def spoilt(answer):
    """The answer with one part, at any depth, replaced by junk or left out."""
    yield from JUNK
    if isinstance(answer, list):
        for i in sorted({*range(min(len(answer), 3)), max(len(answer) - 1, 0)})[: len(answer)]:
            yield answer[:i] + answer[i + 1 :]
            yield from ([*answer[:i], part, *answer[i + 1 :]] for part in spoilt(answer[i]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CHECKS)
def test_a_malformed_answer_is_never_the_authors_fault(name):
    task = CHECKS[name][1]
    kinds = set()
    for arguments in list(drawn(name, task.groups[0], 12))[:2]:
        right = plain(REFERENCE[name](*arguments))
        assert task.judge(Reply(right), arguments) is None
        failures = (task.judge(Reply(answer), arguments) for answer in spoilt(right))
        kinds |= {failure.kind for failure in failures if failure}
    assert "invalid" in kinds


@pytest.mark.parametrize(
    "name", ["is_sigma_algebra", "is_probability_measure", "is_representative", "density"]
)
def test_both_answers_are_common_in_every_group(name):
    for group in CHECKS[name][1].groups:
        given = [REFERENCE[name](*arguments) for arguments in drawn(name, group, 200)]
        yes = [each is not None if name == "density" else each for each in given]
        if group.name == "every-small-family":
            assert sum(yes[: group.cases]) == 3  # The partitions of one thing, and of two.
        else:
            assert 0.35 < np.mean(yes) < 0.65, group.name


@pytest.mark.parametrize("name", ["break_proof", "two_concepts"])
def test_a_construction_exists_for_whatever_is_asked(name):
    for group in CHECKS[name][1].groups:
        for arguments in drawn(name, group, 400):
            assert judged(name, REFERENCE[name](*arguments), *arguments) is None


def graded_cases(name, only=None):
    check, task = CHECKS[name]
    groups = [group for group in task.groups if only in (None, group.name)]
    return [case.arguments for each in groups for case in check.cases(task, each, draws("limits"))]


MASSES, COUNT, PLACE, SCALE = (0, 1e15), (1, 50), (-1e6, 1e6), (1e-6, 1e6)
SPIKE = {"spike": PLACE, "chance": (0, 1), "mu": PLACE, "sigma": SCALE}
# As the handouts state them. For an array, "#0" and "#1" are the lengths of its axes.
RANGES = {
    "is_sigma_algebra": {"events#0": (1, 32), "events#1": (1, 8)},
    "is_probability_measure": {"events#0": (2, 32), "events#1": (1, 8), "chances": (-1, 2)},
    "product_measure": {"p": MASSES, "q": MASSES, "p#0": COUNT, "q#0": COUNT},
    "simple_integral": {"heights": (-1e15, 1e15), "mu": MASSES, "sets#0": COUNT, "sets#1": COUNT},
    "density": {"p": (0, 1), "mu": MASSES, "p#0": COUNT},
    "spike_and_slab_cdf": {"t": PLACE, **SPIKE},
    "spike_and_slab_mean": SPIKE,
    "markov_bound": {"mean": (0, 1e9), "level": (1e-9, 1e10)},
    "chebyshev_bound": {"variance": (0, 1e9), "gap": SCALE},
    "hoeffding_bound": {"m": (1, 10**12), "gap": SCALE, "width": SCALE},
    "chebyshev_sample_size": {"gap": SCALE, "delta": (1e-12, 0.99), "variance": (1.7e-14, 1e9)},
    "hoeffding_sample_size": {"gap": SCALE, "delta": (1e-12, 0.99), "width": SCALE},
    "is_representative": {
        "losses": PLACE,
        "losses#0": (1, 100),
        "losses#1": (1, 100),
        "sample#0": (1, 2048),
        "eps": SCALE,
    },
    "quarter_net": {"low": (0, 1), "mass": (1e-8, 1), "mass#0": (1, 400), "eps": (0.002, 1)},
    "memorise": {"x": (0, 1), "x#0": (1, 500)},
    "no_free_lunch": {"size": (2, 10)},
    "two_concepts": {"eps": (0.0001, 0.24), "delta": (0.001, 0.49), "m": (1, 15_500)},
    "two_concept_sample_size": {"eps": (0.0001, 0.24), "delta": (0.001, 0.49)},
    "break_proof": {"eps": (0.002, 0.1), "delta": (0.02, 0.25), "m": (14, 1957)},
}


@pytest.mark.parametrize("name", CHECKS)
def test_cases_reach_both_ends_of_each_range_and_no_further(name):
    seen = defaultdict(list)
    for arguments in graded_cases(name):
        for parameter, value in zip(CHECKS[name][1].parameters, arguments, strict=True):
            seen[parameter] += [np.min(value), np.max(value)]
            for axis, length in enumerate(np.shape(value)):
                seen[f"{parameter}#{axis}"].append(length)
    assert {key: (min(seen[key]), max(seen[key])) for key in RANGES[name]} == RANGES[name]


@pytest.mark.parametrize("name", ["markov_bound", "chebyshev_bound", "hoeffding_bound"])
def test_a_tail_bound_is_under_one_and_clear_of_the_absolute_tolerance(name):
    values = [REFERENCE[name](*arguments) for arguments in graded_cases(name)]
    assert 1e-10 <= min(filter(None, values)) < 1.1e-10
    assert 0.9999 < max(values) < 1


@pytest.mark.parametrize(("length", "legal"), [(0.001, True), (0.0009, False)])
def test_a_stretch_is_no_denser_than_promised(length, legal):
    low = np.array([0.7])
    assert CHECKS["quarter_net"][1].legal(low, low + length, np.array([3]), 0.1) == legal


def test_whole_sizes_come_out_exactly_however_they_are_computed():
    for gap, delta, variance in graded_cases("chebyshev_sample_size", "whole-numbers"):
        size = Fraction(variance) / Fraction(delta) / Fraction(gap) ** 2
        ways = {(math.sqrt(variance / delta) / gap) ** 2, 1 / (delta * gap * gap / variance)}
        assert ways == {size} == {math.ceil(size)}
    for eps, delta in graded_cases("two_concept_sample_size", "whole-numbers"):
        tops = math.log(2 * delta), math.log(2) + math.log(delta), -math.log(0.5 / delta)
        bottoms = math.log(1 - 4 * eps), math.log1p(-4 * eps)
        (size,) = {top / bottom for top in tops for bottom in bottoms}
        assert (1 - 4 * Fraction(eps)) ** int(size) / 2 == delta


def test_a_whole_size_is_turned_away_unless_the_problem_lists_it():
    legal = CHECKS["chebyshev_sample_size"][1].legal
    assert legal(0.5, 0.25, 1.0)
    assert not legal(0.125, 0.25, 1.0)


ALL_FOUR = [[0, 0], [0, 1], [1, 0], [1, 1]]
EVENTS = [[0, 0, 0], [1, 0, 0], [0, 1, 1], [1, 1, 1]]
TIGHTEST = [(low, high, high) for low in (-inf, 0.2) for high in (0.6, 0.8, inf)]
HALF_APART = ([0.5, 0.3, 0.2], [0, 0, 0], [0, 1, 1])
SLAB_AND_ATOM = ([0, 0.5], [0.4, 0.5], [0.4, 0.6], 0.4)
TWO_HYPOTHESES = ([[0, 1], [1, 1]], [0.5, 0.5], [0, 0, 0, 1])


@pytest.mark.parametrize(
    ("name", "answer", "arguments"),
    [
        ("no_free_lunch", ([0.5 + 1e-7, 0.5], ALL_FOUR, [0.25] * 4), (2,)),
        ("two_concepts", HALF_APART, (0.1, 0.05, 3)),
        ("two_concepts", ([0.15, 0.05, 0.8], [0, 0, 0], [1, 1, 0]), (0.1, 0.05, 3)),
        ("two_concept_sample_size", 5, (0.1, 0.05)),
        ("quarter_net", [0.1, 0.2, 0.3, 0.5], SLAB_AND_ATOM),
        ("is_sigma_algebra", True, (EVENTS,)),
        ("is_probability_measure", True, (EVENTS, [0, 0.25, 0.75, 1])),
        ("is_probability_measure", False, (EVENTS, [0, -0.25, 1.25, 1])),
        ("is_representative", True, (*TWO_HYPOTHESES, 0.25)),
        ("is_representative", False, (*TWO_HYPOTHESES, 0.2)),
        ("product_measure", 0.625, ([0.5, 0.5], [0.25, 0.75], [[1, 0], [1, 1]])),
        ("simple_integral", 3.5, ([2, -1], [[1, 1, 0], [0, 1, 1]], [1, 2, 0.5])),
        ("density", [0.5, 0.25], ([0.25, 0.75], [0.5, 3])),
        ("density", None, ([0.25, 0.75], [0, 3])),
        ("spike_and_slab_cdf", 0.6634621, (0, 0, 0.6, 1, 1)),
        ("spike_and_slab_mean", 0.4, (0, 0.6, 1, 1)),
        ("markov_bound", 0.2, (2, 10)),
        ("chebyshev_bound", 0.16, (4, 5)),
        ("hoeffding_bound", 0.2706706, (100, 0.1, 1)),
        ("chebyshev_sample_size", 417, (0.1, 0.06, 0.25)),
        ("hoeffding_sample_size", 176, (0.1, 0.06, 1)),
    ],
)
def test_right_examples_pass(name, answer, arguments):
    assert judged(name, answer, *arguments) is None


@pytest.mark.parametrize(
    ("name", "answer", "arguments", "reason"),
    [
        ("no_free_lunch", ([0.5] * 2, [[0, 0], [0, 1], [1, 1]], [1 / 3] * 3), (2,), "0.16666"),
        ("no_free_lunch", ([0.501, 0.499], ALL_FOUR, [0.25] * 4), (2,), "under 1/4"),
        ("no_free_lunch", ([0.5] * 2, ALL_FOUR * 1025, [1 / 4100] * 4100), (2,), "at most 4,096"),
        ("two_concepts", HALF_APART, (0.1, 0.05, 4), "0.03125"),
        ("two_concepts", ([1 / 17] * 17, [0] * 17, [1] * 17), (0.1, 0.05, 3), "at most 16"),
        (
            "break_proof",
            ([0.2, 0.6, 0.8], [0.5, 0.15, 0.35], 0.5, TIGHTEST),
            (0.1, 0.1, 24),
            "0.0202",
        ),
        ("break_proof", ([0.5] * 101, [1 / 101] * 101, 0.5, []), (0.1, 0.1, 24), "at most 100"),
        ("density", [0, 1], ([1e-15, 1], [1, 1]), "mass 0, not 1e-15"),
        ("density", [1, 1], ([0, 1], [1e-15, 1]), "mass 1e-15, not 0"),
        ("memorise", [(0.7, 0.9)], ([0.2, 0.7, 0.9], [0, 1, 1]), "constant by 0.2"),
        ("quarter_net", [0.1, 0.2, 0.3, 0.4], SLAB_AND_ATOM, "mass 0.6"),
    ],
)
def test_wrong_examples_are_told_why(name, answer, arguments, reason):
    assert reason in judged(name, answer, *arguments).detail


def test_the_worst_learner_on_a_uniform_grid_breaks_proof_one():
    points = (np.arange(100) / 100).tolist()
    rule = [
        (low, high, low + 0.005 if 0.495 - low > 0.11 else high)
        for low in [-inf, *points[:50]]
        for high in [*points[50:], inf]
    ]
    assert judged("break_proof", (points, [0.01] * 100, 0.5, rule), 0.1, 0.1, 24) is None
