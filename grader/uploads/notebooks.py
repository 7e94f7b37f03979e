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
# A string is matched whole, so that the same words inside one are left alone.
_NOT_JSON = re.compile(rb'("(?:[^"\\]+|\\.)*")|NaN|-?Infinity')
_LONE_SURROGATE = re.compile(
    rb"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F]\w\w"
)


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
                found.append(Cell("code", _text(cell.source) or _old_text(cell.input)))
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
        strict = _NOT_JSON.sub(lambda match: match[1] or b"null", content)
        strict = _LONE_SURROGATE.sub(lambda match: match[1] or rb"\ufffd", strict)
        return msgspec.json.decode(strict, type=_Notebook)


def _text(source: Raw) -> str:
    return "".join(msgspec.json.decode(source, type=str | list[str]))


def _old_text(source: Raw) -> str:
    """Its lines may be listed without their ends."""
    lines = msgspec.json.decode(source, type=str | list[str])
    return lines if isinstance(lines, str) else "\n".join(each.rstrip("\r\n") for each in lines)


def notebook_of(cells: list[Cell]) -> bytes:
    listed = [{"cell_type": each.kind, "source": each.text} for each in cells]
    return json.dumps({"cells": listed}).encode()
