"""`pacgrade curve`: a learner's own learning curve, beside the bound."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options, reporting
from grader.errors import AuthorError, GraderError, InputError

if TYPE_CHECKING:
    from grader.cli.session import Session
    from grader.grading.checks.pac import PacCheck
    from grader.grading.curve import Curve

_BUDGETS = 20
"""A scenario may take this many times the pac check's CPU budget, as it has many more trials."""


@click.command("curve")
@reporting.own_path
@reporting.own_assignment
@options.only
@click.option(
    "--out",
    type=options.OUTPUT_FILE,
    default="curve.png",
    metavar="FILE.png",
    help="Where to write the picture. By default, curve.png.",
)
@click.option(
    "--trials",
    type=click.IntRange(10, 100_000),
    metavar="N",
    help="Trials at each sample size. By default, 20/delta.",
)
def command(
    path: Path | None, assignment: str | None, only: list[str] | None, out: Path, trials: int | None
) -> None:
    """Plot your learner's error against its sample size.

    For each scenario, it finds the size at which your learner really reaches (epsilon, delta),
    and sets it beside the size that the bound asks for. It uses public draws.
    """
    from grader.cli.session import open_session

    if out.suffix.lower() != ".png":
        raise InputError(f"The picture is a PNG, so its name must end in .png, unlike {out}.")
    reporting.prepare_outputs(path, out)
    with reporting.progress() as say, open_session(path, assignment) as session:
        check = _chosen(session, only)
        measured = _measure(session, check, trials, say)
        say("Drawing")
        from grader.feedback import console, curves, plots

        title = f"Learning curves: {check.problem.title}"
        out.write_bytes(plots.learning_curves(title, measured).png)
    text = curves.render(title, measured, templates=session.templates, **console.abilities())
    console.show(f"{text}The picture is in {click.format_filename(out)}.\n")


def _chosen(session: Session, only: list[str] | None) -> PacCheck:
    from grader.grading.checks.pac import PacCheck
    from grader.grading.curve import why_no_curve
    from grader.grading.draws import Draws

    draws = Draws(session.assignment.name)
    selected = session.assignment.select(only)
    checks = {check.name: check for check in selected if isinstance(check, PacCheck)}
    obstacles: dict[str, str | None] = {check.name: "it has no pac check" for check in selected}
    obstacles |= {name: why_no_curve(check, draws) for name, check in checks.items()}
    possible = [name for name, obstacle in obstacles.items() if not obstacle]
    if len(possible) == 1 and len(only or ()) <= 1:
        return checks[possible[0]]
    if possible:
        raise InputError(f"Choose one problem with --only: {', '.join(possible)}.")
    raise InputError(
        " ".join(f"{name} has no learning curve, as {why}." for name, why in obstacles.items())
    )


def _measure(
    session: Session, check: PacCheck, trials: int | None, say: Callable[[str], None]
) -> list[Curve]:
    from grader.feedback import troubles
    from grader.grading.curve import Unanswered, measure
    from grader.grading.draws import Draws
    from grader.grading.faults import blame
    from grader.sandbox.messages import Failure
    from grader.sandbox.program import Program

    def refusal(failure: Failure, where: str = "") -> click.ClickException:
        message = f"There is no curve to draw. {where}{troubles.advice(failure.kind)}"
        return click.ClickException(f"{message}\n{failure.detail}".strip())

    assignment, sandbox = session.assignment, session.sandbox
    if isinstance(session.submission, Failure):
        raise refusal(session.submission)
    with Program(sandbox, session.submission, assignment.needs) as program:
        if program.failure:
            raise refusal(program.failure)
        draws, seconds = Draws(assignment.name), _BUDGETS * check.cpu_seconds
        measured: list[Curve] = []
        for task, scenario in check.scenarios:
            say(f"Measuring {scenario.name} ({len(measured) + 1} of {len(check.scenarios)})")
            try:
                with check.student(program, draws, seconds) as student:
                    measured.append(measure(check, task, scenario, student, draws, trials))
            except Unanswered as stop:
                where = f"It stopped in {stop.scenario}, at sample size {stop.examples:,}. "
                raise refusal(stop.failure, where) from None
            except Exception as error:
                fault = blame(error, assignment.source)
                kind = AuthorError if fault.whose == "author" else GraderError
                raise kind(f"No curve, through no fault of your code: {fault.detail}") from error
        return measured
