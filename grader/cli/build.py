from pathlib import Path

import click

from grader.cli import options
from grader.course.locate import find_course


@click.command("build")
@click.argument("name")
@click.option("--out", type=options.OUTPUT_FOLDER, required=True, help="The folder to write to.")
@click.option(
    "--adjustments",
    type=options.EXISTING,
    metavar="REGRADE_DIR",
    help="Embed that regrade's overrides, extensions and score floors.",
)
def command(name: str, out: Path, adjustments: Path | None) -> None:
    """Build autograder.zip, student-kit.zip and handout.html."""
    from grader.authoring.report import print_validation, run_validation
    from grader.course.bundle import build_bundle
    from grader.course.secret import course_secret
    from grader.kit import handout
    from grader.kit.build import build_kit
    from grader.regrade.pushback import embedded_adjustments

    course = find_course()
    course.folder(name)
    if out.resolve().is_relative_to(course.assignments):
        raise click.BadParameter("students are given assignments/.", param_hint="--out")
    secret = course_secret(course)
    embedded = embedded_adjustments(adjustments, name, secret) if adjustments else None
    out.mkdir(parents=True, exist_ok=True)
    found = run_validation(course, name, [secret])
    print_validation(found, tables=False)
    if found.errors:
        raise click.ClickException(f"{name} does not validate, so nothing was built.")
    files = {
        "autograder.zip": build_bundle(course, name, secret, embedded),
        "student-kit.zip": build_kit(course, name),
        "handout.html": handout.render(course, name).encode(),
    }
    (out / "autograder.zip").touch(mode=0o600)
    for file, content in files.items():
        (out / file).write_bytes(content)
        click.echo(f"Wrote {out / file}")
    click.echo("autograder.zip holds the course secret: upload it to Gradescope, and nowhere else.")
