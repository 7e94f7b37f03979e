"""How `limits` treats odd, malformed and borderline answers, and its handouts' examples."""

import math
import runpy

import numpy as np
import pytest
from support import COURSE, assignment, plain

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
        assert 0.35 < np.mean(yes) < 0.65, group.name


@pytest.mark.parametrize("name", ["break_proof", "two_concepts"])
def test_a_construction_exists_for_whatever_is_asked(name):
    for group in CHECKS[name][1].groups:
        for arguments in drawn(name, group, 400):
            assert judged(name, REFERENCE[name](*arguments), *arguments) is None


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
