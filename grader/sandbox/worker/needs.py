"""Finds the top-level statements that some functions may depend on.

It errs towards "needed". A statement that is not needed still runs if it is quick, so a
dependence that this misses matters only for slow code.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


@dataclass
class _Names:
    used: set[str] = field(default_factory=set)
    assigned: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)


def _collect(node: ast.AST, names: _Names) -> None:
    if isinstance(node, DEFINITIONS):
        names.defined.add(node.name)
    if isinstance(node, ast.alias):
        names.defined.add((node.asname or node.name).partition(".")[0])
        names.attributes.add(node.name)
    elif isinstance(node, ast.Attribute):
        names.attributes.add(node.attr)
    elif isinstance(node, ast.Name):
        (names.used if isinstance(node.ctx, ast.Load) else names.assigned).add(node.id)
    inner = _Names() if isinstance(node, _SCOPES) else names
    for child in ast.iter_child_nodes(node):
        _collect(child, inner)
    if inner is not names:
        shared = {name for each in _of_type(node, ast.Global) for name in vars(each)["names"]}
        local = inner.assigned | {vars(each)["arg"] for each in _of_type(node, ast.arg)}
        defaults = {vars(each)["id"] for each in _of_type(vars(node)["args"], ast.Name)}
        names.used |= (inner.used - local) | shared | defaults
        names.attributes |= inner.attributes


def _of_type(node: ast.AST, kind: type) -> Iterator[ast.AST]:
    return (each for each in ast.walk(node) if isinstance(each, kind))


def needed(statements: list[ast.stmt], wanted: set[str]) -> tuple[set[int], set[str]]:
    """Positions of the statements that `wanted` needs, and the names that those may look up."""
    table = [_Names() for _ in statements]
    for statement, names in zip(statements, table, strict=True):
        _collect(statement, names)
    code = {name for names in table for name in names.defined}
    data = {name for names in table for name in names.assigned | names.used} - code
    data -= vars(__import__("builtins")).keys()
    bodies = {name: names.used for names in table for name in names.defined - wanted}

    def touches(names: _Names) -> set[str]:
        """What a statement could change, itself or through the set-up functions that it calls."""
        reached, queue = set(), list(names.used)
        while queue:
            if (name := queue.pop()) not in reached:
                reached.add(name)
                queue.extend(bodies.get(name, ()))
        return reached & data

    changes = [
        names.defined
        | names.assigned
        | (set() if isinstance(statement, DEFINITIONS) else touches(names))
        for statement, names in zip(statements, table, strict=True)
    ]
    reached, chosen = {*wanted, "*"}, set[int]()
    while fresh := {i for i, names in enumerate(changes) if names & reached} - chosen:
        chosen |= fresh
        reached.update(*(table[i].used for i in fresh))
    return chosen, reached.union(*(table[i].attributes for i in chosen))
