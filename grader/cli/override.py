"""`pacgrade override`."""

from pathlib import Path

import click

from grader.cli.regrade import FILE
from grader.errors import InputError


@click.command("override", short_help="Set a score or grant an extension, with a reason.")
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("student", required=False)
@click.option("--score", default="", metavar="POINTS", help='"none" withdraws an override.')
@click.option("--problem", default="", metavar="NAME", help="Default: the total.")
@click.option(
    "--extension", default="", metavar="WHEN", help='"2d", "2031-02-05 23:59 -0500" or "none".'
)
@click.option("--reason", default="", help="For the audit trail. Students never see it.")
@click.option("--csv", "sheet", type=FILE, help="Read many from a spreadsheet.")
@click.option("--above-max", is_flag=True, help="Allow extra credit.")
def command(
    out: Path, student: str | None, sheet: Path | None, above_max: bool, **typed: str
) -> None:
    """Adjust STUDENT's grade in OUT, a regrade's folder, and write its outputs again.

    STUDENT is an email, an id or a full name. With neither STUDENT nor --csv, this lists the audit
    trail. Exits with 1 if a row of the CSV matches nobody.
    """
    from grader.feedback import console, words
    from grader.regrade import gradebooks
    from grader.regrade.overrides import Wish, decide, read_wishes
    from grader.regrade.publish import fill, publish
    from grader.regrade.store import open_store

    if sheet and student:
        raise InputError("Give a student or --csv, not both.")
    if any(typed.values()) and not student:
        raise InputError("Name the student. A CSV gives its own scores and reasons.")
    wishes = read_wishes(sheet) if sheet else []
    wishes += [Wish([student], where="", **typed)] if student else []
    with open_store(out) as store:
        if not (sheet or student):
            for row in gradebooks.audit(store.decisions()):
                console.show("\t".join(map(str, row)) + "\n")
            return
        recorded, unmatched = decide(store, wishes, above_max)
        if student and unmatched:
            raise InputError(unmatched[0])
        view = publish(store)
    console.show(fill("summary.txt", view=view, folder=out, checks=None))
    console.show(f"Recorded {words.count(recorded, 'new decision')}.\n")
    for message in unmatched:
        click.echo(f"Not recorded: {message}", err=True)
    if unmatched:
        raise SystemExit(1)
