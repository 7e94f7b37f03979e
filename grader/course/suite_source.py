"""What the source of a unittest suite says, without running it: whose modules it imports, what it
takes from them, where it expects to run, and what visibility its runner sets."""

import ast
import builtins
import sys
from collections.abc import Collection, Iterator
from functools import cached_property
from hashlib import blake2b
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from grader.course.locate import files_under
from grader.errors import AuthorError
from grader.sandbox.worker.libraries import is_available

Nodes = list[ast.AST]
"""Every node of one Python file."""
_RUNNER = "JSONTestRunner"
_VISIBILITY_POSITION = 5


class SuiteSource:
    """`named` are modules that are the student's for certain; `packages` are on the server."""

    def __init__(self, folder: Path, named: Collection[str], packages: Collection[str]) -> None:
        self._folder, self._named, self._packages = folder, named, packages
        self._files = files_under(folder, folder)
        self._python = [folder / name for name in self._files if name.endswith(".py")]
        self.tests = [path for path in self._python if path.name.startswith("test")]

    @property
    def digest(self) -> str:
        return blake2b(repr(sorted(self._files.items())).encode(), digest_size=16).hexdigest()

    @cached_property
    def _beside(self) -> set[Path]:
        """The files and folders that a test can import by their own names."""
        homes = {self._folder, self._folder / "tests", *(path.parent for path in self.tests)}
        return {
            each for path in self._python for each in (path, *path.parents) if each.parent in homes
        }

    @cached_property
    def _in_use(self) -> dict[Path, Nodes]:
        """The test files, and the helpers that they import."""
        used = {path: _nodes(path) for path in self.tests}
        helpers = [path for path in self._python if path.stem not in self._named]
        pending = list(used)
        while pending:
            nodes = used[pending.pop()]
            dotted = [node.name for node in nodes if isinstance(node, ast.alias)]
            dotted += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
            words = {word for each in dotted for word in each.split(".")}
            for path in helpers:
                reachable = path in self._beside or path.parent.name in words
                if reachable and path.stem in {*words, "__init__"} and path not in used:
                    used[path] = _nodes(path)
                    pending.append(path)
        return used

    @cached_property
    def _all_nodes(self) -> Nodes:
        return [node for nodes in self._in_use.values() for node in nodes]

    @cached_property
    def texts(self) -> frozenset[str]:
        constants = (node.value for node in self._all_nodes if isinstance(node, ast.Constant))
        return frozenset(each for each in constants if isinstance(each, str))

    @cached_property
    def modules(self) -> frozenset[str]:
        """The student's, with their packages: those named, and any that nothing else provides."""
        tops = {name.partition(".")[0] for name in self._named}
        found = set(self._named)
        for name in _imported(self._all_nodes):
            top = name.partition(".")[0]
            handed_in = f"{top}.py" in self.texts and not is_available(top, self._packages)
            if top in tops or handed_in or not (self._is_provided(top) or _is_installed(top)):
                found.add(name)
        parts = [name.split(".") for name in found]
        return frozenset(".".join(each[: end + 1]) for each in parts for end in range(len(each)))

    @property
    def possible_modules(self) -> list[str]:
        """Also each `package.name` that is taken by `from package import name`."""
        taken = (
            f"{node.module}.{a.name}" for node in self._from(self._all_nodes) for a in node.names
        )
        return sorted(self.modules | {name for name in taken if "*" not in name})

    @property
    def unlisted_libraries(self) -> list[str]:
        """What it imports from this machine alone. The server would take it for the student's."""
        tops = {name.partition(".")[0] for name in _imported(self._all_nodes)}
        return sorted(top for top in tops - self.modules if not self._is_provided(top))

    def _is_provided(self, name: str) -> bool:
        own = {"tests", "grader", *(path.name.removesuffix(".py") for path in self._beside)}
        return name in own or is_available(name, self._packages)

    def _from(self, nodes: Nodes) -> list[ast.ImportFrom]:
        imports = (node for node in nodes if isinstance(node, ast.ImportFrom) and not node.level)
        return [node for node in imports if node.module in self.modules]

    def names_taken(self, test: Path) -> list[str]:
        """The student's functions, classes and variables that a test file or a helper uses."""
        files = [
            self._in_use[path] for path in self._in_use if path == test or path not in self.tests
        ]
        names = {name for nodes in files for name in self._taken_in(nodes)}
        return sorted(name for name in names - {"*"} if not name.startswith("__"))

    def _taken_in(self, nodes: Nodes) -> Iterator[str]:
        imported = (each for node in nodes if isinstance(node, ast.Import) for each in node.names)
        owners = {a.asname or a.name: a.name for a in imported if a.name in self.modules}
        yield from (each.name for node in self._from(nodes) for each in node.names)
        for node in nodes:
            owner = owners.get(ast.unparse(node.value)) if isinstance(node, ast.Attribute) else None
            if (
                isinstance(node, ast.Attribute)
                and owner
                and f"{owner}.{node.attr}" not in self.modules
            ):
                yield node.attr
        yield from (name for name in self._starred_in(nodes) if not is_available(name, ["np"]))

    @property
    def starred(self) -> frozenset[str]:
        return frozenset(name for each in self._in_use.values() for name in self._starred_in(each))

    def _starred_in(self, nodes: Nodes) -> set[str]:
        """After `import *`, any name that a file uses and never sets may be the student's."""
        if not any(each.name == "*" for node in self._from(nodes) for each in node.names):
            return set()
        used, own = set[str](), {*vars(builtins), "__file__"}
        for node in nodes:
            if isinstance(node, ast.Name):
                (used if isinstance(node.ctx, ast.Load) else own).add(node.id)
            elif isinstance(node, ast.alias):
                own.add(node.asname or node.name.partition(".")[0])
            else:
                own.add(getattr(node, "arg" if isinstance(node, ast.arg) else "name", ""))
        return used - own

    @property
    def working_folder(self) -> Path:
        """The tests' folder, or the one above it if they spell their paths from there."""
        spelt = any(text.removeprefix("./").startswith("tests/") for text in self.texts)
        from_above = spelt or any(map(_joins_tests, self._all_nodes))
        nested = (self._folder / "tests").is_dir()
        return self._folder.parent if from_above and not nested else self._folder

    def runners(self) -> Iterator[tuple[str, Any]]:
        """Each place that makes a JSONTestRunner, as run_tests.py does, and its visibility."""
        for path in (*self._python, *sorted(self._folder.parent.glob("*.py"))):
            nodes = _nodes(path) if _RUNNER.encode() in path.read_bytes() else []
            for call in (node for node in nodes if isinstance(node, ast.Call)):
                if ast.unparse(call.func).endswith(_RUNNER):
                    where = f"{path}, line {call.lineno}"
                    yield where, _visibility_in(call, nodes, where) or "visible"


