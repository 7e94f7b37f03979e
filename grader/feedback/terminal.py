"""Feedback as text."""

from pathlib import Path

from grader.feedback import outline
from grader.feedback.templating import WIDTH, fill
from grader.grading.record import CheckResult, Result


def render(
    result: Result,
    *,
    templates: Path | None = None,
    colour: bool = False,
    width: int = WIDTH,
) -> str:
    """The whole result."""
    return fill(
        "terminal.txt",
        templates,
        result=result,
        parts=outline.parts(result),
        caveats=outline.caveats(result),
        brief=True,
        colour=colour,
        width=width,
    )


def render_check(result: Result, check: CheckResult, *, templates: Path | None = None) -> str:
    """One of the result's checks, as plain text that stands alone."""
    section = outline.section(result, check)
    return fill("one_check.txt", templates, result=result, section=section, brief=False)
