"""Prints a digest of each assignment's draws. It is run under several Pythons and NumPys."""

import json
from hashlib import sha256

import numpy as np

from grader import Oracle
from grader.course.load import load_assignment
from grader.course.locate import shipped_course
from grader.grading.checks.pac import ScenarioRun
from grader.grading.draws import Draws


def inputs(assignment):
    draws = Draws(assignment.name, "digest")
    for check in assignment.checks:
        for task, group in check.groups:
            yield from ((case.seed, *case.arguments) for case in check.cases(task, group, draws))
        for task, scenario in check.scenarios:
            run = ScenarioRun(check, task, scenario, draws)
            yield from (run.trial(i).arguments for i in range(5))


def written(value):
    if isinstance(value, Oracle):
        return [value.cap, *map(written, value.examples(0, 20))]
    if isinstance(value, np.ndarray | np.generic):
        return (value if value.dtype.kind == "f" else value.astype(np.int64)).tolist()
    return value


def digest(name):
    found = sha256()
    for arguments in inputs(load_assignment(shipped_course(), name)):
        found.update(repr(list(map(written, arguments))).encode())
    return found.hexdigest()


if __name__ == "__main__":
    print(json.dumps({name: digest(name) for name in shipped_course().names}))
