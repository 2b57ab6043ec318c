"""Visiting pages: from the store if it is fresh there, else from the site; then parse and count.

A crawl keeps no queue. A rerun walks the same plan and finds in the store what was fetched before,
which gives resuming, incremental crawls and replay after a parser fix by one mechanism.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar
from urllib.parse import unquote_plus

from skewlab.crawl.fetch import Fetcher
from skewlab.crawl.parsers.markup import Parsed, Parser
from skewlab.crawl.problems import (
    IMPORT_HINT,
    BadCover,
    Blocked,
    CrawlStopped,
    Forbidden,
    PageProblem,
    ParseFailure,
    Unavailable,
)
from skewlab.crawl.records import Records
from skewlab.crawl.store import Page, PageStore
from skewlab.crawl.tally import Tally

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_FAILURES_IN_A_ROW = 25


def cannot_do_without(url: str, problem: PageProblem) -> CrawlStopped:
    advice = "Check the name, or run again later: what was fetched is kept."
    if isinstance(problem, Forbidden):
        advice = (
            f"{IMPORT_HINT} If the site has allowed you, record it under crawl.permissions in params.yaml."
        )
    return CrawlStopped(f"Stopped at {unquote_plus(url)} ({problem.reason}: {problem}). {advice}")


class Crawl:
    def __init__(
        self, fetcher: Fetcher, store: PageStore, records: Records, tally: Tally, offline: bool = False
    ) -> None:
        self.fetcher, self.records, self.tally, self.offline = fetcher, records, tally, offline
        self.settings = fetcher.settings
        self._store = store
        self._started = 0.0 if offline else store.begin()
        self._failures_in_a_row = 0
        self._to_retry: list[str] = []

    def need(self, url: str, kind: str, parse: Parser, render: Callable[[], bytes] | None = None) -> Parsed:
        """Visit a page that leads to others. Each crawl reads it anew, and is incomplete without it."""
        try:
            return self._visit(url, kind, parse, self._started, render)
        except PageProblem as problem:
            self.tally.skip(kind, url, problem)
            raise cannot_do_without(url, problem) from None

    def want(self, url: str, kind: str, parse: Parser) -> Parsed | None:
        """Visit a page about one thing. It is reused for `refresh_days`, and a failure is counted."""
        fresh_since = min(self._started, time.time() - self.settings.refresh_days * 86400)
        try:
            page = self._visit(url, kind, parse, fresh_since)
        except PageProblem as problem:
            self.tally.skip(kind, url, problem)
            self._note(url, problem)
            return None
        self._failures_in_a_row = 0
        return page

    def each(self, visit: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """`map` on threads, in order, with a bounded number of items under way."""
        errors: list[Exception] = []

        def guarded(item: Item) -> Result:
            try:
                return visit(item)
            except Exception as error:
                # Stop the others at once, and report the cause rather than their interruption.
                errors.append(error)
                self.fetcher.stop.set()
                raise errors[0] from None

        pending: deque[Future[Result]] = deque()
        with ThreadPoolExecutor(self.settings.workers) as pool:
            try:
                for item in items:
                    pending.append(pool.submit(guarded, item))
                    if len(pending) >= 8 * self.settings.workers:
                        yield pending.popleft().result()
                while pending:
                    yield pending.popleft().result()
            except BaseException:
                self.fetcher.stop.set()
                pool.shutdown(cancel_futures=True)
                raise

    def check_complete(self) -> None:
        if self._to_retry:
            raise CrawlStopped(
                f"{len(self._to_retry)} page(s) were unavailable, so nothing was published. Run again: "
                "it fetches only what is missing, and gives up on a page that fails again."
            )

    def _note(self, url: str, problem: PageProblem) -> None:
        if isinstance(problem, Unavailable) and not isinstance(self._store.failure(url), Unavailable):
            self._to_retry.append(url)
        self._store.fail(url, problem)
        if isinstance(problem, Unavailable | ParseFailure) and not self.offline:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                raise CrawlStopped(
                    f"{MAX_FAILURES_IN_A_ROW} pages in a row failed ({problem}): the site is down or has "
                    "changed. Nothing was published. Run again later: what was fetched is kept."
                )

    def _visit(
        self,
        url: str,
        kind: str,
        parse: Parser,
        fresh_since: float,
        render: Callable[[], bytes] | None = None,
    ) -> Parsed:
        page = self._store.get(url, good_only=not self.offline)
        if page and (self.offline or page.fetched >= fresh_since):
            how = "from the store"
        elif self.offline:
            raise self._store.failure(url) or CrawlStopped(
                f"{url} is not in the store of pages. Finish the crawl without --offline."
            )
        elif render:
            page, how = Page(render(), time.time()), "rendered"
        else:
            page, how = self._fetch(url, kind, page)
        try:
            parsed = parse(page.body)
            if parsed.kind != kind:
                raise ParseFailure(f"a {parsed.kind} page came in its place")
        except Blocked as gate:
            raise Blocked(gate.sign, url) from None
        except (ParseFailure, BadCover):
            self._store.put(url, page, good=False)
            raise
        if how != "from the store":
            self._store.put(url, page, good=True)
        self.records.add(parsed.records, kind, url)
        self.tally.count(kind, how)
        return parsed

    def _fetch(self, url: str, kind: str, stale: Page | None) -> tuple[Page, str]:
        reply = self.fetcher.get(url, stale.conditions if stale else None, asset=kind == "cover")
        if reply.status == 304 and stale:
            return replace(stale, fetched=time.time()), "unchanged"
        etag, modified = reply.headers.get("ETag", ""), reply.headers.get("Last-Modified", "")
        return Page(reply.body, time.time(), etag, modified), "fetched"
