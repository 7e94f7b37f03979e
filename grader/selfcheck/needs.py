"""What each top-level statement of a notebook reads, sets and may change.

It errs towards "may change", so that `check()` writes out too much rather than too little.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.sandbox.worker.sources import DEFINITIONS, IMPORTS

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_GENERATORS = ("default_rng", "Generator", "Random", "RandomState")
_LITERAL = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.Tuple, ast.operator, ast.unaryop, ast.Load)
_SETTINGS = ("setrecursionlimit", "set_int_max_str_digits")
_SHOWING = {"display", "len", "plt", "print"}
EVERYONE = "*"
"""A name that every function uses. `from module import *` defines it."""


class Effect(NamedTuple):
    """A statement's global names. It may alter `changes` in place."""

    uses: set[str]
    binds: set[str]
    changes: set[str]


@dataclass
class _Names:
    used: set[str] = field(default_factory=set)
    assigned: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)
    altered: set[str] = field(default_factory=set)
    """As in `name.attribute = ...` and `name[key] = ...`."""


def effects(statements: list[ast.stmt], wanted: Collection[str]) -> list[Effect]:
    """A statement that calls the `wanted` functions is taken for a demo, which changes nothing."""
    table = [_names(statement) for statement in statements]
    bodies: dict[str, set[str]] = defaultdict(set)
    alters: dict[str, set[str]] = defaultdict(set)
    constants = _unchanging(statements)
    for names in table:
        for name in names.defined:
            bodies[name] |= names.used
            alters[name] |= {name if each == "cls" else each for each in names.altered}
            constants -= names.assigned
    fixed = {*bodies, *vars(builtins), *constants}
    found = []
    for statement, names in zip(statements, table, strict=True):
        if isinstance(statement, DEFINITIONS + IMPORTS):
            found.append(Effect(names.used, names.defined, set()))
            continue
        binds, touched = names.defined | names.assigned, _reachable(names.used, bodies)
        calls = not touched.isdisjoint(wanted) and binds.isdisjoint(wanted)
        changes = names.altered
        if not calls and not _only_shows(statement):
            changes = changes.union(touched - fixed, *(alters.get(name, ()) for name in touched))
        found.append(Effect(names.used, binds, changes))
    return found


def _only_shows(statement: ast.stmt) -> bool:
    """A print, a plot or a notebook's bare `TABLE[0]`."""
    if not isinstance(statement, ast.Expr):
        return False
    calls = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
    return all(_identifiers(each) <= _SHOWING for each in calls)


def _names(root: ast.AST) -> _Names:
    """The global names in a statement. It recurses only into scopes: sums can be very long."""
    names, pending = _Names(), [root]
    shared: set[str] = set()
    while pending:
        node = pending.pop()
        if isinstance(node, DEFINITIONS):
            names.defined.add(node.name)
        if node is not root and isinstance(node, _SCOPES + _COMPREHENSIONS):
            inner = _names(node)
            names.used |= inner.used
            names.assigned |= inner.assigned
            names.altered |= inner.altered
            continue
        pending += ast.iter_child_nodes(node)
        if isinstance(node, ast.Name):
            (names.used if isinstance(node.ctx, ast.Load) else names.assigned).add(node.id)
        elif isinstance(node, ast.arg):
            names.assigned.add(node.arg)
        elif isinstance(node, ast.Global):
            shared.update(node.names)
        elif isinstance(node, ast.alias):
            names.defined.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.Attribute | ast.Subscript):
            _add_part(node, names)
    if isinstance(root, _SCOPES + _COMPREHENSIONS):
        own = {root.name} if isinstance(root, DEFINITIONS) else set()
        outside = root.args if isinstance(root, _SCOPES) else root.generators[0].iter
        local = names.assigned | (names.defined - own)
        used = (names.used - local) | shared | _identifiers(outside)
        return _Names(used, shared, own, names.altered - (local - {"cls"}))
    return names


def _add_part(node: ast.Attribute | ast.Subscript, names: _Names) -> None:
    base: ast.expr = node
    while isinstance(base, ast.Attribute | ast.Subscript):
        base = base.value
    if not isinstance(base, ast.Name):
        return
    if not isinstance(node.ctx, ast.Load):
        names.altered.add(base.id)
    attribute = getattr(node, "attr", "")
    if attribute in _SETTINGS or (base.id, attribute) == ("sys", "path"):
        names.altered.add(EVERYONE)


def _identifiers(root: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(root) if isinstance(node, ast.Name)}


def _unchanging(statements: list[ast.stmt]) -> set[str]:
    """Names of numbers, strings and random generators: using them changes nothing that counts."""
    verdicts: dict[str, bool] = {}
    for statement in statements:
        if isinstance(statement, ast.Assign):
            value = statement.value
            called = value.func if isinstance(value, ast.Call) else None
            inert = getattr(called, "attr", getattr(called, "id", "")) in _GENERATORS or all(
                isinstance(node, _LITERAL) for node in ast.walk(value)
            )
            for target in statement.targets:
                if isinstance(target, ast.Name | ast.Tuple):
                    verdicts |= {n: inert and verdicts.get(n, True) for n in _identifiers(target)}
    return {name for name, inert in verdicts.items() if inert}


def _reachable(start: Iterable[str], bodies: Mapping[str, set[str]]) -> set[str]:
    reached, pending = set(), list(start)
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending += bodies.get(name, ())
    return reached
