"""Loads the unittest suite in an assignment's `tests/` folder. Each test becomes a check."""

import math
import unittest
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, get_args

from grader.course.settings import Settings
from grader.course.suite_source import SuiteSource
from grader.errors import AuthorError
from grader.grading.checks.unit import UnitTestCheck
from grader.grading.record import Visibility
from grader.grading.suites.suite import Suite
from grader.grading.suites.unit_test import TestGroup, UnitTest


def suite_checks(
    folder: Path, settings: Settings, packages: Collection[str]
) -> Iterator[UnitTestCheck]:
    source = SuiteSource(folder, settings.suite.modules, packages)
    suite = Suite(
        folder=folder,
        working_folder=source.working_folder,
        modules=source.modules,
        starred=source.starred,
        texts=source.texts,
        digest=source.digest,
    )
    visibility = _runners_visibility(source) or settings.visibility
    imports = source.possible_modules
    for path in source.tests:
        stem = ".".join(path.relative_to(folder).with_suffix("").parts).removeprefix("tests.")
        names = source.names_taken(path)
        for class_name, tests in _sharing_a_process(suite, path):
            shown = {test: test.noted("visibility", visibility) for test in tests}
            private = [t for t in tests if shown[t] != "visible" or t.noted("hide_errors")]
            up_to_private = tests[: tests.index(private[-1]) + 1] if private else ()
            visible = tuple(test for test in tests if test not in private)
            for test in tests:
                name = f"{stem}.{test.case.__name__}.{test.method}"
                together = up_to_private if test in private else visible
                yield UnitTestCheck(
                    name=name,
                    title=test.case(test.method).shortDescription() or test.method,
                    points=_points(name, test),
                    cpu_seconds=settings.suite.cpu_seconds,
                    visibility=_known(name, shown[test]),
                    source=path,
                    test=test,
                    group=TestGroup(suite, path, class_name, together, test in private),
                    names=names,
                    imports=imports,
                    repeated=test in visible and test in up_to_private,
                )


def _sharing_a_process(suite: Suite, path: Path) -> list[tuple[str, tuple[UnitTest, ...]]]:
    """Each class that has a set-up of its own, and each other test alone, with the class's name."""
    found = []
    with suite.listing(path) as module:
        names = vars(module).items()
        cases = {c: n for n, c in names if isinstance(c, type) and issubclass(c, unittest.TestCase)}
        for case, name in cases.items():
            methods = unittest.defaultTestLoader.getTestCaseNames(case)
            tests = tuple(UnitTest(case, method) for method in methods)
            ancestors = case.__mro__[: case.__mro__.index(unittest.TestCase)]
            if "setUpModule" in vars(module) or any("setUpClass" in vars(c) for c in ancestors):
                found.append((name, tests))
            else:
                found += [(name, (test,)) for test in tests]
    return found


def _points(name: str, test: UnitTest) -> float:
    if not (isinstance(test.points, int | float) and 0 <= test.points < math.inf):
        raise AuthorError(f"{name}: {test.points!r} is not a number of points.")
    return float(test.points)


def _known(where: str, visibility: Any) -> Any:
    if visibility not in get_args(Visibility):
        raise AuthorError(f"{where}: there is no visibility {visibility!r}.")
    return visibility


def _runners_visibility(source: SuiteSource) -> Any:
    """What the suite's own runner makes the default, unless that is "visible"."""
    found = {_known(where, visibility): where for where, visibility in source.runners()}
    if len(found) > 1:
        raise AuthorError(f"{' and '.join(found.values())} set different visibilities. Keep one.")
    return next(iter(found.keys() - {"visible"}), None)
