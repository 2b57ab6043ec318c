"""Goodreads: listings name the books; then come their pages, and their authors'."""

from itertools import chain, zip_longest
from urllib.parse import quote, urljoin

from skewlab.base.errors import SkewlabError
from skewlab.crawl.engine import Crawl
from skewlab.crawl.parsers.goodreads import parse_goodreads
from skewlab.crawl.parsers.markup import Parsed
from skewlab.crawl.settings import GoodreadsSettings

DOMAINS = ("goodreads.com", "gr-assets.com", "media-amazon.com", "ssl-images-amazon.com")
PATHS = {
    "list": "/list/show/",
    "shelf": "/shelf/show/",
    "genre": "/genres/",
    "author": "/author/show/",
    "book": "/book/show/",
}


def crawl_goodreads(crawl: Crawl, plan: GoodreadsSettings) -> None:
    starts = {"shelf": plan.shelves, "list": plan.lists, "genre": plan.genres, "author": plan.authors}
    seeds = [(kind, name) for kind, names in starts.items() for name in dict.fromkeys(names)]
    if not seeds and not plan.books:
        raise SkewlabError("Nothing to crawl. Give --list, --shelf, --genre, --author or --book.")
    listings = list(crawl.each(lambda seed: _listing(crawl, plan, *seed), seeds))
    # Taking turns keeps a long list from using up the budget of the rare shelves.
    in_turn = filter(None, chain.from_iterable(zip_longest(*listings)))
    books = list(dict.fromkeys([*plan.books, *in_turn]))[: plan.max_books]
    authors = set(chain.from_iterable(crawl.each(lambda book_id: _book(crawl, plan, book_id), books)))
    if plan.author_pages:
        urls = [_url(plan, "author", author) for author in sorted(authors - {"", *plan.authors})]
        for _ in crawl.each(lambda url: crawl.want(url, "author", _author_alone), urls):
            pass


def _url(plan: GoodreadsSettings, kind: str, name: str) -> str:
    return plan.url.rstrip("/") + PATHS[kind] + quote(name, safe="")


def _listing(crawl: Crawl, plan: GoodreadsSettings, kind: str, name: str) -> list[str]:
    url = _url(plan, kind, name)
    found: dict[str, None] = {}
    for _ in range(plan.max_pages):
        page = crawl.need(url, kind, parse_goodreads)
        before = len(found)
        found |= dict.fromkeys(page.ids("book"))
        # Signed out, a shelf answers every ?page= with its first page.
        if len(found) == before or len(found) >= plan.max_books or "next" not in page.links:
            break
        url = urljoin(url, page.links["next"])
    return list(found)


def _book(crawl: Crawl, plan: GoodreadsSettings, book_id: str) -> list[str]:
    """Read a book's page, and its shelves if that is allowed. Returns the ids of its authors."""
    url = _url(plan, "book", book_id)
    if (page := crawl.want(url, "book", parse_goodreads)) is None:
        return []
    book = page.records[0]

    def shelves_of_this_edition(body: bytes) -> Parsed:
        # The page is shared by all editions of the work, and names the most popular one.
        shelves = parse_goodreads(body)
        return Parsed(shelves.kind, [record | {"id": book["id"]} for record in shelves.records])

    if "shelves" in page.links:
        crawl.want(urljoin(url, page.links["shelves"]), "shelves", shelves_of_this_edition)
    return [author["id"] for author in book["authors"]]


def _author_alone(body: bytes) -> Parsed:
    page = parse_goodreads(body)
    return Parsed(page.kind, page.records[:1])
