"""Goodreads pages, told apart by their content."""

import re

from bs4 import Tag

from skewlab.crawl.parsers.goodreads_book import parse_book
from skewlab.crawl.parsers.markup import Parsed, attribute, count, matched, need, parser, text_of, whole_page
from skewlab.crawl.problems import ParseFailure
from skewlab.crawl.snapshot import Record

BOOK_ID = r"/book/show/(\d+)"
AUTHOR_ID = r"/author/show/(\d+)"
BOOK_ROW = "tr[itemtype$='schema.org/Book']"
SHELVED = re.compile(r"\(\s*shelved ([\d,]+) times? as ([^)]+?)\s*\)")
EDITION = re.compile(
    r"\s*\((?:(?:Mass Market |Trade )?Paperback|Hardcover|Kindle Edition|ebook|Audio(?:book| CD| Cassette)"
    r"|Audible Audio|Board book|(?:Library|Unknown) Binding|Leather Bound|Nook)\)$",
    re.I,
)
THUMBNAIL_SIZE = re.compile(r"\._(?:S[XY]\d+_)+(?=\.\w+$)")


@parser
def parse_goodreads(markup: str) -> Parsed:
    if "__NEXT_DATA__" in markup:
        return parse_book(markup)
    soup = whole_page(markup)
    if soup.select_one(".shelfStat"):
        return _book_shelves(soup)
    if soup.select_one("h1.authorName"):
        return _author(soup)
    if rows := soup.select(BOOK_ROW):
        return _listing("list", soup, [_book(row) for row in rows])
    # The side bar uses the same class for blocks that are not books.
    if shelved := [row for row in soup.select(".elementList") if row.select_one(".left a.bookTitle")]:
        return _listing("shelf", soup, [_shelved_book(need(row, ".left")) for row in shelved])
    if boxes := soup.select(".bookBox"):
        return _genre(soup, boxes)
    if re.search(r"Showing 0\s*-\s*0 of 0", text_of(soup)):
        return Parsed("shelf", [])
    raise ParseFailure("not a Goodreads list, shelf, book, shelves, author or genre page")


def _listing(kind: str, soup: Tag, books: list[Record]) -> Parsed:
    # A list's comments are paged too.
    following = attribute(soup, "a.next_page:not([href*='/comments/'])", "href")
    return Parsed(kind, books, {"next": following} if following else {})


def _book(row: Tag) -> Record:
    title = need(row, "a.bookTitle")
    return {
        "kind": "book",
        "id": matched(BOOK_ID, title["href"]),
        "title": EDITION.sub("", text_of(title)),
        "authors": [
            {"id": matched(AUTHOR_ID, link["href"]), "name": text_of(link)}
            for place, link in enumerate(row.select("a.authorName"))
            # Illustrators and translators follow the author, with their role beside them.
            if place == 0 or not (link.parent and link.parent.select_one(".role"))
        ],
        "cover_url": _full_size(attribute(row, "img", "src")),
    }


def _shelved_book(row: Tag) -> Record:
    if (shelved := SHELVED.search(text_of(row))) is None:
        raise ParseFailure("the layout has changed (a shelf without counts)")
    return _book(row) | {"shelves": {shelved[2]: count(shelved[1])}}


def _full_size(thumbnail: str) -> str:
    # A browser that saves a whole page points its images at local copies.
    return THUMBNAIL_SIZE.sub("", thumbnail) if thumbnail.startswith(("http", "/")) else ""


def _book_shelves(soup: Tag) -> Parsed:
    link = need(soup, "h1 a[href*='/book/show/']")
    shelves = {
        text_of(need(row, "a")): count(text_of(need(row, ".smallText"))) for row in soup.select(".shelfStat")
    }
    book = {"kind": "book", "id": matched(BOOK_ID, link["href"]), "title": text_of(link), "shelves": shelves}
    return Parsed("shelves", [book])


def _genre(soup: Tag, boxes: list[Tag]) -> Parsed:
    genre = text_of(need(soup, "h1"))
    books = {}
    for box in boxes:
        book_id = matched(BOOK_ID, need(box, "a[href*='/book/show/']")["href"])
        books[book_id] = {
            "kind": "book",
            "id": book_id,
            "title": " ".join(attribute(box, "img", "alt").split()),
            "genres": [genre],
            "cover_url": _full_size(attribute(box, "img", "src")),
        }
    return Parsed("genre", list(books.values()))


def _author(soup: Tag) -> Parsed:
    labels = {text_of(label): label for label in soup.select(".dataTitle")}
    genres = labels["Genre"].find_next_sibling("div") if "Genre" in labels else None
    # The birthplace is a bare text node after its label.
    born = labels["Born"].next_sibling if "Born" in labels else None
    about = soup.select(".aboutAuthorInfo span[id^=freeText]")
    author = {
        "kind": "author",
        "id": matched(AUTHOR_ID, need(soup, "link[rel=canonical]")["href"]),
        "name": text_of(need(soup, "h1.authorName [itemprop=name]")),
        "birthplace": " ".join(born.split()).removeprefix("in ") if isinstance(born, str) else "",
        "born": text_of(soup.select_one("[itemprop=birthDate]")),
        "genres": [text_of(link) for link in genres.select("a")] if genres else [],
        # The last span is the whole text; the first may be its cut preview.
        "about": text_of(about[-1]) if about else "",
    }
    return Parsed("author", [author, *(_book(row) for row in soup.select(BOOK_ROW))])
