"""Turns a file, a folder or a zip into a submission: the file to grade and those that it uses."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from grader.sandbox.messages import Failure
from grader.sandbox.program import Submission
from grader.sandbox.worker.helpers import file_of
from grader.uploads.choose import MAIN, choose, listing, name_rank, written
from grader.uploads.code import MAX_CODE_BYTES, Code
from grader.uploads.reader import (
    Entry,
    Reader,
    Refused,
    file_entry,
    folder_entries,
    memory_entries,
)

_MAX_SENT_BYTES = 4 * MAX_CODE_BYTES
"""Every student process is sent the whole submission."""
_MAX_SENT_FILES = 500
_MAX_COPIES = 20
_MAX_SEARCHED_BYTES = 20 * MAX_CODE_BYTES
_CODE = re.compile(r"\.(?:py[w3]?|ipynb)(?:\.txt|\.json)?$", re.I)
_PERHAPS_CODE = re.compile(r"\.txt$|^[^.]*$", re.I)


def find_submission(
    path: Path, functions: Collection[str], modules: Collection[str] = ()
) -> Submission | Failure:
    """Reads a file, folder or zip. A `Failure` tells the student why nothing can be graded.

    `modules` are the dotted names that unit tests import. Files of those names are brought along.
    """
    if path.is_dir():
        return submission_from_entries(folder_entries(path), functions, modules)
    if not path.is_file():
        return Failure("upload", f"There is no file or folder {path}.")
    if path.suffix.lower() == ".zip":
        return submission_from_entries([file_entry(path)], functions, modules)
    try:
        return _Upload(functions, modules).around(path)
    except Refused as refusal:
        return Failure("upload", str(refusal))


def submission_from_files(
    files: Mapping[str, bytes], functions: Collection[str], modules: Collection[str] = ()
) -> Submission | Failure:
    """`files` holds contents by relative path."""
    return submission_from_entries(memory_entries(files), functions, modules)


def submission_from_entries(
    entries: Iterable[Entry], functions: Collection[str], modules: Collection[str] = ()
) -> Submission | Failure:
    """Reads only the entries that matter."""
    try:
        return _Upload(functions, modules).among(entries)
    except Refused as refusal:
        return Failure("upload", str(refusal))


class _Upload:
    def __init__(self, functions: Collection[str], modules: Collection[str]) -> None:
        self._functions = functions
        self._modules = set(modules) - {"solution"}
        self._reader = Reader()
        self._codes: dict[Entry, Code] = {}
        self._searched = 0
        self._unreadable: list[tuple[int, Refused]] = []

    def among(self, found: Iterable[Entry]) -> Submission:
        entries = self._reader.listed(found)
        # The usual case needs no other file to be opened, so none can spoil it.
        top = self._readable(entry for entry in entries if entry.name == MAIN)
        if len(top) == 1 and written(top, self._functions)[0]:
            return self._with_helpers(top[0], lambda words: entries)
        entries += self._reader.unzipped(entries)
        codes = self._readable(filter(_may_be_code, entries))
        chosen = self._choose(codes)
        self._refuse_if_unreadable_is_meant(chosen, codes)
        if not chosen:
            raise Refused(_nothing_found(entries, self._functions))
        # Copies of one file are no choice, unless their helpers differ.
        copies = [self._with_helpers(code, lambda words: entries) for code in chosen[:_MAX_COPIES]]
        if len(chosen) > _MAX_COPIES or len(set(map(_contents, copies))) > 1:
            raise Refused(
                f"Any of these could be your answer: {listing([code.name for code in chosen])}. "
                f"Upload only the one that you mean, or call that one alone {MAIN}."
            )
        return copies[0]

    def _choose(self, codes: list[Code]) -> list[Code]:
        """A file that unit tests name is the main one, unless another has work that it lacks."""
        names = [code.name for code in codes]
        outermost = (name for name in self._modules if not name.startswith("solution."))
        files = {file_of(name, names) for name in outermost}
        named = [code for code in codes if code.name in files]
        if not named:
            return choose(codes, self._functions)
        rest = set(self._functions).difference(
            *(each.definitions(self._functions) for each in named)
        )
        others = [code for code in codes if code not in named]
        if any(written(others, rest)):
            return choose(others, rest)
        return [max(named, key=lambda code: len(code.definitions(self._functions)))]

    def around(self, path: Path) -> Submission:
        """One named file. Its folder may be anyone's, so only what it imports is looked at."""
        named = self._reader.listed([file_entry(path)._replace(name=path.name.lstrip("."))])
        if not named:
            raise Refused(f"{path.name} is not a Python file or a notebook.")

        def beside(words: set[str]) -> list[Entry]:
            entries = folder_entries(path.parent, words.__contains__)
            entries = (entry for entry in entries if _is_module(entry, words) or own(entry))
            return [entry for entry in Reader().listed(entries) if not classmate(entry)]

        def own(entry: Entry) -> bool:
            return path.name == MAIN and entry.basename in main.quoted

        def classmate(entry: Entry) -> bool:
            if path.name == MAIN or any(file_of(name, [entry.name]) for name in self._modules):
                return False
            return bool(self._code(entry).definitions(self._functions))

        main = self._code(named[0])
        return self._with_helpers(main, beside)

    def _code(self, entry: Entry) -> Code:
        if entry not in self._codes:
            self._codes[entry] = Code.of(entry.name, self._reader.read(entry))
            self._searched += len(self._codes[entry].content)
        return self._codes[entry]

    def _readable(self, entries: Iterable[Entry]) -> list[Code]:
        codes = []
        for entry in entries:
            try:
                codes += [self._code(entry)] if entry.read else []
            except Refused as refusal:
                if _CODE.search(entry.name):
                    self._unreadable.append((name_rank(entry.name), refusal))
            if self._searched > _MAX_SEARCHED_BYTES:
                raise Refused(
                    f"The upload passes the limit of {_MAX_SEARCHED_BYTES >> 20} MB of code and "
                    "text. Upload only your own code."
                )
        return codes

    def _refuse_if_unreadable_is_meant(self, chosen: list[Code], codes: list[Code]) -> None:
        """A file that cannot be read is passed over only for one that has work in it."""
        if self._unreadable:
            rank, refusal = min(self._unreadable, key=lambda each: each[0])
            if not any(written(codes, self._functions)) or rank < name_rank(chosen[0].name):
                raise refusal

    def _with_helpers(self, main: Code, listed: Callable[[set[str]], list[Entry]]) -> Submission:
        """Adds the modules that `main` imports, and theirs, and small files that any one names."""
        files, fresh = {main.name: main.content}, [main]
        words = {word for name in self._modules for word in name.split(".")} - {"solution"}
        quoted: set[str] = set()
        while fresh:
            words.update(*(code.imported_words for code in fresh))
            quoted.update(*(code.quoted for code in fresh))
            entries = [entry for entry in listed(words) if entry.read and entry.name not in files]
            fresh = [self._code(entry) for entry in entries if _is_module(entry, words)]
            files |= {code.name: code.content for code in fresh}
            room = _MAX_SENT_BYTES - sum(map(len, files.values()))
            if room < 0 or len(files) > _MAX_SENT_FILES:
                raise Refused(
                    f"With its imports, {main.name} passes the limit of {_MAX_SENT_FILES} files "
                    f"or {_MAX_SENT_BYTES >> 20} MB of code."
                )
        for entry in entries:
            small = entry.size <= min(room, MAX_CODE_BYTES) and len(files) < _MAX_SENT_FILES
            if small and entry.basename in quoted:
                files[entry.name] = self._reader.read(entry)
                room -= entry.size
        return Submission(files, main.name)


def _may_be_code(entry: Entry) -> bool:
    small = entry.size <= MAX_CODE_BYTES
    return bool(_CODE.search(entry.name) or (small and _PERHAPS_CODE.search(entry.basename)))


def _is_module(entry: Entry, words: set[str]) -> bool:
    *folders, basename = entry.name.split("/")
    stem, _, extension = basename.rpartition(".")
    if stem == "__init__":
        return extension == "py" and not words.isdisjoint(folders[-1:])
    return extension == "py" and stem in words


def _contents(submission: Submission) -> tuple[bytes, ...]:
    """The main file first, then those in its folder."""
    main, files = submission.main, submission.files
    folder = main[: main.rfind("/") + 1]
    order = sorted(files, key=lambda name: (name != main, not name.startswith(folder), name))
    return tuple(files[name] for name in order)


def _nothing_found(entries: list[Entry], functions: Collection[str]) -> str:
    if not entries:
        return f"The upload is empty. Upload {MAIN} or a notebook."
    names = [entry.name + ("" if entry.read else " (a link, not followed)") for entry in entries]
    return (
        f"There is no {MAIN}, and no Python file or notebook that defines any of "
        f"{', '.join(functions)}. The upload holds: {listing(names)}."
    )
