"""The starter file and the starter notebook, both from the problems' stubs."""

import builtins
import inspect
import json
import re
import textwrap
from collections.abc import Callable
from typing import Any

from grader.grading.assignment import Assignment
from grader.grading.task import Task
from grader.theory.arrays import Array

_UNWRITTEN = "raise NotImplementedError"
_IMPORTS = "import math\n\nimport numpy as np"


def graded_tasks(assignment: Assignment, problem: str) -> list[Task]:
    functions = assignment.functions
    return [task for task in assignment.problems[problem].tasks if task.name in functions]


def definition(task: Task, body: str = "") -> str:
    """The `def` line and the docstring, then `body`; for a class, those of each method."""
    if not isinstance(task.stub, type):
        return _function(task.stub, body)
    methods = [each for each in vars(task.stub).values() if inspect.isfunction(each)]
    blocks = [_docstring(task.stub.__doc__)] if task.stub.__doc__ or not methods else []
    blocks += [_function(method, body) for method in methods]
    return f"class {task.name}:\n" + textwrap.indent("\n\n".join(blocks), "    ")


def _function(stub: Callable[..., Any], body: str) -> str:
    signature = inspect.signature(stub)
    parameters = [
        each.replace(annotation=_annotation(each.annotation))
        for each in signature.parameters.values()
    ]
    signature = signature.replace(
        parameters=parameters, return_annotation=_annotation(signature.return_annotation)
    )
    if stub.__name__ == "__init__" and body.startswith("return"):
        body = "pass"
    lines = [_docstring(stub.__doc__) if stub.__doc__ else "", body]
    block = "\n".join(filter(None, lines)) or "..."
    return f"def {stub.__name__}{signature}:\n{textwrap.indent(block, '    ')}"


def _docstring(text: str | None) -> str:
    text = inspect.cleandoc(text or "").replace("\\", "\\\\")
    text = re.sub(r'"(?=""|\Z)', r'\\"', text)
    return '"""' + text + ("\n" if "\n" in text else "") + '"""'


class _Verbatim(str):
    def __repr__(self) -> str:
        return str(self)


def _annotation(annotation: Any) -> Any:
    """Kept only if it needs no import but NumPy."""
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    for spelling in (inspect.formatannotation(Array), repr(Array)):
        text = text.replace(spelling, "Array")
    if not set(re.findall(r"\w+", text)) <= {*dir(builtins), "Array"}:
        return inspect.Parameter.empty
    return _Verbatim(re.sub(r"\bArray\b", "np.ndarray", text))


def _stubs(assignment: Assignment, problem: str, body: str = _UNWRITTEN) -> list[str]:
    return [definition(task, body) for task in graded_tasks(assignment, problem)]


def _for_unit_tests(assignment: Assignment) -> list[str]:
    """Staff unit tests give names but no signatures, so a name's spelling has to say its kind."""
    known = {task.name for problem in assignment.problems.values() for task in problem.tasks}
    stubs = []
    for name in (each for each in assignment.functions if each not in known):
        if name.endswith(("Error", "Exception")):
            stubs.append(f"class {name}(Exception):\n    pass")
        elif name.isupper() and len(name) > 1:
            stubs.append(f"{name} = None")
        elif name[0].isupper() and len(name) > 1:
            made = f"def __init__(self, *arguments, **options):\n        {_UNWRITTEN}"
            stubs.append(f"class {name}:\n    {made}")
        else:
            stubs.append(f"def {name}(*arguments, **options):\n    {_UNWRITTEN}")
    return stubs


def source(assignment: Assignment, returning: str = "") -> str:
    """solution.py, untouched; or with every function `returning` that expression."""
    body = f"return {returning}" if returning else _UNWRITTEN
    stubs = [stub for name in assignment.problems for stub in _stubs(assignment, name, body)]
    stubs = list(dict.fromkeys(stubs)) + _for_unit_tests(assignment)
    header = (
        f"# {' '.join(assignment.title.split())}\n#\n"
        "# Replace each `raise NotImplementedError` with your code; handout.html has the details.\n"
        "# Run `pacgrade check` in this folder to test it, and hand in this file."
    )
    return "\n\n\n".join([f"{header}\n\n{_IMPORTS}", *stubs]) + "\n"


def notebook(assignment: Assignment, set_up: str) -> str:
    """The same stubs as a notebook. `set_up` is the code that installs the kit."""
    cells = [
        (
            "markdown",
            f"# {assignment.title}\n\nReplace each `raise NotImplementedError` with your code; "
            "`handout.html` has the details. Run the next cell first. On Colab it asks for "
            "`student-kit.zip`.",
        ),
        ("code", set_up.strip()),
        ("code", _IMPORTS),
    ]
    for name, problem in assignment.problems.items():
        if stubs := _stubs(assignment, name):
            cells.append(("markdown", f"## {problem.title} (`{name}`)"))
            cells += [("code", stub) for stub in stubs]
    cells += [("code", stub) for stub in _for_unit_tests(assignment)]
    first = assignment.checks[0].name
    cells += [
        (
            "markdown",
            "## Check and hand in\n\n`check()` writes the functions that you have run to "
            "`solution.py` and tests that file, which is the one to hand in. "
            f'`check("{first}")` tests one problem.',
        ),
        ("code", "from grader import check\n\ncheck()"),
    ]
    document = {
        "cells": [
            {"cell_type": kind, "id": f"cell-{number}", "metadata": {}}
            | {"source": text.splitlines(keepends=True)}
            | ({"execution_count": None, "outputs": []} if kind == "code" else {})
            for number, (kind, text) in enumerate(cells, 1)
        ],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"
