"""Lays out a failing case as small tables, with its transcript and lines that reproduce it."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from grader.grading import answers
from grader.grading.cases import Observation
from grader.grading.evidence.axes import Axes
from grader.grading.record import Example, Table
from grader.sandbox.lending import Callback, Oracle
from grader.sandbox.worker.values import data_type

_MAX_ROWS = 12
_MAX_COLUMNS = 12
_MAX_CODE = 8000


def describe(seen: Observation, earlier: Observation | None = None) -> Example:
    from grader.grading.evidence.replay import Replay, program  # Most checks need no example.

    assert seen.failure
    case = seen.case
    transcripts = [each.reply.transcript for each in (earlier, seen) if each]
    replays = [
        Replay(each, {case.task.name: case.task.stub_parameters}) for each in transcripts if each
    ]
    code = program(replays) if replays else ""
    # A predictor's one further call is told by what it returned.
    told = replays and not (case.task.returns_predictor and case.script.reusable)
    return Example(
        function=case.task.name,
        tables=tables(zip(case.task.parameters, case.arguments, strict=False)),
        shape=Axes(case.task.axes).lengths(case.parts),
        returned=None if seen.reply.failure or case.task.play else answers.show(seen.reply.value),
        failure=seen.failure,
        printed=seen.reply.printed,
        transcript=replays[-1].account() if told else [],
        code=code if len(code) <= _MAX_CODE else "",
        after_other_call=earlier is not None,
    )


def tables(arguments: Iterable[tuple[str, Any]]) -> list[Table]:
    """The labels share a table with the points before them. Other arrays stand alone."""
    blocks: list[list[tuple[str, Any]]] = []
    scalars = []
    for name, value in arguments:
        if isinstance(value, Oracle | Callback) or not (value is None or data_type(value)):
            continue  # The transcript shows what it gave.
        if not (isinstance(value, np.ndarray) and value.ndim in (1, 2)):
            scalars.append((name, _cell(value)))
        elif name == "y" and blocks and len(blocks[-1][0][1]) == len(value):
            blocks[-1].append((name, value))
        else:
            blocks.append([(name, value)])
    made = [table(block) for block in blocks]
    if scalars:
        made.append(Table([name for name, _ in scalars], [[text for _, text in scalars]]))
    return made


def table(arrays: list[tuple[str, Any]]) -> Table:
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
    if isinstance(value, np.str_):  # Written out already.
        return str(value)
    return answers.show(value.item() if isinstance(value, np.generic) else value)
