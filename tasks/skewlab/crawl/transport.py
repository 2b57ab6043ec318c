"""One HTTP request, bounded in size and time. Policy is in `fetch`."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from http.cookiejar import DefaultCookiePolicy
from importlib.metadata import version

import requests
import urllib3
from requests.adapters import HTTPAdapter

from skewlab.crawl.problems import TooLarge, Unavailable
from skewlab.crawl.robots import PRODUCT
from skewlab.crawl.settings import CrawlSettings


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes


def user_agent(contact: str) -> str:
    return f"{PRODUCT}/{version('skewlab')} (research crawler{'; ' + contact if contact else ''})"


class Transport(requests.Session):
    """An anonymous session with one host."""

    def __init__(self, host: str, settings: CrawlSettings) -> None:
        super().__init__()
        self._timeout = settings.timeout
        self.headers["User-Agent"] = user_agent(settings.contact)
        self.auth = lambda request: request  # or requests would log in from ~/.netrc
        self.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))
        self.trust_env = host not in ("127.0.0.1", "localhost")  # a proxy cannot reach our loopback
        for scheme in ("http://", "https://"):
            self.mount(scheme, HTTPAdapter(pool_maxsize=settings.workers))

    def get_redirect_target(self, resp: requests.Response) -> None:
        """Hide redirects from requests, which would read their bodies without a limit."""

    def download(self, url: str, headers: Mapping[str, str], limit: int, cut: bool = False) -> Reply:
        """A body over `limit` bytes, once unpacked, is refused, or with `cut` is read no further."""
        # The socket's timeout restarts with each byte, so a dripping reply needs a deadline too.
        deadline = time.monotonic() + self._timeout
        body = bytearray()
        try:
            with self.get(url, headers=headers, timeout=self._timeout, stream=True) as response:
                while len(body) <= limit and (chunk := response.raw.read1(65536, decode_content=True)):
                    body += chunk
                    if time.monotonic() > deadline:
                        raise Unavailable("timed out")
        except (requests.Timeout, urllib3.exceptions.ReadTimeoutError):
            raise Unavailable("timed out") from None
        except requests.exceptions.SSLError:
            raise Unavailable("the TLS certificate or handshake was refused") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError):
            raise Unavailable("no connection, or it broke off") from None
        if len(body) > limit and not cut:
            raise TooLarge(f"over {limit / 1e6:g} MB")
        return Reply(response.status_code, response.headers, bytes(body))
