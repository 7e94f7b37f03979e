import json
import sys

import msgspec
import pytest
from environments import environment, pythons
from support import REFERENCE, ROOT, graded, run

from grader.grading.draws import Draws
from grader.grading.record import round_score

NOISY = """
    import random
    import numpy as np
    SALT = random.random()
    def erm(H, X, y):
        noise = [SALT, random.random(), random.Random().random(), np.random.rand(),
                 np.random.default_rng().random(), np.random.RandomState().rand(),
                 hash("text") % 97 / 97, hash(next(iter({"a", "b", "c", "d"}))) % 89 / 89]
        print(noise, object())
        return int(sum(noise) * 1000) % len(H)
"""


def without_timings(value):
    if isinstance(value, dict):
        return {
            k: without_timings(v) for k, v in value.items() if k not in ("seconds", "limit_used")
        }
    return [without_timings(each) for each in value] if isinstance(value, list) else value


def record(result):
    return without_timings(msgspec.to_builtins(result))


def test_the_same_code_gets_the_same_result_in_either_order_of_runs(sandbox):
    first = graded(sandbox, NOISY, "erm")
    assert first.checks[0].outcome.evidence.example.printed
    assert record(graded(sandbox, NOISY, "erm")) == record(first)
    assert record(graded(sandbox, NOISY, "erm", public_first=True)) == record(first)
    assert (
        record(graded(sandbox, NOISY, "erm", secret="other"))["checks"] != record(first)["checks"]
    )


def test_a_check_does_not_depend_on_which_others_ran(sandbox):
    source = REFERENCE + "\n".join(line[4:] for line in NOISY.splitlines())
    alone = record(graded(sandbox, source, "erm", kinds={"pac"}))["checks"]
    assert alone[0] in record(graded(sandbox, source, "elim,erm"))["checks"]


def test_each_part_of_an_address_changes_the_draw():
    address = ("elim", "pac", "elim", "uniform", 0)
    starts = [Draws("finite", "s").start(address), Draws("finite", "t").start(address)]
    starts += [Draws("other", "s").start(address), Draws("finite").start(address)]
    starts += [Draws("finite", "s").start((*address[:i], 1, *address[i + 1 :])) for i in range(5)]
    assert len({rng.uniform() for rng, _ in starts}) == len({seed for _, seed in starts}) == 9


def test_draws_are_the_same_on_the_oldest_and_the_newest_python_and_numpy(tmp_path):
    oldest = environment(tmp_path / "old", pythons()[0], "numpy==1.26.*", "msgspec", "tomli")
    newest = environment(tmp_path / "new", pythons()[-1], "numpy", "msgspec", "tomli")
    digests = []
    for python in (sys.executable, oldest, newest):
        done = run(python, ROOT / "tests/digest.py", env={"PYTHONPATH": str(ROOT)})
        assert done.returncode == 0, done.stderr
        digests.append(json.loads(done.stdout))
    assert digests[0] == digests[1] == digests[2]
    # As 0.1.0 drew them: every group and scenario that the shipped problems still have unchanged.
    released = json.loads((ROOT / "tests/grading/released_draws.json").read_text())
    assert {key: digests[0][key] for key in released} == released


@pytest.mark.parametrize(("points", "score"), [(10 / 3, 3.33), (2.675, 2.68), (0.125, 0.13)])
def test_scores_round_to_hundredths_with_halves_up(points, score):
    assert round_score(points) == score
