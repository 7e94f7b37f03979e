"""Imports a student's files one top-level statement at a time, in order.

Demos, plots and experiments left in a file may raise, exit or never end. The functions around
them are still defined, and each line that is passed over gets a note.
"""

import __future__

import ast
import builtins
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from . import absent, crashes, helpers, libraries, notes, sources
from .sources import DEFINITIONS, IMPORTS, Piece
from .streams import Prints
from .wire import OUT_OF_BUDGET, Load, StatementKind

_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
_LOOPS = (ast.For, ast.While, ast.comprehension)


class _SelfCheck(Exception):
    """A call to the self-check that was left in the file must not start another one."""


class _Interrupted(BaseException):
    """The statement has had its time."""


def _check(*arguments: Any, **options: Any) -> None:
    raise _SelfCheck


class Loader(PathFinder):
    """Also the import hook, which finds the upload's modules and hides what the server lacks.

    `may_run(key, kind)` is asked before each statement, so that the grader can time it, and can
    name one that kills the process.
    """

    def __init__(
        self, request: Load, prints: Prints, may_run: Callable[[str, StatementKind], bool]
    ) -> None:
        self._request = request
        self._files = request.files
        self._prints = prints
        self._may_run = may_run
        self._root = os.getcwd()
        self._library_path = list(sys.path)
        self._pieces: dict[str, list[Piece]] = {}
        self._loaded: dict[str, ModuleType] = {}
        self._lost: dict[str, str] = {}
        self._running = ""
        self._interruptible = self._finished = False
        self.begun = False
        self.notes = notes.Notes()
        self.imports: set[str] = set()
        self.modules: dict[str, ModuleType] = {}
        self.defined: list[str] = []

    def load(self) -> None:
        main = self._request.main
        self._unpack()
        sys.meta_path[sys.meta_path.index(PathFinder)] = self
        bodies = {name: list(self._statements(name)) for name in self._pieces}
        helpers.connect(bodies, main, self._root)
        solution = self._main_module()
        self.begun = True
        self._run(main, solution)
        self._load_named_modules(solution)
        self._end_statement()
        self._import_ahead()
        self._finished = True
        for name in self._request.functions:
            self._look_for(name)
        self.notes.explain_guards(self._pieces[main], vars(solution))

    def interrupt(self, *signal: Any) -> None:
        if self._interruptible:
            raise _Interrupted

    def _unpack(self) -> None:
        main = self._request.main
        self._parse(main)
        for name, content in self._files.items():
            with suppress(OSError):  # A zip can hold a file and a folder of one name.
                os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
                with open(name, "wb") as file:
                    file.write(content)
            if name.endswith(".py") and name != main:
                with suppress(SyntaxError, RecursionError, MemoryError):  # Raised at its import.
                    self._parse(name)

    def _parse(self, name: str) -> None:
        pieces = []
        for piece in sources.parse(name, self._files[name]):
            defined = {getattr(each, "name", "") for each in piece.statements}
            saved = os.path.basename(piece.saves[0]) if piece.saves else "solution.py"
            is_helper = saved != "solution.py" and defined.isdisjoint(self._request.functions)
            if piece.saves and is_helper and name == self._request.main:
                content = piece.saves[1].encode(errors="replace")
                self._files[name[: name.rfind("/") + 1] + saved] = content
                continue
            pieces.append(piece)
        self._pieces[name] = pieces

    def _statements(self, name: str) -> Iterator[ast.stmt]:
        return (each for piece in self._pieces[name] for each in piece.statements)

    def _main_module(self) -> ModuleType:
        main = self._request.main
        notebook = sources.is_notebook(self._files[main])
        # In Jupyter the main guard is true, so set-up is often found under it.
        module = ModuleType("__main__" if notebook else "solution")
        module.__file__ = os.path.join(self._root, *main.split("/"))
        module.__package__ = helpers.PACKAGE
        module.__path__ = sys.modules[helpers.PACKAGE].__path__  # Its folder may share its name.
        with suppress(OSError):
            os.chdir(os.path.dirname(module.__file__))
        sys.argv[:] = [os.path.basename(main)]
        sys.modules["solution"] = sys.modules[module.__name__] = module
        sys.modules["grader"] = ModuleType("grader")
        vars(sys.modules["grader"])["check"] = _check
        vars(builtins).update({"display": print, absent.HOOK: self._stand_in})
        self._loaded[main] = self.modules["solution"] = module
        return module

    def _load_named_modules(self, solution: ModuleType) -> None:
        """Each module that unit tests import is the file of that name, or else the main file."""
        for dotted in sorted(self._request.modules):
            name = helpers.file_of(dotted, self._files) if dotted != "solution" else None
            if name and name not in self._loaded:
                self._load_file(name, dotted)
            self.modules[dotted] = self._loaded[name] if name else solution
            parent, _, child = dotted.rpartition(".")
            if name and parent in self.modules:
                vars(self.modules[parent]).setdefault(child, self.modules[dotted])

    def _load_file(self, name: str, dotted: str) -> None:
        module = ModuleType(dotted)
        module.__file__ = os.path.join(self._root, *name.split("/"))
        module.__package__ = ".".join([helpers.PACKAGE, *name.split("/")[:-1]])
        if name.endswith("__init__.py"):
            module.__path__ = [os.path.dirname(module.__file__)]
        sys.modules.setdefault(dotted, module)
        self._end_statement()
        try:
            self.exec_module(module)
        except SyntaxError as error:
            self._loaded[name] = module
            self.notes.add(name, error.lineno or 1, "unparsed", error.msg)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:  # type: ignore[override]
        if path is None and self._server_lacks(name) and not self._a_library_is_importing():
            path = [each for each in sys.path if each not in self._library_path]
        spec = PathFinder.find_spec(name, path, target)
        if spec and spec.origin and self._own_name(spec.origin):
            spec.loader = self  # type: ignore[assignment]
        return spec

    def _a_library_is_importing(self) -> bool:
        """It may count on whatever is installed beside it."""
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(2)))
        importer = next(each for each in files if "importlib" not in each)
        ours = os.path.dirname(importer) == os.path.dirname(__file__)
        return not ours and importer.startswith((*self._library_path, "<frozen"))

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        """A file is one module, by whatever names it is imported."""
        return self._loaded.get(self._own_name(spec.origin or ""))

    def exec_module(self, module: ModuleType) -> None:
        name = self._own_name(module.__file__ or "")
        if name not in self._loaded:
            if name not in self._pieces:
                self._parse(name)
            module.__package__ = module.__package__ or helpers.PACKAGE
            self._loaded[name], importer = module, self._running
            self._run(name, module)
            # Whatever happens next is the importing statement's doing again.
            self._reason_to_pass_over(importer, "plain")

    def _own_name(self, path: str) -> str:
        name = os.path.abspath(path).removeprefix(self._root + os.sep).replace(os.sep, "/")
        return name if name in self._files and name.endswith(".py") else ""

    def _run(self, name: str, module: ModuleType) -> None:
        namespace, flags = vars(module), 0
        definitions: dict[str, Any] = {}
        replaced: dict[str, tuple[str, int]] = {}
        too_early = []
        for position, (label, statement) in enumerate(self._steps(name, namespace)):
            if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
                flags |= _LAZY_ANNOTATIONS if statement.names[0].name == "annotations" else 0
            step = partial(self._step, f"{name}:{position}", label, statement, namespace, flags)
            if isinstance(step(), NameError) and isinstance(statement, DEFINITIONS):
                too_early.append((statement.name, step))
            for each in sources.bound_names(statement):
                if callable(namespace.get(each)):
                    definitions[each] = namespace[each]
                    replaced.pop(each, None)
                elif each in definitions:
                    replaced.setdefault(each, (label, statement.lineno))
        for defined, step in too_early:
            if defined not in namespace and sources.is_notebook(self._files[name]):
                step()  # Cells are often run out of order, so an import may come later.
        for each, (label, line) in replaced.items():
            # Scratch code often reuses a function's name for its result.
            if each in self._request.functions or each in self._called_by_functions:
                namespace[each] = definitions[each]
                self.notes.add(label, line, "replaced", each)

    def _steps(self, name: str, namespace: dict[str, Any]) -> Iterator[tuple[str, ast.stmt]]:
        for piece in self._pieces[name]:
            if piece.error:
                self.notes.add(piece.label, piece.error.lineno or 1, "unparsed", piece.error.msg)
            for line in piece.magics:
                self.notes.add(piece.label, line, "magic")
                unset = sources.names_set_by_magic(piece.label, line)
                self._lost |= dict.fromkeys(unset, notes.place(piece.label, line))
            for statement in piece.statements:
                yield from ((piece.label, each) for each in absent.one_by_one(statement))
                for each in absent.attempted_imports(statement):
                    missed = absent.bound_name(each) not in namespace
                    yield piece.label, each if missed else ast.copy_location(ast.Pass(), each)

    def _step(
        self, key: str, label: str, statement: ast.stmt, namespace: dict[str, Any], flags: int
    ) -> BaseException | None:
        line, error = statement.lineno, None
        if reason := self._reason_to_pass_over(key, self._kind(statement)):
            if reason == OUT_OF_BUDGET:
                self.notes.add(label, line, "unrun")
            else:
                self.notes.add(label, line, "stopped", reason)
        else:
            error = self._attempt(partial(_execute, label, statement, namespace, flags))
        if error is not None:
            self._note_error(label, line, error)
        if reason or error is not None:
            self._lost |= dict.fromkeys(sources.bound_names(statement), notes.place(label, line))
        if not self._finished and self._prints.take():
            self.notes.add(label, line, "printed")
        return error

    def _reason_to_pass_over(self, key: str, kind: StatementKind) -> str:
        if key in self._request.passed_over or self._finished:
            return self._request.passed_over.get(key, "")
        outer, self._interruptible, self._running = self._interruptible, False, key
        allowed = self._may_run(key, kind)
        self._interruptible = outer
        return "" if allowed else OUT_OF_BUDGET

    def _end_statement(self) -> None:
        """So that the loader's own work is not taken for the last statement's."""
        self._reason_to_pass_over("", "definition")

    def _attempt(self, run: Callable[[], object]) -> BaseException | None:
        outer = self._interruptible
        try:
            try:
                self._interruptible = True
                run()
            finally:
                self._interruptible = outer
        except MemoryError:  # What it has filled would leave no room for the functions.
            raise
        except BaseException as error:
            return error
        return None

    def _kind(self, statement: ast.stmt) -> StatementKind:
        block = statement.body if isinstance(statement, ast.Try) else [statement]
        if all(isinstance(each, DEFINITIONS + IMPORTS) for each in block):
            return "definition"
        nodes = list(ast.walk(statement))
        names = {getattr(node, "id", getattr(node, "attr", "")) for node in nodes}
        if any(isinstance(node, _LOOPS) for node in nodes):
            return "work"
        if not any(isinstance(node, ast.Call) for node in nodes):
            return "plain"
        return "call" if names.isdisjoint(self._own_definitions) else "work"

    def _note_error(self, label: str, line: int, error: BaseException) -> None:
        missing = getattr(error, "name", None)
        if isinstance(error, _SelfCheck):
            self.notes.add(label, line, "self-check")
        elif isinstance(error, NameError) and missing in self._lost:
            self.notes.add(label, line, "skipped", f"{missing}, from {self._lost[missing]}")
        elif isinstance(error, ModuleNotFoundError) and self._server_lacks(missing):
            self.notes.add(label, line, "absent", str(missing))
        else:
            summary = traceback.format_exception_only(error)[-1].strip()
            self.notes.add(label, line, "raised", summary)

    def _server_lacks(self, name: Any) -> bool:
        simple = isinstance(name, str) and "." not in name
        return simple and not libraries.is_available(name, self._request.packages)

    def _stand_in(self, package: str, name: str) -> Any:
        """Called by an import that has just failed, for a value to bind instead."""
        error, frame = sys.exc_info()[1], sys._getframe(1)
        assert isinstance(error, ModuleNotFoundError)
        if (error.name or "").removeprefix(f"{helpers.PACKAGE}.") != package:
            raise error
        error.name, error.msg = package, f"No module named {package!r}"
        if self._server_lacks(package):
            error.msg += ". The grading server does not have it, and it is not among your files."
        if not self._finished:
            self._note_error(frame.f_code.co_filename, frame.f_lineno, error)
        return frame.f_globals.get(name, absent.Absent(error))

    def _import_ahead(self) -> None:
        """Loads the modules that a function would load in its first call, whose time is short."""
        own = {helpers.module_name(name) for name in self._files}
        inside = [name for node in self._inside_functions for name in helpers.imported(node)]
        # SciPy loads its parts when they are first used.
        slow = libraries.worth_preloading(self._files)
        for dotted in dict.fromkeys(inside + slow):
            if not self._reason_to_pass_over(f"import {dotted}", "definition"):
                self._attempt(partial(import_module, dotted))  # The call will say what is wrong.
        self._end_statement()
        self._prints.take()
        outside = (each for name in self._loaded for each in self._statements(name))
        named = [*inside, *(name for each in outside for name in helpers.imported(each))]
        packages = {name.partition(".")[0] for name in named}
        self.imports = {name for name in packages - own if name in libraries.ON_THE_SERVER}
        self.imports |= packages.intersection(self._request.packages)

    def _look_for(self, name: str) -> None:
        modules = (vars(each) for each in self.modules.values())
        found = [each[name] for each in modules if name in each]
        usable = [each for each in found if not isinstance(each, absent.Absent)]
        if usable:
            self.defined.append(name)
        if not usable or crashes.is_unwritten(usable[0], testing=False):
            pieces = [piece for each in self._loaded for piece in self._pieces.get(each, ())]
            self.notes.explain_absence(name, pieces, lost=not usable and name in self._lost)

    @cached_property
    def _own_definitions(self) -> set[str]:
        statements = (each for name in self._pieces for each in self._statements(name))
        return {each.name for each in statements if isinstance(each, DEFINITIONS)}

    @cached_property
    def _inside_functions(self) -> list[ast.AST]:
        statements = (each for name in self._pieces for each in self._statements(name))
        definitions = (each for each in statements if isinstance(each, DEFINITIONS))
        return [node for each in definitions for node in ast.walk(each)]

    @cached_property
    def _called_by_functions(self) -> set[str]:
        calls = (node.func for node in self._inside_functions if isinstance(node, ast.Call))
        return {each.id for each in calls if isinstance(each, ast.Name)}


def _execute(label: str, statement: ast.stmt, namespace: dict[str, Any], flags: int) -> None:
    module = ast.Module([absent.tolerant(statement)], [])
    try:
        exec(compile(module, label, "exec", flags, dont_inherit=True), namespace)
    except (NameError, AttributeError, TypeError):
        if flags or not isinstance(statement, DEFINITIONS):
            raise
        # It may be only an annotation that fails.
        exec(compile(module, label, "exec", _LAZY_ANNOTATIONS, dont_inherit=True), namespace)
