"""Other Pythons on this machine, and fresh environments made from them."""

import os
import stat
import sys
from functools import cache
from pathlib import Path

import pytest
from support import ROOT, run

UV = (sys.executable, "-m", "uv")
LOCK = ROOT / "grader/gradescope/scripts/requirements.txt"


def unavailable(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@cache
def _found():
    """(minor version, path) for each Python from 3.10 on. pyenv keeps its own off the PATH."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    folders = [*map(Path, os.get_exec_path()), *pyenv.glob("versions/*/bin")]
    paths = {path.resolve() for folder in folders for path in folder.glob("python3.1[0-9]")}
    return sorted((int(path.name[-2:]), path) for path in paths if "shims" not in path.parts)


def pythons():
    """Oldest first, and the oldest is Gradescope's."""
    if _found()[0][0] != 10:
        unavailable("Python 3.10")
    return [path for _, path in _found()]


def python_for_everyone():
    for _, path in _found():
        if all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents):
            return path
    return unavailable("a Python that every user can run")


def environment(folder, python, *requirements):
    install = ["pip", "install", "--link-mode=copy", "-p", folder, *requirements]
    for command in (["venv", "-p", python, folder], install):
        done = run(*UV, *command, cwd=folder.parent, umask=0o022)
        assert done.returncode == 0, done.stderr
    return folder / "bin" / "python"
