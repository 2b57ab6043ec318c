"""Raw pages between crawls, in SQLite, so that a kill loses only the requests in flight."""

import sqlite3
import threading
import time
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skewlab.crawl.problems import PageProblem

SCHEMA = """
pragma journal_mode = wal;
pragma synchronous = normal;
create table if not exists pages (
    url text, good integer, fetched real, etag text, modified text, body blob, primary key (url, good)
);
create table if not exists failures (url text primary key, reason text, detail text);
create table if not exists unfinished (started real);
"""


@dataclass(frozen=True)
class Page:
    body: bytes
    fetched: float
    etag: str = ""
    modified: str = ""

    @property
    def conditions(self) -> dict[str, str]:
        """Headers that let the site answer "unchanged" in place of the page."""
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.modified}
        return {name: value for name, value in headers.items() if value}


class PageStore:
    """A page that did not parse is kept apart: it never stands in for a fetch, but can be replayed."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._db.executescript(SCHEMA)

    def close(self) -> None:
        self._db.close()

    def _run(self, sql: str, *values: object) -> Any:
        with self._lock:
            return self._db.execute(sql, values).fetchone()

    def get(self, url: str, good_only: bool = True) -> Page | None:
        newest = "where url = ? and good >= ? order by fetched desc"
        row = self._run(f"select body, fetched, etag, modified from pages {newest}", url, good_only)
        return Page(zlib.decompress(row[0]), *row[1:]) if row else None

    def put(self, url: str, page: Page, good: bool) -> None:
        values = (url, good, page.fetched, page.etag, page.modified, zlib.compress(page.body, 3))
        self._run("insert or replace into pages values (?, ?, ?, ?, ?, ?)", *values)
        if good:
            self._run("delete from failures where url = ?", url)

    def fail(self, url: str, problem: PageProblem) -> None:
        self._run("insert or replace into failures values (?, ?, ?)", url, problem.reason, str(problem))

    def failure(self, url: str) -> PageProblem | None:
        """Why `url` gave nothing the last time, if it did."""
        row = self._run("select reason, detail from failures where url = ?", url)
        kinds = {kind.reason: kind for kind in PageProblem.__subclasses__()}
        return kinds[row[0]](row[1]) if row else None

    def begin(self) -> float:
        """When this crawl began: now, or when the unfinished one that it resumes did."""
        self._run("insert into unfinished select ? where not exists (select * from unfinished)", time.time())
        return float(self._run("select started from unfinished")[0])

    def finish(self) -> None:
        self._run("delete from unfinished")
