"""How `check`, `grade` and `curve` show progress and deliver what they found."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options
from grader.errors import InputError

if TYPE_CHECKING:
    from grader.cli.session import Session
    from grader.grading.checks.check import Check
    from grader.grading.record import Result

own_path = click.argument("path", type=options.EXISTING, required=False)
own_assignment = click.option(
    "--assignment", metavar="NAME", help="By default, the one whose functions your file defines."
)
results = click.option(
    "--results", type=options.OUTPUT_FILE, help="Write Gradescope's results.json here."
)
report = click.option(
    "--report", type=options.OUTPUT_FILE, metavar="FILE.html", help="Write a page with pictures."
)

_LOADING = "Loading..."
_WORK = (".py", ".ipynb", ".zip")


def prepare_outputs(source: Path | None, *outputs: Path | None) -> None:
    """Refuses, before any grading, a file that cannot be written or that holds someone's work."""
    wanted = [path for path in outputs if path]
    if len({path.resolve() for path in wanted}) < len(wanted):
        raise InputError(f"Two outputs would both be written to {wanted[0]}.")
    for path in wanted:
        if path.exists() and (path.suffix.lower() in _WORK or (source and path.samefile(source))):
            raise InputError(f"Writing to {path} would destroy what is in it. Choose another name.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error}") from error
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"Cannot write {path}: permission denied.")


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Gives a function that says what is running, on standard error if that is a terminal."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield lambda step: None
        return
    # On screen at once. rich is slow to import, so it takes over only at the first step.
    click.echo(_LOADING + "\r", nl=False, err=True)
    with ExitStack() as stack:
        stack.callback(click.echo, " " * len(_LOADING) + "\r", nl=False, err=True)
        spinner = cache(lambda: stack.enter_context(_spinner()))
        yield lambda step: spinner()(step)


@contextmanager
def _spinner() -> Iterator[Callable[[str], None]]:
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner = Spinner("line")
    # Tied to the real stream, or the spinner would end up in what a unit test printed.
    with Live(spinner, console=Console(file=sys.stderr), transient=True, refresh_per_second=8):
        yield lambda step: spinner.update(text=Text(step))


def counter(checks: list[Check], say: Callable[[str], None]) -> Callable[[Check], None]:
    places = count(1)
    return lambda check: say(f"{check.name}: {check.kind} ({next(places)} of {len(checks)})")


def deliver(session: Session, result: Result, results: Path | None, report: Path | None) -> None:
    """The files come first, so that a closed pipe loses nothing."""
    from grader.feedback import console, gradescope

    if results:
        content = gradescope.results(result, templates=session.templates)
        results.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n", encoding="utf-8")
    if report:
        report.write_text(session.page(result), encoding="utf-8")
    console.show(session.text(result, **console.abilities()))
