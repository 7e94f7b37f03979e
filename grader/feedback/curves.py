"""Learning curves as text."""

from pathlib import Path
from typing import Any

from grader.feedback import words
from grader.feedback.templating import fill
from grader.grading.curve import Curve
from grader.grading.record import Table


def render(title: str, curves: list[Curve], *, templates: Path | None = None, **look: Any) -> str:
    """`look` may give `colour` and `width`."""
    tabled = [(curve, _table(curve)) for curve in curves]
    return fill("curve.txt", templates, title=title, curves=tabled, **look)


def _table(curve: Curve) -> Table:
    rows = [
        [
            f"{point.examples:,}",
            f"{point.median:.3f}",
            f"{point.quantile:.3f}",
            f"{point.failures:,} of {curve.trials:,}",
        ]
        for point in curve.points
    ]
    return Table(
        ["examples", f"median {words.error_name(curve.excess)}", "quantile", "failures"], rows
    )
