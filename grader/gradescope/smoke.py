"""The last step of setup.sh: stops the image from building unless grading works in it."""

import sys
from pathlib import Path

from grader.course.load import load_assignment
from grader.course.secret import course_secret
from grader.feedback import gradescope, troubles
from grader.gradescope.container import Container
from grader.grading.draws import Draws
from grader.grading.grade import grade
from grader.sandbox.launcher import Sandbox
from grader.sandbox.program import Submission

# It loads without a note only if the libraries that students are promised import in the sandbox.
_PROBE = """
import matplotlib, numpy, scipy
def {name}(*arguments, **keywords):
    raise NotImplementedError
"""


def smoke_test(container: Container) -> list[str]:
    """What went wrong."""
    import matplotlib.font_manager  # noqa: F401 (builds the font cache into the image)

    assignment = load_assignment(container.course, container.assignment)
    source = "".join(_PROBE.format(name=name) for name in assignment.functions)
    probe = Submission.of(source)
    draws = Draws(assignment.name, course_secret(container.course))
    with Sandbox("required", container.close_off()) as sandbox:
        result = grade(assignment, probe, sandbox, draws, checks=assignment.checks[:2])
    gradescope.results(result, templates=container.source / "templates")
    return [troubles.note(note) for note in result.notes] + [
        f"{check.problem} {check.kind}: {check.outcome}"
        for check in result.checks
        if check.outcome.fault
        or (check.kind != "suite" and check.outcome.status != "not attempted")
    ]


if __name__ == "__main__":
    if found := smoke_test(Container(Path(sys.argv[1]))):
        sys.exit("\n".join(["pacgrade: the smoke test failed.", *found]))
    print("pacgrade: the smoke test passed.")
