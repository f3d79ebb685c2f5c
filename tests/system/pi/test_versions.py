"""The quick tests, on the Python, numpy and OpenCV that the installer gives each system."""

import shutil

import pytest

from tests.benchmarks.sets import NOTES
from tests.system.pi.installed import PYTEST, PYTHON
from tests.system.pi.roots import require_passed

VERSIONS = "import sys, numpy, cv2; print(sys.version[:4], numpy.__version__, cv2.__version__)"


@pytest.mark.parametrize(
    ("suite", "versions"), [("bookworm", "3.11 1.24.2 4.11."), ("trixie", "3.13 2.2.4 5.")]
)
def test_the_quick_tests_pass(installed, suite, versions):
    root = installed(suite)
    root.add_test_tools()
    if NOTES.is_dir():
        shutil.copytree(NOTES, root / "/shared/notes")
    print(found := root.run(PYTHON, "-c", VERSIONS))
    assert found.startswith(versions)
    require_passed(root.run(*PYTEST.split()))
