"""Finds the top-level statements that some functions may depend on.

It errs towards "needed". A statement that is not needed still runs if it is quick, so a
dependence that this misses matters only for slow code.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_GENERATORS = ("default_rng", "Generator", "Random", "RandomState")
_LITERAL = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.Tuple, ast.operator, ast.unaryop, ast.Load)
_SETTINGS = ("setrecursionlimit", "set_int_max_str_digits")
_SHOWING = {"display", "len", "plt", "print"}
EVERYONE = "*"
"""A name that every function uses. `from module import *` defines it."""


class Needs(NamedTuple):
    """Positions of statements. An experiment calls the functions, and shares no data with them."""

    needed: set[int]
    experiments: set[int]


class Effect(NamedTuple):
    """A statement's global names. It may alter `changes` in place, and `data` can be altered."""

    uses: set[str]
    binds: set[str]
    changes: set[str]
    data: set[str]
    calls_wanted: bool


@dataclass
class _Names:
    used: set[str] = field(default_factory=set)
    assigned: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)
    altered: set[str] = field(default_factory=set)
    """As in `name.attribute = ...` and `name[key] = ...`."""


def find(
    statements: list[ast.stmt], wanted: Collection[str], helpers: Collection[str] = ()
) -> Needs:
    """`statements` may come from several files, and `helpers` names those modules."""
    table = effects(statements, wanted, helpers)
    set_up = {name for effect in table if not effect.calls_wanted for name in effect.binds}
    changers: dict[str, list[int]] = defaultdict(list)
    for i, effect in enumerate(table):
        # An experiment's `rng = ...` counts only if nothing else gives the name a value.
        for name in effect.changes | (
            effect.binds - set_up if effect.calls_wanted else effect.binds
        ):
            changers[name].append(i)
    needed: set[int] = set()
    pending = [*wanted, EVERYONE]
    while pending:
        for i in changers.pop(pending.pop(), ()):
            if i not in needed:
                needed.add(i)
                pending += table[i].uses
    shared = {name for i in needed for name in table[i].uses}
    apart = {i for i, each in enumerate(table) if each.calls_wanted and not each.data & shared}
    return Needs(needed, apart - needed)


def effects(
    statements: list[ast.stmt], wanted: Collection[str], helpers: Collection[str] = ()
) -> list[Effect]:
    modules = {
        alias.asname or alias.name
        for statement in statements * bool(helpers)
        for alias in ast.walk(statement)
        if isinstance(alias, ast.alias) and alias.name.rpartition(".")[2] in helpers
    }.union(helpers)
    table = [_names(statement, modules) for statement in statements]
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
            found.append(Effect(names.used, names.defined, set(), set(), False))
            continue
        binds, touched = names.defined | names.assigned, _reachable(names.used, bodies)
        calls = not touched.isdisjoint(wanted) and binds.isdisjoint(wanted)
        changes = names.altered
        if not calls and not _only_shows(statement):
            changes = changes.union(touched - fixed, *(alters.get(name, ()) for name in touched))
        found.append(Effect(names.used, binds, changes, names.used - fixed, calls))
    return found


def _only_shows(statement: ast.stmt) -> bool:
    """A print, a plot or a notebook's bare `TABLE[0]`."""
    if not isinstance(statement, ast.Expr):
        return False
    calls = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
    return all(_identifiers(each) <= _SHOWING for each in calls)


def _names(root: ast.AST, modules: set[str]) -> _Names:
    """The global names in a statement. It recurses only into scopes: sums can be very long."""
    names, pending = _Names(), [root]
    shared: set[str] = set()
    while pending:
        node = pending.pop()
        if isinstance(node, DEFINITIONS):
            names.defined.add(node.name)
        if node is not root and isinstance(node, _SCOPES + _COMPREHENSIONS):
            inner = _names(node, modules)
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
            names.used.update([node.name] if node.asname and modules else [])
        elif isinstance(node, ast.Attribute | ast.Subscript):
            _add_part(node, names, modules)
    if isinstance(root, _SCOPES + _COMPREHENSIONS):
        own = {root.name} if isinstance(root, DEFINITIONS) else set()
        outside = root.args if isinstance(root, _SCOPES) else root.generators[0].iter
        local = names.assigned | (names.defined - own)
        used = (names.used - local) | shared | _identifiers(outside)
        return _Names(used, shared, own, names.altered - (local - {"cls"}))
    return names


def _add_part(node: ast.Attribute | ast.Subscript, names: _Names, modules: set[str]) -> None:
    base: ast.expr = node
    while isinstance(base, ast.Attribute | ast.Subscript):
        base = base.value
    if not isinstance(base, ast.Name):
        return
    if not isinstance(node.ctx, ast.Load):
        names.altered.add(base.id)
    if isinstance(node, ast.Attribute):
        if base.id in modules:
            (names.used if isinstance(node.ctx, ast.Load) else names.altered).add(node.attr)
        if node.attr in _SETTINGS or (base.id, node.attr) == ("sys", "path"):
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
