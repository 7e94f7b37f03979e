import click

from grader.cli import options
from grader.course.locate import find_course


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
def command(name: str, only: list[str] | None, count: int) -> None:
    """Prove an assignment fair before it is released."""
    from grader.authoring.report import print_validation, run_validation
    from grader.course.secret import course_secret

    course = find_course()
    secret = course_secret(course)
    secrets = [secret, *(f"{secret} {number}" for number in range(1, count))]
    found = run_validation(course, name, secrets, only)
    print_validation(found, tables=True)
    if found.errors:
        raise click.ClickException(f"{name} does not validate. These are the author's to mend.")
    click.echo(f"{name} validates{f' under {count} secrets' * (count > 1)}.")
