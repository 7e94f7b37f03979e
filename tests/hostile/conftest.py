import os
import shutil
import socket
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from environments import LOCK, environment, python_for_everyone
from support import ROOT, SECRET, run

from grader.course.locate import Course

SOMEBODY = 61_999


@dataclass
class Account:
    """Who grades: `options` are for subprocess.run, and `home` has mode 0700."""

    home: Path
    venv: Path
    package: Path
    options: dict = field(default_factory=dict)

    def take(self, path):
        if self.options:
            run("chown", "-R", f"{SOMEBODY}:{SOMEBODY}", path, check=True)

    def course(self, name):
        root = shutil.copytree(Path(__file__).with_name("course"), self.home / name)
        (root / ".pacgrade-secret").write_text(SECRET)
        self.take(root)
        return Course(root)


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    if os.geteuid():
        pytest.skip("needs root")
    return Account(tmp_path_factory.mktemp("root"), Path(sys.prefix), ROOT / "grader")


@pytest.fixture(scope="session")
def ordinary_user():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        if os.geteuid():
            yield Account(home, Path(sys.prefix), ROOT / "grader")
            return
        environment(home / "venv", python_for_everyone(), "-c", LOCK, ROOT)
        (package,) = home.glob("venv/lib/*/site-packages/grader")
        options = {"user": SOMEBODY, "group": SOMEBODY, "extra_groups": []}
        account = Account(home, home / "venv", package, options)
        account.take(home)
        yield account


@pytest.fixture
def server():
    """A loopback port to which nothing may connect."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening.getsockname()[1]
        listening.setblocking(False)
        with pytest.raises(BlockingIOError):
            listening.accept()
