"""Loads the unittest suite in an assignment's `tests/` folder. Each test becomes a check."""

import ast
import builtins
import math
import unittest
from collections.abc import Collection, Iterator, Mapping
from hashlib import blake2b
from pathlib import Path
from typing import Any, get_args

from grader.course.locate import files_under
from grader.course.settings import Settings
from grader.errors import AuthorError
from grader.grading.checks.unit import UnitTestCheck
from grader.grading.record import Visibility
from grader.grading.suites.suite import Suite
from grader.grading.suites.unit_test import TestGroup, UnitTest
from grader.sandbox.worker.libraries import is_available

Trees = Mapping[Path, list[ast.AST]]
"""Every node of each Python file."""
_RUNNER = "JSONTestRunner"
_VISIBILITY_POSITION = 5


def suite_checks(
    folder: Path, settings: Settings, packages: Collection[str]
) -> list[UnitTestCheck]:
    files = files_under(folder, folder)
    trees = {
        folder / name: list(ast.walk(ast.parse(content, folder / name)))
        for name, content in files.items()
        if name.endswith(".py") and (_is_test(folder / name) or _parses(content))
    }
    nodes = [node for each in trees.values() for node in each]
    texts = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    used = _in_use(trees)
    modules = _student_modules(used, files, settings, packages)
    taken = {path: _names_taken(each, modules) for path, each in used.items()}
    from_the_root = any(
        text.removeprefix("./").split("/")[0] == "tests" for text in texts - {"tests"}
    )
    from_the_root |= any(_joins_tests(node) for each in used.values() for node in each)
    suite = Suite(
        folder=folder,
        working_folder=folder.parent
        if from_the_root and not (folder / "tests").is_dir()
        else folder,
        modules=frozenset(modules),
        starred=frozenset(name for each in used.values() for name in _starred(each, modules)),
        texts=frozenset(texts),
        digest=blake2b(repr(sorted(files.items())).encode(), digest_size=16).hexdigest(),
    )
    shared = {name for path, names in taken.items() if not _is_test(path) for name in names}
    # `from package import name` may mean a module.
    inner = {f"{node.module}.{a.name}" for node in _from(nodes, modules) for a in node.names}
    imports = sorted(modules | {name for name in inner if "*" not in name})
    visibility = _runners_visibility(trees, folder) or settings.visibility
    checks = []
    for path in filter(_is_test, trees):
        stem = ".".join(path.relative_to(folder).with_suffix("").parts).removeprefix("tests.")
        for group in _groups(suite, path):
            for test in group.tests:
                name = f"{stem}.{test.case.__name__}.{test.method}"
                checks.append(
                    UnitTestCheck(
                        name=name,
                        title=test.case(test.method).shortDescription() or test.method,
                        points=_points(name, test),
                        cpu_seconds=settings.suite.cpu_seconds,
                        visibility=_known(name, test.noted("visibility", visibility)),
                        source=path,
                        test=test,
                        group=group,
                        names=sorted(taken[path] | shared),
                        imports=imports,
                    )
                )
    return checks


def _is_test(path: Path) -> bool:
    return path.name.startswith("test")


def _parses(source: bytes) -> bool:
    """A sample submission beside the tests need not."""
    try:
        ast.parse(source)
    except (SyntaxError, ValueError):
        return False
    return True


def _groups(suite: Suite, path: Path) -> Iterator[TestGroup]:
    with suite.listing(path) as module:
        found = vars(module).items()
        cases = {c: n for n, c in found if isinstance(c, type) and issubclass(c, unittest.TestCase)}
        for case, name in cases.items():
            methods = unittest.defaultTestLoader.getTestCaseNames(case)
            tests = tuple(UnitTest(case, method) for method in methods)
            ancestors = case.__mro__[: case.__mro__.index(unittest.TestCase)]
            if "setUpModule" in vars(module) or any("setUpClass" in vars(c) for c in ancestors):
                yield TestGroup(suite, path, name, tests)
            else:
                yield from (TestGroup(suite, path, name, (test,)) for test in tests)


