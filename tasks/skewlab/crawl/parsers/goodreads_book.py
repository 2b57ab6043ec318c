"""A Goodreads book page, which keeps its data as a graph in the `__NEXT_DATA__` script."""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from typing import Any

from bs4 import BeautifulSoup, SoupStrainer

from skewlab.crawl.parsers.markup import Parsed, plain, tidy
from skewlab.crawl.problems import ParseFailure
from skewlab.crawl.snapshot import Record

Node = dict[str, Any]


def parse_book(markup: str) -> Parsed:
    graph = _graph(markup)
    root = graph.get("ROOT_QUERY") or {}
    # The graph also holds other editions; the query says which book the page is about.
    book = _follow(graph, next((root[key] for key in root if key.startswith("getBookByLegacyId")), None))
    if not book.get("title"):
        raise ParseFailure("the page is a shell without its book")
    work = _follow(graph, book.get("work"))
    details, stats, origin = book.get("details") or {}, work.get("stats") or {}, work.get("details") or {}
    published = _date(origin.get("publicationTime") or details.get("publicationTime"))
    record = {
        "kind": "book",
        "id": str(book["legacyId"]),
        "work_id": str(work.get("legacyId") or ""),
        "title": tidy(book["title"]),
        "authors": _authors(graph, book),
        "isbn": details.get("isbn"),
        "isbn13": details.get("isbn13"),
        "language": (details.get("language") or {}).get("name"),
        "year": published.year if published else None,
        "blurb": plain(book.get("description")),
        "genres": [tidy(entry["genre"]["name"]) for entry in book.get("bookGenres") or []],
        "average_rating": stats.get("averageRating"),
        "ratings_count": stats.get("ratingsCount"),
        "cover_url": book.get("imageUrl"),
    }
    edges = [
        edge for key in root if key.startswith("getReviews") for edge in (root[key] or {}).get("edges", [])
    ]
    nodes = [node for edge in edges if edge and (node := _follow(graph, edge["node"]))]
    links = {"shelves": origin["shelvesUrl"]} if origin.get("shelvesUrl") else {}
    return Parsed("book", [record, *(_review(node, record["id"]) for node in nodes)], links)


def _graph(markup: str) -> Node:
    # Building a tree of the script alone saves most of the time on a page of 1 MB.
    script = BeautifulSoup(markup, "lxml", parse_only=SoupStrainer("script", id="__NEXT_DATA__")).script
    try:
        data = json.loads(script.get_text() if script else "", strict=False)
    except ValueError:
        raise ParseFailure("the book's data is missing or cut short") from None
    return data["props"]["pageProps"].get("apolloState") or {}


def _follow(graph: Node, link: Node | None) -> Node:
    return graph[link["__ref"]] if link and "__ref" in link else link or {}


def _authors(graph: Node, book: Node) -> list[Record]:
    first = book.get("primaryContributorEdge")
    others = [edge for edge in book.get("secondaryContributorEdges") or [] if edge.get("role") == "Author"]
    people = [_follow(graph, edge["node"]) for edge in [first, *others] if edge]
    return [
        {"id": _author_id(person), "name": tidy(person["name"])} for person in people if person.get("name")
    ]


def _author_id(person: Node) -> str:
    # Co-authors come without the number, which is still in their address.
    return str(person.get("legacyId") or (person.get("webUrl") or "").rpartition("/")[2].partition(".")[0])


def _review(node: Node, book_id: object) -> Record:
    written = _date(node.get("createdAt"))
    return {
        "kind": "review",
        # The site's own id would lead back to the reviewer.
        "id": hashlib.sha256(node["id"].encode()).hexdigest()[:16],
        "book_id": book_id,
        "rating": node.get("rating") or None,
        "date": written.date().isoformat() if written else None,
        "text": plain(node["text"]),
    }


def _date(milliseconds: float | None) -> datetime | None:
    if milliseconds is None:
        return None
    try:
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=milliseconds)
    except OverflowError:  # Homer predates the year 1
        return None
