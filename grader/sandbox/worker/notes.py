"""Notes on loading: the lines that were passed over, and work that is not live."""

import ast
import builtins
import linecache
import re
from collections.abc import Collection, Iterator

from .sources import DEFINITIONS, Piece, bound_names
from .wire import MAX_NOTES, NoteKind

Note = tuple[str, str, NoteKind, str, str]
_MINOR = ("magic", "printed")
_COLAB = "# Commented out IPython magic"


def place(label: str, line: int) -> str:
    return f"{label}, line {line}"


class Notes:
    """At most one for each line, and a second only about a function."""

    def __init__(self) -> None:
        self._notes: dict[tuple[str, int, str], Note] = {}

    def add(self, label: str, line: int, kind: NoteKind, detail: str = "", name: str = "") -> None:
        key = label, line, name
        if key not in self._notes or (self._notes[key][2] in _MINOR and kind not in _MINOR):
            text = linecache.getline(label, line).strip()[:120]
            text = text.encode(errors="backslashreplace").decode()
            self._notes[key] = place(label, line), text, kind, detail[:300], name

    def explain_absence(self, name: str, pieces: list[Piece], lost: bool) -> None:
        """Says why a function that seems to be written is not there.

        It is `lost` if a statement that would have defined it was passed over.
        """
        for label, line, why in _dormant(name, pieces):
            return self.add(label, line, "dormant", why, name)
        for piece in pieces if lost else ():
            for each in piece.statements:
                if name in bound_names(each):
                    why = "could not be defined, because that statement did not finish"
                    return self.add(piece.label, each.lineno, "dormant", why, name)

    def explain_guards(self, pieces: list[Piece], defined: Collection[str]) -> None:
        """Names a main guard that holds the only value of a name which a function uses."""
        for piece in pieces:
            for guard in filter(_is_main_guard, piece.statements):
                unset = set(bound_names(guard)).difference(defined, vars(builtins))
                functions = (each for each in piece.statements if isinstance(each, DEFINITIONS))
                if wanted := sorted(unset & {name for f in functions for name in _free(f)}):
                    self.add(piece.label, guard.lineno, "guarded", ", ".join(wanted))

    def listed(self) -> list[Note]:
        """In the order of the files and their lines. If there are too many, minor ones give way."""
        kept = sorted(self._notes, key=lambda key: self._notes[key][2] in _MINOR)[:MAX_NOTES]
        return [self._notes[key] for key in sorted(kept, key=_reading_order)]


def _reading_order(key: tuple[str, int, str]) -> tuple[str, int, int]:
    file, _, cell = key[0].partition(", cell ")
    return file, int(cell) if cell.isdecimal() else 0, key[1]


def _dormant(name: str, pieces: list[Piece]) -> Iterator[tuple[str, int, str]]:
    """Where `name` seems to be defined without effect, and why: a label, a line and a reason."""
    heading = re.compile(rf"[\s#>`]*(?:def|class)\s+{re.escape(name)}\s*[(:]")
    for piece in pieces:
        lines = linecache.getlines(piece.label)
        for number, line in enumerate(lines, 1):
            if name in line and heading.match(line) and (why := _why(piece, lines, number, name)):
                yield piece.label, number, why


def _why(piece: Piece, lines: list[str], number: int, name: str) -> str:
    if piece.inert:
        return f"is in {piece.inert}, which is not run. Move it to an ordinary code cell"
    if piece.error:
        return "is in a cell that is not valid Python, so the cell was left out"
    if lines[number - 1].lstrip().startswith("#"):
        above = number - 1
        while above and lines[above - 1].startswith("#"):
            above -= 1
        if any(line.startswith(_COLAB) for line in lines[above:number]):
            return (
                "is in a cell that Colab commented out when it exported the notebook, because "
                "the cell begins with a %% magic. Hand in the .ipynb file instead"
            )
        return "is commented out"
    outer = next((s for s in piece.statements if s.lineno <= number <= (s.end_lineno or 0)), None)
    if outer is None or getattr(outer, "name", "") == name:
        return ""
    if not any(getattr(node, "name", "") == name for node in ast.walk(outer)):
        return "is inside a string, so it is only text"
    if isinstance(outer, ast.FunctionDef | ast.ClassDef):
        return f"is inside {outer.name}. Move it to the top level of the file"
    if _is_main_guard(outer):
        return 'is under `if __name__ == "__main__"`, which is false when your file is graded'
    return "is in a block that did not run"


def _is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and any(
        isinstance(node, ast.Constant) and node.value == "__main__"
        for node in ast.walk(statement.test)
    )


def _free(definition: ast.stmt) -> set[str]:
    """The names that a definition uses and never sets."""
    used, own = set[str](), set[str]()
    for node in ast.walk(definition):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else own).add(node.id)
        elif isinstance(node, ast.arg | ast.alias):
            own.add(node.arg if isinstance(node, ast.arg) else node.asname or node.name)
    return used - own
