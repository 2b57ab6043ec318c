"""Crawl speed and memory on the synthetic practice site, with 50 ms of latency.

    python benchmarks/crawl.py [rate] [speed] [memory]

The site and each crawl have their own process. Exits with 1 if a target is missed.
"""

import multiprocessing
import os
import resource
import statistics
import sys
import time
from bisect import bisect_left
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import requests
from bs4 import BeautifulSoup

from skewlab.crawl.practice.server import PracticeServer
from skewlab.crawl.practice.site import PracticeSite
from skewlab.crawl.run import Job, collect, make_snapshot
from skewlab.crawl.settings import CrawlSettings
from skewlab.crawl.tally import Tally

LATENCY = 0.05
ROUNDS = 3


def job_for(url: str, books: int, rate: float, folder: str) -> Job:
    plan = {"url": url, "shelves": [], "max_books": books, "max_pages": 1000, "covers": False}
    return Job("goodreads", CrawlSettings.parse({"rate": rate, "goodreads": plan}, ""), Path(folder, "state"))


def skewlab_speed(url: str, books: int, rate: float = float("inf")) -> float:
    """Pages a second, with robots.txt, the list's pages, parsing and the page store."""
    with TemporaryDirectory() as folder:
        tally, began = Tally(), time.perf_counter()
        with collect(job_for(url, books, rate, folder), Path(folder), tally):
            return tally.read.total() / (time.perf_counter() - began)


def serial_speed(load: Callable[[str], str], url: str, books: int) -> float:
    load(f"{url}/book/show/1")  # the connection, or the browser's first page, is not timed
    began = time.perf_counter()
    for number in range(1, books + 1):
        assert BeautifulSoup(load(f"{url}/book/show/{number}"), "lxml").select_one("#__NEXT_DATA__")
    return books / (time.perf_counter() - began)


def requests_speed(url: str, books: int) -> float:
    with requests.Session() as session:
        return serial_speed(lambda page: session.get(page, timeout=30).text, url, books)


def selenium_speed(url: str, books: int) -> float:
    from selenium.webdriver import ChromeOptions

    from skewlab.crawl.browser import NO_NETWORK, start_chromium

    options = ChromeOptions()
    options.add_argument(f"{NO_NETWORK}, EXCLUDE 127.0.0.1")
    with start_chromium(CrawlSettings(), options) as driver:

        def load(page: str) -> str:
            driver.get(page)
            return driver.page_source

        return serial_speed(load, url, books)


def peak_memory(url: str, books: int) -> tuple[float, float]:
    """Peak MB when the last page is read, and when the snapshot is validated and published."""
    peak = [0.0]

    def note(kind: str = "") -> None:
        peak[0] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    with TemporaryDirectory() as folder:
        make_snapshot(job_for(url, books, float("inf"), folder), Path(folder, "snapshots"), Tally(note))
    crawling = peak[0]
    note()
    return crawling, peak[0]


def run(client: Callable[..., Any], books: int, *more: float) -> tuple[Any, list[float]]:
    """The client's result, and when each of its requests reached the site."""
    site = PracticeSite(books=books)
    assert site.books  # made before the clock starts
    with (
        PracticeServer(site, LATENCY) as server,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        result = pool.submit(client, server.url, books, *more).result()
        return result, sorted(hit.time for hit in server.hits)


def rate() -> bool:
    met = True
    for limit in (1, 10, 40):
        _, times = run(skewlab_speed, 15 * limit, limit)
        mean = (len(times) - 1) / (times[-1] - times[0])
        busiest = max(bisect_left(times, moment + 1) - place for place, moment in enumerate(times))
        print(f"limit {limit}/s: mean {mean:.2f}/s ({mean / limit:.0%}), at most {busiest} in any second")
        met &= mean >= 0.9 * limit and busiest <= limit
    return met


def speed() -> bool:
    clients = {skewlab_speed: 1000, requests_speed: 100, selenium_speed: 50}
    rounds = [[run(client, books)[0] for client, books in clients.items()] for _ in range(ROUNDS)]
    for client, speeds in zip(clients, zip(*rounds, strict=True), strict=True):
        print(f"{client.__name__}: {', '.join(f'{speed:.1f}' for speed in speeds)} pages/s")
    ours, plain, browser = map(statistics.median, zip(*rounds, strict=True))
    print(f"medians: {ours / plain:.1f}x the requests loop, {ours / browser:.1f}x the Selenium loop")
    return ours >= 2 * plain and ours >= 10 * browser


def memory() -> bool:
    peaks = {books: run(peak_memory, books)[0] for books in (1_000, 10_000)}
    for books, (crawling, published) in peaks.items():
        print(f"{books:,} pages: {crawling:.0f} MB crawling, {published:.0f} MB with validation")
    return all(large <= 1.15 * small for small, large in zip(*peaks.values(), strict=True))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rate, speed, memory)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    missed = [name for name in sys.argv[1:] or parts if not parts[name]()]
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)
