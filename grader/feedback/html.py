"""Feedback as one web page that needs no other file."""

from collections.abc import Collection
from importlib import import_module
from pathlib import Path

from grader.feedback import outline
from grader.feedback.templating import fill
from grader.grading.record import Result


def render(
    result: Result,
    *,
    templates: Path | None = None,
    notices: Collection[str] = (),
    pictures: bool = True,
) -> str:
    """`notices` are extra lines of plain text, such as a late penalty."""
    return fill(
        "report.html",
        templates,
        result=result,
        parts=outline.parts(result),
        caveats=outline.caveats(result),
        notices=notices,
        plots=import_module("grader.feedback.plots") if pictures else None,
    )
