"""Reduces a notebook to its code, since outputs can run to many megabytes."""

import json
import re
from codecs import BOM_UTF8
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw, Struct

from grader.uploads.reader import Refused

_MAX_CELLS = 10_000
_DEFINITION = re.compile(r"^[ \t>`]*(?:def|class) \w+ *[(:]", re.M)
_NUMBERS = {"NaN": "7e-0707", "Infinity": "8e-0808"}
"""Valid both bare and inside a string, where `_text` turns them back."""
_LONE_SURROGATE = re.compile(rb"\\ud[89ab]..(?!\\ud[c-f])|(?<!\\ud[89ab]..)\\ud[c-f]..", re.I)


class Cell(NamedTuple):
    kind: str
    text: str


class _Cell(Struct, gc=False):
    """Before format 4, code was under `input`."""

    cell_type: str
    source: Raw = Raw(b'""')
    input: Raw = Raw(b'""')


class _Worksheet(Struct):
    cells: list[_Cell] = []


class _Notebook(Struct):
    cells: list[_Cell] | None = None
    worksheets: list[_Worksheet] | None = None
    nbformat: Any = None


def read_cells(name: str, content: bytes, max_bytes: int) -> list[Cell]:
    """Every cell, so that they keep their numbers. Prose is dropped unless it holds a `def`."""
    try:
        notebook = _decoded(content.removeprefix(BOM_UTF8))
        if notebook.cells is None and notebook.worksheets is None:
            raise ValueError("it has no cells")
        cells = notebook.cells or [c for each in notebook.worksheets or () for c in each.cells]
        code = [each for each in cells if each.cell_type == "code"]
        size = sum(len(each.source) + len(each.input) for each in code)
        if len(cells) > _MAX_CELLS or size > max_bytes:
            raise Refused(
                f"{name} passes the limit of {_MAX_CELLS:,} cells or {max_bytes >> 20} MB of code."
            )
        found = []
        for cell in cells:
            if cell.cell_type == "code":
                found.append(Cell("code", _text(cell.source) or _text(cell.input, bare_lines=True)))
                continue
            fits = size + len(cell.source) <= max_bytes
            if fits and _DEFINITION.search(text := _text(cell.source)):
                size += len(cell.source)
                found.append(Cell("raw" if cell.cell_type == "raw" else "markdown", text))
            else:
                found.append(Cell("code", ""))
        return found
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise Refused(
            f"{name} cannot be read as a notebook ({error}). Save or download it again as .ipynb."
        ) from error


def _decoded(content: bytes) -> _Notebook:
    try:
        return msgspec.json.decode(content, type=_Notebook)
    except msgspec.DecodeError:
        # Python's json writes and reads both of these, but would build every output in memory.
        for word, number in _NUMBERS.items():
            content = content.replace(word.encode(), number.encode())
        if _LONE_SURROGATE.search(content):
            content = _LONE_SURROGATE.sub(rb"\\ufffd", content.replace(b"\\\\", rb"\u005c"))
        return msgspec.json.decode(content, type=_Notebook)


def _text(source: Raw, *, bare_lines: bool = False) -> str:
    """Before format 4, lines could be listed without their ends."""
    lines = msgspec.json.decode(source, type=str | list[str])
    if bare_lines and isinstance(lines, list):
        lines = "\n".join(each.rstrip("\r\n") for each in lines)
    text = "".join(lines)
    for word, number in _NUMBERS.items():
        text = text.replace(number, word)
    return text


def notebook_of(cells: list[Cell]) -> bytes:
    listed = [{"cell_type": each.kind, "source": each.text} for each in cells]
    return json.dumps({"cells": listed}).encode()
