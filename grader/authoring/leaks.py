"""Searches a student kit for the secret and for reference solutions."""

import ast
import io
import zipfile
from collections.abc import Iterator

from grader.course.locate import Course

_TELLING_LENGTH = 60
"""A shorter function body could stand in a checker, or a handout, by chance."""


def leaks(kit: bytes, course: Course, secret: str) -> list[str]:
    solutions = {
        body: f"{path.relative_to(course.root).as_posix()}'s {name}"
        for path in course.reference.glob("*/solution.py")
        for name, body in _bodies(path.read_text("utf-8-sig"))
    }
    found = []
    for name, content in _members(kit):
        text = _squeezed(content.decode(errors="replace"))
        # A short secret, as in a test, would match by chance.
        if len(secret) >= 12 and _squeezed(secret) in text:
            found.append(f"the kit's {name} holds the secret")
        if "reference" in name.split("/")[:-1]:
            found.append(f"the kit holds {name}")
        found += [
            f"the kit's {name} holds {own}" for body, own in solutions.items() if body in text
        ]
    return found


def _members(archive: bytes) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        for name in opened.namelist():
            content = opened.read(name)
            yield from _members(content) if name.endswith((".zip", ".whl")) else [(name, content)]


def _bodies(source: str) -> Iterator[tuple[str, str]]:
    lines = source.splitlines()
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            first = node.body[min(bool(ast.get_docstring(node)), len(node.body) - 1)]
            body = _squeezed("".join(lines[first.lineno - 1 : node.end_lineno]))
            if len(body) >= _TELLING_LENGTH:
                yield node.name, body


def _squeezed(text: str) -> str:
    return "".join(text.split())
