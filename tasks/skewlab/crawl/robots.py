"""One site's robots.txt, by RFC 9309."""

from protego import Protego
from protego._utils import _quote_path

PRODUCT = "skewlab"
MAX_BYTES = 500 * 1024  # the least that the RFC lets a crawler read


class Robots:
    def __init__(self, body: bytes = b"") -> None:
        self._rules = Protego.parse(body[:MAX_BYTES].decode("utf-8-sig", errors="replace"))

    @property
    def delay(self) -> float:
        """Seconds that the site asks for between requests."""
        rate = self._rules.request_rate(PRODUCT)
        return max(self._rules.crawl_delay(PRODUCT) or 0, rate.seconds / rate.requests if rate else 0)

    def rule_against(self, url: str) -> str | None:
        """The line that forbids `url`, if one does."""
        if self._rules.can_fetch(url, PRODUCT):
            return None
        # Protego decides, but has no public way to say why. Its rules are sorted by precedence.
        group = self._rules._get_matching_rule_set(PRODUCT)
        assert group is not None
        path = _quote_path(url)
        return "Disallow: " + next(rule.value._pattern for rule in group._rules if rule.value.match(path))
