"""Grades the submission in a Gradescope container. What it prints is for staff."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.errors import AuthorError
from grader.gradescope.container import Container
from grader.gradescope.fallback import not_graded
from grader.policy.metadata import Metadata, read_metadata
from grader.runtime import tune_interpreter
from grader.sandbox.launcher import Sandbox

if TYPE_CHECKING:
    from grader.course.settings import Settings


def run(container: Container) -> None:
    metadata = read_metadata(container.metadata)
    # First, in case this process is killed.
    container.publish(not_graded(metadata))
    try:
        with Sandbox("required", container.close_off()) as sandbox:
            results = _final_results(container, metadata, sandbox)
    except AuthorError as error:
        print(error, file=sys.stderr)
        results = not_graded(metadata, "author")
    # By now every process of the student's has ended.
    container.publish(results)


def _final_results(container: Container, metadata: Metadata, sandbox: Sandbox) -> dict[str, Any]:
    # Imported here, while the sandbox starts on its own.
    from grader.course.load import load_settings
    from grader.policy.adjustments import ADJUSTMENTS_FILE, read_adjustments
    from grader.policy.apply import final_results, refusal

    settings = load_settings(container.course, container.assignment)
    results = refusal(metadata, settings.rate_limit)
    results = results or _fresh_results(container, metadata, settings, sandbox)
    adjustments = read_adjustments(container.source / ADJUSTMENTS_FILE)
    return final_results(results, metadata, settings.late, adjustments)


def _fresh_results(
    container: Container, metadata: Metadata, settings: "Settings", sandbox: Sandbox
) -> dict[str, Any]:
    from grader.course.load import load_assignment
    from grader.course.secret import course_secret
    from grader.feedback import gradescope
    from grader.grading.draws import Draws
    from grader.grading.grade import grade
    from grader.uploads.discover import find_submission

    assignment = load_assignment(container.course, container.assignment, settings)
    submission = find_submission(container.submission, assignment.functions, assignment.modules)
    draws = Draws(assignment.name, course_secret(container.course))
    result = grade(assignment, submission, sandbox, draws, public_first=True)
    for fault in result.faults:
        print(f"The {fault.whose}'s fault: {fault.detail}", file=sys.stderr)
    # With no earlier score to keep, the checks that did run are worth showing.
    if result.faults and metadata.previous:
        return not_graded(metadata, result.faults[0].whose)
    results = gradescope.results(result, templates=container.source / "templates")
    results["extra_data"]["pacgrade"]["not_graded"] = bool(result.faults)
    return results


if __name__ == "__main__":
    tune_interpreter()
    run(Container(Path(sys.argv[1])))
