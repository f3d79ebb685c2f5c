import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.firmware.hosts.web.client import PATIENCE_S
from tests.firmware.hosts.web.simulated import simulated

expect.set_options(timeout=1000 * PATIENCE_S)


@pytest.fixture(scope="session")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "no Chromium: run make test-browser, or set CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """Any script error or breach of the content policy fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 860})
    context.set_default_timeout(1000 * PATIENCE_S)
    page, problems = context.new_page(), []
    page.on("pageerror", problems.append)
    page.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
    yield page
    context.close()
    assert problems == []


@pytest.fixture
def device(tmp_path):
    with simulated(tmp_path / "state") as device:
        yield device
