"""Runs a validation, or its mutants, in the terminal, and prints what was found."""

from collections import Counter
from collections.abc import Collection
from itertools import groupby

from rich.console import Console
from rich.padding import Padding
from rich.progress import Progress
from rich.table import Column, Table

from grader.authoring.matrix import Row
from grader.authoring.mutant_grader import Status
from grader.authoring.mutants import Campaign, Hole, Tally, run_mutants
from grader.authoring.promises import MULTIPLES, Promises
from grader.authoring.validate import Validation, validate
from grader.course import expectations
from grader.course.locate import Course
from grader.feedback import troubles

_LONGEST_CODE = 1000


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
    console = _console()
    if tables:
        for problem, rows in groupby(found.rows, lambda row: row.entry.problem):
            console.print(_matrix(problem, list(rows)), "")
        if found.promises:
            _print_promises(console, found.promises)
    _print_messages(console, found)


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 120
    return console


def _print_messages(console: Console, found: Validation | Campaign) -> None:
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
    if promises.unfair_loss:
        console.print(
            "Chance that a right submission loses pac or adversary points: "
            f"at most {promises.unfair_loss:.1e}."
        )
    console.print(
        f"Worst-case running time: {promises.worst_seconds:.0f} s of the "
        f"{promises.limit_seconds:.0f} s that Gradescope's limit leaves."
    )


def run_campaign(course: Course, name: str, secret: str, only: Collection[str] | None) -> Campaign:
    """Progress is a bar in a terminal, and elsewhere a line for each problem."""
    console = Console(stderr=True, highlight=False)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(f"Mutating {name}", total=None)

        def show(problem: str, done: int, total: int) -> None:
            if not done:
                bar.reset(task, description=f"Mutants of {problem}")
                return
            bar.update(task, completed=done, total=total)
            if done == 1 and not console.is_terminal:
                console.print(f"Grading {total:,} mutants of {problem}")

        return run_mutants(course, name, secret, only, show)


def print_campaign(found: Campaign) -> None:
    console = _console()
    for hole in found.holes:
        _print_hole(console, hole)
    if found.tallies:
        console.print(_tallies(found.tallies), "")
    if any(each.counts["survives"] for each in found.tallies.values()):
        console.print("A mutant that keeps full marks and is no hole may still be wrong elsewhere.")
    if found.unit_tests:
        console.print(
            f"Not mutated: the code under the unit tests ({', '.join(found.unit_tests)}). "
            "A unit test has no further inputs on which to show a mutant wrong.",
            soft_wrap=True,
        )
    _print_messages(console, found)


def _tallies(tallies: dict[str, Tally]) -> Table:
    total = Tally(
        sum(each.inputs for each in tallies.values()),
        sum((each.counts for each in tallies.values()), Counter()),
    )
    columns: dict[str, list[Status]] = {
        "lose points": ["loses"],
        "stopped": ["stopped"],
        **({"not graded": ["fault"]} if total.counts["fault"] else {}),
        "keep full marks": ["survives", "hole"],
        "holes": ["hole"],
    }
    headers = (Column(each, justify="right") for each in ("mutants", *columns, "further inputs"))
    table = Table("problem", *headers, box=None)
    for problem, tally in [*tallies.items(), ("total", total)]:
        counts = (sum(tally.counts[each] for each in statuses) for statuses in columns.values())
        cells = (f"{each:,}" for each in (tally.counts.total(), *counts, tally.inputs))
        table.add_row(problem, *cells, style="red" if tally.counts["hole"] else None)
    return table


def _print_hole(console: Console, hole: Hole) -> None:
    def say(text: str, indent: int = 2) -> None:
        for line in text.splitlines():
            console.print(" " * indent + line, soft_wrap=True)

    edit, (example, group, varied) = hole.mutant.mutation, hole.counterexample
    console.print(f"Hole in {hole.mutant.place} ({edit.operator})", style="red", soft_wrap=True)
    say(f"- {edit.before}\n+ {edit.after}")
    origin = f"{'a variation of a' if varied else 'another'} draw of {group}"
    say(f"It keeps full marks, but is wrong on this input, from {origin}:")
    if 0 < len(example.code) <= _LONGEST_CODE:
        say(example.code, 4)
    else:
        for each in example.tables:
            table = Table(*each.header, box=None, pad_edge=False)
            for row in each.rows:
                table.add_row(*row)
            console.print(Padding.indent(table, 4))
            say(f"... and {each.omitted}" if each.omitted else "", 4)
        say("\n".join(example.transcript), 4)
    if example.returned is not None:
        say(f"It returned: {example.returned}")
    say(troubles.headline(example.failure))
    say(troubles.quotation(example.failure), 4)
    console.print()
