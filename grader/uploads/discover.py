"""Chooses the file to grade."""

from collections.abc import Collection
from pathlib import Path

from grader.sandbox.messages import Failure
from grader.sandbox.program import Submission


def find_submission(path: Path, functions: Collection[str]) -> Submission | Failure:
    """Reads a file, folder or zip. A `Failure` tells the student why nothing can be graded."""
    main = path / "solution.py" if path.is_dir() else path
    if not main.is_file():
        return Failure("upload", "There is no solution.py in the upload.")
    return Submission({main.name: main.read_bytes()}, main.name)
