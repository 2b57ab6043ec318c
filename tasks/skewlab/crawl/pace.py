"""Spacing the requests to one host."""

import threading
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from skewlab.crawl.problems import CrawlStopped

# Requests that leave evenly arrive a little bunched, and it is the arrivals that a site counts.
MARGIN = 1.04


class Pacer:
    """Lets threads through one at a time, `interval` seconds apart. Idle time earns no burst."""

    def __init__(self, interval: float, stop: threading.Event) -> None:
        self.interval = interval
        self._stop = stop
        self._turn = threading.Lock()
        self._last = float("-inf")
        self._held_until = float("-inf")

    def wait(self) -> None:
        with self._turn:
            # A loop, since another thread may be told to hold off while this one sleeps.
            while not self._stop.is_set():
                left = max(self._last + self.interval * MARGIN, self._held_until) - time.monotonic()
                if left <= 0:
                    self._last = time.monotonic()
                    return
                self._stop.wait(min(left, 60))
        raise CrawlStopped("The crawl was stopped.")

    def hold(self, seconds: float) -> None:
        """Keep every thread off the host for a while."""
        self._held_until = max(self._held_until, time.monotonic() + seconds)


def retry_after(header: str, limit: float) -> float:
    """The seconds that a Retry-After header asks for, at most `limit`; 0 if it makes no sense."""
    header = header.strip()
    try:
        if header.replace(".", "", 1).isdecimal():
            return min(float(header), limit)
        when = parsedate_to_datetime(header)
        seconds = (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return 0.0
    return min(max(seconds, 0.0), limit)
