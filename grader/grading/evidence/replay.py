"""Writes a trial's transcript as Python: a short account to read, and lines that reproduce it."""

import keyword
import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from grader.sandbox import messages
from grader.sandbox.conversation import Transcript
from grader.sandbox.messages import printable
from grader.sandbox.worker.values import Decoder
from grader.sandbox.worker.wire import OPERATIONS, SOLUTION, Call, Garbled, Raise, Return

_SHOWN_FIRST, _SHOWN_LAST = 3, 9
_SHORT = 48
_MAX_ARRAY = 4000
_OPERATIONS = {
    "getattr": "{0}.{name}",
    "getitem": "{0}[{1}]",
    "contains": "{1} in {0}",
    "equals": "{0} == {1}",
    "truth": "bool({0})",
    "itself": "{0}",
    "contents": "{0}",
    "instance_of": "isinstance({0}, {1})",
}
_BUILTINS = ("abs", "delattr", "dir", "hash", "iter", "len", "next", "repr", "setattr", "str")
_IMPORTS = {
    "Fraction(": "from fractions import Fraction",
    "Decimal(": "from decimal import Decimal",
    "deque(": "from collections import deque",
    "SimpleNamespace(": "from types import SimpleNamespace",
    "datetime.": "import datetime",
    "operator.": "import operator",
}
_RECORDED = """
def recorded(*results):  # Gives what the grader gave, whatever it is asked.
    results = iter(results)
    return lambda *arguments, **keywords: next(results)"""
_ORACLE = """
def oracle_of(X, y):  # Gives the examples that were drawn, in order.
    rows = iter(range(len(y)))
    def oracle(k=None):
        taken = next(rows) if k is None else [next(rows) for _ in range(int(k))]
        return X[taken], y[taken]
    return oracle"""


class _Name(str):
    """A variable in the lines."""


class _Unwritable(Exception):
    pass


@dataclass
class _Loan:
    form: str
    name: str
    results: list[Any] = field(default_factory=list)


@dataclass
class _Step:
    """A call, and its result once that is known. `depth` counts the callbacks around it."""

    call: Call | None
    callback: bool
    depth: int
    callee: str = ""
    arguments: list[Any] = field(default_factory=list)
    keywords: dict[str, Any] = field(default_factory=dict)
    outcome: str = "unfinished"
    result: Any = None


