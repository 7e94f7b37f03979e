"""Moodle's offline grading worksheet, read as downloaded and filled in."""

from collections.abc import Sequence
from pathlib import Path

from grader.errors import InputError
from grader.grading.record import round_score
from grader.policy import loose
from grader.regrade.people import Person
from grader.regrade.records import Worksheet
from grader.regrade.roster import TITLES, participant
from grader.regrade.sheets import Cell, read_sheet


def read_worksheet(path: Path) -> Worksheet:
    sheet = read_sheet(
        path,
        {"moodle": TITLES["moodle"], "grade": ("Grade",), "maximum": ("Maximum Grade",)},
        lambda found: {"moodle", "grade"} <= set(found),
        "the columns Identifier and Grade. Download it with Moodle's language set to English",
    )
    for line in sheet.lines:
        if not participant(line.fields["moodle"]):
            raise InputError(f"{line.where}: {line.fields['moodle']!r} is not an identifier.")
        if line.fields.get("maximum") and not _number(line.fields["maximum"]):
            raise InputError(f"{line.where}: {line.fields['maximum']!r} is not a maximum grade.")
    rows = [line.cells for line in sheet.lines]
    return Worksheet(header=sheet.header, columns=sheet.columns, rows=rows)


def _number(text: str) -> float | None:
    return loose.number(text.replace(",", "."))


def filled(
    sheet: Worksheet, totals: Sequence[tuple[Person, float]], maximum: float
) -> tuple[list[Sequence[Cell]], list[str]]:
    """Grades are scaled to the sheet's own maximum. Also returns what the TA should be told."""
    left = {person.moodle or person.key: (person, total) for person, total in totals}
    rows: list[Sequence[Cell]] = [sheet.header]
    scales = set()
    for cells in sheet.rows:
        row: list[Cell] = list(cells)
        if found := left.pop(participant(cells[sheet.columns["moodle"]]), None):
            spelt = cells[sheet.columns["maximum"]] if "maximum" in sheet.columns else ""
            scale = _number(spelt) or maximum
            scales.add(scale)
            grade = f"{round_score(found[1] * scale / (maximum or 1)):.2f}"
            row[sheet.columns["grade"]] = grade.replace(".", ",") if "," in spelt else grade
        rows.append(row)
    said = [
        f"moodle.csv: grades are scaled from {maximum:g} to {each:g}."
        for each in scales - {maximum}
    ]
    said += [f"moodle.csv has no row for {person.label}." for person, _ in left.values()]
    return rows, said
