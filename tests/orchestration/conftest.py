import os
import shutil

import pytest
from selenium import webdriver

from graph.conftest import built, fresh, unbuilt, undisturbed  # noqa: F401


@pytest.fixture
def browser(tmp_path, monkeypatch):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("Needs chromium and chromedriver on PATH")
    monkeypatch.setenv("no_proxy", "localhost,127.0.0.1")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"performance": "ALL"})
    flags = [
        *("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync", "no-proxy-server"),
        *("disable-background-networking", "disable-component-update", "window-size=1600,1000", "lang=en-US"),
        "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"user-data-dir={tmp_path / 'profile'}",
        *["no-sandbox"] * (os.geteuid() == 0),
    ]
    for flag in flags:
        options.add_argument(f"--{flag}")
    # With the driver's path given, Selenium Manager and its statistics never run.
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome
