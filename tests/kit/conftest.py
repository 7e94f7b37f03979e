import io
import site
import venv
import zipfile
from pathlib import Path

import pytest
from support import COURSE

from grader.kit.build import build_kit


@pytest.fixture(scope="session")
def kit():
    return build_kit(COURSE, "finite")


@pytest.fixture
def folder(kit, tmp_path):
    """The kit, unzipped."""
    zipfile.ZipFile(io.BytesIO(kit)).extractall(tmp_path / "kit")
    return tmp_path / "kit"


@pytest.fixture(scope="session")
def new_python(tmp_path_factory):
    """Makes an environment that has the libraries, pip included, but not pacgrade."""
    libraries = tmp_path_factory.mktemp("libraries")
    for installed in site.getsitepackages():
        for path in Path(installed).glob("*"):
            if "grade" not in path.name and path.suffix != ".pth":
                (libraries / path.name).symlink_to(path)

    def make():
        home = tmp_path_factory.mktemp("student")
        venv.create(home, symlinks=True)
        (next(home.glob("lib/*/site-packages")) / "libraries.pth").write_text(str(libraries))
        return home / "bin/python"

    return make
