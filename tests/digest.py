"""Prints a digest of the draws of each group and scenario, and of each adversary's probes.

It is run under several Pythons and NumPys.
"""

import json
from hashlib import sha256

import numpy as np

from grader import Oracle
from grader.course.load import load_assignment
from grader.course.locate import shipped_course
from grader.grading.checks.adversary import AdversaryCheck
from grader.grading.checks.pac import ScenarioRun
from grader.grading.draws import Draws
from grader.grading.probes import probes


def inputs(check, draws):
    for task, group in check.groups:
        cases = check.cases(task, group, draws)
        yield task, group.name, ((case.seed, *case.arguments) for case in cases)
    for task, scenario in check.scenarios:
        run = ScenarioRun(check, task, scenario, draws)
        yield task, scenario.name, (run.trial(i).arguments for i in range(5))
    for task in check.tasks if isinstance(check, AdversaryCheck) else ():
        drawn = probes(check.name, task, check.sizes, draws, 0)
        yield task, "probes", (each.case.arguments for each in drawn)


def written(value):
    if isinstance(value, Oracle):
        return list(map(written, value.examples(0, 20)))
    if isinstance(value, np.ndarray | np.generic):
        return (value if value.dtype.kind == "f" else value.astype(np.int64)).tolist()
    return value


def digests(name):
    for check in load_assignment(shipped_course(), name).checks:
        for task, source, calls in inputs(check, Draws(name, "digest")):
            text = repr([list(map(written, arguments)) for arguments in calls])
            yield f"{task.name} {check.kind} {source}", sha256(text.encode()).hexdigest()[:12]


if __name__ == "__main__":
    found = {key: each for name in shipped_course().names for key, each in digests(name)}
    print(json.dumps(found, indent=0))
