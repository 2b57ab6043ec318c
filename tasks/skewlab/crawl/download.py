"""Covers whose addresses a data set lists, fetched under the same rules as a crawl."""

from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from skewlab.crawl.covers import fetch_covers
from skewlab.crawl.engine import Crawl
from skewlab.crawl.fetch import Fetcher
from skewlab.crawl.records import Records
from skewlab.crawl.settings import CrawlSettings
from skewlab.crawl.store import PageStore
from skewlab.crawl.tally import Tally


def download_covers(urls: dict[str, str], folder: Path, rate: float) -> dict[str, Path]:
    """The usable covers by book id. `folder` keeps them, so each is fetched once."""
    folder.mkdir(parents=True, exist_ok=True)
    hosts = sorted({str(urlsplit(url).hostname) for url in urls.values()})
    with (
        closing(Records("goodreads")) as records,
        closing(PageStore(folder / "pages.sqlite")) as store,
        closing(Fetcher(CrawlSettings(rate=rate, refresh_days=36500), hosts)) as fetcher,
    ):
        books = [{"kind": "book", "id": key, "work_id": key, "cover_url": url} for key, url in urls.items()]
        records.add(books, "book")
        crawl = Crawl(fetcher, store, records, Tally(lambda kind: None))
        fetch_covers(crawl, "", folder)
        crawl.check_complete()
        return {book["id"]: folder / book["cover"] for book in records.merged("book") if book["cover"]}
