"""Lists the files of a folder or zip. Nothing is unpacked to disk and no link is followed."""

import io
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grader.sandbox.messages import printable

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

MAX_FILES = 5000
MAX_MEGABYTES = 100
"""Of the files that are opened: code, notebooks with their outputs, and zips."""
MAX_NESTING = 4
_MAX_PATH_BYTES = 1000
_MAX_ZIP_MEMBERS = 100_000
"""Clutter included, such as a virtual environment."""
_CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|node_modules|site-packages|python3\.\d+", re.S)


class Refused(Exception):
    """The upload cannot be graded. The message is for the student."""


class Entry(NamedTuple):
    """A file that has not been read yet. `read` is None for a link."""

    name: str
    size: int
    read: Callable[[], bytes] | None

    @property
    def basename(self) -> str:
        return self.name.rpartition("/")[2]


def memory_entries(files: Mapping[str, bytes]) -> Iterator[Entry]:
    return (Entry(name, len(content), partial(bytes, content)) for name, content in files.items())


def file_entry(path: Path) -> Entry:
    return Entry(path.name, path.stat().st_size, path.read_bytes)


def folder_entries(
    folder: Path, enter: Callable[[str], bool] = lambda name: True
) -> Iterator[Entry]:
    """Every file below `folder`, in those subfolders whose names `enter` accepts."""
    pending = [""]
    while pending:
        prefix = pending.pop()
        with os.scandir(folder / prefix) as listing:
            for each in listing:
                name = prefix + each.name
                if each.is_symlink() or len(name) > _MAX_PATH_BYTES:
                    yield Entry(name, 0, None)
                elif each.is_file():
                    yield Entry(name, each.stat().st_size, Path(each.path).read_bytes)
                elif each.is_dir() and not _CLUTTER.fullmatch(each.name) and enter(each.name):
                    pending.append(name + "/")


def zip_entries(archive: "ZipFile") -> Iterator[Entry]:
    """The entries can be read while `archive` is open."""
    for member in archive.infolist():
        if stat.S_ISLNK(member.external_attr >> 16):
            yield Entry(member.filename, 0, None)
        elif not member.filename.endswith(("/", "\\")):
            yield Entry(member.filename, member.file_size, partial(_unzip, archive, member))


def _unzip(archive: "ZipFile", member: "ZipInfo") -> bytes:
    import zipfile

    if member.flag_bits & 1:
        raise Refused(f"{member.filename} is locked with a password. Zip it without one.")
    # The other methods are unpacked whole, whatever size the zip declares.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refused(f"{member.filename} is zipped by an unusual method. Upload it unzipped.")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)
    except Exception as error:  # zipfile has no one exception for damage.
        raise Refused(f"{member.filename} is in a damaged zip. Upload it unzipped.") from error


class Reader:
    """Keeps one upload, with any zips inside it, to the limits."""

    def __init__(self) -> None:
        self._files = 0
        self._bytes = 0

    def listed(self, entries: Iterable[Entry], prefix: str = "") -> list[Entry]:
        """Without clutter, in order, and with names that are safe on any system."""
        kept = []
        for entry in entries:
            if name := _safe_name(prefix + entry.name):
                kept.append(entry._replace(name=name))
                self._files += 1
                if self._files > MAX_FILES:
                    raise _too_many()
        return sorted(kept, key=lambda entry: entry.name)

    def read(self, entry: Entry) -> bytes:
        self._bytes += entry.size
        if self._bytes > MAX_MEGABYTES << 20:
            raise Refused(
                f"With {entry.name}, the upload passes the limit of {MAX_MEGABYTES} MB. "
                "Upload only your code, and clear a notebook's outputs."
            )
        return entry.read() if entry.read else b""

    def unzipped(self, entries: Iterable[Entry], depth: int = 1) -> list[Entry]:
        """What the zips among `entries` hold, named as if each were a folder."""
        found = []
        for entry in entries:
            if entry.read and entry.name.lower().endswith(".zip"):
                if depth > MAX_NESTING:
                    raise Refused(
                        f"{entry.name} passes the limit of {MAX_NESTING} zips inside one another."
                    )
                members = self.listed(zip_entries(self._open(entry)), entry.name + "/")
                found += members + self.unzipped(members, depth + 1)
        return found

    def _open(self, entry: Entry) -> "ZipFile":
        import zipfile

        content = self.read(entry)
        # Counted by their signature, since zipfile would build an object for every member.
        if content.count(b"PK\x01\x02") > _MAX_ZIP_MEMBERS:
            raise _too_many()
        try:
            return zipfile.ZipFile(io.BytesIO(content))
        except Exception as error:
            raise Refused(f"{entry.name} is damaged, or is not a zip file.") from error


def _too_many() -> Refused:
    return Refused(f"The upload passes the limit of {MAX_FILES:,} files. Upload only your code.")


def _safe_name(name: str) -> str:
    """Empty for clutter."""
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    if ".." in parts:
        raise Refused(f"The path {name} leads out of the upload.")
    if any(map(_CLUTTER.fullmatch, parts)):
        return ""
    parts = [re.sub(r'[<>:"|?*\\\t\n]', "_", printable(part)) for part in parts]
    safe = "/".join(parts)
    if len(safe.encode()) > _MAX_PATH_BYTES or any(len(part.encode()) > 255 for part in parts):
        raise Refused(f"The path that begins {safe[:60]} is too long.")
    return safe