class Replay:
    """`parameters` gives the names of a function's parameters, and nothing for an unknown one."""

    def __init__(self, transcript: Transcript, parameters: dict[str, list[str]]) -> None:
        self._parameters = parameters
        self._objects: dict[int, _Name] = {}
        self._loans: dict[int, _Loan] = {}
        self._taken = {"np", "recorded", "oracle_of", *parameters}
        self._steps: list[_Step] = []
        self._complete = transcript.whole
        self._left_out = transcript.length - len(transcript.head) - len(transcript.tail)
        waiting: list[_Step] = []
        for from_student, body in transcript.head:
            self._read(from_student, body, waiting)
        waiting = waiting if transcript.whole else []
        for from_student, body in transcript.tail:
            self._read(from_student, body, waiting)

    @property
    def functions(self) -> list[str]:
        calls = (step.call for step in self._steps if step.call and not step.callback)
        return list(dict.fromkeys(call.method for call in calls if call.target == SOLUTION))

    def _read(self, from_student: bool, body: bytes | None, waiting: list[_Step]) -> None:
        message = messages.decode(body) if body else None
        # The side that was called sends the reply. From the other, a message is another call.
        answers = bool(waiting) and waiting[-1].callback != from_student
        if isinstance(message, Call) or (message is None and not answers):
            waiting.append(self._step(message, from_student, len(waiting)))
            self._steps.append(waiting[-1])
        elif answers:
            self._finish(waiting.pop(), message)

    def _step(self, call: Call | None, callback: bool, depth: int) -> _Step:
        step = _Step(call, callback, depth)
        if call is None:
            self._complete = False
            return step
        names = self._parameters.get(call.method, []) if call.target == SOLUTION else []
        for place, tree in enumerate(call.arguments):
            hint = names[place] if place < len(names) and not callback else ""
            step.arguments.append(self._value(tree, callback, hint))
        for name, tree in call.keywords.items():
            step.keywords[_identifier(name)] = self._value(tree, callback, name)
        if callback:
            step.callee = self._loans[call.target].name if call.target in self._loans else "..."
        elif call.target in (SOLUTION, OPERATIONS):
            step.callee = call.method
        else:
            owner = self._objects.get(call.target, "...")
            step.callee = f"{owner}.{call.method}" if call.method else owner
        return step

    def _finish(self, step: _Step, reply: Any) -> None:
        if isinstance(reply, Return):
            step.outcome, step.result = "returned", self._value(reply.value, not step.callback)
        else:
            step.outcome = "raised" if isinstance(reply, Raise) else "long"
        if step.callback and step.call and (loan := self._loans.get(step.call.target)):
            if step.outcome == "returned":
                loan.results.append(step.result)
            elif loan.form != "iterator" or step.outcome == "long":
                self._complete = False

    def _value(self, tree: Any, from_student: bool, hint: str = "") -> Any:
        def resolve(reference: list[Any]) -> _Name:
            form, number = reference[:2]
            if form in ("callback", "iterator", "oracle"):
                if number not in self._loans:
                    name = self._fresh(hint if hint and reference is tree else reference[2])
                    self._loans[number] = _Loan(form, name)
                return _Name(self._loans[number].name)
            if form == "yours" and from_student:
                return _Name(self._loans[number].name)
            if form == "method":
                return _Name(f"{self._objects[number]}.{reference[2]}")
            if number not in self._objects:
                self._complete &= reference is tree or not from_student
                name = "h" if reference[2] == "function" else str(reference[2]).lower()
                self._objects[number] = _Name(self._fresh(name))
            return self._objects[number]

        try:
            return Decoder(resolve, 10**7 if from_student else float("inf")).decode(tree)
        except Garbled:
            self._complete = False
            return _Name("...")

    def _fresh(self, wanted: str) -> str:
        name = stem = _identifier(wanted)
        number = 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name

    def account(self) -> list[str]:
        """One line a call, without the middle of a long trial. Empty for a single call."""
        steps = [step for step in self._steps if not _is_lookup(step)]
        if len(steps) == 1 and not self._left_out:
            return []
        if len(steps) <= _SHOWN_FIRST + _SHOWN_LAST + 1 and not self._left_out:
            return [self._told(step) for step in steps]
        first, last = steps[:_SHOWN_FIRST], steps[_SHOWN_FIRST:][-(_SHOWN_LAST - 2) :]
        between = len(steps) - len(first) - len(last) + self._left_out // 2
        gap = f"... {between:,} more calls ..."
        return [*map(self._told, first), gap, *map(self._told, last)]

    def _told(self, step: _Step) -> str:
        text = self._expression(step, _brief) if step.call else "(a call too long to show)"
        if _makes_an_object(step):
            text = f"{step.result} = {text}"
        elif step.outcome == "returned" and step.result is not None:
            text += f" → {_brief(step.result)}"
        elif step.outcome == "raised":
            text += " → its end" if text.startswith("next(") else " raised an exception"
        prefix = "  " * step.depth + ("your code called " if step.callback else "")
        return printable(prefix + text)

    def _expression(self, step: _Step, write: Any) -> str:
        assert step.call
        written = [write(each) for each in step.arguments]
        callee = step.callee
        if step.callback:
            if (loan := self._loans.get(step.call.target)) and loan.form == "iterator":
                return f"next({callee})"
        elif step.call.target == OPERATIONS:
            if callee in _OPERATIONS:
                return _OPERATIONS[callee].format(*written, name=step.arguments[-1])
            callee = callee if callee in _BUILTINS else f"operator.{callee}"
        written += [f"{name}={write(each)}" for name, each in step.keywords.items()]
        return f"{callee}({', '.join(written)})"

    def lines(self) -> list[str]:
        """Makes the same calls, and prints each result. Empty if some of the trial is not known."""
        if not self._complete or any(not each.callback and each.depth for each in self._steps):
            return []
        try:
            return self._loan_lines() + self._call_lines()
        except _Unwritable:
            return []

    def _loan_lines(self) -> list[str]:
        lines = []
        # Later loans first, since a callback can return another.
        for loan in reversed(self._loans.values()):
            if loan.form == "iterator":
                value = f"iter({literal(loan.results)})"
            elif loan.form == "callback":
                value = f"recorded({', '.join(map(literal, loan.results))})"
            else:
                drawn: list[Any] = [np.concatenate(p) for p in zip(*loan.results, strict=True)]
                value = f"oracle_of({', '.join(map(literal, drawn or [[], []]))})"
            lines.append(f"{loan.name} = {value}")
        return lines

    def _call_lines(self) -> list[str]:
        lines: list[str] = []
        for step in self._steps:
            if step.callback or not step.call or _is_lookup(step):
                continue
            arguments = list(step.arguments)
            if step.call.target == SOLUTION:
                names = self._parameters.get(step.call.method, [])
                for place, name in enumerate(names[: len(step.arguments)]):
                    if not isinstance(step.arguments[place], _Name):
                        text, name = literal(step.arguments[place]), self._fresh(name)
                        lines.append(f"{name} = {text}")
                        arguments[place] = _Name(name)
            text = self._expression(replace(step, arguments=arguments), literal)
            if _makes_an_object(step):
                lines.append(f"{step.result} = {text}")
            else:
                silent = step.outcome == "returned" and step.result is None and len(self._steps) > 1
                lines.append(text if silent else f"print({text})")
        return lines


