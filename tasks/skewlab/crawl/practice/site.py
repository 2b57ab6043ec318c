"""What the practice site answers at each address, and settings that point a crawl at it."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import parse_qsl, unquote, urlsplit

from skewlab.crawl.practice import goodreads_pages, naver_pages
from skewlab.crawl.practice.books import Book, draw_cover, make_book
from skewlab.crawl.practice.films import Film, make_films

ROBOTS = "User-agent: *\nAllow: /work/editions\nDisallow: /review/list\nDisallow: /work\n"


@dataclass(frozen=True)
class Answer:
    body: bytes | str = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=lambda: {"Content-Type": "text/html; charset=utf-8"})


class PracticeSite:
    """The same seed gives the same bytes. Links are relative, so the port is not in them."""

    def __init__(self, seed: int = 0, books: int = 400) -> None:
        self.seed = seed
        self._size = books

    @cached_property
    def books(self) -> list[Book]:
        return [make_book(self.seed, number + 1, self._size // 3 + 1) for number in range(self._size)]

    @cached_property
    def films(self) -> list[Film]:
        return make_films(self.seed)

    def settings(self, url: str) -> dict[str, object]:
        """A `crawl:` block for all of this site, served at `url`."""
        titles = [film.title for film in self.films]
        return {
            "rate": float("inf"),
            "backoff": 0.05,
            "goodreads": {"url": url},
            "naver": {"url": url, "widget_url": url + naver_pages.WIDGET_PATH, "titles": titles},
        }

    def answer(self, target: str) -> Answer:
        parts = urlsplit(target)
        query = dict(parse_qsl(parts.query))
        try:
            if parts.path == "/robots.txt":
                return Answer(ROBOTS, headers={"Content-Type": "text/plain"})
            if parts.path in ("/search.naver", naver_pages.WIDGET_PATH):
                return self._naver(parts.path, query)
            folder, name = unquote(parts.path).rsplit("/", 1)
            return self._goodreads(folder, name, int(query.get("page", 1)))
        except (LookupError, ValueError, StopIteration):
            return Answer("Not found", 404)

    def _naver(self, path: str, query: dict[str, str]) -> Answer:
        if path == "/search.naver":
            title = query["query"].removesuffix(" 관람평")
            return Answer(naver_pages.search_page(next((f for f in self.films if f.title == title), None)))
        film = next(film for film in self.films if str(film.code) == query["u1"])
        reply = naver_pages.widget_reply(
            film, int(query["u2"]), query.get("u5") == "true", query["u4"] == "true"
        )
        return Answer(reply, headers={"Content-Type": "application/json"})

    def _goodreads(self, folder: str, name: str, number: int) -> Answer:
        if folder == "/list/show":
            return Answer(goodreads_pages.list_page(self.books, number))
        if folder == "/shelf/show":
            return Answer(goodreads_pages.shelf_page(self.books, name, number))
        if folder == "/genres":
            return Answer(goodreads_pages.genre_page(self.books, name))
        key = int(re.split(r"\D", name)[0])
        if folder == "/author/show":
            return Answer(goodreads_pages.author_page(self.books, key))
        book = self.books[key - 1]
        if folder == "/covers":
            return Answer(draw_cover(self.seed, book), headers={"Content-Type": "image/jpeg"})
        pages = {"/book/show": goodreads_pages.book_page, "/work/shelves": goodreads_pages.shelves_page}
        return Answer(pages[folder](book))
