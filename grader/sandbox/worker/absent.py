"""Lets code name a package that is not there, so that only using it fails."""

import ast
from collections.abc import Iterator
from typing import Any, NoReturn

from . import libraries
from .sources import bound_names

HOOK = "__stand_in__"
"""The builtin that a rewritten import calls with the package's name and the name that it binds."""

_USES = """
    call iter len bool float int index contains enter neg add radd sub rsub mul rmul truediv
    rtruediv pow rpow matmul rmatmul lt le gt ge setitem mro_entries
"""


class Absent:
    """Stands for anything in a missing package. Annotations and `isinstance` work as usual."""

    def __init__(self, error: ModuleNotFoundError) -> None:
        self._error = error

    def __getattr__(self, name: str) -> "Absent":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __getitem__(self, key: Any) -> "Absent":
        return self

    __or__ = __ror__ = __getitem__

    def __instancecheck__(self, value: Any) -> bool:
        return False

    def _used(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise ModuleNotFoundError(self._error.msg, name=self._error.name)


for _use in _USES.split():
    setattr(Absent, f"__{_use}__", Absent._used)


def one_by_one(statement: ast.stmt) -> list[ast.stmt]:
    """`import a, b` as two statements, so that b does not depend on a."""
    if isinstance(statement, ast.Import):
        parts: list[ast.stmt] = [ast.Import([alias]) for alias in statement.names]
    elif isinstance(statement, ast.ImportFrom):
        parts = [ast.ImportFrom(statement.module, [a], statement.level) for a in statement.names]
    else:
        return [statement]
    return [ast.copy_location(each, statement) for each in parts]


def bound_name(statement: ast.Import | ast.ImportFrom) -> str:
    (name,) = bound_names(statement)
    return name


def attempted_imports(statement: ast.stmt) -> Iterator[ast.Import | ast.ImportFrom]:
    """Those in a `try` block, where one that fails keeps the later ones from running."""
    for each in statement.body if isinstance(statement, ast.Try) else ():
        for part in one_by_one(each):
            if isinstance(part, ast.Import | ast.ImportFrom):
                yield part


def tolerant(statement: ast.stmt) -> ast.stmt:
    """Rewrites each import in a statement, except where the code expects that it may fail."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return _with_stand_in(statement)
    blocks: list[Any] = [statement, *getattr(statement, "handlers", ())]
    for block in blocks:
        for field in ("body", "orelse", "finalbody"):
            guarded = field == "body" and isinstance(block, ast.Try | ast.With)
            if (inner := getattr(block, field, None)) and not guarded:
                setattr(block, field, [tolerant(p) for each in inner for p in one_by_one(each)])
    return statement


def _with_stand_in(statement: ast.Import | ast.ImportFrom) -> ast.stmt:
    dotted = getattr(statement, "module", None) or statement.names[0].name
    package, name = dotted.partition(".")[0], bound_name(statement)
    if libraries.is_standard(package) or package == "numpy":
        return statement
    binding = "" if name == "*" else f"{name} = "
    text = f"try: pass\nexcept ModuleNotFoundError: {binding}{HOOK}({package!r}, {name!r})"
    attempt: Any = ast.parse(text).body[0]
    for node in ast.walk(attempt):
        ast.copy_location(node, statement)
    attempt.body = [statement]
    rewritten: ast.stmt = attempt
    return rewritten
