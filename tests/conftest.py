import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def notes():
    """The folder of real photographs. They cannot be shipped, so only CI insists on them."""
    default = Path(__file__).resolve().parents[2] / "shared" / "notes"
    folder = Path(os.environ.get("NOTEGATE_NOTES", default))
    if not (folder / "lkr").is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"no photographs of real notes in {folder}: set NOTEGATE_NOTES")
    return folder
