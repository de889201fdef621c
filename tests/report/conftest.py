import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
FLAGS = [f"--disable-{name}" for name in ("gpu", "quic", "background-networking", "component-update", "sync")]


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*FLAGS, "--no-first-run"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page. The test fails if that logs anything or makes a request."""
    trouble, tab = [], browser.new_page()
    tab.set_default_timeout(120_000)

    def visit(html, width=1280, link=""):
        (tmp_path / "index.html").write_bytes(html)
        address = (tmp_path / "index.html").as_uri()
        tab.on("console", lambda message: trouble.append(message.text))
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("request", lambda request: request.url.startswith(address) or trouble.append(request))
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(address + link)
        return tab

    yield visit
    tab.close()
    assert not trouble
