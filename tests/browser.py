"""A real browser for the tests."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def browser_page():
    """A page that can resolve no host name, so it reaches only files and 127.0.0.1."""
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium")
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1", "--disable-gpu", "--disable-quic"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=flags).new_page(
            viewport={"width": 1280, "height": 900}
        )
        page.set_default_timeout(120_000)
        yield page
