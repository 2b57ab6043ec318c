"""What can go wrong: with one page, which is counted, or with the crawl, which stops."""

from skewlab.base.errors import SkewlabError

IMPORT_HINT = "Save the pages from your browser and import them with --pages DIR."


class CrawlStopped(SkewlabError):
    """The crawl cannot go on, and publishes nothing."""


class Blocked(CrawlStopped):
    """The site wants a person or an account."""

    def __init__(self, sign: str, url: str = "") -> None:
        self.sign = sign
        place = f" at {url}" if url else ""
        super().__init__(f"blocked{place}: {sign}. skewlab does not work around that. {IMPORT_HINT}")


class PageProblem(SkewlabError):
    """One page gave nothing. The message is the detail, and `reason` heads it in summaries."""

    reason = "failed"


class Forbidden(PageProblem):
    reason = "forbidden"


class Missing(PageProblem):
    reason = "missing"


class Unavailable(PageProblem):
    """Worth another try."""

    reason = "unavailable"


class Throttled(Unavailable):
    pass


class TooLarge(PageProblem):
    reason = "too large"


class ParseFailure(PageProblem):
    reason = "parse failure"


class BadCover(PageProblem):
    reason = "set aside"


class BlockedPage(PageProblem):
    """A saved page that shows a challenge or a login form. Unlike a live one, it stops nothing."""

    reason = "blocked"
