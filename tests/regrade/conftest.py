import pytest
from regrade.classroom import Classroom


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)
