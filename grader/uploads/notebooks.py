"""Reduces a notebook to its code, since outputs can run to many megabytes."""

import json
from codecs import BOM_UTF8
from typing import Literal

import msgspec
from msgspec import Raw, Struct

from grader.uploads.reader import Refused


class _Cell(Struct, gc=False):
    cell_type: Literal["code", "markdown", "raw"]
    source: Raw = Raw(b'""')


class _Notebook(Struct):
    cells: list[_Cell]


_MAX_CELLS = 10_000


def code_cells(name: str, content: bytes, max_bytes: int) -> list[str]:
    """One text a cell, so that they keep their numbers. It is empty unless the cell is code."""
    try:
        cells = msgspec.json.decode(content.removeprefix(BOM_UTF8), type=_Notebook).cells
        sources = [cell.source if cell.cell_type == "code" else b'""' for cell in cells]
        if len(cells) > _MAX_CELLS or sum(map(len, sources)) > max_bytes:
            raise Refused(
                f"{name} passes the limit of {_MAX_CELLS:,} cells or {max_bytes >> 20} MB of code."
            )
        return ["".join(msgspec.json.decode(each, type=str | list[str])) for each in sources]
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise Refused(
            f"{name} cannot be read as a notebook ({error}). Save or download it again as .ipynb."
        ) from error


def notebook_of(cells: list[str]) -> bytes:
    return json.dumps({"cells": [{"cell_type": "code", "source": each} for each in cells]}).encode()
