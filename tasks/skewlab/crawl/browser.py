"""Headless Chromium for pages that need scripts.

Chromium has no network of its own here. Each request of a page is answered through the `Fetcher`,
so robots.txt, the pace and the limits hold for scripts too, and a challenge is never run.
"""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from selenium.common import WebDriverException
from selenium.webdriver import Chrome, ChromeOptions, ChromeService

from skewlab.base.errors import SkewlabError
from skewlab.base.processes import end_with_parent
from skewlab.crawl.fetch import Fetcher
from skewlab.crawl.problems import CrawlStopped, PageProblem
from skewlab.crawl.settings import CrawlSettings
from skewlab.crawl.transport import user_agent

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--remote-debugging-pipe",  # no debugging port, and Chromium ends when its driver does
    "--window-size=1280,900",
)
NO_NETWORK = "--host-resolver-rules=MAP * ~NOTFOUND"
NOT_NEEDED = ("image", "img", "font", "video", "audio", "iframe", "beacon", "ping")
QUIET_SECONDS = 0.4
MAX_REQUESTS_TO_SETTLE = 300


def start_chromium(settings: CrawlSettings, options: ChromeOptions) -> Chrome:
    options.binary_location = _find("chromium", settings.chromium, "chromium-browser", "google-chrome")
    for flag in (*FLAGS, f"--user-agent={user_agent(settings.contact)}"):
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root with its sandbox
    # Given the driver's path, Selenium skips its Manager, which downloads things and reports usage.
    service = ChromeService(
        _find("chromedriver", settings.chromedriver), popen_kw={"preexec_fn": end_with_parent}
    )
    with _browser_errors():
        return Chrome(options, service)


def _find(name: str, setting: str, *aliases: str) -> str:
    for candidate in [setting] if setting else [name, *aliases]:
        if path := shutil.which(candidate):
            return path
    raise SkewlabError(
        f"Cannot find {setting or name}. Install it (Debian: apt install chromium chromium-driver), "
        f"or give its path as crawl.{name} in params.yaml."
    )


@contextmanager
def _browser_errors() -> Iterator[None]:
    try:
        yield
    except WebDriverException as error:
        cause = (error.msg or "no reason given").splitlines()[0]
        raise CrawlStopped(f"Chromium failed: {cause}. Check that chromedriver matches it.") from None


class Browser:
    """`matters` picks the requests whose failure spoils the page; the rest may fail quietly."""

    def __init__(self, fetcher: Fetcher, matters: Callable[[str], bool]) -> None:
        self._fetcher, self._matters = fetcher, matters
        self._driver: Chrome | None = None
        self._lock = threading.Lock()
        self._document = ("", b"")
        self._problems: list[SkewlabError] = []
        self.refused: list[str] = []  # why scripts of the page were left out
        self.answered = 0  # requests that matter
        self._begun = self._ended = 0
        self._active = 0.0

    def close(self) -> None:
        if self._driver:
            # `quit` closes the socket under its reader thread, then may wait ten seconds for that thread.
            if connection := self._driver._websocket_connection:
                connection.response_wait_timeout = 0.1
            self._driver.quit()

    def open(self, url: str, body: bytes) -> None:
        """Show `body`, which the caller has fetched from `url` and found to be the page it wants."""
        with _browser_errors():
            self._driver = self._driver or self._start()
            self._document, self.refused, self.answered = (url, body), [], 0
            self._driver.get(url)
        self._settle()

    def act(self, script: str, *arguments: str) -> Any:
        """Run `script`, then wait for the requests that it sets off."""
        result = self.read(script, *arguments)
        self._settle()
        return result

    def read(self, script: str, *arguments: str) -> Any:
        assert self._driver is not None
        with _browser_errors():
            return self._driver.execute_script(script, *arguments)

    def _start(self) -> Chrome:
        options = ChromeOptions()
        options.enable_bidi = True
        options.page_load_strategy = "none"  # a paced page may take longer than the driver would wait
        options.add_argument(NO_NETWORK)
        self._driver = start_chromium(self._fetcher.settings, options)
        self._driver.network.add_request_handler("before_request", self._answer)
        return self._driver

    def _settle(self) -> None:
        self._active, first = time.monotonic(), self._begun
        deadline = self._active + self._fetcher.settings.timeout
        while not self._problems:
            time.sleep(0.02)
            if self._begun - first > MAX_REQUESTS_TO_SETTLE:
                raise CrawlStopped("The page never stops loading. Crawl without --browser, or use --pages.")
            if self._begun == self._ended and time.monotonic() - self._active > QUIET_SECONDS:
                loaded = "return document.readyState == 'complete' && location.protocol.startsWith('http')"
                if self.read(loaded) or time.monotonic() > deadline:
                    return
        raise self._problems.pop(0)

    def _answer(self, request: Any) -> None:
        with self._lock:
            self._begun += 1
        try:
            # The page may have dropped the request meanwhile.
            with suppress(WebDriverException):
                if reply := self._reply_to(request):
                    headers = {"Content-Type": reply[0], "Access-Control-Allow-Origin": "*"}
                    request.provide_response(200, headers, reply[1].decode(errors="replace"))
                else:
                    request.fail()
        finally:
            with self._lock:
                self._ended += 1
                self._active = time.monotonic()

    def _reply_to(self, request: Any) -> tuple[str, bytes] | None:
        if request.url == self._document[0]:
            return "text/html; charset=utf-8", self._document[1]
        if request.method != "GET" or request.resource_type in NOT_NEEDED:
            return None
        matters = self._matters(request.url)
        try:
            reply = self._fetcher.get(request.url, asset=not matters)
        except SkewlabError as problem:
            if matters or not isinstance(problem, PageProblem):
                self._problems.append(problem)
            elif request.resource_type == "script":
                self.refused.append(str(problem))
            return None
        self.answered += matters
        return reply.headers.get("Content-Type", "text/plain"), reply.body
