"""What the parsers of both sites share."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps

from bs4 import BeautifulSoup, Tag
from w3lib.encoding import html_to_unicode

from skewlab.crawl.parsers.checking import check
from skewlab.crawl.problems import Blocked, ParseFailure
from skewlab.crawl.snapshot import Record


@dataclass
class Parsed:
    """A page's kind, its records, and links by role, as written on the page."""

    kind: str
    records: list[Record]
    links: dict[str, str] = field(default_factory=dict)
    more: bool = False

    def ids(self, kind: str) -> list[str]:
        return [record["id"] for record in self.records if record["kind"] == kind]


Parser = Callable[[bytes], Parsed]


def parser(read: Callable[[str], Parsed]) -> Parser:
    """Make a parser of bytes that raises only `ParseFailure` or `Blocked`."""

    @wraps(read)
    def parse(body: bytes) -> Parsed:
        try:
            markup = html_to_unicode(None, body)[1]
            page = read(markup)
            check(page.records, page.links)
            return page
        except ParseFailure:
            # Only now, because good pages also load the challenge script or hold a sign-in box.
            refuse_gate(markup)
            raise
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            raise ParseFailure(f"the layout has changed ({type(error).__name__}: {error})") from None

    return parse


def refuse_gate(markup: str) -> None:
    """Raise if a page that has none of the expected content is a challenge or a login form."""
    soup = soup_of(markup)
    if soup.select_one("#challenge-container, #captcha-container, form[action*=captcha i], #captcha_img"):
        raise Blocked("the page is a challenge for robots")
    if soup.select_one("input[type=password]"):
        raise Blocked("the page asks for a login")


def soup_of(markup: str) -> BeautifulSoup:
    # Without a tag in front, BeautifulSoup warns of text that looks like an address, a file name or XML.
    return BeautifulSoup(f"<!doctype html>{markup}", "lxml")


def whole_page(markup: str) -> BeautifulSoup:
    """Parse a page or a fragment. A page that was cut would pass for a shorter list, so refuse it."""
    if re.search(r"<html[\s>]", markup, re.I) and not re.search(r"</html\s*>", markup, re.I):
        raise ParseFailure("the page is cut short")
    return soup_of(markup)


def tidy(text: str) -> str:
    # JSON may hold half of an emoji, where a site has cut a text; UTF-8 cannot store that.
    return unicodedata.normalize("NFC", " ".join(text.split())).encode(errors="ignore").decode()


def text_of(tag: Tag | None) -> str:
    if tag is None:
        return ""
    for line_break in tag.find_all(["br", "p", "blockquote", "li"]):
        line_break.insert_before(" ")
        line_break.insert_after(" ")
    return tidy(tag.get_text())


def plain(markup: str | None) -> str:
    """The text of a piece of HTML."""
    if markup and ("<" in markup or "&" in markup):
        return text_of(soup_of(markup))
    return tidy(markup or "")


def need(scope: Tag, selector: str) -> Tag:
    if (tag := scope.select_one(selector)) is None:
        raise ParseFailure(f"the layout has changed (no {selector})")
    return tag


def attribute(scope: Tag, selector: str, name: str) -> str:
    tag = scope.select_one(selector)
    return str(tag.get(name, "")) if tag else ""


def matched(pattern: str, text: object) -> str:
    """The first group of `pattern`, which has to be there."""
    if (match := re.search(pattern, str(text))) is None:
        raise ParseFailure(f"the layout has changed (nothing matches {pattern})")
    return match[1]


def count(text: str) -> int:
    return int(matched(r"(-?\d[\d,]*)", text).replace(",", ""))
