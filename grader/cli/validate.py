import click

from grader.cli import options
from grader.course.locate import Course, find_course


@click.command("validate")
@click.argument("name")
@options.only
@click.option(
    "--secrets",
    "count",
    type=click.IntRange(1, 1000),
    default=1,
    help="Repeat under this many secrets, the course's own first.",
)
@click.option(
    "--mutants",
    is_flag=True,
    help="Instead, look for wrong edits of the right answers that keep full marks.",
)
def command(name: str, only: list[str] | None, count: int, mutants: bool) -> None:
    """Prove an assignment fair before it is released."""
    from grader.authoring.report import print_validation, run_validation
    from grader.course.secret import course_secret

    if mutants and count > 1:
        raise click.UsageError("--mutants grades under the course's own secret: drop --secrets.")
    course = find_course()
    secret = course_secret(course)
    if mutants:
        return _find_holes(course, name, secret, only)
    secrets = [secret, *(f"{secret} {number}" for number in range(1, count))]
    found = run_validation(course, name, secrets, only)
    print_validation(found, tables=True)
    if found.errors:
        raise click.ClickException(f"{name} does not validate. These are the author's to mend.")
    click.echo(f"{name} validates under {count} secrets." if count > 1 else f"{name} validates.")


def _find_holes(course: Course, name: str, secret: str, only: list[str] | None) -> None:
    from grader.authoring.report import print_campaign, run_campaign

    found = run_campaign(course, name, secret, only)
    print_campaign(found)
    if found.holes:
        holes = "1 hole" if len(found.holes) == 1 else f"{len(found.holes)} holes"
        raise click.ClickException(f"{name} has {holes}. Add exact cases like the inputs shown.")
    if found.errors:
        raise click.ClickException(f"{name} has errors. These are the author's to mend.")
    mutated = any(each.counts for each in found.tallies.values())
    click.echo(f"No hole was found in {name}." if mutated else f"Nothing in {name} was mutated.")
