"""Headless Chromium, which reaches for nothing by itself."""

from playwright.sync_api import Browser, Playwright

from devtools.programs import chromium


def launch(playwright: Playwright) -> Browser:
    quiet = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    return playwright.chromium.launch(executable_path=chromium(), args=quiet)