def _nodes(path: Path) -> Nodes:
    return list(ast.walk(ast.parse(path.read_bytes(), path)))


def _imported(nodes: Nodes) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module


def _is_installed(name: str) -> bool:
    return bool(PathFinder.find_spec(name, [each for each in sys.path if "-packages" in each]))


def _joins_tests(node: ast.AST) -> bool:
    """As in `os.path.join("tests", "data.csv")` and `Path("tests")`."""
    if not (isinstance(node, ast.Call) and node.args):
        return False
    first = getattr(node.args[0], "value", None)
    return first == "tests" and ast.unparse(node.func).endswith(("join", "Path"))


def _visibility_in(call: ast.Call, nodes: Nodes, where: str) -> Any:
    given = {each.arg: each.value for each in call.keywords}
    value: Any = given.get("visibility", next(iter(call.args[_VISIBILITY_POSITION:]), None))
    if isinstance(value, ast.Name):
        stores = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        setters = [n for n in stores if n.id == value.id]
        assignments = (n for n in nodes if isinstance(n, ast.Assign) and n.targets == setters)
        value = next((each.value for each in assignments), value)
    edited = any(
        "visibility" in (getattr(node, "attr", None), getattr(node, "value", None))
        for node in nodes
        if isinstance(node, ast.Attribute | ast.Constant)
    )
    unpacked = None in given or any(isinstance(each, ast.Starred) for each in call.args)
    if edited or unpacked or not isinstance(value, ast.Constant | None):
        raise AuthorError(
            f"{where}: this runner works out the tests' visibility as it runs, and pacgrade does "
            'not run it. Give it a plain value, such as visibility="hidden", or use @visibility.'
        )
    return value and value.value
