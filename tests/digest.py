"""Prints a digest of each assignment's draws. It is run under several Pythons and NumPys."""

import json
import pickle
from hashlib import sha256

from grader.course.load import load_assignment
from grader.course.locate import shipped_course
from grader.grading.draws import Draws
from grader.grading.exact import cases
from grader.grading.pac import ScenarioRun
from grader.sandbox.student import encode_call


def calls(assignment):
    draws = Draws(assignment.name, "digest")
    for check in assignment.checks:
        for task, group in check.groups:
            yield from (case.call for case in cases(check, task, group, draws))
        for task, scenario in check.scenarios:
            run = ScenarioRun(check, task, scenario, draws)
            yield from (encode_call("", run.trial(i).arguments, 0) for i in range(5))


def digest(name):
    found = sha256()
    for call in calls(load_assignment(shipped_course(), name)):
        found.update(repr(pickle.loads(call.payload)).encode())
        for array in call.oracle.examples(0, 20) if call.oracle else ():
            found.update(repr(array.tolist()).encode())
    return found.hexdigest()


if __name__ == "__main__":
    print(json.dumps({name: digest(name) for name in shipped_course().names}))
