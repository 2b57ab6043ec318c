"""The only way to the network: scope, robots.txt, pace, retries, redirects and refusals."""

import re
import threading
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urljoin, urlsplit

from requests.utils import requote_uri
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential
from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from skewlab.crawl import robots
from skewlab.crawl.pace import Pacer, retry_after
from skewlab.crawl.problems import Blocked, CrawlStopped, Forbidden, Missing, Throttled, Unavailable
from skewlab.crawl.settings import CrawlSettings
from skewlab.crawl.transport import Reply, Transport

MAX_REDIRECTS = 5
ROBOTS_SECONDS = 24 * 3600
LOGIN = re.compile(r"/(user/sign_in|user/new|ap/signin|nidlogin\.login|login)\b")


@dataclass
class _Origin:
    transport: Transport
    pacer: Pacer
    lock: threading.Lock = field(default_factory=threading.Lock)
    rules: robots.Robots = field(default_factory=robots.Robots)
    rules_expire: float = float("-inf")


class Fetcher:
    """Safe for threads. It asks only hosts in `domains`, whatever a page or a redirect names."""

    def __init__(self, settings: CrawlSettings, domains: Iterable[str]) -> None:
        self.settings = settings
        self.stop = threading.Event()
        self._domains = tuple(f".{domain}" for domain in domains)
        self._origins: dict[str, _Origin] = {}
        self._pacers: dict[str, Pacer] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        self.stop.set()
        for origin in self._origins.values():
            origin.transport.close()

    def get(self, url: str, headers: Mapping[str, str] | None = None, asset: bool = False) -> Reply:
        """A 200 or 304 reply. Image and script hosts answer 403 for a missing file, hence `asset`."""
        reply = self._follow(url, headers or {})
        if reply.status in (401, 403) and not asset:
            raise Blocked(f"the site answered {reply.status}", url)
        if reply.status not in (200, 304):
            raise Missing(f"HTTP {reply.status}")
        return reply

    def check(self, url: str) -> None:
        """Raise `Forbidden` unless robots.txt or a recorded permission allows `url`."""
        parts = self._in_scope(url)
        origin = self._origin(parts)
        with origin.lock:
            if time.monotonic() > origin.rules_expire:
                origin.rules = self._read_robots(urljoin(parts.url, "/robots.txt"))
                origin.rules_expire = time.monotonic() + ROBOTS_SECONDS
                origin.pacer.interval = max(origin.pacer.interval, origin.rules.delay)
        if parts.host not in self.settings.permissions and (rule := origin.rules.rule_against(parts.url)):
            raise Forbidden(f'robots.txt of {parts.host} says "{rule}"')

    def _in_scope(self, url: str) -> Url:
        try:
            # Normalised as it will be sent, so that robots.txt judges /a/../b as /b.
            parts = parse_url(requote_uri(url))
        except (LocationParseError, ValueError):
            raise Missing("not a valid address") from None
        if (
            parts.scheme not in ("http", "https")
            or parts.auth
            or not f".{parts.host}".endswith(self._domains)
        ):
            raise Forbidden(f"{parts.host or 'the address'} is not part of the site")
        return parts

    def _origin(self, parts: Url) -> _Origin:
        host, key = str(parts.host), f"{parts.scheme}://{parts.netloc}"
        with self._lock:
            if key not in self._origins:
                pacer = self._pacers.setdefault(host, Pacer(1 / self.settings.rate, self.stop))
                self._origins[key] = _Origin(Transport(host, self.settings), pacer)
            return self._origins[key]

    def _read_robots(self, url: str) -> robots.Robots:
        try:
            reply = self._follow(url, {}, for_robots=True)
        except (Unavailable, Forbidden, Missing) as problem:
            raise CrawlStopped(
                f"{url} cannot be read ({problem}), which forbids crawling for now. Try again later."
            ) from None
        return robots.Robots(reply.body if reply.status == 200 else b"")

    def _follow(self, url: str, headers: Mapping[str, str], for_robots: bool = False) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            if not for_robots:
                self.check(url)
            reply = self._retry(self._in_scope(url), headers, for_robots)
            if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
                return reply
            try:
                asked, url = url, urljoin(url, reply.headers["Location"])
            except ValueError:
                raise Missing("a redirect to an invalid address") from None
            if LOGIN.match(urlsplit(url).path):
                raise Blocked("the site redirects to its login page", asked)
        raise Unavailable("a redirect loop")

    def _retry(self, parts: Url, headers: Mapping[str, str], for_robots: bool) -> Reply:
        retrying = Retrying(
            retry=retry_if_exception_type(Unavailable),
            stop=stop_after_attempt(self.settings.tries),
            wait=wait_exponential(multiplier=self.settings.backoff, max=self.settings.max_wait),
            sleep=self._sleep,
            reraise=True,
        )
        try:
            return retrying(self._request, parts, headers, for_robots)
        except Throttled:
            raise CrawlStopped(
                f"{parts.host} keeps answering 429 (too many requests). Try later, with a lower --rate."
            ) from None

    def _sleep(self, seconds: float) -> None:
        self.stop.wait(seconds)

    def _request(self, parts: Url, headers: Mapping[str, str], for_robots: bool) -> Reply:
        origin = self._origin(parts)
        origin.pacer.wait()
        limit = robots.MAX_BYTES if for_robots else int(self.settings.max_page_mb * 1e6)
        reply = origin.transport.download(parts.url, headers, limit, cut=for_robots)
        if reply.status == 202 or "x-amzn-waf-action" in reply.headers:
            raise Blocked("the site's firewall answered with a challenge", parts.url)
        if reply.status in (429, 503):
            asked = retry_after(reply.headers.get("Retry-After", ""), self.settings.max_wait)
            origin.pacer.hold(asked or min(self.settings.backoff, self.settings.max_wait))
        if reply.status >= 500 or reply.status in (408, 429):
            raise (Throttled if reply.status == 429 else Unavailable)(f"HTTP {reply.status}")
        return reply
