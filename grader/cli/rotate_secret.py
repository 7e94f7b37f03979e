import click

from grader.course.locate import find_course


@click.command("rotate-secret")
def command() -> None:
    """Make a new secret, and so new hidden draws, for a new term."""
    from grader.course.secret import rotate_secret

    if retired := rotate_secret(find_course()):
        click.echo(f"The old secret is kept in {retired}.")
    click.echo("Made a new secret. Give it to your staff, then rebuild and upload each assignment.")
