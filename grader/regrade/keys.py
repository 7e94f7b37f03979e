"""What decides an outcome. If none of it has changed, the stored outcome is used again."""

import ast
import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cache
from hashlib import blake2b
from importlib import metadata

from msgspec import msgpack

from grader.course.locate import PACKAGE, SETTINGS_FILE, files_under
from grader.errors import InputError
from grader.grading.checks.check import Check
from grader.grading.draws import fingerprint
from grader.grading.grade import VERSIONS
from grader.grading.record import Outcome
from grader.regrade.edition import Edition
from grader.regrade.records import Column

_ENGINE = ("grading", "sandbox", "theory", "verdict")
_REACHES_FURTHER = re.compile(rb"__file__|__import__|importlib")


def digest(value: object) -> str:
    return blake2b(msgpack.encode(value, order="sorted"), digest_size=16).hexdigest()


@cache
def engine() -> str:
    """The grading code itself, since a checkout changes while its version number does not."""
    files = [files_under(PACKAGE / part, PACKAGE) for part in _ENGINE]
    return digest([{name: code.splitlines() for name, code in each.items()} for each in files])


def installed(requirements: list[str]) -> dict[str, str]:
    """Without an assignment's extra packages, right answers would fail to import them."""
    versions = {}
    for requirement in requirements:
        name = re.split(r"[^\w.-]", requirement.strip(), maxsplit=1)[0]
        try:
            versions[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            raise InputError(
                f"The assignment lets students use {requirement}, which is not installed here. "
                "Install it beside pacgrade."
            ) from None
    return versions


def columns(edition: Edition, sandboxed: bool) -> list[Column]:
    shared = {
        "assignment": edition.assignment.name,
        "secret": fingerprint(edition.secret),
        "engine": engine(),
        "sandbox": "on" if sandboxed else "off",
        "memory_mb": str(edition.assignment.memory_mb),
        **VERSIONS,
        **installed(edition.settings.packages),
    }
    code: dict[str, str] = {}
    made = []
    for check in edition.assignment.checks:
        assert check.source
        path = check.source.relative_to(edition.course.root).as_posix()
        if path not in code:
            code[path] = digest(_sources(path, edition.files))
        basis = {**shared, **_settings(check), "code": code[path]}
        made.append(Column(check=check.result(Outcome()), basis=basis))
    return made


def outcome_key(column: Column, files: str) -> str:
    return digest([column.basis, files])


def _settings(check: Check) -> dict[str, str]:
    values = check.settings
    return {name: f"{v:.15g}" if type(v) is float else str(v) for name, v in values.items()}


def _sources(start: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """A module with all that it imports; or every file, if it may find others as it runs."""
    found: dict[str, bytes] = {}
    pending = [start]
    while pending:
        if (path := pending.pop()) in files and path not in found:
            found[path] = files[path]
            if _REACHES_FURTHER.search(found[path]):
                prose = (".md", SETTINGS_FILE, ".html", ".css")
                return {name: each for name, each in files.items() if not name.endswith(prose)}
            pending += _imported(path, found[path])
    return found


def _imported(path: str, source: bytes) -> Iterator[str]:
    """Every path that an import in this file could mean."""
    folder = posixpath.dirname(path)
    yield f"{folder}/__init__.py"
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):  # Whoever runs it will report that.
        return
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            above = [".."] * (getattr(node, "level", 0) - 1)
            module = (getattr(node, "module", None) or "").split(".")
            for alias in node.names:
                parts = [*above, *module, *alias.name.split(".")]
                for end in range(1, len(parts) + 1):
                    stem = posixpath.normpath(posixpath.join(folder, *parts[:end]))
                    yield from (f"{stem}.py", f"{stem}/__init__.py")
