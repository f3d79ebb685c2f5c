import shutil
import tempfile
from pathlib import Path

import pytest

from tests.system.pi.installed import install_notegate
from tests.system.pi.roots import CACHE, run, update_apt


@pytest.fixture(scope="session")
def scratch():
    """Memory for whole roots, about 2 GB at a time. On a disk, removing one takes a minute."""
    update_apt()
    CACHE.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=CACHE, prefix="run-"))
    run("mount", "--types=tmpfs", "--options=size=4g", "tmpfs", folder)
    yield folder
    run("umount", "--lazy", folder)
    folder.rmdir()


@pytest.fixture
def installed(scratch):
    """`installed(suite)` makes that system, and runs the installer in it."""
    yield lambda suite: install_notegate(suite, scratch / "root")
    shutil.rmtree(scratch / "root", ignore_errors=True)
