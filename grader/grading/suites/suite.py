"""Imports a suite's test files with stand-ins for the student's modules.

A file is imported once to list its tests, with no student, and again for each run, so that even
what it takes from the student's modules at its top is the real thing.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn
from unittest.mock import patch

from grader.errors import AuthorError
from grader.grading.suites.conversation import TestConversation
from grader.sandbox.messages import Failure
from grader.sandbox.program import Submission
from grader.sandbox.remote import NO_SUBCLASSES
from grader.sandbox.worker.libraries import is_standard

_SOURCE_FOLDER = "/autograder/source"
_UPLOAD_FOLDER = "/autograder/submission"
_STARTS_A_PROCESS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn")


@dataclass(frozen=True)
class Suite:
    """The tests in `folder`, which run with `working_folder` as the current one.

    `modules` are the student's, as the tests import them, and `starred` what they may mean to get
    by `import *`. `texts` are the strings in their source, and `digest` covers every file.
    """

    folder: Path
    working_folder: Path
    modules: frozenset[str]
    starred: frozenset[str]
    texts: frozenset[str]
    digest: str

    @property
    def root(self) -> Path:
        """What was the autograder's own folder: the one that holds the package `tests`."""
        return self.folder if (self.folder / "tests").is_dir() else self.folder.parent

    def data_files(self) -> set[Path]:
        return {path for path in self.folder.rglob("*") if path.suffix not in (".py", ".pyc")}

    @contextmanager
    def listing(self, path: Path) -> Iterator[ModuleType]:
        with self._surroundings(path, lambda module, name: _Unknown(), _no_upload):
            yield self._import(path)

    @contextmanager
    def running(
        self, path: Path, conversation: TestConversation, submission: Submission
    ) -> Iterator[Callable[[], ModuleType]]:
        """Gives a function that imports the file."""
        student = _Student(self, conversation, submission)

        def load() -> ModuleType:
            module = self._import(path)
            student.importing = False
            return module

        with self._surroundings(path, student.get, student.missing_files, student), _guard(student):
            yield load

    @contextmanager
    def _surroundings(
        self,
        path: Path,
        get: Callable[[str, str], Any],
        missing_files: Callable[..., list[str]],
        student: "_Student | None" = None,
    ) -> Iterator[None]:
        tops = {"tests", *(name.partition(".")[0] for name in self.modules)}
        before = set(sys.modules)
        displaced = {name: sys.modules.pop(name) for name in before if name.split(".")[0] in tops}
        folders = [str(each) for each in (path.parent, self.folder, self.root / "tests")]
        with ExitStack() as stack:
            stack.callback(sys.modules.update, displaced)
            stack.callback(self._forget_modules, before, tops)
            stack.callback(os.chdir, os.getcwd())
            stack.enter_context(patch("sys.path", [*sys.path, *folders]))
            checker = "gradescope_utils.autograder_utils.files.check_submitted_files"
            stack.enter_context(patch(checker, missing_files))
            os.chdir(self.working_folder)
            sys.modules["tests"] = ModuleType("tests")
            sys.modules["tests"].__path__ = [str(self.root / "tests")]
            for name in sorted(self.modules):
                sys.modules[name] = _Module(name, self.starred, get, student)
                if "." in name:
                    parent, _, child = name.rpartition(".")
                    vars(sys.modules[parent])[child] = sys.modules[name]
            yield

    def _forget_modules(self, before: set[str], tops: set[str]) -> None:
        """A helper beside the tests may hold one student's objects."""

        def is_ours(name: str) -> bool:
            found = getattr(sys.modules[name], "__dict__", {})
            places = [found.get("__file__") or "", *found.get("__path__", ())]
            return any(str(each).startswith(str(self.folder)) for each in places)

        ours = {name for name in sys.modules if name.split(".")[0] in tops}
        for name in ours | set(filter(is_ours, sys.modules.keys() - before - ours)):
            del sys.modules[name]

    def _import(self, path: Path) -> ModuleType:
        package = self.root / "tests/__init__.py"
        if package.is_file():
            exec(_compiled(package, package.read_bytes(), self.root), vars(sys.modules["tests"]))
        name = ".".join(path.relative_to(self.root).with_suffix("").parts)
        # unittest finds setUpModule through sys.modules.
        module = sys.modules[name] = ModuleType(name)
        module.__file__, module.__package__ = str(path), name.rpartition(".")[0]
        exec(_compiled(path, path.read_bytes(), self.root), vars(module))
        return module


@lru_cache(maxsize=256)
def _compiled(path: Path, source: bytes, root: Path) -> CodeType:
    moved = source.replace(_SOURCE_FOLDER.encode(), root.as_posix().encode())
    return compile(moved, str(path), "exec", dont_inherit=True)


