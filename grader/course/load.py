"""Builds an assignment from its settings and its problems' modules."""

import sys
from hashlib import blake2b
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import get_args

from grader.course.locate import SETTINGS_FILE, Course
from grader.course.settings import DEFAULT_CPU_SECONDS, ProblemSettings, Settings, read_settings
from grader.errors import AuthorError
from grader.grading.assignment import Assignment, Check
from grader.grading.faults import blame
from grader.grading.problem import Problem
from grader.grading.record import Kind
from grader.theory.bounds import Sizes

_PAC_CHECKS_ALLOWED_FOR = 16
"""Up to this many, adding a problem does not move the other problems' stopping rules."""


def load_settings(course: Course, name: str) -> Settings:
    return read_settings(course.folder(name) / SETTINGS_FILE)


def problem_path(course: Course, assignment: str, name: str, settings: ProblemSettings) -> Path:
    """The problem's module. Its handout text is the .md file beside it."""
    folder, _, problem = (settings.source or name).rpartition("/")
    return course.assignments / (folder or assignment) / f"{problem.replace('-', '_')}.py"


def load_assignment(course: Course, name: str, settings: Settings | None = None) -> Assignment:
    settings = settings or load_settings(course, name)
    pac_checks = sum("pac" in each.points for each in settings.problems.values())
    checks = []
    for problem_name, own in settings.problems.items():
        where = f"{course.assignments / name / SETTINGS_FILE}: problems.{problem_name}"
        problem = _import_problem(course, problem_path(course, name, problem_name, own), where)
        for key, given, known in (
            ("points", own.points, problem.kinds),
            ("sizes", own.sizes, problem.sizes),
        ):
            if unknown := sorted(given.keys() - known):
                options = ", ".join(sorted(known)) or "none"
                raise AuthorError(f"{where}.{key}: no {unknown[0]!r} here. It has: {options}.")
        sizes = Sizes(
            eps=own.eps or settings.eps,
            delta=own.delta or settings.delta,
            **{**problem.sizes, **own.sizes},
        )
        checks += [
            Check(
                name=problem_name,
                problem=problem,
                kind=kind,
                sizes=sizes,
                points=own.points[kind],
                cpu_seconds=own.cpu_seconds.get(kind, DEFAULT_CPU_SECONDS[kind]),
                visibility=own.visibility or settings.visibility,
                factor=settings.factor,
                pac_checks=max(pac_checks, _PAC_CHECKS_ALLOWED_FOR),
            )
            for kind in get_args(Kind)
            if kind in own.points
        ]
    return Assignment(
        name=name,
        title=settings.title,
        checks=checks,
        source=course.assignments,
        memory_mb=settings.memory_mb,
    )


def _import_problem(course: Course, path: Path, where: str) -> Problem:
    if not path.is_file():
        raise AuthorError(f"{where}: there is no file {path}.")
    # A package for each course, so that problems can import their neighbours relatively.
    package = f"_course_{blake2b(bytes(course.assignments), digest_size=6).hexdigest()}"
    sys.modules.setdefault(package, ModuleType(package)).__path__ = [str(course.assignments)]
    try:
        module = import_module(f"{package}.{path.parent.name}.{path.stem}")
    except Exception as error:
        raise AuthorError(blame(error, course.assignments).detail) from error
    problem = getattr(module, "problem", None)
    if not isinstance(problem, Problem):
        raise AuthorError(f"{path} must define `problem = Problem(...)`.")
    return problem
