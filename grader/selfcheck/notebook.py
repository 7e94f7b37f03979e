"""`from grader import check`: the self-check as one call in a notebook."""

import hashlib
import sys
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from grader.cli.session import open_session
from grader.course.load import load_assignment
from grader.course.locate import find_course
from grader.errors import InputError
from grader.feedback import console
from grader.selfcheck.memory import source_of
from grader.uploads.code import Code

_FILE = Path("solution.py")


def check(*problems: str, assignment: str | None = None, search: int = 1) -> None:
    """Writes the functions that you have run to solution.py, and tests that file afresh.

    `check("elim")` tests one problem. `search=50` tries up to 50 sets of public draws.
    Outside a notebook nothing is written: it tests the file that calls it, or solution.py.
    """
    namespace = sys._getframe(1).f_globals
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    course = find_course()
    names = [assignment] if assignment else course.names
    functions = dict.fromkeys(f for name in names for f in load_assignment(course, name).functions)
    path = None
    if shell and namespace is shell.user_global_ns:
        _export(functions, shell.history_manager.input_hist_raw, namespace)
    elif "__file__" in namespace and not namespace.keys().isdisjoint(functions):
        path = Path(namespace["__file__"])
    with open_session(path, assignment, course=course) as session:
        result = session.grade(session.assignment.select(problems), search=search)
    console.show(session.text(result))


def _export(functions: Collection[str], cells: Sequence[str], namespace: Mapping[str, Any]) -> None:
    live = [name for name in functions if callable(namespace.get(name))]
    imported = [name for name in live if _is_from_the_file(namespace[name])]
    own = [name for name in live if name not in imported]
    text = source_of(own, cells, namespace)
    written = _written(text, own)
    if not written and (_FILE.exists() or not own):
        if not _FILE.exists():
            raise InputError(f"Run a cell that defines one of {', '.join(functions)} first.")
        print(f"No function has been written and run in this notebook, so {_FILE} is left alone.\n")
        return
    if imported:
        raise InputError(
            f"{', '.join(imported)} came from {_FILE} and {', '.join(written)} from this notebook. "
            "Keep all of your functions in one of the two, so that neither overwrites the other."
        )
    _back_up([name for name in functions if name not in written])
    _FILE.write_text(_stamped(text), encoding="utf-8")
    print(
        f"Wrote {', '.join(own)} to {_FILE}, from the cells that you have run. Hand in that file.\n"
    )


def _is_from_the_file(function: Any) -> bool:
    """By `import`, or by `%run`."""
    defined_in = getattr(getattr(function, "__code__", None), "co_filename", "")
    return getattr(function, "__module__", "") == _FILE.stem or Path(defined_in).name == _FILE.name


def _stamped(text: str) -> str:
    """The digest shows later whether anyone has edited the file."""
    digest = hashlib.sha256(text.encode()).hexdigest()[:12]
    return (
        f"# Written by check() from a notebook ({digest}). Edit the notebook, not this.\n\n{text}"
    )


def _back_up(absent: Collection[str]) -> None:
    """Keeps a file that was edited by hand, or that has work on the `absent` functions."""
    if not _FILE.exists():
        return
    content, text = _FILE.read_bytes(), _FILE.read_text(encoding="utf-8", errors="replace")
    lost = _written(text, absent)
    if lost or text != _stamped(text.partition("\n\n")[2]):
        spare = (Path(f"solution-backup-{number}.py") for number in count(1))
        backup = next(path for path in spare if not path.exists())
        backup.write_bytes(content)
        print(f"The {_FILE} that was here is kept as {backup}.")
    if lost:
        print(f"Warning: it had {', '.join(lost)}, which the new one lacks. Run those cells too.")


def _written(text: str, functions: Collection[str]) -> list[str]:
    """Those that are defined as more than a stub."""
    definitions = Code.of(_FILE.name, text.encode()).definitions(functions)
    return [name for name, done in definitions.items() if done]
