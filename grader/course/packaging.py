"""The files that go into a bundle or a kit, and reproducible zips of them."""

import io
import zipfile
from collections.abc import Mapping

from grader.course.load import load_settings, problem_path
from grader.course.locate import PACKAGE, SETTINGS_FILE, SUITE_FOLDER, Course, files_under


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    """The same files give the same bytes. Scripts are marked executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, wherever it is built
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def package_files() -> dict[str, bytes]:
    """pacgrade itself, without the course that it ships with."""
    files = files_under(PACKAGE, PACKAGE.parent)
    return {name: each for name, each in files.items() if not name.startswith("grader/shipped/")}


def assignment_files(course: Course, name: str) -> dict[str, bytes]:
    """What students may see: the folder without its unit tests, and any borrowed problems."""
    problems = load_settings(course, name).problems
    own = course.folder(name)
    files = {}
    for folder in {own, *(problem_path(course, name, *each).parent for each in problems.items())}:
        prefix = f"assignments/{folder.name}/"
        left_out = [prefix + SUITE_FOLDER + "/"] + [prefix + SETTINGS_FILE] * (folder != own)
        for path, content in files_under(folder, course.root).items():
            if not path.startswith(tuple(left_out)):
                files[path] = content
    return files
