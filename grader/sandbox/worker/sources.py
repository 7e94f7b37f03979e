"""Parses a student's file into top-level statements."""

import ast
import linecache
import re
from importlib.util import decode_source
from typing import NamedTuple


class Piece(NamedTuple):
    """A file, or one cell of a notebook."""

    label: str
    statements: list[ast.stmt]
    error: SyntaxError | None = None


def is_notebook(content: bytes) -> bool:
    """By its content, since notebooks get renamed to solution.py."""
    return bool(re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat)', content))


def parse(name: str, content: bytes) -> list[Piece]:
    """Raises SyntaxError where Python itself would refuse the file."""
    compile(content, name, "exec", dont_inherit=True)
    text = decode_source(content)
    linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
    return [Piece(name, ast.parse(text, name).body)]
