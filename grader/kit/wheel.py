"""The students' build of pacgrade: the self-check and one assignment, and nothing for staff."""

import base64
import csv
import hashlib
import io
import re
from collections.abc import Mapping
from typing import NamedTuple

from grader.course.load import load_settings
from grader.course.locate import Course, files_under
from grader.course.packaging import assignment_files, package_files, zip_bytes
from grader.version import __version__

# Low enough that Colab, which has most of them, upgrades nothing.
REQUIREMENTS = (
    "click>=8.1",
    "jinja2>=3.1",
    "landlock>=1.0.0.dev5; sys_platform == 'linux'",
    "matplotlib>=3.7",
    "msgspec>=0.18.6",
    "numpy>=1.26",
    "packaging>=22",
    "psutil>=5.9",
    "pyseccomp>=0.1.2; sys_platform == 'linux'",
    "pytest>=7",
    "rich>=13",
    "scipy>=1.11",
    "tomli>=2; python_version < '3.11'",
)
_STUDENTS = re.compile(
    r"grader/(?:[^/]+|(?:feedback|grading|sandbox|selfcheck|theory|uploads|verdict)/.+"
    r"|cli/(?:__init__|main|check|curve)\.py|(?:course|policy)/__init__\.py)"
)
_IMPORT = re.compile(rb"from grader\.(cli|course|policy)(?:\.(\w+))? import ([\w, ]*)")


class Wheel(NamedTuple):
    version: str
    content: bytes

    @property
    def filename(self) -> str:
        return f"pacgrade-{self.version}-py3-none-any.whl"


def build_wheel(course: Course, name: str) -> Wheel:
    shipped = assignment_files(course, name) | files_under(course.root / "templates", course.root)
    files = _student_files() | {f"grader/shipped/{path}": each for path, each in shipped.items()}
    requirements = [*REQUIREMENTS, *load_settings(course, name).packages]
    requires = "".join(f"Requires-Dist: {each}\n" for each in requirements)
    # pip skips a wheel whose version it has already, so other content needs another version.
    digest = hashlib.sha256((_record(files) + requires).encode()).hexdigest()
    version = f"{__version__}+kit{digest[:10]}"
    folder = f"pacgrade-{version}.dist-info"
    about = {
        "METADATA": f"Metadata-Version: 2.1\nName: pacgrade\nVersion: {version}\n"
        f"Summary: The self-check for one assignment\nRequires-Python: >=3.10\n{requires}",
        "WHEEL": "Wheel-Version: 1.0\nGenerator: pacgrade\n"
        "Root-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\npacgrade = grader.cli.main:main\n",
    }
    files |= {f"{folder}/{path}": text.encode() for path, text in about.items()}
    files[f"{folder}/RECORD"] = f"{_record(files)}{folder}/RECORD,,\n".encode()
    return Wheel(version, zip_bytes(files))


def _student_files() -> dict[str, bytes]:
    """Of `cli`, `course` and `policy`, only what the students' modules import."""
    package = package_files()
    files: dict[str, bytes] = {}
    pending = list(filter(_STUDENTS.fullmatch, package))
    while pending:
        if (path := pending.pop()) in package and path not in files:
            files[path] = package[path]
            for folder, module, names in _IMPORT.findall(files[path]):
                modules = re.findall(rb"\w+", module or names)
                pending += [(b"grader/%s/%s.py" % (folder, each)).decode() for each in modules]
    return files


def _record(files: Mapping[str, bytes]) -> str:
    text = io.StringIO()
    for path, content in sorted(files.items()):
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        csv.writer(text, lineterminator="\n").writerow([path, f"sha256={digest}", len(content)])
    return text.getvalue()