class _Module(ModuleType):
    """One of the student's modules. Its attributes are read, set and deleted in the sandbox."""

    def __init__(
        self,
        name: str,
        starred: frozenset[str],
        get: Callable[[str, str], Any],
        student: "_Student | None",
    ) -> None:
        super().__init__(name)
        vars(self).update(__path__=[], __all__=sorted(starred), __get=get, __student=student)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in ("__author__", "__version__"):
            raise AttributeError(name)
        # A library that comes by `import *` is the grader's, or it could do the comparing.
        if name in self.__all__ and (name == "np" or is_standard(name)):
            return import_module("numpy" if name == "np" else name)
        return vars(self)["__get"](self.__name__, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if student := vars(self)["__student"]:
            setattr(student.module(self.__name__), name, value)

    def __delattr__(self, name: str) -> None:
        if student := vars(self)["__student"]:
            delattr(student.module(self.__name__), name)

    def __dir__(self) -> list[str]:
        student = vars(self)["__student"]
        return dir(student.module(self.__name__)) if student else []


class _Student:
    """The upload, as one run of the tests sees it."""

    def __init__(
        self, suite: Suite, conversation: TestConversation, submission: Submission
    ) -> None:
        self._suite, self._conversation, self._submission = suite, conversation, submission
        self._modules: dict[str, Any] = {}
        self._files = {f"{name.rpartition('.')[2]}.py" for name in (*suite.modules, "solution")}
        self.importing = True

    def module(self, name: str) -> Any:
        if name not in self._modules:
            self._modules[name] = self._conversation.module(name)
        return self._modules[name]

    def get(self, module: str, name: str) -> Any:
        """A missing name fails only the tests that use it, unless they ask whether it is there."""
        try:
            return self._conversation.look_up(self.module(module), name)
        except AttributeError:
            asked_for = any(text.rpartition(".")[2] == name for text in self._suite.texts)
            if name.startswith("_") or (asked_for and not self.importing):
                raise
        if not self.importing:
            self._conversation.stop(Failure("missing", name))
        self._conversation.undefined.add(name)
        return _Missing(self._conversation, name)

    def missing_files(self, paths: list[str], base: str = "") -> list[str]:
        """gradescope-utils' `check_submitted_files`, for an upload that is in no folder."""
        self._conversation.calls += 1
        # The graded file answers to the usual name, whatever it was called.
        present = [f"/{name}" for name in (*self._submission.files, "solution.py")]
        return [path for path in paths if not any(each.endswith(f"/{path}") for each in present)]

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | Path):
            path = os.fspath(arguments[0])
            if arguments[2] & (os.O_WRONLY | os.O_RDWR):
                self._conversation.data_files.add(Path(os.path.abspath(path)))
            elif _UPLOAD_FOLDER in path or not os.path.exists(path):
                self._refuse_if_named([path], "opens")
        elif event in _STARTS_A_PROCESS:
            command = [each if isinstance(each, list | tuple) else [each] for each in arguments[:2]]
            parts = (os.fsdecode(p) for each in command for p in each if isinstance(p, _PATHLIKE))
            self._refuse_if_named(" ".join(parts).split(), "runs")

    def _refuse_if_named(self, words: list[str], verb: str) -> None:
        for word in words:
            name = os.path.basename(word)
            if name in self._files or _UPLOAD_FOLDER in word:
                reason = (
                    f"This test {verb} the student's file {name} itself, which would be outside "
                    "the sandbox. Import the file and call it instead."
                )
                if self._conversation.was_mentioned(name):
                    raise PermissionError(reason)
                self._conversation.refuse(AuthorError(reason))


_PATHLIKE = (str, bytes, os.PathLike)
_running: list[_Student] = []


@contextmanager
def _guard(student: _Student) -> Iterator[None]:
    _install_audit_hook()
    _running.append(student)
    try:
        yield
    finally:
        _running.pop()


@lru_cache(maxsize=1)
def _install_audit_hook() -> None:
    """Once, since a hook cannot be removed."""
    sys.addaudithook(lambda event, given: _running[-1].audit(event, given) if _running else None)


def _no_upload(paths: list[str], base: str = "") -> list[str]:
    return []


class _Missing:
    """A name that the student has not defined. Any use of it ends the test."""

    def __init__(self, conversation: TestConversation, name: str) -> None:
        vars(self)["stop"] = lambda: conversation.stop(Failure("missing", name))

    def _used(self, *arguments: Any, **keywords: Any) -> Any:
        vars(self)["stop"]()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        self._used()

    __call__ = __eq__ = __ne__ = __bool__ = __iter__ = __getitem__ = __repr__ = _used
    __instancecheck__ = __float__ = __len__ = _used
    __hash__ = object.__hash__


class _Unknown:
    """Whatever a test file takes from the student's modules while its tests are being listed."""

    def _itself(self, *arguments: Any, **keywords: Any) -> "_Unknown":
        return self

    def __getattr__(self, name: str) -> "_Unknown":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def _needed(self, *arguments: Any) -> NoReturn:
        raise AuthorError(
            "Tests and their points are listed before there is a submission, so this line cannot "
            "depend on what the student's code gives. Move it into setUpClass or a test."
        )

    def __mro_entries__(self, bases: Any) -> NoReturn:
        raise AuthorError(NO_SUBCLASSES)

    __call__ = __getitem__ = __add__ = __radd__ = __sub__ = __mul__ = __rmul__ = _itself
    __truediv__ = __pow__ = __or__ = __ror__ = _itself
    __iter__ = __bool__ = __index__ = __float__ = __len__ = _needed
