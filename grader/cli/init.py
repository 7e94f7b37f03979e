from pathlib import Path

import click

from grader.cli import options


@click.command("init")
@click.argument("folder", metavar="DIR", type=options.OUTPUT_FOLDER)
def command(folder: Path) -> None:
    """Make a course, starting from the shipped assignments."""
    from grader.authoring.scaffold import init_course
    from grader.course.secret import FINGERPRINT_FILE, SECRET_FILE

    course = init_course(folder)
    click.echo(
        f"Made a course in {folder}, with {', '.join(course.names)}.\n"
        f"Commit {FINGERPRINT_FILE}. Keep {SECRET_FILE} out of git, and give it only to staff.\n"
        "Anyone who has pacgrade can read these assignments' solutions. For one of your own, run "
        "`pacgrade new NAME` there."
    )
