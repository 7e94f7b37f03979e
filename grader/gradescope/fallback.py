"""The results when grading fails through no fault of the student's. Standard library only."""

import sys
from pathlib import Path
from typing import Any

from grader.gradescope.container import Container
from grader.policy.metadata import Metadata, kept_results, read_metadata

_CAUSES = {
    "author": "there is a fault in the assignment",
    "grader": "the autograder, or the machine that it runs on, failed",
}


def not_graded(metadata: Metadata, whose: str = "grader") -> dict[str, Any]:
    kept = " Your previous score is kept." if metadata.previous else ""
    notice = (
        f"Not graded: {_CAUSES[whose]}. This is not your fault, and it does not count as an "
        f"attempt.{kept} Please tell the course staff."
    )
    return kept_results(metadata, notice, "not_graded")


if __name__ == "__main__":
    container = Container(Path(sys.argv[1]))
    container.publish(not_graded(read_metadata(container.metadata)))
