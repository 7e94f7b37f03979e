import click

from grader.course.locate import find_course


@click.command("new")
@click.argument("name")
def command(name: str) -> None:
    """Add an assignment that already validates, to edit into your own."""
    from grader.authoring.scaffold import new_assignment

    for folder in new_assignment(find_course(), name):
        click.echo(f"Made {folder}")
    click.echo(f"Edit them, then run: pacgrade validate {name}")
