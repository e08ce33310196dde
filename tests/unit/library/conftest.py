import tempfile
from pathlib import Path

import pytest

from tests.unit.library.shelf import Shelf


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path)


@pytest.fixture
def memory():
    """A folder on another filesystem than `tmp_path`, where flushing a copy costs nothing."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


@pytest.fixture
def copying(memory):
    return Shelf(memory, "copy")


@pytest.fixture(params=["shelf", "copying"])
def either(request):
    return request.getfixturevalue(request.param)
