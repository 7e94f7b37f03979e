"""Writes a notebook's live functions as one file, with the statements that they depend on.

It goes back through the cells that were run, in the order in which they ran. Only the latest
definition of each name is kept, and demos, plots and experiments are left out.
"""

import ast
import inspect
import linecache
import math
import textwrap
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from grader.sandbox.worker.sources import DEFINITIONS, parse_cell
from grader.selfcheck import needs

_REPLACES = (*DEFINITIONS, ast.Assign, ast.AnnAssign, ast.ImportFrom)


def source_of(
    functions: Collection[str], cells: Sequence[str], namespace: Mapping[str, Any]
) -> str:
    history = _History(functions, cells, namespace)
    for name in (*functions, "annotations", needs.EVERYONE):
        history.keep(name)
    return history.text()


class _History:
    def __init__(
        self, functions: Collection[str], cells: Sequence[str], namespace: Mapping[str, Any]
    ) -> None:
        pieces = [parse_cell(f"<history {number}>", cell) for number, cell in enumerate(cells)]
        located = [(each.label, s) for each in pieces if not each.saves for s in each.statements]
        self._labels = [label for label, _ in located]
        self._statements = [statement for _, statement in located]
        self._effects = needs.effects(self._statements, functions)
        self._namespace = namespace
        self._now = len(located)
        self._kept: dict[tuple[int, str], str] = {}
        self._seen: set[tuple[str, int]] = set()

    def keep(self, name: str, time: int | None = None) -> None:
        """Keeps what gave `name` the value that it had before statement number `time`."""
        time = self._now if time is None else time
        if (name, time) in self._seen:
            return
        self._seen.add((name, time))
        live = time == self._now and name != needs.EVERYONE
        if live and name not in self._namespace:
            return
        for i in reversed(range(time)):
            statement, effect = self._statements[i], self._effects[i]
            if name in effect.binds and live:
                value = self._namespace[name]
                if _is_scalar(value) and not _plainly_gives(statement, value):
                    self._kept[i, name] = f"{name} = {value!r}"
                    return
                if _never_ran(statement, value):
                    continue
            if name in effect.binds | effect.changes:
                self._keep_statement(i, time)
                if name in effect.binds and name != needs.EVERYONE and _replaces(statement):
                    return

    def _keep_statement(self, i: int, time: int) -> None:
        statement = self._statements[i]
        self._kept[i, ""] = _text(self._labels[i], statement)
        late = isinstance(statement, DEFINITIONS)
        for name in self._effects[i].uses:
            # A function looks its names up when it is called.
            self.keep(name, time if late else i)
        for name in _used_by_header(statement) & self._effects[i].uses if late else ():
            self.keep(name, i)

    def text(self) -> str:
        texts = [text for _, text in sorted(self._kept.items())]
        imports = dict.fromkeys(text for text in texts if text.startswith(("import ", "from ")))
        first = [text for text in imports if text.startswith("from __future__")]
        blocks: list[str] = []
        for text in first + texts:
            if text not in imports or text not in blocks:
                blocks.append(text)
        spaced = (f"\n\n{text}\n\n" if "\n" in text else text for text in blocks)
        return "\n".join(spaced).replace("\n" * 5, "\n" * 3).strip() + "\n"


def _replaces(statement: ast.stmt) -> bool:
    """`import scipy.stats` does not undo `import scipy.linalg`."""
    if isinstance(statement, ast.Import):
        return all(alias.asname or "." not in alias.name for alias in statement.names)
    return isinstance(statement, _REPLACES)


def _used_by_header(statement: ast.stmt) -> set[str]:
    """Decorators, defaults, annotations and a class's own body run when it is defined."""
    names, pending = set(), [statement]
    while pending:
        node: Any = pending.pop()
        names.add(getattr(node, "id", ""))
        later = node.body if isinstance(node, ast.FunctionDef) else []
        pending += [each for each in ast.iter_child_nodes(node) if each not in later]  # type: ignore[misc]
    return names


def _is_scalar(value: Any) -> bool:
    return type(value) in (bool, int, str) or (type(value) is float and math.isfinite(value))


def _plainly_gives(statement: ast.stmt, value: Any) -> bool:
    """Not so for a loop's variable, nor for a new constant in a cell that failed before it."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.ImportFrom):
        return False
    given = getattr(statement, "value", None)
    return not isinstance(given, ast.Constant) or given.value == value


def _never_ran(statement: ast.stmt, value: Any) -> bool:
    """Whether this is a `def` other than the one in memory, as when its cell failed above it."""
    if isinstance(statement, ast.FunctionDef):
        with suppress(OSError, TypeError, SyntaxError, ValueError):
            live = ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]
            same_name = getattr(live, "name", "") == statement.name
            return same_name and "get_ipython" not in ast.dump(live) and not _same(live, statement)
    return False


def _same(one: ast.AST, other: ast.AST) -> bool:
    return ast.unparse(one).split() == ast.unparse(other).split()


def _text(label: str, statement: ast.stmt) -> str:
    """As it was typed, comments included, unless it shares a line or holds a magic."""
    first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
    typed = "".join(linecache.getlines(label)[first - 1 : statement.end_lineno]).rstrip()
    with suppress(SyntaxError):
        if _same(ast.parse(typed), statement):
            return typed
    return ast.unparse(statement)
