"""Imports a student's files one top-level statement at a time.

Demos, plots and experiments left in a file may raise, exit or never end. The functions around
them are still defined, and each troublesome line gets a note.
"""

import __future__

import ast
import linecache
import os
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from operator import itemgetter
from types import ModuleType
from typing import Any

from . import helpers, needs, sources
from .streams import Prints

_SLOW_CPU_SECONDS = 0.005
_SLOW_WALL_SECONDS = 0.1
_MAX_NOTES = 100
Announce = Callable[[str, str, str, str], None]


class _SelfCheck(Exception):
    """A call to the self-check that was left in the file must not start another one."""


def _check(*arguments: Any, **options: Any) -> None:
    raise _SelfCheck


class Loader:
    """Also the import hook for the helper modules beside the main file.

    `announce(key, place, line, role)` is told of each statement before it runs, so that the grader
    can name one that kills the process. Statements in `cut` never run; those in `slow` run only if
    the wanted functions need them, as do all others once `spare_seconds` are spent. If the
    survey found the files `tidy`, with nothing to leave out, every statement simply runs.
    """

    def __init__(self, start: dict[str, Any], prints: Prints, announce: Announce) -> None:
        self._files: dict[str, bytes] = start["files"]
        self._main: str = start["main"]
        self._cut = set(start["cut"])
        self._surveying: bool = start["survey"]
        self._spare_seconds: float = start["spare_seconds"]
        self._tidy: bool = start["tidy"]
        self._prints = prints
        self._announce = announce
        self._root = os.getcwd()
        self._located: dict[str, list[tuple[str, ast.stmt]]] = {}
        self._needed: set[ast.stmt] = set()
        self._experiments: set[ast.stmt] = set()
        self._skipped = False
        self.slow = set(start["slow"])
        self.notes: list[dict[str, str]] = []
        self.imports: set[str] = set()
        self.functions: dict[str, Any] = dict.fromkeys(start["functions"])

    def load(self) -> None:
        self._parse(self._main)
        for name, content in self._files.items():
            with suppress(OSError):  # A zip can hold a file and a folder of one name.
                os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
                with open(name, "wb") as file:
                    file.write(content)
            if name.endswith(".py") and name != self._main:
                with suppress(SyntaxError, RecursionError, MemoryError):  # Raised at its import.
                    self._parse(name)
        module = ModuleType("solution")
        module.__file__ = os.path.join(self._root, *self._main.split("/"))
        module.__package__ = helpers.PACKAGE
        if sources.is_notebook(self._files[self._main]):
            vars(module)["display"] = print
        with suppress(OSError):
            os.chdir(os.path.dirname(module.__file__))
        sys.argv[:] = [os.path.basename(self._main)]
        sys.modules["grader"] = ModuleType("grader")
        vars(sys.modules["grader"])["check"] = _check
        self._plan()
        module.__path__ = sys.modules[helpers.PACKAGE].__path__  # Its folder may share its name.
        sys.modules["solution"] = module
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        self._run(self._main, module)
        vars(module).update(filter(itemgetter(1), self.functions.items()))

    def _parse(self, name: str) -> None:
        located = []
        for piece in sources.parse(name, self._files[name], self._surveying):
            if piece.error:
                self._note(piece.label, piece.error.lineno or 1, "unparsed", piece.error.msg)
            defined = {getattr(each, "name", "") for each in piece.statements}
            if piece.saves and name == self._main and defined.isdisjoint(self.functions):
                saved = os.path.basename(piece.saves[0])
                if saved != "solution.py":
                    self._files[name[: name.rfind("/") + 1] + saved] = piece.saves[1].encode()
                    continue
            located += [(piece.label, each) for each in piece.statements]
        self._located[name] = located

    def _plan(self) -> None:
        bodies = {name: [each for _, each in located] for name, located in self._located.items()}
        statements = [each for body in bodies.values() for each in body]
        modules = [helpers.module_name(name) for name in bodies if name != self._main]
        if self._tidy:
            self._needed = set(statements)
        else:
            found = needs.find(statements, self.functions, modules)
            self._needed = {statements[i] for i in found.needed}
            self._experiments = {statements[i] for i in found.experiments}
        helpers.connect(bodies, self._main, self._root)

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and self._own_name(spec.origin):
            spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = self._own_name(module.__file__ or "")
        if name not in self._located:
            self._parse(name)
        module.__package__ = module.__package__ or helpers.PACKAGE
        self._run(name, module)

    def _own_name(self, path: str) -> str:
        name = os.path.abspath(path).removeprefix(self._root + os.sep).replace(os.sep, "/")
        return name if name in self._files and name.endswith(".py") else ""

    def _run(self, name: str, module: ModuleType) -> None:
        flags = 0
        steps = list(enumerate(self._located[name]))
        once = len(steps)
        for turn, (position, (label, statement)) in enumerate(steps):
            if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
                flags |= __future__.annotations.compiler_flag * any(
                    alias.name == "annotations" for alias in statement.names
                )
            if turn >= once and vars(statement)["name"] in vars(module):
                continue
            error = self._step(f"{name}:{position}", label, statement, module, flags)
            if isinstance(error, NameError) and isinstance(statement, needs.DEFINITIONS):
                # Cells are often run out of order, so `np` in a signature may come later.
                steps += [steps[turn]] * (turn < once and label != name)
            if name == self._main:
                # Kept as it goes, since scratch code may reuse a function's name for its result.
                self.functions.update(
                    (each, found)
                    for each in self.functions
                    if callable(found := vars(module).get(each))
                )

    def _step(
        self, key: str, label: str, statement: ast.stmt, module: ModuleType, flags: int
    ) -> BaseException | None:
        needed = statement in self._needed
        spare = not needed and not isinstance(statement, needs.DEFINITIONS)
        if key in self._cut or (spare and self._skips(key, statement)):
            self._skipped = True
            return None
        packages = helpers.packages(statement) if needed and self._surveying else set()
        self.imports |= packages
        role = (
            "spare"
            if spare
            else "import"
            if packages or isinstance(statement, needs.DEFINITIONS)
            else "needed"
        )
        self._announce(key, *_place(label, statement.lineno), role)
        began, cpu_before = time.perf_counter(), time.process_time()
        error = _execute(label, statement, module, flags)
        if needed and not self._tidy:
            helpers.import_ahead(statement, vars(module))
        seconds = time.perf_counter() - began
        if statement in self._experiments:  # However quick, so that no grade depends on its timing.
            self.slow.add(key)
        if seconds > _SLOW_WALL_SECONDS or time.process_time() - cpu_before > _SLOW_CPU_SECONDS:
            self.slow.add(key)
            self._spare_seconds -= seconds * spare
        if isinstance(error, _SelfCheck):
            self._note(label, statement.lineno, "raised", "the self-check does not run from here")
        elif isinstance(error, NameError) and self._skipped and not needed:
            self._note(label, statement.lineno, "skipped")
        elif error is not None:
            summary = traceback.format_exception_only(error)[-1].strip()
            self._note(label, statement.lineno, "raised", summary)
        if self._prints.take():
            self._note(label, statement.lineno, "printed")
        return error

    def _skips(self, key: str, statement: ast.stmt) -> bool:
        if isinstance(statement, needs.IMPORTS):
            # Plotting and data libraries take longer to import than grading takes.
            packages = helpers.packages(statement) - {"numpy"}
            if any(name in sys.modules or find_spec(name) for name in packages):
                self.slow.add(key)
        if self._spare_seconds <= 0:
            self.slow.add(key)
        return key in self.slow

    def _note(self, label: str, line: int, kind: str, detail: str = "") -> None:
        place, text = _place(label, line)
        if len(self.notes) < _MAX_NOTES and all(note["place"] != place for note in self.notes):
            self.notes.append({"place": place, "line": text, "kind": kind, "detail": detail[:300]})


def _execute(
    label: str, statement: ast.stmt, module: ModuleType, flags: int
) -> BaseException | None:
    try:
        code = compile(ast.Module([statement], []), label, "exec", flags, dont_inherit=True)
        exec(code, vars(module))
    except BaseException as error:
        return error
    return None


def _place(label: str, line: int) -> tuple[str, str]:
    return f"{label}, line {line}", linecache.getline(label, line).strip()[:120]
