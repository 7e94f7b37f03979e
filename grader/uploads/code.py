"""What a file seems to define and import.

Only patterns are used. Python's parser can crash on hostile input, so it runs in the sandbox alone.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from grader.sandbox.worker.sources import is_notebook
from grader.uploads.reader import Refused

MAX_CODE_BYTES = 1 << 20

_COMMENT_OR_STRING = re.compile(
    r"#.*|\"\"\"[\s\S]*?(?:\"\"\"|\Z)|'''[\s\S]*?(?:'''|\Z)"
    r"|\"(?:\\.|[^\"\\\n])*\"?|'(?:\\.|[^'\\\n])*'?"
)
_BINDING = re.compile(r"^(?:[ \t]*(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=(?!=))", re.M)
_SCAFFOLDING = re.compile(
    r"\bdef \w+\([^()]*\)[^:\n]*:|raise NotImplementedError.*|\bpass\b|\.\.\.|\s"
)
_HEADING = re.compile(r"(?:[ \t]*\([^()]*\))?[^:\n]*:")
_STUB_CHARACTERS = 1500
_MAX_IMPORTS = 2000
_MAX_IMPORT_CHARACTERS = 2000
_UNINDENTED = re.compile(r"\n[^\s)]")
_IMPORT = re.compile(r"\b(?:from[ \t]+([\w.]{1,200})[ \t]+)?import\b[ \t]*(\([^()]*|(?:\\\n|.)*)")
_EXPORTED_CELL = re.compile(
    r"""^get_ipython\(\)\.run_cell_magic\('\w+', '[^'\n]*', ['"](.*)""", re.M
)
_LOADED = re.compile(r"(?:%run|import_module|__import__)\b(.*)")


@dataclass(frozen=True)
class Code:
    """A Python file or a notebook. `content` is what the sandbox gets."""

    name: str
    content: bytes
    cells: tuple[str, ...]

    @classmethod
    def of(cls, name: str, content: bytes) -> "Code":
        if name.lower().endswith(".ipynb") or is_notebook(content):
            from grader.uploads.notebooks import notebook_of, read_cells

            cells = read_cells(name, content, MAX_CODE_BYTES)
            code = tuple(each.text for each in cells if each.kind == "code")
            return cls(name, notebook_of(cells), code)
        if len(content) > MAX_CODE_BYTES:
            raise Refused(f"{name} passes the limit of {MAX_CODE_BYTES >> 20} MB of code.")
        text = content.decode("utf-8-sig", "replace")
        exported = (each.replace("\\n", "\n") for each in _EXPORTED_CELL.findall(text))
        return cls(name, content, (text, *exported))

    @property
    def stem(self) -> str:
        return self.name.rpartition("/")[2].partition(".")[0]

    @cached_property
    def text(self) -> str:
        return "\n".join(self.cells)

    @cached_property
    def _bare(self) -> str:
        """Without comments and strings."""
        cells = (re.sub(r"\r\n?", "\n", cell) for cell in self.cells)
        return "\n".join(_COMMENT_OR_STRING.sub("", cell) for cell in cells)

    @cached_property
    def _import_lines(self) -> list[tuple[str, str]]:
        found = islice(_IMPORT.finditer(self._bare), _MAX_IMPORTS)
        return [(each[1] or "", each[2][:_MAX_IMPORT_CHARACTERS]) for each in found]

    @cached_property
    def imports(self) -> list[tuple[str, set[str]]]:
        """For each import, the last part of the module after `from`, and the names that follow."""
        return [
            (module.rpartition(".")[2], set(re.findall(r"\w+|\*", names)))
            for module, names in self._import_lines
        ]

    @cached_property
    def imported_words(self) -> set[str]:
        """Every word that may be a module's or a package's name."""
        lines = [*map(" ".join, self._import_lines), *_LOADED.findall(self.text)]
        return set(re.findall(r"\w+", " ".join(lines)))

    @cached_property
    def quoted(self) -> set[str]:
        """Whatever may be the name of a file that it opens."""
        return {each for each in re.split(r"""['"/\\\n]""", self.text) if "." in each}

    def definitions(self, functions: Collection[str]) -> dict[str, bool]:
        """The functions that it defines, and whether each is more than the starter's stub."""
        found: dict[str, bool] = {}
        for match in _BINDING.finditer(self._bare):
            if (name := match[1] or match[2]) in functions and not found.get(name):
                found[name] = not (match[1] and self._is_stub(match.end()))
        return found

    def _is_stub(self, start: int) -> bool:
        ahead = self._bare[start : start + _STUB_CHARACTERS]
        block = _UNINDENTED.split(ahead, 1)[0]
        heading = _HEADING.match(block)
        return bool(heading and not _SCAFFOLDING.sub("", block[heading.end() :]))
