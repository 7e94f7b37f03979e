"""`pacgrade grade`: one submission's real grade."""

import stat
from pathlib import Path

import click

from grader.cli import options, reporting


@click.command("grade")
@click.argument("path", type=options.EXISTING)
@click.option("--assignment", metavar="NAME", required=True, help="The assignment to grade.")
@options.only
@reporting.results
@reporting.report
@options.no_sandbox
def command(
    path: Path,
    assignment: str,
    only: list[str] | None,
    results: Path | None,
    report: Path | None,
    no_sandbox: bool,
) -> None:
    """Grade a submission on hidden draws.

    PATH is a file, notebook, folder or zip. Exits with 0 whatever the score, and with 2 if a check
    could not be graded.
    """
    from grader.cli.session import open_session

    reporting.prepare_outputs(path, results, report)
    protect = [_surroundings(path), *(out for out in (results, report) if out and out.is_file())]
    opening = open_session(
        path, assignment, mode="off" if no_sandbox else "required", protect=protect
    )
    with reporting.progress() as say, opening as session:
        from grader.course.secret import course_secret  # Once the sandbox is starting.

        checks = session.assignment.select(only)
        secret = course_secret(session.course)
        result = session.grade(checks, secret=secret, progress=reporting.counter(checks, say))
    reporting.deliver(session, result, results, report)

    from grader.sandbox.messages import printable

    for check in result.checks:
        for effect, fault in (
            ("was not graded", check.outcome.fault),
            ("lacks some feedback", check.outcome.evidence.fault),
        ):
            if fault:
                where = f"{check.problem} {check.kind} {effect} (the {fault.whose}'s fault)"
                click.echo(f"For staff only: {where}: {printable(fault.detail)}", err=True)
    raise SystemExit(2 if result.faults else 0)


def _surroundings(path: Path) -> Path:
    """Classmates' work often lies beside a submission. But / and /tmp must stay open to all."""
    folder = path.resolve().parent
    return path if folder == folder.parent or folder.stat().st_mode & stat.S_ISVTX else folder
