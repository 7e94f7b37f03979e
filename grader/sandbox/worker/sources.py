"""Parses a student's file or notebook into top-level statements."""

import ast
import json
import linecache
import re
import textwrap
from importlib.util import decode_source
from typing import NamedTuple

_MAX_MAGICS = 200
_NOTEBOOK = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat)')
_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
_RUN_AS_PYTHON = ("capture", "prun", "time")
_WRITE_A_FILE = ("file", "writefile")
_MAGIC = re.compile(
    r"\s*(?:[\w, ]+=\s*)?(?:%+[^\W\d]|!(?!=)).*|\s*(?:\?.*|[\w.]+\?+\s*)|(?:pip|conda) install .*"
)


class Piece(NamedTuple):
    """A file, or one cell of a notebook. A `%%writefile` cell `saves` a name and a text."""

    label: str
    statements: list[ast.stmt]
    error: SyntaxError | None = None
    saves: tuple[str, str] | None = None


def is_notebook(content: bytes) -> bool:
    """By its content, since notebooks get renamed to solution.py."""
    return bool(_NOTEBOOK.match(content))


def parse(name: str, content: bytes, strict: bool = True) -> list[Piece]:
    """Raises SyntaxError for a file that Python refuses, but not for one cell of a notebook.

    Only a `strict` parse, which is slower, finds the likes of `return` outside a function.
    """
    if is_notebook(content):
        return [
            parse_cell(f"{name}, cell {number}", "".join(cell["source"]))
            for number, cell in enumerate(json.loads(content)["cells"], 1)
            if cell["cell_type"] == "code" and cell["source"]
        ]
    if b"\0" in content:
        raise SyntaxError(f"{name} is not plain text in UTF-8. Save it again with that encoding.")
    try:
        text = decode_source(content)
    except (SyntaxError, UnicodeError, LookupError) as error:
        try:
            tree = ast.parse(content, name)  # Some Pythons let a stray byte pass in a comment.
        except SyntaxError:
            raise SyntaxError(f"{name} cannot be read ({error}). Save it as UTF-8.") from None
        _remember(name, content.decode(errors="replace"))
    else:
        _remember(name, text)
        tree = _without_magics(text, name)  # Colab leaves `!pip` lines in the .py that it exports.
    if strict:
        compile(tree, name, "exec", dont_inherit=True)
    return [Piece(name, tree.body)]


def parse_cell(label: str, text: str) -> Piece:
    text = re.sub(r"\r\n?", "\n", text)
    _remember(label, text)
    saves = None
    if magic := _CELL_MAGIC.match(text):
        body = text[magic.end() :]
        if magic[1] in _WRITE_A_FILE and magic[2].strip():
            saves = magic[2].split()[-1].strip("'\""), body[1:]
        if magic[1] not in _RUN_AS_PYTHON and not (saves and saves[0].endswith(".py")):
            return Piece(label, [], saves=saves)
        text = "\n" * magic[0].count("\n") + body
    try:
        return Piece(label, _without_magics(textwrap.dedent(text), label).body, saves=saves)
    except SyntaxError as error:
        return Piece(label, [], error)
    except (ValueError, RecursionError, MemoryError) as error:
        return Piece(label, [], SyntaxError(str(error) or "it is nested too deeply"))


def _without_magics(text: str, label: str) -> ast.Module:
    """A line is taken for a magic only if Python rejects it, so `% 2` can continue a sum."""
    lines = text.split("\n")
    errors: list[SyntaxError] = []
    while True:
        try:
            return ast.parse("\n".join(lines), label)
        except SyntaxError as error:
            at = (error.lineno or 0) - 1
            if errors and errors[-1].lineno == error.lineno:
                raise errors[-1] from None
            if len(errors) == _MAX_MAGICS or at not in range(len(lines)):
                raise
            if not _MAGIC.fullmatch(lines[at]):
                raise
            errors.append(error)
        magic, last = lines[at].lstrip(), at
        while lines[last].endswith("\\") and last + 1 < len(lines):
            last += 1
        indent = lines[at].removesuffix(magic)
        lines[at : last + 1] = [indent + _meaning(magic), *[""] * (last - at)]


def _meaning(magic: str) -> str:
    if run := re.fullmatch(r"%run\s+(?:-i\s+)?(?:\S*/)?([^\W\d]\w*)(?:\.py)?\s*", magic):
        return f"from {run[1]} import *"
    if timed := re.fullmatch(r"([\w, ]+=\s*)?%time\s+(.*[^\\])", magic):
        return (timed[1] or "") + timed[2]
    return "pass"


def _remember(label: str, text: str) -> None:
    """For tracebacks and notes."""
    linecache.cache[label] = (len(text), None, [f"{line}\n" for line in text.split("\n")], label)
