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
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from . import needs, sources
from .streams import Prints

SLOW_SECONDS = 0.02
Announce = Callable[[str, str, str, str], None]


class Loader:
    """Also the import hook for the helper modules beside the main file.

    `announce(key, place, line, role)` is told of each statement before it runs, so that the grader
    can name one that kills the process. Statements in `cut` never run; those in `slow` run only if
    the wanted functions need them, as do all others once `spare_seconds` are spent.
    """

    def __init__(self, start: dict[str, Any], prints: Prints, announce: Announce) -> None:
        self._files: dict[str, bytes] = start["files"]
        self._main: str = start["main"]
        self._cut = set(start["cut"])
        self._spare_seconds: float = start["spare_seconds"]
        self._wanted = set(start["functions"])
        self._prints = prints
        self._announce = announce
        self._root = os.getcwd()
        self.slow = set(start["slow"])
        self.notes: list[dict[str, str]] = []
        self.imports: set[str] = set()
        self.functions: dict[str, Any] = dict.fromkeys(self._wanted)

    def load(self) -> None:
        for name, content in self._files.items():
            os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
            with open(name, "wb") as file:
                file.write(content)
        parts = self._main.split("/")
        folders = [os.path.join(self._root, *parts[:depth]) for depth in range(len(parts))]
        os.chdir(folders[-1])
        # Last, so that a stray random.py or numpy.py hides nothing.
        sys.path.extend(reversed(folders))
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        sys.argv[:] = parts[-1:]
        module = sys.modules["solution"] = ModuleType("solution")
        module.__file__ = os.path.join(self._root, *parts)
        self._run(self._main, module)

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and self._own_name(spec.origin):
            spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._run(self._own_name(module.__file__ or ""), module)

    def _own_name(self, path: str) -> str:
        name = os.path.abspath(path).removeprefix(self._root + os.sep).replace(os.sep, "/")
        return name if name in self._files and name.endswith(".py") else ""

    def _run(self, name: str, module: ModuleType) -> None:
        pieces = sources.parse(name, self._files[name])
        for piece in pieces:
            if piece.error:
                self._note(piece.label, piece.error.lineno or 1, "unparsed", piece.error.msg)
        located = [(piece.label, each) for piece in pieces for each in piece.statements]
        needed, reached = needs.needed([statement for _, statement in located], self._wanted)
        self._wanted |= reached
        flags, skipped = 0, False
        for position, (label, statement) in enumerate(located):
            if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
                flags |= __future__.annotations.compiler_flag * any(
                    alias.name == "annotations" for alias in statement.names
                )
            key = f"{name}:{position}"
            packages = self._packages(statement)
            if position in needed or isinstance(statement, needs.DEFINITIONS):
                self.imports |= packages
                role = "import" if isinstance(statement, needs.IMPORTS) else "needed"
            else:
                role = "spare"
            if key in self._cut or (role == "spare" and self._skips(key, statement, packages)):
                skipped = True
                continue
            self._announce(key, *_place(label, statement.lineno), role)
            began = time.perf_counter()
            self._execute(label, statement, module, flags, skipped)
            if (seconds := time.perf_counter() - began) > SLOW_SECONDS:
                self.slow.add(key)
                self._spare_seconds -= seconds * (role == "spare")
            if name == self._main:
                # Kept as it goes, since scratch code may reuse a function's name for its result.
                self.functions.update(
                    (each, found)
                    for each in self.functions
                    if callable(found := vars(module).get(each))
                )

    def _packages(self, statement: ast.stmt) -> set[str]:
        """What a statement imports from outside Python itself and the upload."""
        names: set[str] = set()
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module or "")
        if not names:
            return names
        own = {part.removesuffix(".py") for name in self._files for part in name.split("/")}
        return {name.partition(".")[0] for name in names} - sys.stdlib_module_names - own

    def _skips(self, key: str, statement: ast.stmt, packages: set[str]) -> bool:
        if isinstance(statement, needs.IMPORTS):
            # Plotting and data libraries take longer to import than grading takes.
            return any(name not in sys.modules and find_spec(name) for name in packages)
        if self._spare_seconds <= 0:
            self.slow.add(key)
        return key in self.slow

    def _execute(
        self, label: str, statement: ast.stmt, module: ModuleType, flags: int, skipped: bool
    ) -> None:
        try:
            code = compile(ast.Module([statement], []), label, "exec", flags, dont_inherit=True)
            exec(code, vars(module))
        except BaseException as error:
            if skipped and isinstance(error, NameError):
                self._note(label, statement.lineno, "skipped")
            else:
                self._note(label, statement.lineno, "raised", f"{type(error).__name__}: {error}")
        if self._prints.take():
            self._note(label, statement.lineno, "printed")

    def _note(self, label: str, line: int, kind: str, detail: str = "") -> None:
        place, text = _place(label, line)
        if all(note["place"] != place for note in self.notes):
            self.notes.append({"place": place, "line": text, "kind": kind, "detail": detail[:300]})


def _place(label: str, line: int) -> tuple[str, str]:
    return f"{label}, line {line}", linecache.getline(label, line).strip()[:120]
