"""Runs a validation in the terminal, and prints what it found."""

from collections.abc import Collection
from itertools import groupby

from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from grader.authoring.matrix import Row
from grader.authoring.promises import MULTIPLES, Promises
from grader.authoring.validate import Validation, validate
from grader.course import expectations
from grader.course.locate import Course


def run_validation(
    course: Course, name: str, secrets: list[str], only: Collection[str] | None = None
) -> Validation:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(f"Validating {name}", total=None)
        return validate(
            course,
            name,
            secrets,
            only,
            lambda done, total: bar.update(task, completed=done, total=total),
        )


def print_validation(found: Validation, *, tables: bool) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 120
    if tables:
        for problem, rows in groupby(found.rows, lambda row: row.entry.problem):
            console.print(_matrix(problem, list(rows)), "")
        if found.promises:
            _print_promises(console, found.promises)
    for label, style, messages in (
        ("Warning", "yellow", found.warnings),
        ("Error", "red", found.errors),
    ):
        for message in messages:
            console.print(f"{label}: {message}", style=style, soft_wrap=True)


def _matrix(problem: str, rows: list[Row]) -> Table:
    checks = [
        check.problem.rpartition(".")[2] if check.kind == "suite" else check.kind
        for check in rows[0].result.checks
    ]
    table = Table(problem, "", *checks, "hint", "", box=None)
    for row in rows:
        table.add_row(
            row.entry.label,
            row.entry.role,
            *(f"{check.score:g}/{check.points:g}" for check in row.result.checks),
            ", ".join(sorted(expectations.hints(row.result))),
            "WRONG" if row.complaints else "ok",
            style="red" if row.complaints else None,
        )
    return table


def _print_promises(console: Console, promises: Promises) -> None:
    if promises.chances:
        console.print("Exact chance of passing one scenario, by the learner's failure rate:")
        rates = [f"{multiple:g} delta" for multiple in MULTIPLES]
        table = Table("problems", "delta", "trials", *rates, box=None)
        for each in promises.chances:
            table.add_row(
                ", ".join(each.problems),
                f"{each.plan.delta:g}",
                f"{each.plan.next_stop(0, 0)} to {each.plan.cap}",
                *(f"1 - {1 - p:.1e}" if p > 0.999 else f"{p:.2g}" for p in each.credit),
            )
        console.print(table, "")
        console.print(
            f"Chance that a right submission loses pac points: at most {promises.unfair_loss:.1e}."
        )
    console.print(
        f"Worst-case running time: {promises.worst_seconds:.0f} s of the "
        f"{promises.limit_seconds:.0f} s that Gradescope's limit leaves."
    )
