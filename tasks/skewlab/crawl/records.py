"""Joining what several pages say about one thing, on disk, so that memory stays flat."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from itertools import groupby

from skewlab.crawl.snapshot import Record

# Every record of a kind has all of these, after `kind` and `id`. The values stand for "unknown".
FIELDS: dict[str, dict[str, Record]] = {
    "goodreads": {
        "book": {
            **dict.fromkeys(["work_id", "title", "isbn", "isbn13", "language", "year", "blurb"]),
            **{"authors": [], "genres": [], "shelves": {}},
            **dict.fromkeys(["average_rating", "ratings_count", "cover_url", "cover"]),
        },
        "review": dict.fromkeys(["book_id", "rating", "date", "text"]),
        "author": {**dict.fromkeys(["name", "born", "birthplace", "about"]), "genres": []},
    },
    "naver": {
        "movie": {"title": None},
        "review": dict.fromkeys(["movie_id", "rating", "date", "text", "ticket_holder"]),
    },
}

# Kinds of page from least to most trusted. A book's own page outranks an earlier snapshot, which
# outranks the abridged rows of a listing.
TRUST = ["genre", "shelves", "author", "shelf", "list", "earlier", "book", "movie", "reviews", "cover"]


def json_line(record: Record) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"


class Records:
    """The result does not depend on the order in which pages were added."""

    def __init__(self, site: str) -> None:
        self.fields = FIELDS[site]
        self._lock = threading.Lock()
        self._db = sqlite3.connect("", check_same_thread=False)  # a temporary file
        self._db.execute("create table parts (kind text, id text, trust integer, page text, body text)")
        self._db.execute("create index in_order on parts (kind, length(id), id, trust, page)")

    def close(self) -> None:
        self._db.close()

    def add(self, records: Iterable[Record], page_kind: str, page: str = "") -> None:
        def row(record: Record) -> tuple[object, ...]:
            # An author's page abridges books, but is the authority on its author.
            trust = len(TRUST) if record["kind"] == page_kind else TRUST.index(page_kind)
            return record["kind"], record["id"], trust, page, json.dumps(record)

        with self._lock:
            self._db.executemany("insert into parts values (?, ?, ?, ?, ?)", map(row, records))

    def merged(self, kind: str) -> Iterator[Record]:
        """One record for each id, in order of id."""
        rows = self._db.execute(
            "select id, trust, body from parts where kind = ? order by length(id), id, trust, page", [kind]
        )
        for key, group in groupby(rows, key=lambda row: row[0]):
            parts = [(trust, json.loads(body)) for _, trust, body in group]
            record = {"kind": kind, "id": key, **self.fields[kind]}
            for _, part in parts:
                record |= {name: value for name, value in part.items() if value not in (None, "", [], {})}
            if "shelves" in record:
                record["shelves"] = _shelves(parts)
            yield record


def _shelves(parts: list[tuple[int, Record]]) -> dict[str, int]:
    """Every shelf seen, most used first. New counts replace those of an earlier snapshot."""
    counts: dict[str, int] = {}
    for _, part in sorted(parts, key=lambda entry: entry[0] != TRUST.index("earlier")):
        counts |= part.get("shelves", {})
    return dict(sorted(counts.items(), key=lambda shelf: (-shelf[1], shelf[0])))
