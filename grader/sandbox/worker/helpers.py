"""Lets a submission import its own modules as it did on the student's machine."""

import ast
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec
from types import ModuleType

from .sources import DEFINITIONS

PACKAGE = "_upload"
"""Holds every module of the upload, whatever folder it is in."""


def module_name(path: str) -> str:
    *folders, name = path.removesuffix(".py").split("/")
    return folders[-1] if folders and name == "__init__" else name


def connect(files: Mapping[str, list[ast.stmt]], main: str, root: str) -> None:
    """Sets up the import path, and points imports in `files` at the helpers that they mean."""
    parts = main.split("/")
    nearest_first = [parts[:depth] for depth in reversed(range(len(parts)))]
    nearest_first += [name.split("/")[:-1] for name in files if not name.endswith("/__init__.py")]
    folders = list(dict.fromkeys(os.path.join(root, *each) for each in nearest_first))
    own = {module_name(name): body for name, body in files.items() if name != main}
    statements = [each for body in files.values() for each in body] if own else []
    nodes = [node for each in statements for node in ast.walk(each)]
    shadowed = {name for name in own if installed(name) and _is_meant(name, own[name], nodes)}
    # Last, so that a stray random.py or numpy.py hides nothing.
    sys.path += folders
    _add_package(PACKAGE, folders)
    for node in nodes:
        for dotted in imported(node):
            _add_missing_folders(dotted.split("."), own, folders)
        if isinstance(node, ast.ImportFrom) and not node.level and node.module in shadowed:
            node.module = f"{PACKAGE}.{node.module}"
        for alias in node.names if isinstance(node, ast.Import) else ():
            if alias.name in shadowed:
                alias.name, alias.asname = f"{PACKAGE}.{alias.name}", alias.asname or alias.name
    for statement in files[main]:
        if isinstance(statement, ast.ImportFrom):
            statement.level = min(statement.level, 1)


def installed(name: str) -> bool:
    return name.isidentifier() and (name in sys.modules or find_spec(name) is not None)


def _is_meant(name: str, body: list[ast.stmt], nodes: list[ast.AST]) -> bool:
    """Whether a helper named like a library, say statistics.py, has all that is asked of it."""
    aliases = {
        alias.asname or name
        for node in nodes
        if isinstance(node, ast.Import)
        for alias in node.names
        if alias.name == name
    }
    asked: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module == name:
            asked.update(alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in aliases:
            asked.add(node.attr)
    offered = {each.name for each in body if isinstance(each, DEFINITIONS)}
    assignments = (each for each in body if isinstance(each, ast.Assign))
    offered.update(getattr(target, "id", "") for each in assignments for target in each.targets)
    if "*" in asked:
        return any(isinstance(node, ast.Name) and node.id in offered for node in nodes) and (
            name not in {*sys.stdlib_module_names, "numpy"}
        )
    return bool(asked) and asked <= offered


def imported(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _add_missing_folders(parts: list[str], own: Mapping[str, object], folders: list[str]) -> None:
    """`from hw1.utils import f` finds utils.py, although the folder hw1 was not uploaded."""
    depth = next((i for i, part in enumerate(parts) if part in own), 0)
    if depth and not installed(parts[0]):
        for end in range(1, depth + 1):
            _add_package(".".join(parts[:end]), folders)


def _add_package(name: str, folders: list[str]) -> None:
    package = sys.modules[name] = ModuleType(name)
    package.__path__ = folders
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, package)


def file_of(module: str, files: Iterable[str]) -> str | None:
    """The file that a dotted name means. Its folders need not have been uploaded."""
    parts = module.split(".")

    def closeness(name: str) -> tuple[bool, int, str]:
        path = name.removesuffix(".py").removesuffix("/__init__").split("/")
        return path[-len(parts) :] != parts, len(path), name

    named = (name for name in files if name.endswith(".py") and module_name(name) == parts[-1])
    return min(named, key=closeness, default=None)
