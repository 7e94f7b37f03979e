import pytest
from support import COURSE, SECRET

from grader.sandbox.launcher import Sandbox


@pytest.fixture(scope="session", autouse=True)
def _fixed_secret():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PACGRADE_SECRET", SECRET)
        patch.setenv("OPENBLAS_NUM_THREADS", "1")
        yield


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox("required", COURSE.protected) as running:
        yield running
