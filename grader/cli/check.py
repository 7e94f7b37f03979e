"""`pacgrade check`: a student's self-check."""

from pathlib import Path

import click

from grader.cli import options, reporting


@click.command("check")
@reporting.own_path
@reporting.own_assignment
@options.only
@reporting.results
@reporting.report
@click.option(
    "--search",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Repeat each check on up to N sets of public draws, until it fails.",
)
def command(
    path: Path | None,
    assignment: str | None,
    only: list[str] | None,
    results: Path | None,
    report: Path | None,
    search: int,
) -> None:
    """Check your solution on public draws.

    PATH is a file, notebook, folder or zip: by default solution.py, or else this folder.
    Exits with 1 unless every check is passed.
    """
    from grader.cli.session import open_session

    reporting.prepare_outputs(path, results, report)
    with reporting.progress() as say, open_session(path, assignment) as session:
        checks = session.assignment.select(only)
        result = session.grade(checks, search=search, progress=reporting.counter(checks, say))
    reporting.deliver(session, result, results, report)
    raise SystemExit(0 if result.passed else 1)
