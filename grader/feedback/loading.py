"""Groups the notes on loading, so that a file with many loose lines gets few paragraphs."""

from typing import NamedTuple

from grader.feedback import troubles
from grader.grading.record import Outcome, Result
from grader.sandbox.messages import Note

_ALWAYS_HARMLESS = ("magic", "printed", "replaced", "self-check")


class Paragraph(NamedTuple):
    """`lines` quotes the code that it is about."""

    text: str
    lines: str = ""


def paragraphs(result: Result) -> list[Paragraph]:
    """One for each reason, and then one for all the lines that cost nothing."""
    # Where some results are not shown, the wording must not tell whether they were passed.
    spotless = result.passed and all(check.visibility == "visible" for check in result.checks)
    harmless: dict[str, list[Note]] = {}
    others: dict[str, list[Note]] = {}
    for note in result.notes:
        if note.kind != "dormant":
            groups = harmless if spotless or note.kind in _ALWAYS_HARMLESS else others
            groups.setdefault(troubles.reason(note), []).append(note)
    made = [
        Paragraph(_sentence(reason, notes), "\n".join(note.line for note in notes))
        for reason, notes in others.items()
    ]
    if harmless:
        sentences = (_sentence(reason, notes) for reason, notes in harmless.items())
        made.append(Paragraph(f"These cost you nothing: {' '.join(sentences)}"))
    return made


def _sentence(reason: str, notes: list[Note]) -> str:
    by_file: dict[str, list[str]] = {}
    for note in notes:
        file, _, line = note.place.rpartition(", line ")
        by_file.setdefault(file, []).append(line)
    places = "; ".join(
        f"{file}, {'lines' if len(lines) > 1 else 'line'} {', '.join(lines)}"
        for file, lines in by_file.items()
    )
    return f"{places}: each {reason}." if len(notes) > 1 else f"{places} {reason}."


def dormant(result: Result, outcome: Outcome) -> dict[str, str]:
    """For each of a check's functions that is in the upload but not live, where and why."""
    notes = (note for note in result.notes if note.kind == "dormant")
    return {note.name: troubles.note(note) for note in notes if note.name in outcome.functions}
