"""A whole crawl or import, from settings and folders to a snapshot or a file of records."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from skewlab.base.errors import SkewlabError
from skewlab.base.files import replacing
from skewlab.crawl.covers import fetch_covers
from skewlab.crawl.engine import Crawl
from skewlab.crawl.fetch import Fetcher
from skewlab.crawl.publish import Published, drafting, publish
from skewlab.crawl.records import Records, json_line
from skewlab.crawl.saved import read_saved
from skewlab.crawl.settings import CrawlSettings
from skewlab.crawl.sites import goodreads, naver
from skewlab.crawl.store import PageStore
from skewlab.crawl.tally import Tally


@dataclass(frozen=True)
class Job:
    site: str
    settings: CrawlSettings
    state: Path  # disposable: the raw pages of this source
    pages: Path | None = None  # read these in place of the site
    offline: bool = False
    synthetic: bool = False
    keep_earlier: bool = True


@contextmanager
def only_crawl_of(source: str, locks: Path) -> Iterator[None]:
    """Two crawls of a source would double the rate and race to publish."""
    locks.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(locks / f"{source}.lock").acquire(blocking=False)
    except Timeout:
        raise SkewlabError(f"Another crawl of {source} is running here. Wait for it to end.") from None
    with lock:
        yield


def make_snapshot(job: Job, folder: Path, tally: Tally) -> Published:
    """Publish the next snapshot in `folder`, unless the crawl is incomplete or finds nothing new."""
    with drafting(folder) as draft, collect(job, draft, tally) as records:
        notes = {
            "synthetic": job.synthetic,
            "permissions": job.settings.permissions,
            "skipped": tally.skipped_by_reason(),
        }
        return publish(job.site, records, draft, folder, notes, job.keep_earlier)


@contextmanager
def collect(job: Job, draft: Path, tally: Tally) -> Iterator[Records]:
    """The records of a complete crawl, with covers in `draft`."""
    job.state.mkdir(parents=True, exist_ok=True)
    try:
        with ExitStack() as stack:
            records = stack.enter_context(closing(Records(job.site)))
            store = stack.enter_context(closing(PageStore(job.state / "pages.sqlite")))
            fetcher = stack.enter_context(closing(Fetcher(job.settings, _domains(job))))
            crawl = Crawl(fetcher, store, records, tally, job.offline)
            if job.pages:
                read_saved(job.site, job.pages, records, tally)
            elif job.site == "goodreads":
                goodreads.crawl_goodreads(crawl, job.settings.goodreads)
            else:
                naver.crawl_naver(crawl, job.settings.naver)
            if job.site == "goodreads" and job.settings.goodreads.covers:
                fetch_covers(crawl, job.settings.goodreads.url, draft)
            crawl.check_complete()
            if not (job.offline or job.pages):
                # From here on, published or refused, there is nothing to resume.
                stack.callback(store.finish)
            tally.check_yield(job.settings.min_yield)
            yield records
    except sqlite3.DatabaseError as error:
        raise SkewlabError(
            f"The page store failed ({error}). Free some disk space; if it is damaged, delete {job.state}."
        ) from None


def export_saved(site: str, pages: Path, out: Path, tally: Tally) -> dict[str, int]:
    """Write the records of saved pages as JSON lines, and count them by kind."""
    with closing(Records(site)) as records:
        read_saved(site, pages, records, tally)
        counts = dict.fromkeys(records.fields, 0)
        with replacing(out) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
            for kind in counts:
                for record in records.merged(kind):
                    file.write(json_line(record))
                    counts[kind] += 1
    return counts


def _domains(job: Job) -> list[str]:
    """The hosts that may be asked. A stand-in for a site never leads to the real one."""
    plan = job.settings.goodreads if job.site == "goodreads" else job.settings.naver
    real = goodreads.DOMAINS if job.site == "goodreads" else naver.DOMAINS
    host = str(urlsplit(plan.url).hostname)
    return list(real) if f".{host}".endswith(f".{real[0]}") else [host]
