import functools
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.system.pi.installed import install_notegate
from tests.system.pi.roots import CACHE, update_apt


@pytest.fixture(scope="session")
def scratch():
    """A folder for whole roots. /tmp will not do, as it may forbid device files."""
    update_apt()
    CACHE.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=CACHE, prefix="run-"))
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def installed(scratch):
    """`installed(suite)` is that system with Notegate on it. The parts share it."""
    return functools.cache(lambda suite: install_notegate(suite, scratch / suite))
