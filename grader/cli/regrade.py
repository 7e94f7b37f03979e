"""`pacgrade regrade`."""

from pathlib import Path
from typing import Any

import click

from grader.cli import options

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
assignment = click.option("--assignment", metavar="NAME", help="Not needed with --autograder.")
autograder = click.option(
    "--autograder", type=FILE, help="Take the assignment and the secret from this autograder.zip."
)
secret_from = click.option(
    "--secret-from", type=FILE, help="Take only the secret from this autograder.zip."
)


@click.command("regrade", short_help="Grade a whole class, and show what changed.")
@click.argument("export", type=options.EXISTING)
@assignment
@click.option("--out", required=True, type=options.OUTPUT_FOLDER, help="Where results are kept.")
@autograder
@secret_from
@options.only
@click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="Default: one a core.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--roster", type=FILE, help="A class list, to map ids and find who is missing.")
@click.option("--worksheet", type=FILE, help="Moodle's grading worksheet, to fill in.")
@click.option("--canvas-column", metavar="TITLE", help="The assignment's title in Canvas.")
@click.option("--against", metavar="export|previous|RUN", help="The scores to compare with.")
@click.option("--never-lower", is_flag=True, help="Keep the earlier total if it was higher.")
@click.option("--due", metavar="TIME", help="The due date, where the export records none.")
@click.option("--retry-close", is_flag=True, help="Grade again what came near a time limit.")
@click.option("--pictures", is_flag=True, help="Put plots in the feedback pages. Slower.")
@options.no_sandbox
def command(assignment: str | None, due: str | None, **given: Any) -> None:
    """Grade EXPORT: a Gradescope, Canvas or Moodle download, or a folder of submissions.

    A second run in the same --out folder grades only what has changed, so an interrupted one
    goes on from where it stopped. Exits with 1 if a fault left anyone without a grade.
    """
    from grader.feedback import console
    from grader.regrade.edition import open_edition
    from grader.regrade.overrides import typed_time
    from grader.regrade.progress import progress
    from grader.regrade.publish import fill, publish
    from grader.regrade.run import Request, regrade
    from grader.regrade.store import open_store

    request = Request(due=typed_time(due) if due else None, **given)
    with (
        open_edition(assignment, request.autograder, request.secret_from) as edition,
        open_store(request.out, create=True) as store,
    ):
        checks = regrade(
            request, edition, store, lambda text: click.echo(f"Warning: {text}", err=True), progress
        )
        view = publish(store)
    console.show(fill("summary.txt", view=view, folder=request.out, checks=checks))
    if view.ungraded:
        raise SystemExit(1)
