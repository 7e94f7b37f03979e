"""Writes every output of the latest run, from the store alone."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from grader.feedback import words
from grader.regrade import gradebooks, moodle
from grader.regrade.overrides import describe, matter
from grader.regrade.overview import Overview
from grader.regrade.pages import write_file, write_pages
from grader.regrade.records import Run
from grader.regrade.sheets import Cell, sheet_bytes
from grader.regrade.standings import Standing, identities, standings
from grader.regrade.store import Decision, Store
from grader.uploads.choose import listing


def publish(store: Store) -> Overview:
    saved, decisions = store.latest(), store.decisions()
    run = saved.run
    settled = standings(run, [each.adjustment for each in decisions])
    warnings = [*run.warnings, *_loose_ends(run, settled, decisions)]
    sheets: dict[str, Iterable[Sequence[Cell]] | None] = {
        "grades.csv": gradebooks.grades(run, settled),
        "changes.csv": gradebooks.changes(settled),
        "audit.csv": gradebooks.audit(decisions),
        "canvas.csv": None,
        "moodle.csv": None,
    }
    if not run.left_out:
        totals = gradebooks.importable(settled)
        sheets["canvas.csv"] = gradebooks.canvas(run, totals)
        if run.worksheet:
            sheets["moodle.csv"], said = moodle.filled(run.worksheet, totals, run.maximum)
            warnings += said
    for name, rows in sheets.items():
        if rows is None:  # An earlier run's file would pass for this one's.
            (store.folder / name).unlink(missing_ok=True)
        else:
            write_file(store.folder / name, sheet_bytes(rows))
    overview = Overview(saved, settled, decisions, warnings)
    links = write_pages(store, run, settled)
    written = [name for name, rows in sheets.items() if rows is not None]
    page = fill("index.html", view=overview, links=links, sheets=written)
    write_file(store.folder / "index.html", page.encode())
    return overview


def _loose_ends(run: Run, settled: Sequence[Standing], decisions: Sequence[Decision]) -> list[str]:
    said = []
    if run.left_out:
        said.append(
            "PARTIAL TOTALS, so no gradebook import is written. Never graded here, and left out: "
            f"{', '.join(run.left_out)}."
        )
    if repeated := sorted({each.names for each in settled if each.repeated}):
        said.append(f"More than one submission, so left out of imports: {listing(repeated)}.")
    known, problems = identities([person for person, _ in run.people]), {"", *run.by_problem}
    for each in {matter(each.adjustment): each for each in decisions}.values():
        adjustment = each.adjustment
        applies = adjustment.who in known and adjustment.problem in {*problems, *run.left_out}
        if not (applies or adjustment.withdraws):
            said.append(
                f"Not applied, as this run has no such student or problem: {each.student}, "
                f"{describe(adjustment)}."
            )
    return said


def fill(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(words=words, describe=describe, listing=listing)
    environment.filters.update(
        score=lambda value: "–" if value is None else f"{value:.10g}",
        signed=lambda value: f"{value:+.10g}" if value else "",
    )
    return environment
