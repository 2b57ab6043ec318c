"""What a crawl fetched, skipped and why, and whether that is enough to publish."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator

from skewlab.crawl.problems import BadCover, CrawlStopped, Forbidden, PageProblem, TooLarge

# Skips that a sound crawl has too, by kind of page. They do not lower the yield.
NORMAL: dict[str, tuple[type[PageProblem], ...]] = {
    "shelves": (Forbidden,),
    "cover": (Forbidden, BadCover, TooLarge),
}


class Tally:
    def __init__(self, on_page: Callable[[str], None] = lambda kind: None) -> None:
        self.read: Counter[tuple[str, str]] = Counter()  # by kind of page, and where it came from
        self.skipped: Counter[tuple[str, str]] = Counter()  # by kind of page, and why
        self.examples: dict[tuple[str, str], list[str]] = {}
        self._failed: Counter[str] = Counter()
        self._on_page = on_page
        self._lock = threading.Lock()

    def count(self, kind: str, how: str) -> None:
        with self._lock:
            self.read[kind, how] += 1
            self._on_page(kind)

    def skip(self, kind: str, where: str, problem: PageProblem) -> None:
        key = kind, f"{problem.reason}: {problem}"
        with self._lock:
            self.skipped[key] += 1
            # Someone who saved pages needs the names of all that are to be saved again.
            self.examples[key] = sorted([where, *self.examples.get(key, [])])[: 100 if kind == "saved" else 1]
            self._failed[kind] += not isinstance(problem, NORMAL.get(kind, ()))
            self._on_page(kind)

    def check_yield(self, least: float) -> None:
        for kind, failed in self._failed.items():
            good = sum(count for (name, _), count in self.read.items() if name == kind)
            if good < least * (good + failed):
                raise CrawlStopped(
                    f"Only {good} of {good + failed} {kind} pages could be read, under the {least:.0%} "
                    "of --min-yield, so nothing was published. The summary gives the reasons."
                )

    def skipped_by_reason(self) -> dict[str, int]:
        return {f"{kind}: {why}": count for (kind, why), count in sorted(self.skipped.items())}

    def lines(self) -> Iterator[str]:
        for (kind, how), count in sorted(self.read.items()):
            yield f"{count:>7,}  {kind:<8} {how}"
        for (kind, why), count in sorted(self.skipped.items()):
            examples = self.examples[kind, why]
            places = ", ".join(examples) + (", ..." if count > len(examples) else "")
            yield f"{count:>7,}  {kind:<8} skipped, {why} ({places})"
