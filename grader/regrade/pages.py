"""A feedback page for each submission, fit to hand back."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from msgspec import msgpack
from msgspec.structs import replace

from grader.course.locate import PACKAGE, files_under
from grader.grading.record import Fault, Outcome, Result
from grader.policy.final import notices
from grader.regrade import keys
from grader.regrade.edition import unpacked
from grader.regrade.records import Run
from grader.regrade.standings import Standing
from grader.regrade.store import Store

FOLDER = "feedback"


def write_file(path: Path, content: bytes) -> None:
    """Whole or not at all."""
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_pages(store: Store, run: Run, standings: Sequence[Standing]) -> dict[str, str]:
    """Renders those that have changed. Returns each page's path, by its submission's name."""
    folder = store.folder / FOLDER
    folder.mkdir(exist_ok=True)
    course = msgpack.decode(store.file(run.course), type=dict[str, bytes])
    own = {name: each for name, each in course.items() if name.startswith("templates/")}
    layout = [run.title, run.pictures, [column.check for column in run.columns], own]
    look = keys.digest([layout, files_under(PACKAGE / "feedback", PACKAGE)])
    wanted: dict[str, tuple[str, Standing, list[str]]] = {}
    links = {}
    for standing in standings:
        if standing.row and any(mark.key for mark in standing.marks.values()):
            said = _notices(run, standing)
            name = _file_name(standing, standing.row.handin.name)
            wanted[name] = keys.digest([look, standing.marks, said]), standing, said
            links[standing.row.handin.name] = f"{FOLDER}/{name}"
    written = store.pages()
    current = {
        name: digest
        for name, (digest, _, _) in wanted.items()
        if written.get(name) == digest and (folder / name).exists()
    }
    # Noted first, so that whatever an interruption leaves is rendered again or removed.
    store.set_pages({**dict.fromkeys((*written, *wanted), ""), **current})
    with ExitStack() as stack:
        templates = cache(lambda: stack.enter_context(unpacked(own)).root / "templates")
        for name in wanted.keys() - current.keys():
            from grader.feedback import html  # Jinja2 is not needed when nothing has changed.

            _, standing, said = wanted[name]
            result = _result(store, run, standing)
            page = html.render(result, templates=templates(), notices=said, pictures=run.pictures)
            write_file(folder / name, page.encode())
    for name in written.keys() - wanted.keys():
        (folder / name).unlink(missing_ok=True)
    store.set_pages({name: digest for name, (digest, _, _) in wanted.items()})
    return links


def _file_name(standing: Standing, submission: str) -> str:
    """Readable, safe on any system, and different for each submission."""
    letters = unicodedata.normalize("NFKD", standing.names).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9]+", letters.lower()[:60])
    return "-".join([*words, keys.digest(submission)[:10]]) + ".html"


def _notices(run: Run, standing: Standing) -> list[str]:
    said = notices(standing.final, standing.terms)
    if standing.row and standing.row.handin.kept:
        said.append("These files came in over the rate limit, so your attempt before them counts.")
    marks = [(column, standing.marks[column.label]) for column in run.columns]
    if any(column.check.visibility == "hidden" for column, _ in marks):
        said.append("Some checks count towards your grade but are not shown.")
    if kept := {
        c.check.problem: None for c, mark in marks if mark.score is not None and not mark.key
    }:
        said.append(f"Not regraded, and so not shown: {', '.join(kept)}.")
    if run.left_out:
        said.append(f"This is not your whole grade: it leaves out {', '.join(run.left_out)}.")
    elif said and standing.final.total is not None:
        said.insert(0, f"Your grade is {standing.final.total:g} out of {run.maximum:g}.")
    return said


def _result(store: Store, run: Run, standing: Standing) -> Result:
    """The stored outcomes under this run's points, without hidden checks or a fault's detail."""
    stored = {name: store.outcome(mark.key) for name, mark in standing.marks.items() if mark.key}
    checks = []
    for column in run.columns:
        if column.check.visibility == "hidden":
            continue
        if found := stored.get(column.label):
            checks.append(column.filled(found.checks[0].outcome))
        elif column.label in standing.faults:
            checks.append(column.filled(Outcome(fault=Fault("grader", ""))))
    return replace(next(filter(None, stored.values())), title=run.title, checks=checks)
