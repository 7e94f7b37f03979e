"""Lays out a failing case as small tables, with lines that reproduce it."""

from itertools import pairwise
from typing import Any

import numpy as np

from grader.grading import answers
from grader.grading.axes import Axes
from grader.grading.cases import Case, Observation
from grader.grading.record import Example, Table
from grader.sandbox.student import Oracle

_MAX_ROWS = 12
_MAX_COLUMNS = 12
_MAX_CODE = 8000


def describe(seen: Observation, earlier: Case | None = None) -> Example:
    assert seen.failure
    case = seen.case
    calls = [_call_lines(each) for each in (earlier, case) if each]
    code = "\n".join(["import numpy as np", f"from solution import {case.task.name}", *calls])
    return Example(
        function=case.task.name,
        tables=_tables(case),
        shape=Axes(case.task.axes).lengths(case.parts),
        returned=None if seen.reply.failure else answers.show(seen.reply.value),
        failure=seen.failure,
        printed=seen.reply.printed,
        code=code if all(calls) and len(code) <= _MAX_CODE else "",
        after_other_call=earlier is not None,
    )


def _call_lines(case: Case) -> str:
    if case.call.oracle or len(case.call.payload) > 8 * _MAX_CODE:
        return ""
    names = case.task.parameters
    lines = [f"{name} = {_literal(each)}" for name, each in zip(names, case.arguments, strict=True)]
    call = f"{case.task.name}({', '.join(names)})"
    if case.task.returns_predictor:
        return "\n".join([*lines, f"h = {call}", f"print(getattr(h, 'predict', h)({names[0]}))"])
    return "\n".join([*lines, f"print({call})"])


def _literal(value: Any) -> str:
    if isinstance(value, np.ndarray):
        values = value.astype(np.float64 if value.dtype.kind == "f" else np.int64)
        text = f"np.array({_literal(values.tolist())})"
        return text if value.size else f"np.zeros({value.shape}, np.{values.dtype})"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    return repr(value.item() if isinstance(value, np.generic) else value)


def _tables(case: Case) -> list[Table]:
    """The labels share a table with the points before them. Other arrays stand alone."""
    blocks: list[list[tuple[str, Any]]] = []
    scalars = []
    for name, value in zip(case.task.parameters, case.arguments, strict=True):
        if not (isinstance(value, np.ndarray) and value.ndim in (1, 2)):
            scalars.append((name, "the oracle" if isinstance(value, Oracle) else _cell(value)))
        elif name == "y" and blocks and len(blocks[-1][0][1]) == len(value):
            blocks[-1].append((name, value))
        else:
            blocks.append([(name, value)])
    tables = [_table(block) for block in blocks]
    if scalars:
        tables.append(Table([name for name, _ in scalars], [[text for _, text in scalars]]))
    return tables


def _table(arrays: list[tuple[str, Any]]) -> Table:
    length = len(arrays[0][1])
    starts = np.arange(length)
    if length > _MAX_ROWS:  # Equal rows share a line, so that the odd one out can be seen.
        whole = np.column_stack([array for _, array in arrays])
        starts = np.flatnonzero(np.append(True, (whole[1:] != whole[:-1]).any(axis=1)))
    spans = list(pairwise([*starts.tolist(), length]))[:_MAX_ROWS]
    left = length - (spans[-1][1] if spans else 0)
    omitted = [f"{left:,} more rows"] if left else []
    columns: list[tuple[str, Any]] = []
    for name, array in arrays:
        if array.ndim == 1:
            columns.append((name, array))
            continue
        width = array.shape[1]
        columns += [(f"{name}[:,{j}]", array[:, j]) for j in range(min(width, _MAX_COLUMNS))]
        if width > _MAX_COLUMNS:
            omitted.append(f"{width - _MAX_COLUMNS:,} more columns")
    rows = [
        [f"{start}" + f"-{stop - 1}" * (stop > start + 1)]
        + [_cell(values[start]) for _, values in columns]
        for start, stop in spans
    ]
    return Table(["row", *(name for name, _ in columns)], rows, " and ".join(omitted))


def _cell(value: Any) -> str:
    return answers.show(value.item() if isinstance(value, np.generic) else value)
