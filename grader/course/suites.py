"""Loads the unittest suites in an assignment's `tests/` folder. Each test becomes a check."""

import ast
import math
import sys
import unittest
from collections.abc import Iterator
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import get_args
from unittest.mock import patch

from grader.course.settings import Settings
from grader.errors import AuthorError
from grader.grading import proxy
from grader.grading.assignment import Check
from grader.grading.problem import Problem
from grader.grading.record import Visibility
from grader.grading.suite import UnitTest
from grader.theory.bounds import Sizes


def suite_checks(path: Path, settings: Settings) -> Iterator[Check]:
    functions = _functions_used(path, settings.suite.module)
    for case in vars(_import(path, settings.suite.module, functions)).values():
        if not (isinstance(case, type) and issubclass(case, unittest.TestCase)):
            continue
        for method in unittest.defaultTestLoader.getTestCaseNames(case):
            test = UnitTest(case, method, functions)
            name = f"{path.stem}.{case.__name__}.{method}"
            visibility = test.noted("visibility", settings.visibility)
            if visibility not in get_args(Visibility):
                raise AuthorError(f"{name}: there is no visibility {visibility!r}.")
            if not (isinstance(test.points, int | float) and 0 <= test.points < math.inf):
                raise AuthorError(f"{name}: {test.points!r} is not a number of points.")
            yield Check(
                name=name,
                problem=Problem(case(method).shortDescription() or method),
                kind="suite",
                sizes=Sizes(),
                points=float(test.points),
                cpu_seconds=settings.suite.cpu_seconds,
                visibility=visibility,
                source=path,
                test=test,
            )


def _functions_used(path: Path, module: str) -> list[str]:
    nodes = list(ast.walk(ast.parse(path.read_bytes(), path)))
    imported = (each for node in nodes if isinstance(node, ast.Import) for each in node.names)
    aliases = {each.asname or each.name for each in imported if each.name == module}
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module == module:
            names.update(each.name for each in node.names)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in aliases:
            names.add(node.attr)
    if "*" in names:  # Then any function that the file calls but never defines may be meant.
        called = {getattr(node.func, "id", "*") for node in nodes if isinstance(node, ast.Call)}
        defined = {getattr(node, "name", "*") for node in nodes}
        names = (names | called) - (defined - names) - vars(sys.modules["builtins"]).keys()
    return sorted(names - {"*"})


def _import(path: Path, student_module: str, functions: list[str]) -> ModuleType:
    # It stays in place, since a test may import from it in its own body.
    stand_in = sys.modules.setdefault(student_module, ModuleType(student_module))
    vars(stand_in).update((name, proxy.function(name)) for name in functions)
    spec = spec_from_file_location(f"_suite_{abs(hash(path))}", path)
    assert spec and spec.loader
    # unittest finds setUpModule through sys.modules.
    module = sys.modules[spec.name] = module_from_spec(spec)
    with (
        patch(
            "gradescope_utils.autograder_utils.files.check_submitted_files",
            proxy.check_submitted_files,
        ),
        patch("sys.path", [*sys.path, str(path.parent)]),
    ):
        spec.loader.exec_module(module)
    return module
