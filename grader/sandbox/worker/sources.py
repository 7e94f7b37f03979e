"""Parses a student's file or notebook into top-level statements."""

import ast
import json
import linecache
import re
import textwrap
from importlib.util import decode_source
from typing import Any, NamedTuple

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)

_MAX_MAGICS = 200
_NOTEBOOK = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat|worksheets)')
_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
_RUN_AS_PYTHON = ("capture", "prun", "time")
_WRITE_A_FILE = ("file", "writefile")
_MAGIC = re.compile(
    r"\s*(?:[\w, ]+=\s*)?(?:%+[^\W\d]|!(?!=)).*|\s*(?:\?.*|[\w.]+\?+\s*)|(?:pip|conda) install .*"
)
_PYLAB = (
    "import numpy, matplotlib, numpy as np, matplotlib.pyplot as plt; "
    "from matplotlib import mlab, pylab, pyplot"
)
_PROSE = {"markdown": "a Markdown cell", "raw": "a raw cell"}


class Piece(NamedTuple):
    """A file, or one cell of a notebook.

    A `%%writefile` cell `saves` a name and a text. `inert` says what a cell is, if it is not
    Python. `magics` are the lines that only IPython understands, and that were ignored.
    """

    label: str
    statements: list[ast.stmt]
    error: SyntaxError | None = None
    saves: tuple[str, str] | None = None
    inert: str = ""
    magics: tuple[int, ...] = ()


def is_notebook(content: bytes) -> bool:
    """By its content, since notebooks get renamed to solution.py."""
    return bool(_NOTEBOOK.match(content))


def parse(name: str, content: bytes) -> list[Piece]:
    """Raises SyntaxError for a file that Python refuses, but not for one cell of a notebook."""
    if is_notebook(content):
        return [
            parse_cell(f"{name}, cell {number}", cell["source"], cell["cell_type"])
            for number, cell in enumerate(json.loads(content)["cells"], 1)
            if cell["source"]
        ]
    if b"\0" in content:
        raise SyntaxError(f"{name} is not plain text in UTF-8. Save it again with that encoding.")
    try:
        text = decode_source(content)
    except (SyntaxError, UnicodeError, LookupError) as error:
        try:
            # Some Pythons let a stray byte pass in a comment.
            whole = Piece(name, ast.parse(content, name).body)
        except SyntaxError:
            raise SyntaxError(f"{name} cannot be read ({error}). Save it as UTF-8.") from None
        _remember(name, content.decode(errors="replace"))
    else:
        _remember(name, text)
        whole = _without_magics(text, name)  # Colab leaves `!pip` lines in the .py that it exports.
    # The parser alone lets the likes of `return` stand outside a function.
    compile(ast.Module(whole.statements, []), name, "exec", dont_inherit=True)
    return _with_exported_magics(whole) if b"get_ipython" in content else [whole]


def parse_cell(label: str, text: str, cell_type: str = "code") -> Piece:
    text = re.sub(r"\r\n?", "\n", text)
    _remember(label, text)
    if cell_type in _PROSE:
        return Piece(label, [], inert=_PROSE[cell_type])
    saves = None
    while magic := _CELL_MAGIC.match(text):
        body = text[magic.end() :]
        if magic[1] in _WRITE_A_FILE and magic[2].strip():
            saves = magic[2].split()[-1].strip("'\""), body[1:]
        above = "\n" * magic[0].count("\n")
        if magic[1] not in _RUN_AS_PYTHON and not (saves and saves[0].endswith(".py")):
            ignored = () if saves else (len(above) + 1,)
            return Piece(label, [], saves=saves, inert=f"a %%{magic[1]} cell", magics=ignored)
        text = above + body
    try:
        return _without_magics(textwrap.dedent(text), label)._replace(saves=saves)
    except SyntaxError as error:
        return Piece(label, [], error)
    except (ValueError, RecursionError, MemoryError) as error:
        return Piece(label, [], SyntaxError(str(error) or "it is nested too deeply"))


def _without_magics(text: str, label: str) -> Piece:
    """A line is taken for a magic only if Python rejects it, so `% 2` can continue a sum."""
    lines = text.split("\n")
    errors: list[SyntaxError] = []
    ignored: list[int] = []
    while True:
        try:
            return Piece(label, ast.parse("\n".join(lines), label).body, magics=tuple(ignored))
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
        if not (meaning := _meaning(magic)):
            ignored.append(at + 1)
        indent = lines[at].removesuffix(magic)
        lines[at : last + 1] = [indent + (meaning or "pass"), *[""] * (last - at)]


def _meaning(magic: str) -> str:
    """The Python that has a line magic's effect on the code, if it has any."""
    if run := re.fullmatch(r"%run\s+(?:-i\s+)?(?:\S*/)?([^\W\d]\w*)(?:\.py)?\s*", magic):
        return f"from {run[1]} import *"
    if timed := re.fullmatch(r"([\w, ]+=\s*)?%(?:time|prun)\s+(?!-[a-zA-Z] )(.*[^\\])", magic):
        return (timed[1] or "") + timed[2]
    if re.match(r"%pylab\b", magic):
        everything = "; from matplotlib.pylab import *; from numpy import *"
        return _PYLAB if "--no-import-all" in magic else _PYLAB + everything
    return ""


def _with_exported_magics(whole: Piece) -> list[Piece]:
    """Jupyter exports magics as calls to `get_ipython()`. They keep the effect that they had."""
    pieces = [whole._replace(statements=[])]
    for statement in whole.statements:
        if not (magic := _exported_magic(statement)):
            pieces[-1].statements.append(statement)
            continue
        cell = parse_cell(f"{whole.label}, the cell on line {statement.lineno}", magic)
        if cell.statements and not all(isinstance(each, ast.Pass) for each in cell.statements):
            pieces.append(cell)
        else:
            pieces += [cell._replace(magics=()), Piece(whole.label, [], magics=(statement.lineno,))]
        pieces.append(Piece(whole.label, []))
    return pieces


def _exported_magic(statement: ast.stmt) -> str:
    """The magic as it was typed, or nothing for any other statement."""
    match statement:
        case ast.Expr(call):
            binding = ""
        case ast.Assign([target], call):
            binding = f"{ast.unparse(target).strip('()')} = "
        case _:
            return ""
    match call:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            texts: list[Any] = [getattr(each, "value", None) for each in arguments]
        case _:
            return ""
    match method, texts:
        case "run_cell_magic", [str(name), str(line), str(cell)]:
            return f"%%{name} {line}\n{cell}"
        case "run_line_magic", [str(name), str(line)]:
            return f"{binding}%{name} {line}"
        case "magic", [str(line)]:
            return f"{binding}%{line.lstrip('%')}"
        case "system" | "getoutput", [str(line)]:
            return f"{binding}!{line}"
    return ""


def names_set_by_magic(label: str, line: int) -> list[str]:
    """As in `files = !ls`."""
    targets = re.match(r"([\w, ]+)=", linecache.getline(label, line))
    return re.findall(r"\w+", targets[1]) if targets else []


def _remember(label: str, text: str) -> None:
    """For tracebacks and notes."""
    linecache.cache[label] = (len(text), None, [f"{line}\n" for line in text.split("\n")], label)


def bound_names(statement: ast.stmt) -> list[str]:
    """The names that a top-level statement may give values to."""
    if isinstance(statement, DEFINITIONS):
        return [statement.name]
    names = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.append(node.id)
        elif isinstance(node, ast.alias):
            names.append(node.asname or node.name.partition(".")[0])
        elif isinstance(node, DEFINITIONS):
            names.append(node.name)
    return names