def _points(name: str, test: UnitTest) -> float:
    if not (isinstance(test.points, int | float) and 0 <= test.points < math.inf):
        raise AuthorError(f"{name}: {test.points!r} is not a number of points.")
    return float(test.points)


def _known(where: str, visibility: Any) -> Any:
    if visibility not in get_args(Visibility):
        raise AuthorError(f"{where}: there is no visibility {visibility!r}.")
    return visibility


def _imported(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module


def _in_use(trees: Trees) -> Trees:
    """The test files, and the helpers that they import."""
    used = {path: nodes for path, nodes in trees.items() if _is_test(path)}
    pending = list(used)
    while pending:
        nodes = used[pending.pop()]
        dotted = [n.name for n in nodes if isinstance(n, ast.alias)]
        dotted += [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom)]
        words = {word for each in dotted for word in each.split(".")} | {"__init__"}
        for path in trees.keys() - used.keys():
            if path.stem in words - {"solution"}:
                used[path] = trees[path]
                pending.append(path)
    return used


def _student_modules(
    used: Trees, files: Collection[str], settings: Settings, packages: Collection[str]
) -> set[str]:
    """What the tests import that is named in the settings, or that nothing else provides."""
    named = {name.partition(".")[0] for name in settings.suite.modules}
    beside = {part.removesuffix(".py") for name in files for part in name.split("/")}
    found = set(settings.suite.modules)
    for nodes in used.values():
        for name in _imported(nodes):
            top = name.partition(".")[0]
            provided = top in (*beside, "tests", "grader") or is_available(top, packages)
            if top in named or not provided:
                found.add(name)
    return {".".join(n.split(".")[:end]) for n in found for end in range(1, n.count(".") + 2)}


def _from(nodes: list[ast.AST], modules: set[str]) -> list[ast.ImportFrom]:
    return [
        n for n in nodes if isinstance(n, ast.ImportFrom) and n.module in modules and not n.level
    ]


def _names_taken(nodes: list[ast.AST], modules: set[str]) -> set[str]:
    """The functions, classes and variables of the student's that a file uses."""
    imported = (each for node in nodes if isinstance(node, ast.Import) for each in node.names)
    owners = {each.asname or each.name: each.name for each in imported if each.name in modules}
    names = {each.name for node in _from(nodes, modules) for each in node.names}
    for node in nodes:
        if isinstance(node, ast.Attribute) and (owner := owners.get(ast.unparse(node.value))):
            names |= set() if f"{owner}.{node.attr}" in modules else {node.attr}
    names |= {name for name in _starred(nodes, modules) if not is_available(name, ["np"])}
    return {name for name in names - {"*"} if not name.startswith("__")}


def _starred(nodes: list[ast.AST], modules: set[str]) -> set[str]:
    """After `import *`, any name that a file uses and never sets may be the student's."""
    if not any(each.name == "*" for node in _from(nodes, modules) for each in node.names):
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


def _joins_tests(node: ast.AST) -> bool:
    """As in `os.path.join("tests", "data.csv")` and `Path("tests")`."""
    first = node.args[:1] if isinstance(node, ast.Call) else []
    called = ast.unparse(node.func) if isinstance(node, ast.Call) and first else ""
    return called.endswith(("join", "Path")) and getattr(first[0], "value", None) == "tests"


def _runners_visibility(trees: Trees, folder: Path) -> Any:
    """What the suite's own runner, such as run_tests.py, makes the default, unless "visible"."""
    outside = (path for path in folder.parent.glob("*.py") if _RUNNER.encode() in path.read_bytes())
    runners = {**trees, **{p: list(ast.walk(ast.parse(p.read_bytes(), p))) for p in outside}}
    found = {}
    for path, nodes in runners.items():
        for call in (node for node in nodes if isinstance(node, ast.Call)):
            if ast.unparse(call.func).endswith(_RUNNER):
                where = f"{path}, line {call.lineno}"
                found[_known(where, _visibility_in(call, nodes, where) or "visible")] = where
    if len(found) > 1:
        raise AuthorError(f"{' and '.join(found.values())} set different visibilities. Keep one.")
    return next(iter(found.keys() - {"visible"}), None)


def _visibility_in(call: ast.Call, nodes: list[ast.AST], where: str) -> Any:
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