def program(replays: list[Replay]) -> str:
    """Python that runs these trials one after another, or nothing if one cannot be written."""
    blocks = [each.lines() for each in replays]
    if not all(blocks):
        return ""
    body = "\n".join(line for block in blocks for line in block)
    functions = dict.fromkeys(name for each in replays for name in each.functions)
    head = ["import numpy as np", *(line for sign, line in _IMPORTS.items() if sign in body)]
    head.append(f"from solution import {', '.join(functions)}")
    head += [
        text[1:] for text in (_RECORDED, _ORACLE) if f"= {text[5:].partition('(')[0]}(" in body
    ]
    return "\n".join([*head, body])


def _makes_an_object(step: _Step) -> bool:
    return not step.callback and isinstance(step.result, _Name)


def _is_lookup(step: _Step) -> bool:
    """The grader's own question of whether an object has an attribute, where it has not."""
    asked = step.call and not step.callback and step.call.target == OPERATIONS
    return bool(asked) and step.callee == "getattr" and step.outcome == "raised"


def _identifier(name: str) -> str:
    name = re.sub(r"\W", "_", name[:40], flags=re.ASCII).strip("_")
    return name if name.isidentifier() and not keyword.iskeyword(name) else "value"


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        text = str(value.tolist()) if value.size <= _SHORT else ""
        shape = " × ".join(f"{length:,}" for length in value.shape)
        return text if 0 < len(text) <= _SHORT else f"<array of {shape}>"
    if type(value) in (list, tuple):
        items = ", ".join(map(_brief, value[:8])) + (", ..." if len(value) > 8 else "")
        return (f"[{items}]" if type(value) is list else f"({items})")[: 3 * _SHORT]
    try:
        text = literal(value)
    except _Unwritable:
        return f"<{type(value).__name__}>"
    return text if len(text) <= _SHORT else f"{text[:_SHORT]}..."


def literal(value: Any) -> str:
    if isinstance(value, _Name):
        return str(value)
    if isinstance(value, np.ndarray):
        if value.size > _MAX_ARRAY:
            raise _Unwritable
        usual = value.dtype.name in ("int64", "float64", "bool") or value.dtype.kind in "UO"
        text = f"np.array({literal(value.tolist())}{'' if usual else f', np.{value.dtype}'})"
        return text if value.size else f"np.zeros({value.shape}, {value.dtype.name!r})"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{literal(k)}: {literal(v)}' for k, v in value.items())}}}"
    if type(value).__name__ == "SimpleNamespace":
        return f"SimpleNamespace(**{literal(vars(value))})"
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    try:
        return repr(value.item() if isinstance(value, np.generic) else value)
    except ValueError:  # A number with too many digits.
        raise _Unwritable from None
