"""A message for each way in which a student's code can go wrong."""

import re
from typing import NamedTuple

from grader.sandbox.messages import Failure, FailureKind, Note
from grader.sandbox.worker.wire import NoteKind


class Trouble(NamedTuple):
    """`advice` must make sense alone, since hidden draws give away nothing but the kind."""

    label: str
    advice: str


TROUBLES: dict[FailureKind, Trouble] = {
    "blocked": Trouble(
        "kept waiting",
        "Your code waited without computing until its time ran out. Remove any sleep, and "
        "anything that waits for input, a lock or a thread.",
    ),
    "crash": Trouble("crashed", "Your code raised an exception."),
    "disk": Trouble(
        "wrote too much to disk",
        "Your code wrote too many files, or files that are too large. It does not need any.",
    ),
    "exit": Trouble(
        "exited",
        "Your code ended the program, as sys.exit() and os._exit() do. Return the answer instead.",
    ),
    "flood": Trouble(
        "printed too much",
        "Your code printed so much that it was stopped. Look for a print inside a loop.",
    ),
    "garbled": Trouble(
        "garbled its reply",
        "Your code wrote to the channel that carries its answers to the grader, so they could "
        "not be read. Do not write to, or close, file descriptors that you did not open.",
    ),
    "greedy": Trouble(
        "drew too many examples",
        "Your code asked the oracle for more examples than its cap allows. Check your sample "
        "size, and that any loop that draws examples ends.",
    ),
    "invalid": Trouble(
        "invalid answer",
        "Your function's answer is not of the form that its docstring asks for. Check its type, "
        "shape and range, and that it has no NaN.",
    ),
    "memory": Trouble(
        "out of memory",
        "Your code ran out of memory. Look for a huge array, a list that grows without end, or a "
        "list of every hypothesis.",
    ),
    "missing": Trouble(
        "function missing",
        "Your file does not define a function that this check calls. Spell its name as the "
        "starter does, and define it at the top level of the file.",
    ),
    "overcalled": Trouble(
        "made too many calls",
        "Your code used a function or an iterator that it was given more often than its cap "
        "allows. Check that any loop around it ends.",
    ),
    "oversized": Trouble(
        "answer too large",
        "Your function's answer is far larger, or more deeply nested, than any right one. Return "
        "only what its docstring asks for.",
    ),
    "signal": Trouble(
        "crashed Python",
        "Python itself crashed, as in a segmentation fault, while it ran your code. Look for "
        "very deep recursion, ctypes or other low-level calls.",
    ),
    "syntax": Trouble(
        "syntax error",
        "Python cannot read your file because of a syntax error, so nothing in it was run.",
    ),
    "timeout": Trouble(
        "out of time",
        "Your code ran out of time. Look for an endless loop, or a search through every "
        "hypothesis.",
    ),
    "unwritten": Trouble(
        "not attempted", "The function still raises NotImplementedError, as the starter does."
    ),
    "upload": Trouble("unusable upload", "The upload could not be graded."),
    "wrong": Trouble("wrong answer", "Your function gave a wrong answer."),
}

_JUDGED = ("wrong", "invalid")
_CAUSES = {
    r"^(PermissionError|BlockingIOError)\b": "Graded code may not start processes (subprocess, "
    "multiprocessing, os.fork), use the network, or open files outside its own folder.",
    r"^EOFError\b": "Nobody is at the keyboard during grading, so input() has nothing to read.",
    r"^ModuleNotFoundError\b": "Use only the packages that the handout names, and hand in any "
    "module of your own with your solution.",
}
_NOTES: dict[NoteKind, str] = {
    "absent": "needs a module that the grading server does not have, and that is not among your "
    "files",
    "guarded": "was not run, because the main guard is false when your file is graded. Only it "
    "sets a name that your functions use",
    "magic": "is for IPython alone, and was ignored",
    "printed": "printed something, which was ignored",
    "raised": "raised an exception, so grading went on without it",
    "replaced": "reuses the name of a function, so the function was put back",
    "self-check": "calls the self-check, which does not run from here",
    "skipped": "was skipped, because it needs a line that was passed over",
    "stopped": "was stopped, so grading went on without it",
    "unparsed": "is not valid Python, so its cell or file was left out",
    "unrun": "was not run, because earlier lines had used up the time for loading",
}


def label(kind: FailureKind) -> str:
    return TROUBLES[kind].label


def advice(kind: FailureKind) -> str:
    return TROUBLES[kind].advice


def headline(failure: Failure) -> str:
    """What went wrong on one input, and why, if the cause would not occur outside grading."""
    name = label(failure.kind)
    name = name[0].upper() + name[1:]
    if failure.kind in _JUDGED:
        return f"{name}: {failure.detail}"
    causes = [text for sign, text in _CAUSES.items() if re.search(sign, failure.detail, re.M)]
    return " ".join([f"{name}.", *causes])


def quotation(failure: Failure) -> str:
    """The traceback, or other detail, that goes below the headline."""
    return "" if failure.kind in _JUDGED else failure.detail


def note(note: Note) -> str:
    if note.kind == "dormant":
        return f"{note.place}: {note.name} {note.detail}."
    return f"{note.place} {reason(note)}."


def reason(note: Note) -> str:
    """What happened to a line, as the rest of a sentence about it."""
    labels: dict[str, str] = {kind: trouble.label for kind, trouble in TROUBLES.items()}
    detail = labels.get(note.detail, note.detail) if note.kind == "stopped" else note.detail
    return _NOTES[note.kind] + (f" ({detail})" if detail else "")
