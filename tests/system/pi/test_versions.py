"""The quick tests, on the Python, numpy and OpenCV that the installer gives each system."""

import re
import tomllib

import pytest

from tests.system.pi.installed import BIN
from tests.system.pi.roots import REPOSITORY

VERSIONS = "import sys, numpy, cv2; print(sys.version[:4], numpy.__version__, cv2.__version__)"
LINTERS = re.compile(r"mypy|ruff|import-linter|types-|rpi-lgpio")


@pytest.mark.parametrize(
    ("suite", "versions"), [("bookworm", "3.11 1.24.2 4.11."), ("trixie", "3.13 2.2.4 5.")]
)
def test_the_quick_tests_pass(installed, suite, versions):
    root = installed(suite)
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    tools = [name for name in project["optional-dependencies"]["dev"] if not LINTERS.match(name)]
    root.run(f"{BIN}/pip", "install", "--quiet", *tools)
    assert root.run(f"{BIN}/python", "-c", VERSIONS).startswith(versions)
    summary = root.run(f"{BIN}/python", "-m", "pytest", "-q", "--numprocesses=2").splitlines()[-1]
    print(f"{suite}: {summary}")
    assert " passed" in summary
